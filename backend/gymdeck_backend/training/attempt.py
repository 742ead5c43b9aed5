"""One job's attempt at a run: what the backend wants of it, and whether it still lives."""

import asyncio

from gymdeck.messages.jobs import DISMISSED, AnyRecord, Batch, Directive, Policy, pack
from gymdeck.messages.workers import NODE_LOST, NOT_STARTED
from gymdeck_backend.fleet.jobs import LAST_WORDS_SECONDS
from gymdeck_backend.fleet.needs import Needs
from gymdeck_backend.fleet.worker import Worker
from gymdeck_backend.sockets import Socket
from gymdeck_backend.storage.history import CRASHES, KILLS, Loss, is_suspect
from gymdeck_backend.storage.tables import RunRow

TICK_SECONDS = 0.25
STALLED_SECONDS = 30
STOP_SECONDS = 5
BUSY_STOP_SECONDS = 60
"""The same for a trainer that still reports, but saves nothing."""
RECONNECT_SECONDS = 6


class Attempt:
    def __init__(self, row: RunRow, watched: bool) -> None:
        self.run = row.id
        self.job = f"{row.id}-{row.attempt}"
        self.needs = Needs.of(row.spec)
        self.suspect = is_suspect(row)
        self.directive = Directive(
            acknowledged=row.acknowledged,
            max_steps_per_second=row.spec.max_steps_per_second,
            watched=watched,
            stop=row.stopping,
        )
        self.worker: Worker | None = None
        self.socket: Socket | None = None
        self.policy: tuple[Policy, bytes] | None = None
        """The newest one it has sent, live or as a snapshot."""
        self.failure: str | None = None
        """Why the run has failed, while that cannot be stored."""
        self.over = asyncio.Event()
        self.saved = asyncio.Event()
        self._redirected = asyncio.Event()
        self._exit: str | None = None
        # These count ticks rather than read a clock, so that a laptop's sleep adds nothing.
        self._silent = 0.0
        self._absent = 0.0
        self._overdue = 0.0
        self._unsaved = 0.0

    @property
    def stalled(self) -> bool:
        return self._silent >= STALLED_SECONDS

    @property
    def awaits_ray(self) -> bool:
        unheard = self.socket is None and not self.directive.acknowledged
        return bool(unheard and self.worker and self.worker.cluster)

    @property
    def parting(self) -> bool:
        return not self.worker or self.worker.parting

    def direct(self, **changes: object) -> None:
        self.directive = self.directive.model_copy(update=changes)
        self._redirected.set()

    def adopt(self, worker: Worker) -> None:
        self.worker = worker
        worker.jobs[self.job] = self.exited
        worker.runs[self.run] = self.needs
        if self.suspect:
            worker.suspects.add(self.run)

    def acquit(self) -> None:
        self.suspect = False
        if self.worker:
            self.worker.suspects.discard(self.run)

    def free_slot(self) -> None:
        self.acquit()
        if self.worker:
            self.worker.runs.pop(self.run, None)

    def exited(self, cause: str) -> None:
        self._exit = cause
        self._overdue = 0

    def heard(self, record: AnyRecord) -> None:
        self._silent = self._overdue = 0
        if not isinstance(record, Batch):
            self._unsaved = 0

    def offer(self, policy: Policy, data: bytes) -> None:
        if self.policy is None or policy.step >= self.policy[0].step:
            self.policy = policy, data

    def tick(self) -> Loss | None:
        """Once the job is to be given up, says why."""
        self._silent += 0 if self.awaits_ray else TICK_SECONDS
        unreachable = self.socket is None and (self.worker is None or self.worker.gone)
        self._absent = self._absent + TICK_SECONDS if unreachable else 0
        if self._exit or self.directive.stop:
            self._overdue += TICK_SECONDS
            self._unsaved += TICK_SECONDS
        # News of the exit can overtake the job's last records, which travel on another socket.
        if self._exit and (self.socket is None or self._overdue > LAST_WORDS_SECONDS):
            return self._loss_by(self._exit)
        if self._absent > RECONNECT_SECONDS:
            cause = "The training process was lost with its worker or its connection."
            return Loss(cause, with_worker=True)
        if self._overdue > STOP_SECONDS or self._unsaved > BUSY_STOP_SECONDS:
            if self.worker:
                self.worker.kill(self.job)
            return Loss("The training process did not answer the request to stop, and was killed.")
        return None

    def _loss_by(self, cause: str) -> Loss:
        sentence = f"The training process {cause}."
        if cause == NOT_STARTED:
            return Loss(sentence)
        if cause == NODE_LOST or (self.worker and self.worker.leaving):
            return Loss(sentence, with_worker=True)
        return Loss(sentence, KILLS if cause.endswith(("SIGKILL", "SIGTERM")) else CRASHES)

    def dismiss(self) -> None:
        self.over.set()
        self._redirected.set()
        if self.worker:
            self.worker.kill_if_lingering(self.job)

    async def send_directives(self, socket: Socket) -> None:
        """Until the attempt is over, or its job has connected anew."""
        while self.socket is socket:
            self._redirected.clear()
            over = self.over.is_set()
            await socket.send(pack(self.directive))
            if over:
                await socket.close(DISMISSED)
                return
            await self._redirected.wait()
        await socket.close()
