"""A worker's control socket."""

import logging
from collections.abc import Callable

from pydantic import TypeAdapter, ValidationError

from gymdeck import __version__
from gymdeck.messages.base import Message
from gymdeck.messages.workers import (
    PROTOCOL,
    REFUSED,
    FromWorker,
    Hello,
    JobExited,
    Leaving,
    Report,
    SourceChanged,
)
from gymdeck_backend.concurrency import Background, first_of
from gymdeck_backend.fleet.describer import Describer
from gymdeck_backend.fleet.jobs import Jobs
from gymdeck_backend.fleet.worker import Worker
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.sockets import Socket

_FROM_WORKER: TypeAdapter[FromWorker] = TypeAdapter(FromWorker)
logger = logging.getLogger(__name__)


class _Greeting(Message):
    """What the `Hello` of every version has."""

    protocol: int = PROTOCOL
    version: str = __version__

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
        self._describer = Describer(fleet, jobs, background)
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
            self._describer.describe(worker, source)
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
                    self._describer.describe(worker, source)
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
