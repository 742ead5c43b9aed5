"""A worker's control socket, and finding out what that worker can run."""

import asyncio
import logging
from collections.abc import Callable

from pydantic import TypeAdapter, ValidationError

from gymdeck import __version__
from gymdeck.messages.base import Message, Refused
from gymdeck.messages.catalog import Catalog, SourceInfo
from gymdeck.messages.jobs import Describe
from gymdeck.messages.workers import (
    PROTOCOL,
    REFUSED,
    BuiltIn,
    FromWorker,
    Hello,
    JobExited,
    Leaving,
    Report,
    SourceChanged,
)
from gymdeck_backend.concurrency import Background, first_of
from gymdeck_backend.errors import JobFailed
from gymdeck_backend.fleet.jobs import Jobs, Model, value_of
from gymdeck_backend.fleet.worker import Worker
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.sockets import Socket

DESCRIBE_SECONDS = 120
SLOW_SOURCE_SECONDS = 15
"""After this long, a source that is still being imported holds nothing else up."""
BUILT_IN_TRIES = 3

_FROM_WORKER: TypeAdapter[FromWorker] = TypeAdapter(FromWorker)
logger = logging.getLogger(__name__)


class _Greeting(Message):
    """What the `Hello` of every version has."""

    protocol: int = PROTOCOL
    version: str = "0.1.0"

    def misfit(self) -> str | None:
        if self.version.split(".")[:2] != __version__.split(".")[:2]:
            return f"The worker has Gymdeck {self.version[:20]!r} and the server {__version__!r}."
        if self.protocol != PROTOCOL:
            return f"The worker speaks protocol {self.protocol} and the server {PROTOCOL}."
        return None


class Control:
    def __init__(
        self, fleet: Fleet, jobs: Jobs, background: Background, adopt: Callable[[Worker], None]
    ) -> None:
        self._fleet = fleet
        self._jobs = jobs
        self._background = background
        self._adopt = adopt

    async def serve(self, socket: Socket) -> None:
        await socket.accept()
        if not (greeting := await anext(aiter(socket), None)):
            return
        try:
            if not (reason := _Greeting.model_validate_json(greeting).misfit()):
                await self._attend(socket, Worker(Hello.model_validate_json(greeting)))
                return
        except ValidationError:
            reason = "The server cannot read the worker's message."
        logger.warning("A worker was refused. %s", reason)
        await socket.close(REFUSED, f"{reason} Install the same version of Gymdeck on both.")

    async def _attend(self, socket: Socket, worker: Worker) -> None:
        # A broken connection can look open long after its worker has made a new one.
        for earlier in [each for each in self._fleet.workers if each.id == worker.id]:
            self._part_with(earlier)
        self._fleet.workers.append(worker)
        self._adopt(worker)
        for source in (None, *worker.sources):
            self._describe(worker, source)
        try:
            await first_of(self._read(socket, worker), self._write(socket, worker))
        finally:
            self._part_with(worker)

    def _part_with(self, worker: Worker) -> None:
        if worker.gone:
            return
        worker.gone = True
        self._fleet.workers.remove(worker)
        for task in worker.describing.values():
            task.cancel()
        for job in self._jobs:
            if job.worker is worker:
                job.exited("was lost with its worker")
        self._fleet.announce()

    async def _read(self, socket: Socket, worker: Worker) -> None:
        async for data in socket:
            match _FROM_WORKER.validate_json(data):
                case JobExited(job=job, cause=cause):
                    if on_exit := worker.jobs.pop(job, None):
                        on_exit(cause)
                case SourceChanged(source=source) if source in worker.sources:
                    self._describe(worker, source)
                case Report(slots=slots, cluster=cluster, load=load):
                    worker.load = load
                    if (slots, cluster) != (worker.slots, worker.cluster):
                        worker.slots, worker.cluster = slots, cluster
                        self._fleet.announce()
                case Leaving():
                    worker.leaving = True
                    self._fleet.announce()

    async def _write(self, socket: Socket, worker: Worker) -> None:
        while True:
            await socket.send((await worker.outbox.get()).model_dump_json())

    def _describe(self, worker: Worker, source: str | None) -> None:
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
                catalog = await self._ask(worker, source, Catalog)
            except (JobFailed, Refused) as error:
                trace = error.traceback if isinstance(error, JobFailed) else None
                catalog = Catalog(
                    sources=[SourceInfo(id=source, error=str(error), traceback=trace)]
                )
            finally:
                impatience.cancel()
            worker.add_description(source, catalog)
        stop_awaiting()
        if worker.ready:
            await self._fleet.remember(worker)

    async def _describe_built_ins(self, worker: Worker) -> None:
        for _ in range(BUILT_IN_TRIES):
            try:
                built_in = await self._ask(worker, None, BuiltIn)
            except JobFailed as error:
                failure = error
            else:
                worker.own_gpus = built_in.gpus
                worker.add_description(None, built_in)
                return
        if not worker.leaving:
            worker.fault = f"cannot list what it runs. {failure}"
            logger.error("The worker %r %s\n%s", worker.name, worker.fault, failure.traceback or "")

    async def _ask(self, worker: Worker, source: str | None, model: type[Model]) -> Model:
        imports = [] if source is None else [source]
        task = Describe(source=source)
        answer, _ = await self._jobs.ask(worker, task, imports, seconds=DESCRIBE_SECONDS)
        return value_of(answer, model)
