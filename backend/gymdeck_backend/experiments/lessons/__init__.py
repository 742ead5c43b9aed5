"""Lessons: the experiment files in this folder, and in the data folder's `lessons`."""

from pathlib import Path

from gymdeck.messages.base import Refused
from gymdeck.messages.experiments import SPEC_FILE_BYTES, Lesson
from gymdeck.specfiles import SpecFile

BUILT_IN = Path(__file__).parent


def read_lessons(own: Path) -> list[Lesson]:
    """A teacher's come first, and replace built-in ones of the same name. Blocks."""
    paths: dict[str, Path] = {}
    for path in (*sorted(own.glob("[!.]*")), *sorted(BUILT_IN.iterdir())):
        if path.suffix.lower() in (".yaml", ".yml", ".json"):
            paths.setdefault(path.stem, path)
    return [_read(path) for path in paths.values()]


def _read(path: Path) -> Lesson:
    try:
        with path.open("rb") as opened:
            file = SpecFile(path.name, opened.read(SPEC_FILE_BYTES + 1))
        if file.kind != "experiment":
            raise Refused.because(path.name, "A lesson is an experiment, so it needs `variants`.")
        file.check()
    except (Refused, OSError) as error:
        return Lesson(id=path.stem, request=None, error=str(error))
    return Lesson(id=path.stem, request=file.request, error=None)
