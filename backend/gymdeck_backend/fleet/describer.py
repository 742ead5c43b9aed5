"""Finding out what a worker can run: what is built in, and what each of its sources brings."""

import asyncio
import logging
from collections import Counter, defaultdict
from contextlib import nullcontext

from gymdeck.messages.base import Refused
from gymdeck.messages.catalog import Catalog, SourceInfo
from gymdeck.messages.jobs import Describe
from gymdeck.messages.workers import BuiltIn
from gymdeck_backend.concurrency import Background
from gymdeck_backend.errors import JobFailed, WorkerGone, traceback_of
from gymdeck_backend.fleet.jobs import Jobs, Model, value_of
from gymdeck_backend.fleet.worker import FATAL_TRIES, Worker
from gymdeck_backend.fleet.workers import Fleet

DESCRIBE_SECONDS = 120
SLOW_SOURCE_SECONDS = 15
"""After this long, a source that is still being imported holds nothing else up."""
BUILT_IN_TRIES = 3

logger = logging.getLogger(__name__)


class Describer:
    def __init__(self, fleet: Fleet, jobs: Jobs, background: Background) -> None:
        self._fleet = fleet
        self._jobs = jobs
        self._background = background
        self._losses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By a worker's name, how often in a row it has gone during the import of each source."""
        self._suspects_turn = asyncio.Lock()

    def describe(self, worker: Worker, source: str | None) -> None:
        if earlier := worker.describing.get(source):
            earlier.cancel()
        worker.awaited.add(source)
        worker.describing[source] = self._background.start(self._take_description(worker, source))
        self._fleet.announce()

    async def _take_description(self, worker: Worker, source: str | None) -> None:
        def stop_awaiting() -> None:
            worker.stop_awaiting(source)
            self._fleet.announce()

        if source is None:
            await self._describe_built_ins(worker)
        else:
            impatience = asyncio.get_running_loop().call_later(SLOW_SOURCE_SECONDS, stop_awaiting)
            try:
                catalog = await self._import(worker, source)
            except (JobFailed, Refused, WorkerGone) as error:
                broken = SourceInfo(id=source, error=str(error), traceback=traceback_of(error))
                catalog = Catalog(sources=[broken])
            finally:
                impatience.cancel()
            worker.add_description(source, catalog)
        stop_awaiting()
        if worker.ready:
            if worker.described.keys() >= set(worker.sources):
                # It has come through, and its next start tries every source again.
                self._losses.pop(worker.name, None)
            await self._fleet.remember(worker)

    async def _import(self, worker: Worker, source: str) -> Catalog:
        losses = self._losses[worker.name]
        if losses[source] >= FATAL_TRIES:
            reason = (
                f"The worker has ended {FATAL_TRIES} times in a row while importing it, so it is "
                "left out. It may be killing processes, or using up the machine's memory. Mend it, "
                "and start the worker again."
            )
            logger.warning("%s could not be imported: %s", source, reason)
            raise JobFailed(reason)
        # Suspects are imported one at a time, so that the guilty one shows.
        async with self._suspects_turn if losses[source] else nullcontext():
            if worker.parting:
                raise WorkerGone
            try:
                return await self._ask(worker, source, Catalog)
            finally:
                losses[source] = losses[source] + 1 if worker.parting else 0

    async def _describe_built_ins(self, worker: Worker) -> None:
        for _ in range(BUILT_IN_TRIES):
            try:
                built_in = await self._ask(worker, None, BuiltIn)
            except WorkerGone:
                return
            except JobFailed as error:
                failure = error
            else:
                worker.own_gpus = built_in.gpus
                worker.add_description(None, built_in)
                return
        worker.fault = f"cannot list what it runs. {failure}"
        logger.error("The worker %r %s\n%s", worker.name, worker.fault, failure.traceback or "")

    async def _ask(self, worker: Worker, source: str | None, model: type[Model]) -> Model:
        imports = [] if source is None else [source]
        task = Describe(source=source)
        answer, _ = await self._jobs.ask(worker, task, imports, seconds=DESCRIBE_SECONDS)
        return value_of(answer, model)
