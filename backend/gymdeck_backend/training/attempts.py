"""The running attempts: storing what their jobs send, and ending them when their jobs fail."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from sqlalchemy.orm import Session

from gymdeck.messages.jobs import (
    DISMISSED,
    AnyRecord,
    Checkpointed,
    Ended,
    Failure,
    FilePart,
    Job,
    Policy,
    SnapshotTaken,
    Train,
    unpack,
)
from gymdeck_backend.concurrency import Background, first_of
from gymdeck_backend.errors import StorageFailed
from gymdeck_backend.fleet.jobs import FROM_JOB
from gymdeck_backend.fleet.worker import Worker
from gymdeck_backend.sockets import Socket
from gymdeck_backend.storage import history, runs
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import RunRow
from gymdeck_backend.training.attempt import TICK_SECONDS, Attempt
from gymdeck_backend.training.queue import Queue

SAVE_SECONDS = 5
logger = logging.getLogger(__name__)


class Attempts:
    """An attempt may write only while it is in here, and only under its run's lock."""

    def __init__(self, store: Store, queue: Queue, background: Background) -> None:
        self._store = store
        self._queue = queue
        self._background = background
        self._attempts: dict[str, Attempt] = {}
        self._watchers: Counter[str] = Counter()

    async def load(self) -> None:
        """The jobs of runs that were training may have outlived the last backend."""
        for row in await self._store.database.read(lambda s: runs.with_status(s, "running")):
            self._register(row)

    def get(self, run: str) -> Attempt | None:
        return self._attempts.get(run)

    def adopt(self, worker: Worker) -> None:
        """Takes up the wanted jobs that a worker brings along, and ends the others."""
        for job in worker.jobs:
            if attempt := self._of_job(job):
                attempt.adopt(worker)
            else:
                worker.kill_if_lingering(job)

    @contextmanager
    def watching(self, run: str) -> Iterator[None]:
        """Meanwhile the run's trainer sends its live policy."""
        self._count_watchers(run, +1)
        try:
            yield
        finally:
            self._count_watchers(run, -1)

    async def dispatch(self) -> None:
        """Starts queued runs whenever slots are free."""
        async for run, worker in self._queue.assignments():
            try:
                async with self._store.lock(run):
                    if run in self._queue:
                        await self._begin(run, worker)
            except StorageFailed as error:
                await self._queue.hold(str(error))

    async def checkpoint_now(self, run: str) -> None:
        """Gives a trainer a moment to save, so that a fork or an export is of the present."""
        if attempt := self.get(run):
            attempt.saved.clear()
            attempt.direct(saves=attempt.directive.saves + 1)
            with suppress(TimeoutError):
                async with asyncio.timeout(SAVE_SECONDS):
                    await first_of(attempt.saved.wait(), attempt.over.wait())

    def drop(self, attempt: Attempt) -> None:
        """Call under the run's lock."""
        del self._attempts[attempt.run]
        attempt.free_slot()
        attempt.dismiss()
        self._queue.reconsider()
        self._store.changes.announce(attempt.run)

    async def store_failure(self, attempt: Attempt) -> None:
        """Call under the run's lock."""
        # Dropping the unfinished checkpoint often makes the room that the write needs.
        await self._store.tidy(attempt.run)
        await self._change(attempt, lambda _, row: history.end(row, "failed", attempt.failure))

    async def serve(self, socket: Socket, job: str) -> None:
        if not (attempt := self._of_job(job)):
            await socket.accept()
            await socket.close(DISMISSED)
            return
        attempt.socket = socket
        await socket.accept()
        sender = self._background.start(attempt.send_directives(socket))
        try:
            async for data in socket:
                async with self._store.lock(attempt.run):
                    if not attempt.over.is_set() and not attempt.failure:
                        await self._receive(attempt, data)
        finally:
            sender.cancel()
            if attempt.socket is socket:
                attempt.socket = None

    def _of_job(self, job: str) -> Attempt | None:
        attempt = self.get(job.rpartition("-")[0])
        return attempt if attempt and attempt.job == job else None

    def _count_watchers(self, run: str, change: int) -> None:
        self._watchers[run] += change
        self._watchers = +self._watchers  # forgets the zeros
        if attempt := self.get(run):
            attempt.direct(watched=run in self._watchers)

    def _register(self, row: RunRow) -> Attempt:
        attempt = self._attempts[row.id] = Attempt(row, row.id in self._watchers)
        self._background.start(self._supervise(attempt))
        return attempt

    async def _begin(self, run: str, worker: Worker) -> None:
        row = await self._store.change(run, history.begin_attempt)
        self._queue.remove(run)
        attempt = self._register(row)
        attempt.adopt(worker)
        files, branch = row.checkpoint.files, row.checkpoint.branch
        task = Train(run=run, attempt=row.attempt, spec=row.spec, checkpoint=files, branch=branch)
        imports = worker.imports(row.env, [row.algorithm], row.spec.wrappers)
        worker.start(Job(id=attempt.job, task=task, imports=imports), attempt.exited)
        await self._store.tidy(run)

    async def _receive(self, attempt: Attempt, data: bytes) -> None:
        header, payload = unpack(data)
        try:
            message = FROM_JOB.validate_json(header)
            if isinstance(message, Policy):
                attempt.offer(message, payload)
                self._store.changes.announce(attempt.run)
            elif isinstance(message, Failure):
                error, trace = message.message, message.traceback
                await self._change(attempt, lambda _, row: history.end(row, "failed", error, trace))
            elif isinstance(message, AnyRecord):
                await self._record(attempt, message, payload)
        except StorageFailed as error:
            self._fail(attempt, f"{error} Then resume the run.")
        except (ValueError, OverflowError) as error:
            logger.exception("Run %s sent a record that cannot be stored", attempt.run)
            self._fail(
                attempt, f"The training process sent a record that cannot be stored: {error}"
            )

    async def _record(self, attempt: Attempt, record: AnyRecord, payload: bytes) -> None:
        attempt.heard(record)
        expected = attempt.directive.acknowledged + 1
        if record.number > expected:
            # A power cut has undone commits that a job on another machine no longer has.
            await self._crash(attempt, history.Loss("Records were lost."))
        if record.number != expected:
            return
        if isinstance(record, SnapshotTaken | FilePart | Checkpointed):
            await asyncio.to_thread(self._write_files, attempt.run, record, payload)
        is_milestone = isinstance(record, Checkpointed | Ended)
        work = partial(history.apply, record=record, payload=payload, parting=attempt.parting)
        row = await self._store.change(attempt.run, work, durable=is_milestone)
        if attempt.suspect and not history.is_suspect(row):
            attempt.acquit()
            self._queue.reconsider()
        attempt.direct(acknowledged=record.number)
        if isinstance(record, SnapshotTaken):
            attempt.offer(Policy(step=record.snapshot.step), payload)
        if is_milestone:
            attempt.saved.set()
        if is_milestone or isinstance(record, SnapshotTaken):
            await self._settle(attempt, row)

    def _write_files(self, run: str, record: AnyRecord, payload: bytes) -> None:
        files = self._store.files
        match record:
            case SnapshotTaken():
                files.write(files.snapshot(run, record.snapshot.id), payload)
            case FilePart():
                files.write_part(files.checkpoint(run, record.name), record.offset, payload)
            case Checkpointed():
                if missing := set(record.files) - files.checkpoint_names(run):
                    raise ValueError(f"Its checkpoint lacks {', '.join(sorted(missing))}.")
                files.flush_names(run)

    async def _change(self, attempt: Attempt, work: Callable[[Session, RunRow], None]) -> None:
        await self._settle(attempt, await self._store.change(attempt.run, work))

    async def _crash(self, attempt: Attempt, loss: history.Loss) -> None:
        await self._change(attempt, lambda session, row: history.crash(session, row, loss))

    async def _settle(self, attempt: Attempt, row: RunRow) -> None:
        await self._store.tidy(row.id)
        if row.status == "queued":
            self._queue.add(row)
        if row.status != "running":
            self.drop(attempt)

    def _fail(self, attempt: Attempt, error: str) -> None:
        """A full disk may not take even this news, so `_supervise` tries until it does."""
        attempt.failure = error
        attempt.dismiss()
        self._store.changes.announce(attempt.run)

    async def _supervise(self, attempt: Attempt) -> None:
        while self.get(attempt.run) is attempt:
            await asyncio.sleep(TICK_SECONDS)
            # Under the lock, the time taken to store a record does not count as silence.
            async with self._store.lock(attempt.run):
                if self.get(attempt.run) is attempt:
                    with suppress(StorageFailed):
                        await self._inspect(attempt)

    async def _inspect(self, attempt: Attempt) -> None:
        was_stalled = attempt.stalled
        if attempt.failure:
            await self.store_failure(attempt)
        elif loss := attempt.tick():
            await self._crash(attempt, loss)
        elif attempt.stalled != was_stalled:
            self._store.changes.announce(attempt.run)
