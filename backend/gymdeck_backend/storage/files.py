"""The files beside the database: snapshots, checkpoints and pictures. Every call blocks."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gymdeck_backend.errors import StorageFailed
from gymdeck_backend.storage.tables import RunRow


class Files:
    def __init__(self, data: Path) -> None:
        self._data = data

    def snapshot(self, run: str, snapshot: int) -> Path:
        return self._run(run) / "snapshots" / f"{snapshot}.safetensors"

    def checkpoint(self, run: str, name: str) -> Path:
        return self._run(run) / "checkpoint" / name

    def checkpoint_names(self, run: str) -> set[str]:
        return {path.name for path in self._run(run).glob("checkpoint/*")}

    def picture(self, key: str) -> Path:
        return self._data / "pictures" / f"{key}.jpg"

    def write(self, path: Path, data: bytes) -> None:
        """A reader sees the whole file or none of it."""
        partial = path.with_suffix(".partial")
        self.write_part(partial, 0, data)
        with self._explaining():
            partial.replace(path)

    def write_part(self, path: Path, offset: int, data: bytes) -> None:
        with self._explaining():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("r+b" if offset else "wb") as file:
                file.seek(offset)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())

    def flush_names(self, run: str) -> None:
        """Makes the names of a run's files outlast a power cut. Windows has no call for that."""
        folder = self._run(run)
        if os.name == "posix" and folder.exists():
            with self._explaining():
                for each in (*folder.iterdir(), folder, folder.parent):
                    descriptor = os.open(each, os.O_RDONLY)
                    try:
                        os.fsync(descriptor)
                    finally:
                        os.close(descriptor)

    def remove_unused(self, row: RunRow) -> None:
        """What neither belongs to the run's checkpoint nor is one of its snapshots."""
        snapshots = 0 if row.latest_snapshot is None else row.latest_snapshot + 1
        used = {self.checkpoint(row.id, name) for name in row.checkpoint.files}
        used |= {self.snapshot(row.id, snapshot) for snapshot in range(snapshots)}
        for path in set(self._run(row.id).glob("*/*")) - used:
            with suppress(OSError):  # Windows keeps a file that is being read; the next call won't
                path.unlink()

    def remove_run(self, run: str) -> None:
        shutil.rmtree(self._run(run), ignore_errors=True)

    def _run(self, run: str) -> Path:
        return self._data / "runs" / run

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageFailed(self._data, error.strerror or str(error)) from error
