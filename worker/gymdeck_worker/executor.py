"""What decides where a job's function is called."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from gymdeck.messages.jobs import Job
from gymdeck.messages.workers import Report

Exited = Callable[[Job, str, list[Path]], None]
"""Takes the job, how its process ended, and the files that its answer depends on."""


class Unfit(Exception):
    """The worker cannot work as it was started, and trying again would not help."""


class Executor(Protocol):
    @property
    def jobs(self) -> list[str]: ...

    def start(self, job: Job) -> None: ...

    async def kill(self, job_id: str) -> None: ...

    async def shut_down(self, seconds: float) -> None:
        """Gives runs so long to save their checkpoints, and ends all else at once."""

    async def report(self) -> Report: ...
