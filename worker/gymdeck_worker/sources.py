"""Importing users' code: `file.py`, `module`, or either with `:ClassOrFactory`."""

import hashlib
import importlib
import importlib.util
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from gymdeck.messages.base import unknown
from gymdeck_worker.faults import OLD_API, EnvironmentFault

ENTRY_POINTS = "gymdeck"

_loaded: list[str] = []
_folders: list[Path] = []
_modules_before: set[str] = set()


def installed() -> list[str]:
    """The sources that packages declare as entry points."""
    return sorted({entry.value for entry in entry_points(group=ENTRY_POINTS)})


def split(source: str) -> tuple[str, str | None]:
    """The file or module, and the name in it, if any. A Windows drive has a colon too."""
    place, _, name = source.rpartition(":")
    return (place, name) if place and name.isidentifier() else (source, None)


def file_of(source: str) -> Path | None:
    place = split(source)[0]
    if place.endswith((".py", "/", "\\")) or len(Path(place).parts) > 1:
        path = Path(place).expanduser().resolve()
        return path / "__init__.py" if path.is_dir() else path
    return None


def load_all(sources: Iterable[str]) -> None:
    for source in sources:
        _load(source)


def loaded() -> list[str]:
    return list(_loaded)


def folders() -> list[Path]:
    return list(_folders)


def local_files() -> list[Path]:
    """The files of the modules that sources have loaded so far, but not of installed packages."""
    libraries = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    names = sys.modules.keys() - _modules_before if _loaded else ()
    files = (
        vars(sys.modules[name]).get("__file__")
        for name in names
        if isinstance(sys.modules[name], ModuleType) and not name.startswith("gymdeck_worker.")
    )
    return sorted(
        path
        for path in {Path(file) for file in files if file}
        if path.is_absolute() and path.is_file() and not any(map(path.is_relative_to, libraries))
    )


def hashes() -> dict[str, str]:
    """SHA-256 of each local file, by a name that is the same on every machine."""

    def name(path: Path) -> str:
        roots = (each for each in (*_folders, *map(Path, sys.path)) if path.is_relative_to(each))
        return path.relative_to(next(roots, path.parent)).as_posix()

    return {name(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in local_files()}


def _load(source: str) -> None:
    import gymnasium

    if not _loaded:
        _modules_before.update(sys.modules)
        # Bytecode is dated to the second, so a quick edit could run stale code.
        sys.dont_write_bytecode = True
    _loaded.append(source)
    known = set(gymnasium.registry)
    place, name = split(source)
    path = file_of(source)
    module = _import_file(path) if path else _import_module(place)

    if name:
        if not callable(getattr(module, name, None)):
            offered = (key for key, value in vars(module).items() if callable(value))
            raise EnvironmentFault(unknown(f"class or function in {place} named", name, offered))
        creators = {name: getattr(module, name)}
    elif set(gymnasium.registry) == known:
        creators = _environment_classes(module)
    else:
        creators = {}
    for id_, creator in creators.items():
        gymnasium.register(id_, creator)


def _import_module(name: str) -> ModuleType:
    _put_on_path(Path.cwd())
    return importlib.import_module(name)


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise EnvironmentFault(f"There is no file {path}.")
    named = path.parent if path.name == "__init__.py" else path
    _put_on_path(named.parent)
    if present := sys.modules.get(named.stem):
        if getattr(present, "__file__", None) == str(path):
            return present
        raise EnvironmentFault(f"Another module is already called {named.stem}. Rename the file.")
    spec = importlib.util.spec_from_file_location(named.stem, path)
    if not spec or not spec.loader:
        raise EnvironmentFault(f"{path} is not a Python file.")
    sys.argv = [str(path)]
    module = sys.modules[named.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _put_on_path(folder: Path) -> None:
    _folders.append(folder)
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def _environment_classes(module: ModuleType) -> dict[str, type]:
    """The environments that a module defines but does not register."""
    import gymnasium

    classes = {
        name: each
        for name, each in inspect.getmembers(module, inspect.isclass)
        if each.__module__ == module.__name__ and not name.startswith("_")
    }
    environments = {
        name: each
        for name, each in classes.items()
        if issubclass(each, gymnasium.Env)
        and not issubclass(each, gymnasium.Wrapper)
        and not inspect.isabstract(each)
        and each.step is not gymnasium.Env.step
    }
    if not environments and any(
        hasattr(each, "step") and hasattr(each, "reset") and not issubclass(each, gymnasium.Env)
        for each in classes.values()
    ):
        raise EnvironmentFault(OLD_API)
    return dict(environments)
