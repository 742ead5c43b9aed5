"""The worker's end of the control socket: starts and ends jobs, and says how they exited."""

import asyncio
import platform
import secrets
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from gymdeck.messages import workers
from gymdeck.messages.base import Message
from gymdeck.messages.jobs import Describe, Job
from gymdeck_worker.jobs.connection import Server
from gymdeck_worker.processes import Processes
from gymdeck_worker.watcher import SourceWatcher

_TO_WORKER: TypeAdapter[workers.ToWorker] = TypeAdapter(workers.ToWorker)
_CHECKPOINT_SECONDS = 9


class NotAccepted(Exception):
    """The server will never take this worker."""


class Worker:
    def __init__(self, server: Server, slots: int, sources: list[str]) -> None:
        self._server, self._slots, self._sources = server, slots, sources
        self._id = secrets.token_hex(8)
        self._outbox: asyncio.Queue[Message] = asyncio.Queue()
        self._watcher = SourceWatcher(
            lambda source: self._say(workers.SourceChanged(source=source))
        )
        self._processes = Processes(server, self._exited)
        self._leaving = False

    async def run(self, stop: asyncio.Event) -> None:
        duties = [self._stay_connected(), stop.wait()]
        if self._sources:
            duties.append(self._watcher.keep_polling())
        tasks = [asyncio.create_task(duty) for duty in duties]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        self._leaving = True
        self._say(workers.Leaving())
        await self._processes.shut_down(_CHECKPOINT_SECONDS)
        for task in done:
            task.result()

    def _say(self, message: Message) -> None:
        self._outbox.put_nowait(message)

    def _exited(self, job: Job, cause: str, files: list[Path]) -> None:
        if isinstance(job.task, Describe) and job.task.source:
            self._watcher.watch(job.task.source, files)
        self._say(workers.JobExited(job=job.id, cause=cause))

    async def _stay_connected(self) -> None:
        delay = 0.05
        while True:
            try:
                async with connect(**self._server.socket("/ws/worker")) as socket:
                    delay = 0.05
                    with suppress(WebSocketException):
                        await self._converse(socket)
                    if socket.close_code == workers.REFUSED:
                        raise NotAccepted(socket.close_reason)
            except InvalidStatus as error:
                if error.response.status_code in (401, 403):
                    raise NotAccepted(
                        "The server refused the token. Set GYMDECK_TOKEN to its own."
                    ) from None
            except (OSError, WebSocketException):
                pass
            await asyncio.sleep(delay)
            delay = min(1.2 * delay, 1)

    async def _converse(self, socket: ClientConnection) -> None:
        hello = workers.Hello(
            id=self._id,
            name=platform.node(),
            slots=self._slots,
            sources=self._sources,
            jobs=self._processes.jobs,
        )
        await socket.send(hello.model_dump_json())
        if self._leaving:
            self._say(workers.Leaving())
        sender = asyncio.create_task(self._send(socket))
        try:
            async for text in socket:
                message = _TO_WORKER.validate_json(text)
                if isinstance(message, workers.KillJob):
                    await self._processes.kill(message.job)
                else:
                    self._start(message.job)
        finally:
            sender.cancel()

    async def _send(self, socket: ClientConnection) -> None:
        with suppress(WebSocketException):
            while True:
                await socket.send((await self._outbox.get()).model_dump_json())

    def _start(self, job: Job) -> None:
        described = job.task.source if isinstance(job.task, Describe) else None
        # Only this worker's own command line decides what is imported here.
        if self._leaving or not {*job.imports, described} <= {*self._sources, None}:
            self._say(workers.JobExited(job=job.id, cause=workers.NOT_STARTED))
            return
        if described:
            self._watcher.describing(described)
        self._processes.start(job)
