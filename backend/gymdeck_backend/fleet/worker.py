"""One connected worker, as the backend sees it."""

import asyncio
from collections.abc import Callable, Iterable
from typing import TypeVar

from gymdeck.messages.catalog import Catalog, Entry, SourceInfo
from gymdeck.messages.jobs import Job
from gymdeck.messages.spec import Settings
from gymdeck.messages.workers import Hello, KillJob, StartJob

Named = TypeVar("Named", bound=Entry | SourceInfo)
EXIT_SECONDS = 2
"""How long a dismissed job has to close its environments."""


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
