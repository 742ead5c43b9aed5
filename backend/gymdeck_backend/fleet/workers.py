"""All connected workers, and what they can run between them."""

import asyncio
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from sqlalchemy import select

from gymdeck import __version__
from gymdeck.messages.base import Refused, look_up
from gymdeck.messages.catalog import Catalog, EnvInfo, PresetInfo
from gymdeck.messages.runs import Health
from gymdeck.messages.spec import RunSpec
from gymdeck_backend.concurrency import Changes
from gymdeck_backend.errors import StorageFailed, Unavailable
from gymdeck_backend.fleet.worker import Worker, by_id, merge
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import CatalogRow

ARRIVAL_SECONDS = 10
DESCRIPTION_SECONDS = 60
SETTLING_SECONDS = 10


class Fleet:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._changes = Changes()
        self._stored: dict[str, Catalog] = {}
        self._hashes: dict[str, set[str]] = {}
        self.workers: list[Worker] = []
        self.saved_presets: list[PresetInfo] = []
        self.catalog = Catalog()

    async def load(self) -> None:
        rows = await self._store.database.read(lambda s: s.scalars(select(CatalogRow)).all())
        self._stored = {row.worker: row.catalog for row in rows}
        self.announce()

    async def remember(self, worker: Worker) -> None:
        """Keeps its catalog for the times when no worker is connected."""
        if self._stored.get(worker.name) != worker.catalog:
            self._stored[worker.name] = worker.catalog
            row = CatalogRow(worker=worker.name, catalog=worker.catalog)
            with suppress(StorageFailed):
                await self._store.database.write(lambda s: s.merge(row), durable=False)

    def watch(self) -> AbstractContextManager[asyncio.Event]:
        return self._changes.watch("workers")

    def announce(self) -> None:
        """Call after any change to a worker."""
        catalogs = [worker.catalog for worker in self.ready] or list(self._stored.values())
        # An environment counts as available if any worker can make it.
        usable = [env for catalog in catalogs for env in catalog.envs if not env.unavailable]
        self.catalog = merge([*catalogs, Catalog(envs=usable, presets=self.saved_presets)])
        self._hashes = {}
        for source in (source for catalog in catalogs for source in catalog.sources):
            for path, digest in source.files.items():
                self._hashes.setdefault(path, set()).add(digest)
        self._changes.announce_all()
        self._store.changes.announce_all()

    @property
    def ready(self) -> list[Worker]:
        return [worker for worker in self.workers if worker.ready]

    def health(self) -> Health:
        slots = sum(worker.slots for worker in self.ready)
        return Health(workers=len(self.ready), slots=slots, version=__version__)

    def changed_sources(self, used: dict[str, str]) -> list[str]:
        return [
            path for path, digest in used.items() if digest not in self._hashes.get(path, {digest})
        ]

    async def settled_catalog(self) -> Catalog:
        """Waits briefly for workers that are starting, and for sources that were just edited."""
        await self._wait(lambda: not self._settling(), SETTLING_SECONDS)
        return self.catalog

    async def runnable_catalog(self) -> Catalog:
        """The same, but of workers that are ready. Raises `Unavailable` if none appears."""
        await self._wait(lambda: bool(self.workers), ARRIVAL_SECONDS)
        await self._wait(lambda: bool(self.ready) or not self._settling(), DESCRIPTION_SECONDS)
        await self.settled_catalog()
        if self.ready:
            return self.catalog
        faults = [f"The worker {each.name!r} {each.fault}" for each in self.workers if each.fault]
        raise Unavailable(
            " ".join(faults)
            or "No worker is ready. Start one with `gymdeck worker --server URL`, or try again."
        )

    async def worker_for(self, env: str, algorithm: str | None = None, gpu: bool = False) -> Worker:
        """The least busy worker that has both, and if possible the GPU that is asked for."""
        if not self.able(env, algorithm):
            await self.runnable_catalog()
        if able := self.able(env, algorithm):
            return min(able, key=lambda worker: (gpu and not worker.gpus, len(worker.jobs)))
        raise Unavailable(
            f"No worker has {' with '.join(filter(None, [env, algorithm]))}. "
            "If it comes from your own code, start Gymdeck with a working --import of it."
        )

    async def player_for(self, spec: RunSpec) -> tuple[Worker, list[str]]:
        """A worker that can play a run's policies, and the sources that its job needs."""
        worker = await self.worker_for(spec.env, spec.algorithm)
        return worker, worker.imports(spec.env, [spec.algorithm], spec.wrappers)

    def able(self, env: str, algorithm: str | None = None) -> list[Worker]:
        return [worker for worker in self.ready if worker.has(env, algorithm)]

    def _settling(self) -> bool:
        return any(worker.awaited for worker in self.workers)

    async def _wait(self, condition: Callable[[], bool], seconds: float) -> None:
        with self.watch() as changed, suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    changed.clear()
                    await changed.wait()


def find_env(catalog: Catalog, name: str) -> EnvInfo:
    envs = by_id(catalog.envs)
    try:
        return envs[look_up("env", "environment", name, envs)]
    except Refused as refusal:
        message = refusal.problems[0].message
    if ":" in name:
        message = f"{name!r} asks for an import, which a request cannot do. Use --import for that."
    elif versions := [each for each in envs if each.lower().rpartition("-v")[0] == _stem(name)]:
        newest = max(versions, key=lambda each: (len(each), each))
        message = f"There is no environment {name!r}. Did you mean {newest!r}?"
    elif broken := [source.id for source in catalog.sources if source.error]:
        message += f" It may be in {' or '.join(broken)}, which could not be imported."
    raise Refused.because("env", message)


def usable_env(catalog: Catalog, name: str) -> EnvInfo:
    env = find_env(catalog, name)
    if env.unavailable:
        raise Refused.because("env", env.unavailable)
    return env


def _stem(name: str) -> str:
    return re.sub(r"-v\d+$", "", name.strip().lower())
