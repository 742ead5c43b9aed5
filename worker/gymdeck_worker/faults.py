"""Saying what went wrong in code that is not Gymdeck's."""

import traceback
from pathlib import Path

from gymdeck.messages.base import Refused

_PLUMBING = ("gymdeck_worker.", "gymnasium.", "importlib")

OLD_API = (
    "This environment is written for the old Gym API. Subclass gymnasium.Env and use "
    "gymnasium.spaces; define reset(self, *, seed=None, options=None), call "
    "super().reset(seed=seed) in it and return (observation, info); return (observation, reward, "
    "terminated, truncated, info) from step(); and take render_mode in the constructor rather "
    "than mode in render()."
)


class EnvironmentFault(Exception):
    """An environment broke the rules. The message says how, and needs no exception's name."""


def in_a_sentence(error: BaseException) -> str:
    return _printable(_sentence(error))


def traceback_of(error: BaseException) -> str:
    """From the first frame that is not Gymdeck's own, unless all are."""
    first = error.__traceback__
    while first and first.tb_frame.f_globals.get("__name__", "").startswith(_PLUMBING):
        first = first.tb_next
    lines = traceback.format_exception(type(error), error, first or error.__traceback__)
    return _printable("".join(lines)[-50_000:])


def _printable(text: str) -> str:
    # A file name that is not UTF-8 brings lone surrogates, which JSON cannot carry.
    return text.encode(errors="backslashreplace").decode()


def _sentence(error: BaseException) -> str:
    if isinstance(error, EnvironmentFault):
        return str(error)
    if isinstance(error, Refused):
        return " ".join(problem.message for problem in error.problems)
    if isinstance(error, SystemExit):
        return f"Imported code called sys.exit({error.code!r})."
    if isinstance(error, ModuleNotFoundError) and error.name == "gym":
        return f"It imports gym. {OLD_API}"
    sentence = f"{type(error).__name__}: {error}"[:2000]
    if isinstance(error, ModuleNotFoundError):
        sentence += ". Install it in the Python environment that runs Gymdeck."
    if isinstance(error, FileNotFoundError) and not Path(str(error.filename)).is_absolute():
        sentence += f". A relative path starts at {Path.cwd()}, where the worker was started."
    return sentence
