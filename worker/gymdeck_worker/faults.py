"""Saying what went wrong in code that is not Gymdeck's."""

import traceback

from gymdeck.messages.base import Refused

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
    return _printable("".join(traceback.format_exception(error))[-50_000:])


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
    return sentence
