"""Keeps a child process from outliving its parent."""

import multiprocessing
import os
import threading
import time

import psutil

from gymdeck_worker.reaper import kill_descendants


def exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent

    def wait() -> None:
        parent.join()
        # A moment for the main thread to notice too, and to close its environments.
        time.sleep(1)
        kill_descendants(psutil.Process())
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
