"""How long a run has trained, and holding it to a pace."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_ASLEEP_AFTER = 10


class Stopwatch:
    """Leaves out pauses, and the time that the machine slept, which not every clock does."""

    def __init__(self) -> None:
        self._zero = self._beat = time.monotonic()
        self._paused_at: float | None = None
        self._lock = threading.Lock()
        threading.Thread(target=self._keep_beating, daemon=True).start()

    def read(self) -> float:
        with self._lock:
            now = time.monotonic()
            if now - self._beat > _ASLEEP_AFTER:
                self._zero += now - self._beat
            self._beat = now
            return now - self._zero if self._paused_at is None else self._paused_at

    def set(self, seconds: float) -> None:
        with self._lock:
            self._beat = time.monotonic()
            self._zero, self._paused_at = self._beat - seconds, None

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._paused_at = seconds = self.read()
        try:
            yield
        finally:
            self.set(seconds)

    def _keep_beating(self) -> None:
        while True:
            time.sleep(1)
            self.read()


class Pace:
    def __init__(self) -> None:
        self._owed = 0.0
        """Steps taken ahead of the pace."""
        self._time = time.monotonic()

    def delay(self, steps: int, steps_per_second: float) -> float:
        """How long to wait after so many further steps."""
        now = time.monotonic()
        # A gradient round or an evaluation may be made up for, but not a long pause.
        self._owed = max(self._owed - (now - self._time) * steps_per_second, -steps_per_second / 4)
        self._owed += steps
        self._time = now
        return self._owed / steps_per_second
