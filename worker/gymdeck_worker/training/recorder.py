"""Collects what a run has to tell, and sends it in batches."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from threading import Event, Thread
from typing import Literal, NoReturn, Protocol

import numpy as np

from gymdeck.messages.jobs import AnyRecord, Batch, Directive, Policy
from gymdeck.messages.runs import LENGTH, RETURN, LogLine, Moment
from gymdeck_worker.environments.arena import Result
from gymdeck_worker.learning.schedules import Clock
from gymdeck_worker.learning.state import Stateful
from gymdeck_worker.learning.task import Metrics
from gymdeck_worker.training.timing import Stopwatch

_BATCH_SECONDS = 0.1
_MOST_SERIES = 64


class Outlet(Protocol):
    """The way to the backend."""

    directive: Directive

    @property
    def leaving(self) -> bool:
        """The worker is shutting down."""

    def send(self, record: AnyRecord, payload: bytes = b"") -> None: ...
    def offer(self, policy: Policy, snapshot: bytes) -> None: ...
    def fetch(self, name: str) -> bytes: ...
    def output(self) -> str:
        """What the process has printed since the last call."""


class Recorder(Stateful):
    saved = ["_sums", "_metrics_due", "_keys"]

    def __init__(
        self, outlet: Outlet, clock: Clock, abandon: Callable[[], NoReturn] | None = None
    ) -> None:
        """`abandon` ends the attempt and its process, from any thread, without a checkpoint."""
        self._outlet, self._clock, self._abandon = outlet, clock, abandon
        self.stopwatch = Stopwatch()
        self.activity = "Training"
        self.standing: Callable[[], tuple[float | None, Moment | None]] = lambda: (None, None)
        """Gives the recent return, and when the task was solved."""
        self._rows: defaultdict[str, list[tuple[float, ...]]] = defaultdict(list)
        self._keys: dict[str, bool] = {}
        self._log: list[LogLine] = []
        self._sums: dict[str, list[float]] = {}
        self._metrics_due = 0.0
        self._batch_due = 0.0
        self._history: deque[tuple[float, int]] = deque(maxlen=40)

    def now(self) -> Moment:
        clock = self._clock
        return Moment(step=clock.step, episode=clock.episode, seconds=self.stopwatch.read())

    def episode(self, result: Result, step: int, episode: int, seconds: float) -> None:
        if RETURN not in self._keys:
            self._batch_due = 0
        info = {f"info/{key}": value for key, value in result.info.items()}
        self._add((step, episode, seconds), {RETURN: result.total, LENGTH: result.length, **info})

    def values(self, values: dict[str, float]) -> None:
        self._add((self._clock.step, self._clock.episode, self.stopwatch.read()), values)

    def metrics(self, metrics: Metrics) -> None:
        """Keeps their means over stretches that grow with the run, so their number stays small."""
        for key, value in metrics.items():
            if isinstance(value, str):
                self.log("mark", value)
            else:
                pair = self._sums.setdefault(key, [0.0, 0])
                pair[0] += float(value)
                pair[1] += 1
        if self._clock.step >= self._metrics_due:
            self._metrics_due = self._clock.step * 1.005 + 25
            self.values({f"train/{key}": total / n for key, (total, n) in self._sums.items()})
            self._sums.clear()

    def log(self, kind: Literal["note", "mark", "output"], text: str) -> None:
        self._log.append(LogLine(kind=kind, text=text, **self.now().model_dump()))

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._batch_due

    def flush(self) -> None:
        if printed := self._outlet.output():
            self.log("output", printed)
        now = self.now()
        self._history.append((now.seconds, now.step))
        then, step_then = self._history[0]
        recent_return, solved = self.standing()
        batch = Batch(
            now=now,
            activity=self.activity,
            steps_per_second=(now.step - step_then) / (now.seconds - then)
            if now.seconds > then
            else None,
            recent_return=recent_return,
            solved=solved,
            rows={key: len(rows) for key, rows in self._rows.items()},
            log=self._log,
        )
        payload = b"".join(np.array(rows, "<f8").tobytes() for rows in self._rows.values())
        self._rows.clear()
        self._log = []
        self._outlet.send(batch, payload)
        self._batch_due = time.monotonic() + _BATCH_SECONDS

    @contextmanager
    def waiting(self, activity: str) -> Iterator[None]:
        """For a long call that is not training: shows it, and that the run is alive meanwhile.
        It cannot be left halfway, so a stop ends the process, and the last checkpoint stands."""
        done = Event()

        def report() -> None:
            self.flush()
            for ticks in count(1):
                if done.wait(_BATCH_SECONDS):
                    return
                if self._abandon and (self._outlet.directive.stop or self._outlet.leaving):
                    self._abandon()
                if ticks % 20 == 0:
                    self.flush()

        before, self.activity = self.activity, activity
        reporter = Thread(target=report, daemon=True)
        with self.stopwatch.paused():
            reporter.start()
            try:
                yield
            finally:
                done.set()
                reporter.join()
                self.activity = before

    def _add(self, moment: tuple[int, int, float], values: dict[str, float]) -> None:
        for key, value in values.items():
            if key in self._keys or len(self._keys) < _MOST_SERIES or not key.startswith("info/"):
                self._keys[key] = True
                self._rows[key].append((*moment, value))
