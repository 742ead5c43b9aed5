"""One connected worker, as the backend sees it."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Literal, TypeVar

from gymdeck.messages.catalog import Catalog, Entry, SourceInfo
from gymdeck.messages.fleet import Load, WorkerInfo
from gymdeck.messages.jobs import Job
from gymdeck.messages.runs import Run
from gymdeck.messages.spec import Settings
from gymdeck.messages.workers import Hello, KillJob, StartJob
from gymdeck_backend.fleet.needs import Needs

Named = TypeVar("Named", bound=Entry | SourceInfo)
EXIT_SECONDS = 2
"""How long a dismissed job has to close its environments."""
FATAL_TRIES = 3
"""An import or a baseline during which so many workers have gone is given up."""


def by_id(entries: Iterable[Named]) -> dict[str, Named]:
    return {each.id: each for each in entries}


def merge(catalogs: Iterable[Catalog]) -> Catalog:
    """A later entry replaces an earlier one with the same id."""
    parts = list(catalogs)
    return Catalog(
        **{
            name: list(by_id(entry for part in parts for entry in getattr(part, name)).values())
            for name in Catalog.model_fields
        }
    )


class Worker:
    def __init__(self, hello: Hello) -> None:
        self.id = hello.id
        self.name = hello.name
        self.slots = hello.slots
        self.cluster = hello.cluster
        self.own_gpus = 0
        self.load: Load | None = None
        self.runs: dict[str, Needs] = {}
        """Those in its slots."""
        self.suspects: set[str] = set()
        """Those of its runs that have lost several workers, and have not got further since."""
        self.sources = hello.sources
        self.catalog = Catalog()
        self.described: dict[str | None, Catalog] = {}
        """By source. What is built in stands under `None`."""
        self.describing: dict[str | None, asyncio.Task[None]] = {}
        self.awaited: set[str | None] = set()
        """The sources being described that are still worth waiting for."""
        self._was_settled = False
        self.leaving = False
        self.gone = False
        self.fault: str | None = None
        """Why it will not become ready."""
        self.outbox: asyncio.Queue[StartJob | KillJob] = asyncio.Queue()
        self.jobs: dict[str, Callable[[str], None] | None] = dict.fromkeys(hello.jobs)
        """Its processes, each with whom to tell how it ended."""

    @property
    def ready(self) -> bool:
        return self._was_settled and not self.leaving

    @property
    def parting(self) -> bool:
        return self.gone or self.leaving

    @property
    def gpus(self) -> int:
        return self.cluster.gpus if self.cluster else self.own_gpus

    @property
    def free_slots(self) -> int:
        return max(self.slots - len(self.runs), 0)

    def can_train(self, needs: Needs) -> bool:
        return (
            self.has(needs.env, needs.algorithm)
            and (self.gpus > 0 or not needs.gpu)
            and (not self.cluster or needs.threads <= self.cluster.most_cores)
        )

    def has_room(self, needs: Needs) -> bool:
        """A machine's runs share its GPU. Ray gives each a whole one."""
        if self.cluster and needs.gpu and sum(each.gpu for each in self.runs.values()) >= self.gpus:
            return False
        return self.free_slots > 0

    def show(self, runs: list[Run]) -> WorkerInfo:
        state: Literal["starting", "ready"] = "ready" if self.ready else "starting"
        return WorkerInfo(
            id=self.id,
            name=self.name,
            state="leaving" if self.leaving else "broken" if self.fault else state,
            fault=self.fault and f"It {self.fault}",
            slots=self.slots,
            gpus=self.gpus,
            cluster=self.cluster,
            load=self.load,
            sources=self.sources,
            runs=runs,
        )

    def stop_awaiting(self, source: str | None) -> None:
        self.awaited.discard(source)
        self._was_settled |= None in self.described and not self.awaited

    def add_description(self, source: str | None, catalog: Catalog) -> None:
        self.described[source] = catalog
        order = [None, *self.sources]
        self.catalog = merge(self.described[each] for each in order if each in self.described)

    def has(self, env: str, algorithm: str | None = None) -> bool:
        return any(each.id == env and not each.unavailable for each in self.catalog.envs) and (
            algorithm is None or any(each.id == algorithm for each in self.catalog.algorithms)
        )

    def imports(self, env: str, algorithms: Iterable[str], wrappers: list[Settings]) -> list[str]:
        """The sources that these come from, in the order in which the worker was given them."""
        names = {str(each.get("name")).strip().lower() for each in wrappers}
        wanted = set(algorithms)
        needed = {each.source for each in self.catalog.envs if each.id == env}
        needed |= {each.source for each in self.catalog.algorithms if each.id in wanted}
        needed |= {each.source for each in self.catalog.wrappers if each.id.lower() in names}
        return [source for source in self.sources if source in needed]

    def start(self, job: Job, on_exit: Callable[[str], None]) -> None:
        self.jobs[job.id] = on_exit
        self.outbox.put_nowait(StartJob(job=job))

    def kill(self, job: str) -> None:
        if job in self.jobs:
            self.outbox.put_nowait(KillJob(job=job))

    def kill_if_lingering(self, job: str) -> None:
        asyncio.get_running_loop().call_later(EXIT_SECONDS, self.kill, job)
