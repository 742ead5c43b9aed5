"""A real `gymdeck serve`, for tests and benchmarks."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self, TypeVar

import httpx
import psutil

from gymdeck import Client, GymdeckError

Result = TypeVar("Result")

ROOT = Path(__file__).resolve().parent.parent
GYMDECK = (sys.executable, "-m", "gymdeck")


def wait_for(condition: Callable[[], Result | None], timeout: float = 60) -> Result:
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} was still false after {timeout} s.")
        time.sleep(0.05)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


def isolated_environment(home: Path) -> dict[str, str]:
    """Variables under which Gymdeck sees none of the real user's servers, data or settings."""
    variables = {key: value for key, value in os.environ.items() if not key.startswith("GYMDECK_")}
    folders = ["XDG_DATA_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"]
    return variables | {name: str(home / name.lower()) for name in folders}


class Server:
    """`with Server("--slots", "1") as server:` runs `gymdeck serve` with those arguments."""

    process: subprocess.Popen[bytes]
    token: str
    link: str
    client: Client
    http: httpx.Client

    def __init__(
        self,
        *arguments: str | Path,
        env: Mapping[str, str] | None = None,
        data: Path | None = None,
        command: Sequence[str | Path] = GYMDECK,
        cwd: Path = ROOT,
    ) -> None:
        self._cleanup = ExitStack()
        self.home = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gymdeck")))
        self.data = data or self.home / "data"
        self.log = self.home / "serve.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = isolated_environment(self.home) | dict(env or {})
        self._command = command
        self._arguments = arguments
        self._cwd = cwd

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with self._cleanup:
            if hasattr(self, "process"):
                self.stop()
            if error:
                error.add_note(f"The server's output:\n{self.output()}")

    def start(self) -> None:
        """Returns once the server answers, and has a worker if it starts one."""
        place = ["--port", str(self.port), "--data", str(self.data), "--no-browser"]
        earlier = len(self.output())
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self._command, "serve", *place, *self._arguments],
                env=self.env,
                cwd=self._cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        link = self._await(lambda: re.search(r"http\S+#token=(\S+)\s", self.output()[earlier:]))
        self.link, self.token = link[0].strip(), link[1]
        self.client = self._cleanup.enter_context(Client(self.url, self.token))
        headers = {"Authorization": f"Bearer {self.token}"}
        self.http = self._cleanup.enter_context(
            httpx.Client(base_url=self.url, headers=headers, trust_env=False, timeout=120)
        )
        self._await(self.is_ready)

    def is_ready(self) -> bool:
        """Whether it answers, and has a worker if it starts one."""
        try:
            return self.client.health().workers > 0 or "--no-worker" in self._arguments
        except GymdeckError:
            return False

    def stop(self) -> int:
        """Shut down gracefully, and return the exit code. Leaves no process behind."""
        processes = self.processes()
        self.process.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGTERM))
        try:
            return self.process.wait(90)
        finally:
            self.process.kill()
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def restart(self) -> None:
        """On the same port and data folder."""
        self.stop()
        self.start()

    def cli(
        self, *arguments: str | Path, env: Mapping[str, str] | None = None, cwd: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run a `gymdeck` command as the user who started this server."""
        return subprocess.run(
            [*self._command, *arguments],
            env=self.env | dict(env or {}),
            cwd=cwd or self._cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
        )

    def output(self) -> str:
        return self.log.read_text(encoding="utf-8", errors="replace") if self.log.exists() else ""

    def processes(self) -> list[psutil.Process]:
        """All that descend from `serve`."""
        if self.process.poll() is not None:
            return []
        return list(filter(is_alive, psutil.Process(self.process.pid).children(recursive=True)))

    def backend(self) -> psutil.Process:
        return wait_for(lambda: self._child("gymdeck_backend"))

    def worker(self) -> psutil.Process:
        return wait_for(lambda: self._child("gymdeck_worker"))

    def jobs(self) -> list[psutil.Process]:
        """The worker's processes that are connected to the server, the oldest first."""
        found = []
        for process in self.worker().children(recursive=True):
            with suppress(psutil.Error):
                if any(each.raddr[1:] == (self.port,) for each in process.net_connections("tcp")):
                    found.append(process)
        return sorted(found, key=lambda process: (process.create_time(), process.pid))

    def _child(self, module: str) -> psutil.Process | None:
        for process in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if module in process.cmdline():
                    return process
        return None

    def _await(self, condition: Callable[[], Result | None]) -> Result:
        def unless_dead() -> Result | None:
            if self.process.poll() is not None:
                raise RuntimeError(f"`gymdeck serve` exited with code {self.process.returncode}.")
            return condition()

        return wait_for(unless_dead, 120)
