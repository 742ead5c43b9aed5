"""A small process that kills the worker's jobs if the worker is killed.

A job watches for that itself, but no thread of it runs while a native call holds the interpreter.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil

_GRACE_SECONDS = 2
"""Enough for a job that does notice to save a checkpoint and exit."""


class Reaper:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def watch(self, pid: int) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(b"%d\n" % pid)


def kill_descendants(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        for child in process.children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def lead_a_group() -> None:
    """What this process starts can then be found after its death, by `kill_group`."""
    if sys.platform != "win32":
        os.setsid()


def kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def _reap() -> None:
    watched: list[psutil.Process] = []
    for line in sys.stdin:
        # `is_running` also tells when a number has gone to another process.
        watched = [each for each in watched if each.is_running()]
        with suppress(psutil.Error):
            watched.append(psutil.Process(int(line)))
    watched = [each for each in watched if each.is_running()]
    time.sleep(_GRACE_SECONDS)
    for process in watched:
        kill_descendants(process)
        with suppress(psutil.Error):
            process.kill()
        kill_group(process.pid)


if __name__ == "__main__":
    _reap()
