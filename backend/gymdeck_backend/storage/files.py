"""The files beside the database: snapshots, checkpoints and pictures. Every call blocks."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO

from gymdeck_backend.errors import Conflict, StorageFailed


class Files:
    def __init__(self, data: Path) -> None:
        self._data = data
        self.staging = data / "staging"
        """Holds forks, exports and imports while they are made."""
        shutil.rmtree(self.staging, ignore_errors=True)

    def folder(self, run: str) -> Path:
        return self._data / "runs" / run

    def snapshot(self, run: str, snapshot: int) -> Path:
        return self.folder(run) / "snapshots" / f"{snapshot}.safetensors"

    def checkpoint(self, run: str, name: str) -> Path:
        return self.folder(run) / "checkpoint" / name

    def checkpoint_names(self, run: str) -> set[str]:
        return {path.name for path in self.folder(run).glob("checkpoint/*")}

    def picture(self, key: str) -> Path:
        return self._data / "pictures" / f"{key}.jpg"

    def write(self, path: Path, data: bytes) -> None:
        """A reader sees the whole file or none of it."""
        partial = path.with_suffix(".partial")
        self.write_part(partial, 0, data)
        with self.explaining():
            partial.replace(path)

    def write_part(self, path: Path, offset: int, data: bytes) -> None:
        self.write_from(path, BytesIO(data), offset)

    def write_from(self, path: Path, source: IO[bytes], offset: int = 0) -> None:
        with self.explaining():
            path.parent.mkdir(parents=True, exist_ok=True)
            if not offset:
                path.unlink(missing_ok=True)  # another run may share the old content
            with path.open("r+b" if offset else "wb") as file:
                file.seek(offset)
                shutil.copyfileobj(source, file, 1 << 22)
                file.flush()
                os.fsync(file.fileno())

    def share(self, source: Path, path: Path) -> None:
        """Files never change, so a second name is as good as a copy, where the disk has those."""
        if not source.exists():
            raise Conflict(f"The run's file {source.name} is gone from the data folder.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.hardlink_to(source)
        except OSError:
            with source.open("rb") as file:
                self.write_from(path, file)

    def move_in(self, folder: Path, names: list[str], run: str) -> None:
        with self.explaining():
            for name in names:
                (self.folder(run) / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).rename(self.folder(run) / name)
        self.flush_names(run)

    def flush_names(self, run: str) -> None:
        """Makes the names of a run's files outlast a power cut. Windows has no call for that."""
        folder = self.folder(run)
        if os.name == "posix" and folder.exists():
            with self.explaining():
                for each in (*folder.iterdir(), folder, folder.parent):
                    descriptor = os.open(each, os.O_RDONLY)
                    try:
                        os.fsync(descriptor)
                    finally:
                        os.close(descriptor)

    def remove_unused(self, run: str, checkpoint: list[str], snapshots: list[int]) -> int:
        """Removes all other files of the run, and returns the size of these."""
        used = {self.checkpoint(run, name) for name in checkpoint}
        used |= {self.snapshot(run, snapshot) for snapshot in snapshots}
        size = 0
        for path in list(self.folder(run).glob("*/*")):
            with suppress(OSError):  # Windows keeps a file that is being read; the next call won't
                if path in used:
                    size += path.stat().st_size
                else:
                    path.unlink()
        return size

    def remove_run(self, run: str) -> None:
        shutil.rmtree(self.folder(run), ignore_errors=True)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageFailed(self._data, error.strerror or str(error)) from error
