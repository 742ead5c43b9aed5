"""Runs jobs in processes that were started, and had imported torch, before they were needed."""

import asyncio
import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import psutil

from gymdeck.messages.fleet import Load
from gymdeck.messages.jobs import Job
from gymdeck.messages.workers import Report
from gymdeck_worker.environments import headless
from gymdeck_worker.executor import Exited
from gymdeck_worker.jobs.connection import Server
from gymdeck_worker.lifetime import exit_with_parent
from gymdeck_worker.reaper import Reaper, kill_descendants, kill_group, lead_a_group

_SPARES = 2
_LEAVE = "leave"


def set_variables_for_jobs() -> None:
    headless.configure()
    # Jobs have a core each. A run that wants more threads asks torch for them.
    for name in (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    ):
        os.environ[name] = "1"
    # Asking whether there is a GPU then leaves it unclaimed.
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"


class Processes:
    def __init__(self, server: Server, slots: int, exited: Exited) -> None:
        # macOS has forkserver too, but its system libraries crash in a forked process.
        default = "forkserver" if sys.platform == "linux" else "spawn"
        self._context: Any = multiprocessing.get_context(
            os.environ.get("GYMDECK_START_METHOD", default)
        )
        self._context.set_forkserver_preload(["gymdeck_worker.preload"])
        self._server, self._slots, self._exited = server, slots, exited
        self._spares: deque[asyncio.Task[JobProcess]] = deque()
        self._running: dict[str, tuple[Job, asyncio.Task[JobProcess]]] = {}
        self._watchers: set[asyncio.Task[None]] = set()
        self._ending = False
        self._reaper = Reaper()
        self._refill()

    @property
    def jobs(self) -> list[str]:
        return list(self._running)

    def start(self, job: Job) -> None:
        starting = asyncio.create_task(self._living(self._spares.popleft()))
        self._running[job.id] = (job, starting)
        self._refill()
        watcher = asyncio.create_task(self._watch(job, starting))
        self._watchers.add(watcher)
        watcher.add_done_callback(self._watchers.discard)

    async def kill(self, job_id: str) -> None:
        if job_id in self._running:
            process = await self._running[job_id][1]
            # It may have finished this job, and taken another, meanwhile.
            if job_id in self._running:
                process.kill()

    async def shut_down(self, seconds: float) -> None:
        self._ending = True
        for job, starting in list(self._running.values()):
            if job.task.kind == "train":
                (await starting).ask_to_leave()
            else:
                await self.kill(job.id)
        if self._watchers:
            await asyncio.wait(self._watchers, timeout=seconds)
        kill_descendants(psutil.Process())

    async def report(self) -> Report:
        cores, memory = psutil.cpu_count() or 1, psutil.virtual_memory()
        load = Load(
            cores=cores,
            busy_cores=cores * psutil.cpu_percent() / 100,
            memory_bytes=memory.total,
            used_memory_bytes=memory.total - memory.available,
        )
        return Report(slots=self._slots, load=load)

    def _refill(self) -> None:
        while len(self._spares) < _SPARES:
            self._spares.append(asyncio.create_task(self._new_process()))

    async def _new_process(self) -> "JobProcess":
        return await asyncio.to_thread(JobProcess, self._context, self._server)

    async def _living(self, spare: "asyncio.Task[JobProcess]") -> "JobProcess":
        """A spare may have been killed while it waited, or have lost the process that forked it."""
        if (process := await spare).is_alive():
            return process
        process.ask_to_leave()
        return await self._new_process()

    async def _watch(self, job: Job, starting: "asyncio.Task[JobProcess]") -> None:
        process = await starting
        if process.pid:
            self._reaper.watch(process.pid)
        process.send(job)
        done: asyncio.Future[tuple[str, list[Path], bool]] = asyncio.Future()
        # A thread of its own, as a pool's few would all be taken by long jobs.
        notify = asyncio.get_running_loop().call_soon_threadsafe
        threading.Thread(
            target=lambda: notify(done.set_result, process.finish(job)), daemon=True
        ).start()
        cause, files, alive = await done
        del self._running[job.id]
        if alive:
            self._spares.appendleft(starting)
            if len(self._spares) > 2 * _SPARES:
                (await self._spares.pop()).kill()
        if self._ending and job.task.kind != "train":
            cause = "was ended, as its worker is shutting down"
        self._exited(job, cause, files)


def _leaves_no_trace(job: Job) -> bool:
    """Its process can take another job, which matters where starting one takes seconds."""
    return not job.imports and job.task.kind in ("resolve", "fork", "fit")


class JobProcess:
    def __init__(self, context: Any, server: Server) -> None:
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_await_jobs, args=(theirs, server))
        self._fault: str | None = None
        try:
            self._process.start()
        except (OSError, EOFError) as error:  # such as no memory left, or a deleted current folder
            self._fault = f"could not be started ({error})"
        self.pid: int | None = self._process.pid
        theirs.close()

    def is_alive(self) -> bool:
        return bool(self.pid and self._process.is_alive())

    def send(self, message: Job | str) -> None:
        with suppress(OSError):
            self._pipe.send(message)

    def ask_to_leave(self) -> None:
        self.send(_LEAVE)

    def finish(self, job: Job) -> tuple[str, list[Path], bool]:
        """Blocks until the job is over. The last answer is whether the process can be reused."""
        if not self.pid:
            return str(self._fault), [], False
        files = None
        wait([self._pipe, self._process.sentinel])
        with suppress(EOFError, OSError):
            files = self._pipe.recv() if self._pipe.poll() else None
        if files is not None and _leaves_no_trace(job):
            return "finished", files, True
        self._process.join()
        kill_group(self.pid)  # such as a simulator that its environment had started
        self._pipe.close()
        code = self._process.exitcode
        cause = (
            f"was killed by {signal.Signals(-code).name}"
            if code < 0
            else f"exited with code {code}"
        )
        return cause, files or [], False

    def kill(self) -> None:
        if self.pid and self._process.exitcode is None:
            with suppress(psutil.Error):
                kill_descendants(psutil.Process(self._process.pid))
            self._process.kill()


def _await_jobs(pipe: Connection, server: Server) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    lead_a_group()
    exit_with_parent()
    from gymdeck_worker.preload import run_job

    jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    leaving = threading.Event()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while isinstance(message := pipe.recv(), Job):
                jobs.put(message)
        leaving.set()
        jobs.put(None)

    threading.Thread(target=listen, daemon=True).start()
    while job := jobs.get():
        files = run_job(server, job, leaving)
        with suppress(OSError):
            pipe.send(files)
        if not _leaves_no_trace(job):
            break
    # An environment may have left threads or processes behind, which must not keep the job alive.
    kill_descendants(psutil.Process())
    os._exit(0)
