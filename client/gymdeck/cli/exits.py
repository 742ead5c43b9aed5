"""The exit codes."""

from enum import IntEnum

from gymdeck.lifetime import REFUSED_EXIT


class Exit(IntEnum):
    FINISHED = 0
    FAILED = 1
    USAGE = 2
    REFUSED = REFUSED_EXIT
    NO_SERVER = 4
    STOPPED = 5
    INTERRUPTED = 130


EPILOG = "Exit codes: {}.".format(
    ", ".join(f"{each.value} {each.name.lower().replace('_', ' ')}" for each in Exit)
)
