"""The Ray task. It runs its job in a process of its own, as a worker does, so that a crash has
a cause and a cancelled task can still save a checkpoint."""

import multiprocessing
import os
import platform
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import httpx

from gymdeck import __version__
from gymdeck.connection import is_loopback
from gymdeck.messages.jobs import Job
from gymdeck_worker.cluster.luggage import Luggage
from gymdeck_worker.jobs.connection import Server
from gymdeck_worker.processes import JobProcess, set_variables_for_jobs
from gymdeck_worker.reaper import Reaper

_REACHING_TRIES = 10


def perform(server: Server, job: Job, luggage: Luggage, sender: str, version: str) -> str:
    """Returns how the job's process ended. `sender` and `version` are the worker's."""
    if obstacle := _obstacle(server, sender, version):
        return f"could not be started on the Ray node {platform.node()}, which {obstacle}"
    set_variables_for_jobs()
    os.environ.pop("GYMDECK_TOKEN", None)
    with (
        tempfile.TemporaryDirectory(prefix="gymdeck-", ignore_cleanup_errors=True) as root,
        ThreadPoolExecutor(1) as pool,
    ):
        job.imports = luggage.unpack(Path(root))
        reaper, process = Reaper(), JobProcess(multiprocessing.get_context("spawn"), server)
        if process.pid:
            reaper.watch(process.pid)
        process.send(job)
        ending = pool.submit(process.finish, job)
        # Ray cancels a task with an interrupt, which is handled only between two waits.
        signal.signal(signal.SIGINT, lambda *_: process.ask_to_leave())
        while not ending.done():
            wait([ending], 0.1)
        return ending.result()[0]


def _obstacle(server: Server, sender: str, version: str) -> str | None:
    if version != __version__:
        return f"has Gymdeck {__version__} and not the worker's {version}"
    # On another machine, a loopback address would hand the token to whatever listens there.
    if platform.node() == sender or not is_loopback(httpx.URL(server.url).host):
        with server.http(timeout=3) as http:
            for _ in range(_REACHING_TRIES):
                with suppress(httpx.HTTPError):
                    http.get("/api/health").raise_for_status()
                    return None
                time.sleep(1)
    return f"cannot reach {server.url}. Give the worker a --server that every node reaches"
