"""The worker's end of the control socket: starts and ends jobs, and says how they exited."""

import asyncio
import platform
import secrets
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.http11 import Response

from gymdeck.messages import workers
from gymdeck.messages.base import ErrorBody, Message
from gymdeck.messages.jobs import Describe, Job
from gymdeck_worker.executor import Executor, Exited, Unfit
from gymdeck_worker.jobs.connection import Server
from gymdeck_worker.watcher import SourceWatcher

_TO_WORKER: TypeAdapter[workers.ToWorker] = TypeAdapter(workers.ToWorker)
_CHECKPOINT_SECONDS = 9
_REPORT_SECONDS = 2
_QUIET_SECONDS = 10
"""A server that is starting, or starting again, is not worth a word."""


class Worker:
    def __init__(
        self, server: Server, sources: list[str], executor: Callable[[Exited], Executor]
    ) -> None:
        self._server, self._sources = server, sources
        self._id = secrets.token_hex(8)
        self._outbox: asyncio.Queue[Message] = asyncio.Queue()
        self._watcher = SourceWatcher(
            lambda source: self._say(workers.SourceChanged(source=source))
        )
        self._executor = executor(self._exited)
        self._leaving = False

    async def run(self, stop: asyncio.Event) -> None:
        duties = [self._stay_connected(), stop.wait()]
        if self._sources:
            duties.append(self._watcher.keep_polling())
        tasks = [asyncio.create_task(duty) for duty in duties]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        self._leaving = True
        self._say(workers.Leaving())
        await self._executor.shut_down(_CHECKPOINT_SECONDS)
        for task in done:
            task.result()

    def _say(self, message: Message) -> None:
        self._outbox.put_nowait(message)

    def _exited(self, job: Job, cause: str, files: list[Path]) -> None:
        if isinstance(job.task, Describe) and job.task.source:
            self._watcher.watch(job.task.source, files)
        self._say(workers.JobExited(job=job.id, cause=cause))

    async def _stay_connected(self) -> None:
        delay, parted, complained = 0.05, time.monotonic(), False
        while True:
            try:
                async with connect(**self._server.socket("/ws/worker")) as socket:
                    if complained:
                        print(f"Connected to {self._server.url}.", file=sys.stderr)
                    with suppress(WebSocketException):
                        await self._converse(socket)
                    if socket.close_code == workers.REFUSED:
                        raise Unfit(socket.close_reason)
                    delay, parted, complained = 0.05, time.monotonic(), False
            except (OSError, WebSocketException) as error:
                if isinstance(error, InvalidStatus) and error.response.status_code in (401, 403):
                    raise Unfit(_refusal(error.response)) from None
                if not complained and time.monotonic() - parted > _QUIET_SECONDS:
                    complained = True
                    print(f"Cannot reach {self._server.url}: {error}. Trying on.", file=sys.stderr)
            await asyncio.sleep(delay)
            delay = min(1.2 * delay, 1)

    async def _converse(self, socket: ClientConnection) -> None:
        report = await self._executor.report()
        hello = workers.Hello(
            id=self._id,
            name=platform.node(),
            slots=report.slots,
            cluster=report.cluster,
            sources=self._sources,
            jobs=self._executor.jobs,
        )
        await socket.send(hello.model_dump_json())
        if self._leaving:
            self._say(workers.Leaving())
        senders = [asyncio.create_task(each(socket)) for each in (self._send, self._keep_reporting)]
        try:
            async for text in socket:
                message = _TO_WORKER.validate_json(text)
                if isinstance(message, workers.KillJob):
                    await self._executor.kill(message.job)
                else:
                    self._start(message.job)
        finally:
            for sender in senders:
                sender.cancel()

    async def _send(self, socket: ClientConnection) -> None:
        with suppress(WebSocketException):
            while True:
                await socket.send((await self._outbox.get()).model_dump_json())

    async def _keep_reporting(self, socket: ClientConnection) -> None:
        with suppress(WebSocketException):
            while True:
                await asyncio.sleep(_REPORT_SECONDS)
                await socket.send((await self._executor.report()).model_dump_json())

    def _start(self, job: Job) -> None:
        described = job.task.source if isinstance(job.task, Describe) else None
        # Only this worker's own command line decides what is imported here.
        if self._leaving or not {*job.imports, described} <= {*self._sources, None}:
            self._say(workers.JobExited(job=job.id, cause=workers.NOT_STARTED))
            return
        if described:
            self._watcher.describing(described)
        self._executor.start(job)


def _refusal(response: Response) -> str:
    if response.status_code == 403:
        with suppress(ValidationError):
            return f"The server says: {ErrorBody.model_validate_json(response.body).detail}"
    return "The server refused the token. Set GYMDECK_TOKEN to its own."
