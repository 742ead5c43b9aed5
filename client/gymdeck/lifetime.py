"""How a process that `gymdeck serve` started learns that it should end.

The parent holds the other end of the child's standard input. It closes that pipe to ask for a
shutdown, and the system closes it if the parent is killed. Unlike signals, this works everywhere.
"""

import os
import threading
from collections.abc import Callable

SUPERVISED = "GYMDECK_SUPERVISED"
REFUSED_EXIT = 3
"""A child that exits with this code has said why it cannot work, and is not started again."""


def when_parent_asks(callback: Callable[[], object]) -> None:
    """Call back, on another thread, once the supervisor wants this process gone or is gone itself.

    Does nothing in a process that has no supervisor. Call it before starting other processes.
    """
    if not os.environ.pop(SUPERVISED, None):
        return
    # On Windows a pending read blocks all other use of a handle, so take the pipe off stdin.
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)

    def wait() -> None:
        while os.read(pipe, 1024):
            pass
        callback()

    threading.Thread(target=wait, name="parent-watch", daemon=True).start()
