"""Catches all that a job's process prints, from Python or from C."""

import os
import sys
from tempfile import TemporaryFile

from gymdeck import limits


def discard() -> None:
    nothing = os.open(os.devnull, os.O_WRONLY)
    _redirect(nothing)
    os.close(nothing)


class Output:
    """Through a file, as a full pipe would block the environment that prints."""

    def __init__(self) -> None:
        self._file = TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self._left = limits.LOG_CHARACTERS
        _redirect(self._file.fileno())

    def take(self) -> str:
        if self._left <= 0:
            return ""
        sys.stdout.flush()
        self._file.seek(0)
        data = self._file.read(self._left)
        if not data:
            return ""
        self._file.truncate(0)
        self._left -= len(data)
        text = data.decode(errors="replace").rstrip("\r\n")
        if self._left <= 0:
            discard()
            text += f"\n[Output past {limits.LOG_CHARACTERS:,} characters is not kept.]"
        return text


def _redirect(descriptor: int) -> None:
    for stream in (1, 2):
        os.dup2(descriptor, stream)
    sys.stdout = sys.stderr = open(1, "w", encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
