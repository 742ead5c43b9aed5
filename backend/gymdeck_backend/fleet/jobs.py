"""Jobs other than training: each lives as long as whoever started it wants it."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from gymdeck import limits
from gymdeck.messages.base import Message, Refused
from gymdeck.messages.insight import Advance
from gymdeck.messages.jobs import (
    DISMISSED,
    Answer,
    Failure,
    FromJob,
    Job,
    Policy,
    Refusal,
    Task,
    pack,
    unpack,
)
from gymdeck.messages.viewers import Control
from gymdeck_backend.concurrency import first_of
from gymdeck_backend.errors import JobFailed, WorkerGone
from gymdeck_backend.fleet.worker import Worker
from gymdeck_backend.sockets import Socket

Model = TypeVar("Model", bound=Message)
FROM_JOB: TypeAdapter[FromJob] = TypeAdapter(FromJob)
LAST_WORDS_SECONDS = 2


class ShortJob:
    def __init__(self, worker: Worker, run: str | None) -> None:
        self.id = f"job-{secrets.token_hex(8)}"
        self.worker = worker
        self.run = run
        self.dismissed = asyncio.Event()
        self._inbox: asyncio.Queue[bytes | JobFailed] = asyncio.Queue()
        self._outbox: dict[str, bytes] = {}
        self._has_mail = asyncio.Event()
        self._connected = False
        self._failure: str | None = None

    def send(self, message: Policy | Control | Advance, payload: bytes = b"") -> None:
        """Replaces an earlier message of its type that has not been sent yet."""
        self._outbox[message.type] = pack(message, payload)
        self._has_mail.set()

    async def __aiter__(self) -> AsyncIterator[tuple[FromJob, bytes]]:
        """Its messages. Ends only by raising `Refused`, `JobFailed` or `WorkerGone`."""
        while isinstance(received := await self._inbox.get(), bytes):
            header, payload = unpack(received)
            try:
                message = FROM_JOB.validate_json(header)
            except ValidationError as error:
                raise _unreadable(error) from error
            if isinstance(message, Refusal):
                raise Refused(*message.problems)
            if isinstance(message, Failure):
                raise JobFailed(message.message, message.traceback)
            yield message, payload
        raise WorkerGone if self.worker.parting else received

    def fail(self, message: str) -> None:
        self._inbox.put_nowait(JobFailed(message))

    def exited(self, cause: str) -> None:
        self._failure = f"The job's process {cause}."
        # Its last messages travel on another socket, and may still be on their way.
        delay = LAST_WORDS_SECONDS if self._connected else 0
        asyncio.get_running_loop().call_later(delay, self.fail, self._failure)

    async def serve(self, socket: Socket) -> None:
        self._connected = True
        await socket.accept()
        await first_of(self._read(socket), self._write(socket), self.dismissed.wait())
        self._connected = False
        if self._failure:
            self.fail(self._failure)
        elif not self.dismissed.is_set():
            # The worker is about to say why.
            message = "The job has lost its connection."
            asyncio.get_running_loop().call_later(LAST_WORDS_SECONDS, self.fail, message)
        await socket.close(DISMISSED)

    async def _read(self, socket: Socket) -> None:
        async for data in socket:
            self._inbox.put_nowait(data)

    async def _write(self, socket: Socket) -> None:
        while await self._has_mail.wait():
            self._has_mail.clear()
            while self._outbox:
                await socket.send(self._outbox.pop(next(iter(self._outbox))))


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, ShortJob] = {}
        self._turns = asyncio.Semaphore(limits.PLAYERS)

    def find(self, job: str) -> ShortJob | None:
        return self._jobs.get(job)

    def __iter__(self) -> Iterator[ShortJob]:
        return iter(self._jobs.values())

    @contextmanager
    def start(
        self, worker: Worker, task: Task, imports: list[str], run: str | None = None
    ) -> Iterator[ShortJob]:
        if worker.parting:
            raise WorkerGone
        job = ShortJob(worker, run)
        self._jobs[job.id] = job
        worker.start(Job(id=job.id, task=task, imports=imports), job.exited)
        try:
            yield job
        finally:
            del self._jobs[job.id]
            job.dismissed.set()
            worker.kill_if_lingering(job.id)

    async def ask(
        self,
        worker: Worker,
        task: Task,
        imports: list[str],
        *,
        seconds: float | None = None,
        run: str | None = None,
        policy: tuple[Policy, bytes] | None = None,
    ) -> tuple[Answer, bytes]:
        """Waits for a turn, runs a job, and returns its answer."""
        async with self._turns:
            with self.start(worker, task, imports, run) as job:
                if policy:
                    job.send(*policy)
                try:
                    async with asyncio.timeout(seconds):
                        message, payload = await anext(aiter(job))
                except TimeoutError:
                    raise JobFailed(f"There was no answer within {seconds} s.") from None
        if not isinstance(message, Answer):
            raise JobFailed(f"The job has sent a {message.type} instead of an answer.")
        return message, payload


def value_of(answer: Answer, model: type[Model]) -> Model:
    try:
        return model.model_validate(answer.value)
    except ValidationError as error:
        raise _unreadable(error) from error


def _unreadable(error: ValidationError) -> JobFailed:
    return JobFailed(f"The job's answer cannot be read. {Refused.from_errors(error.errors())}")
