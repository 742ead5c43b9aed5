"""Keeps the backend and the worker running, and ends them in order."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from types import FrameType

from gymdeck.lifetime import REFUSED_EXIT, SUPERVISED

TICK_SECONDS = 0.05
SHUTDOWN_SECONDS = 30
FIRST_DELAY_SECONDS = 0.1
CRASHES = 5
"""So many in a row, each sooner than `STEADY_SECONDS` after the start, are a crash loop."""
STEADY_SECONDS = 10

if sys.platform == "win32":
    _OWN_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP
    _STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGBREAK]
else:
    _OWN_GROUP = 0
    _STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As under nohup.
        _STOP_SIGNALS.append(signal.SIGHUP)


class Child:
    """One of Gymdeck's packages, run as a process."""

    def __init__(self, name: str, arguments: Sequence[str], variables: Mapping[str, str]) -> None:
        self.name = name
        # -P keeps a `random.py` in the current folder from shadowing the real module.
        self._command = [sys.executable, "-P", "-m", f"gymdeck_{name}", *arguments]
        self._variables = {**os.environ, **variables, SUPERVISED: "1"}
        self._process: subprocess.Popen[bytes] | None = None
        self._start_at = 0.0
        self._crashes = 0

    def tend(self) -> int | None:
        """Start the process if it is due. Returns an exit code if there is no point in that."""
        if self._process is None:
            if time.monotonic() >= self._start_at:
                self._start()
            return None
        if (code := self._process.poll()) is None:
            return None
        self._close_pipe()
        self._process = None
        if code == REFUSED_EXIT:
            return code
        steady = time.monotonic() - self._start_at > STEADY_SECONDS
        # Whoever kills a process says nothing about whether it can work.
        killed = os.name == "posix" and -code in (signal.SIGKILL, signal.SIGTERM)
        self._crashes = 1 if steady or killed else self._crashes + 1
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        if self._crashes >= CRASHES:
            _say(f"The {self.name} {ending}, {CRASHES} times in a row. Giving up.")
            return 1
        _say(f"The {self.name} {ending}. Starting it again.")
        self._start_at = time.monotonic() + FIRST_DELAY_SECONDS * 2 ** (self._crashes - 1)
        return None

    def end(self, hurried: Callable[[], bool]) -> None:
        if self._process is None:
            return
        self._close_pipe()
        deadline = time.monotonic() + SHUTDOWN_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline and not hurried():
            time.sleep(TICK_SECONDS / 5)
        self._process.kill()
        self._process.wait()

    def _start(self) -> None:
        self._start_at = time.monotonic()
        self._process = subprocess.Popen(
            self._command,
            env=self._variables,
            stdin=subprocess.PIPE,
            # Out of reach of the terminal's Ctrl-C, which would end all of them at once.
            start_new_session=True,
            creationflags=_OWN_GROUP,
        )

    def _close_pipe(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()


def supervise(children: Sequence[Child], on_tick: Callable[[], None] = lambda: None) -> int:
    """Run the children until told to stop, then end the last one first. Returns the exit code."""
    signals: list[int] = []

    def note(number: int, _: FrameType | None) -> None:
        signals.append(number)

    for number in _STOP_SIGNALS:
        signal.signal(number, note)
    try:
        while not signals:
            for child in children:
                if (code := child.tend()) is not None:
                    return code
            on_tick()
            time.sleep(TICK_SECONDS)
        _say("Stopping. Running runs save a checkpoint, and go on at the next start.")
        return 0
    finally:
        # Wrappers such as `uv run` pass a Ctrl-C on, so that one press can arrive twice.
        grace = time.monotonic() + 0.5

        def hurried() -> bool:
            if time.monotonic() < grace:
                signals.clear()
            return signal.SIGINT in signals

        for child in reversed(children):
            child.end(hurried)


def _say(text: str) -> None:
    with suppress(OSError):  # The terminal may have been closed.
        print(text, file=sys.stderr, flush=True)
