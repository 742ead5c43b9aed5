"""The files that travel with a job to a machine that has none of the user's code."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gymdeck import limits
from gymdeck_worker import sources

# A virtual environment, a conda environment, and a server's data folder with its token.
_MARKS_OF_OTHER_FOLDERS = {"pyvenv.cfg", "conda-meta", "gymdeck.sqlite"}
_GENERATED = {"__pycache__", "node_modules"}


@dataclass(frozen=True)
class Luggage:
    """Paths keep their places relative to each other, and to the current folder."""

    imports: list[str]
    current_folder: str
    files: dict[str, bytes]
    left_behind: list[str]
    """The folders that were too large, of which only the loaded files travel."""

    def unpack(self, root: Path) -> list[str]:
        """Also changes the current folder. Returns the sources as they are named here."""
        for name, content in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        (root / self.current_folder).mkdir(parents=True, exist_ok=True)
        os.chdir(root / self.current_folder)
        return [f"{root}{each}" if each.startswith("/") else each for each in self.imports]


def pack(loaded: Mapping[str, Iterable[Path]]) -> Luggage:
    """Takes each source with the local files that importing it has loaded."""
    imports, paths, left_behind = [], set[Path](), []
    for source, files in loaded.items():
        own = {each for each in files if each.is_file()}
        if file := sources.file_of(source):
            name = sources.split(source)[1]
            imports.append(f"/{_portable(file)}" + (f":{name}" if name else ""))
            folder = file.parent
        else:
            imports.append(source)
            folder = Path.cwd()
            if not any(each.is_relative_to(folder) for each in own):
                continue  # an installed package, which the nodes must have too
        if (beside := _within_limits(_files_under(folder))) is None:
            left_behind.append(str(folder))
        paths |= own | (beside or set())
    contents = {}
    for path in paths:
        with suppress(OSError):
            contents[_portable(path)] = path.read_bytes()
    return Luggage(imports, _portable(Path.cwd()), contents, left_behind)


def _portable(path: Path) -> str:
    path = Path(os.path.normpath(path))
    return path.relative_to(path.anchor).as_posix()


def _files_under(folder: Path) -> Iterator[Path]:
    for place, folders, files in os.walk(folder):
        if _MARKS_OF_OTHER_FOLDERS & {*folders, *files}:
            folders.clear()
            continue
        folders[:] = [each for each in folders if each[0] != "." and each not in _GENERATED]
        yield from (Path(place, each) for each in files if each[0] != ".")


def _within_limits(paths: Iterable[Path]) -> set[Path] | None:
    taken, size = set(), 0
    for path in paths:
        with suppress(OSError):
            if stat.S_ISREG((status := path.stat()).st_mode):
                taken.add(path)
                size += status.st_size
        if size > limits.TRAVELLING_BYTES or len(taken) > limits.TRAVELLING_FILES:
            return None
    return taken
