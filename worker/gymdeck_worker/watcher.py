"""Notices when a file that a source has loaded is edited."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

from gymdeck_worker.sources import file_of

_POLL_SECONDS = 0.3

_Stamp = tuple[int, int] | None


class SourceWatcher:
    def __init__(self, changed: Callable[[str], None]) -> None:
        self._changed = changed
        self._stamps: dict[str, dict[Path, _Stamp]] = {}
        self._began: dict[str, int] = {}

    def describing(self, source: str) -> None:
        self._began[source] = time.time_ns()
        self.watch(source, [])

    def watch(self, source: str, files: list[Path]) -> None:
        """Files stay watched, as an import that crashes cannot say what it loaded."""
        stamps = self._stamps.setdefault(source, {})
        for path in (*files, file_of(source)):
            if path and path not in stamps:
                stamp = _stamp(path)
                # It may have been edited after the import had read it.
                edited = stamp and self._began[source] <= stamp[0] <= time.time_ns()
                stamps[path] = None if edited else stamp

    def poll(self) -> None:
        for source, stamps in self._stamps.items():
            current = {path: _stamp(path) for path in stamps}
            if current != stamps:
                stamps.update(current)
                self._changed(source)

    async def keep_polling(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            self.poll()


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
