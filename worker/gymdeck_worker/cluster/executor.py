"""Trains as Ray tasks. Checks and players stay on this machine, where they start warm."""

import asyncio
import logging
import os
import platform
import socket
import sys
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from gymdeck import __version__, limits
from gymdeck.connection import is_loopback
from gymdeck.messages.fleet import Cluster, Load
from gymdeck.messages.jobs import Describe, Job, Train
from gymdeck.messages.workers import NODE_LOST, NOT_STARTED, Report
from gymdeck_worker.cluster import luggage, task
from gymdeck_worker.executor import Exited, Unfit
from gymdeck_worker.jobs.connection import Server
from gymdeck_worker.processes import Processes

_START_ONE = "Start a cluster with `ray start --head`, and give its HOST:PORT, or `auto`."


def join(address: str) -> ModuleType:
    """Returns `ray`, connected to a cluster that is already running. It never starts one."""
    # Ray reads these when it is imported.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address != "auto" and is_loopback(_reach(address)):
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    try:
        import ray
    except ImportError:
        raise Unfit('--ray needs the extra `ray`: pip install ".[ray]"') from None
    here = Path.cwd()
    # Ray puts the current folder on every task's path, where a `random.py` would shadow the real.
    os.chdir(Path(task.__file__).parent.parent.parent)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise Unfit(f"Cannot join the Ray cluster at {address}: {error}") from None
    finally:
        os.chdir(here)
    return ray


def _reach(address: str) -> str:
    """Its host. Ray would try for minutes, and takes `local` as the word to start a cluster."""
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port) or parts.path:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), timeout=5).close()
    except ValueError:
        raise Unfit(f"{address!r} is not a Ray cluster's address. {_START_ONE}") from None
    except OSError as error:
        raise Unfit(f"No Ray cluster answers at {address} ({error}). {_START_ONE}") from None
    return parts.hostname


class RayTasks:
    def __init__(self, ray: ModuleType, server: Server, slots: int | None, exited: Exited) -> None:
        self._ray, self._server, self._slots, self._exited = ray, server, slots, exited
        self._local = Processes(server, 0, self._exited_here)
        # The backend decides whether to try again. A process that has had user code is not reused.
        self._perform = ray.remote(max_retries=0, max_calls=1)(task.perform)
        self._running: dict[str, asyncio.Task[None]] = {}
        self._submitted: dict[str, Any] = {}
        self._unwanted: set[str] = set()
        self._loaded: dict[str, asyncio.Future[list[Path]]] = {}
        """By source, the files that its last description has loaded."""
        self._describer: dict[str, str] = {}

    @property
    def jobs(self) -> list[str]:
        return [*self._local.jobs, *self._running]

    def start(self, job: Job) -> None:
        if isinstance(job.task, Train):
            self._running[job.id] = asyncio.create_task(self._watch(job, job.task))
            return
        if isinstance(job.task, Describe) and (source := job.task.source):
            self._describer[source] = job.id
            if source not in self._loaded or self._loaded[source].done():
                self._loaded[source] = asyncio.Future()
        self._local.start(job)

    async def kill(self, job_id: str) -> None:
        self._cancel(job_id, force=True)
        await self._local.kill(job_id)

    async def shut_down(self, seconds: float) -> None:
        for job_id in self._running:
            self._cancel(job_id, force=False)
        await self._local.shut_down(seconds)
        if self._running:
            await asyncio.wait(self._running.values(), timeout=seconds)

    async def report(self) -> Report:
        nodes = await asyncio.to_thread(self._ray.nodes)
        free = await asyncio.to_thread(self._ray.available_resources)
        living = [node["Resources"] for node in nodes if node["Alive"]]
        cores, gpus, memory = (
            [int(each.get(name, 0)) for each in living] for name in ("CPU", "GPU", "memory")
        )
        return Report(
            slots=self._slots or sum(cores),
            cluster=Cluster(nodes=len(living), gpus=sum(gpus), most_cores=max([1, *cores])),
            load=Load(
                cores=sum(cores),
                busy_cores=max(sum(cores) - free.get("CPU", 0), 0),
                memory_bytes=sum(memory),
                used_memory_bytes=None,
            ),
        )

    def _exited_here(self, job: Job, cause: str, files: list[Path]) -> None:
        for source, describer in self._describer.items():
            if describer == job.id:
                self._loaded[source].set_result(files)
        self._exited(job, cause, files)

    def _cancel(self, job_id: str, force: bool) -> None:
        if job_id in self._submitted:
            self._ray.cancel(self._submitted[job_id], force=force)
        if job_id in self._running:
            self._unwanted.add(job_id)

    async def _watch(self, job: Job, train: Train) -> None:
        errors = self._ray.exceptions
        try:
            cause = await self._submit(job, train)
        except errors.TaskCancelledError:
            cause = NOT_STARTED
        except (errors.NodeDiedError, errors.WorkerCrashedError, errors.LocalRayletDiedError):
            cause = NODE_LOST
        except (errors.RayError, OSError) as error:
            reason = str(getattr(error, "cause", error)).strip().splitlines() or [repr(error)]
            cause = f"has failed on Ray ({' '.join(reason)[-500:]})"
        del self._running[job.id]
        self._submitted.pop(job.id, None)
        self._unwanted.discard(job.id)
        self._exited(job, cause, [])

    async def _submit(self, job: Job, train: Train) -> str:
        loaded = {source: await self._loaded[source] for source in job.imports}
        packed = await asyncio.to_thread(luggage.pack, loaded)
        for folder in packed.left_behind:
            print(
                f"{folder} holds more than {limits.TRAVELLING_BYTES // 10**6} MB or "
                f"{limits.TRAVELLING_FILES:,} files, so only the imported modules go to Ray.",
                file=sys.stderr,
            )
        if job.id in self._unwanted:
            return NOT_STARTED
        spec = train.spec
        options = self._perform.options(
            name=f"gymdeck-{job.id}", num_cpus=spec.threads, num_gpus=int(spec.device == "cuda")
        )
        self._submitted[job.id] = options.remote(
            self._server, job, packed, platform.node(), __version__
        )
        cause: str = await self._submitted[job.id]
        return cause
