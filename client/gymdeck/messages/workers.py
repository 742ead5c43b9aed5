"""The control socket, `/ws/worker`: JSON text messages. A worker only starts and ends jobs."""

from typing import Annotated, Literal

from pydantic import Field

from gymdeck.messages.base import Message
from gymdeck.messages.jobs import Job

PROTOCOL = 1
REFUSED = 4400
"""Close code for a worker that should not try again; the reason says why."""
NOT_STARTED = "was not started"
"""The `cause` for a job that reached a worker which was leaving."""


class Hello(Message):
    """The worker's first message on every connection."""

    type: Literal["hello"] = "hello"
    protocol: int = PROTOCOL
    id: str
    """New for each worker process."""
    name: str
    """The same after a restart."""
    slots: int
    sources: list[str]
    """What it imports. The backend asks for the catalog of each with a `Describe` job."""
    jobs: list[str]
    """The jobs that it is running."""


class JobExited(Message):
    type: Literal["exited"] = "exited"
    job: str
    cause: str
    """How the process ended, such as `was killed by SIGSEGV` or `exited with code 0`."""


class SourceChanged(Message):
    type: Literal["source_changed"] = "source_changed"
    source: str


class Leaving(Message):
    """The worker is shutting down: its runs are saving checkpoints, and it takes no new job."""

    type: Literal["leaving"] = "leaving"


FromWorker = Annotated[Hello | JobExited | SourceChanged | Leaving, Field(discriminator="type")]


class StartJob(Message):
    type: Literal["start"] = "start"
    job: Job


class KillJob(Message):
    type: Literal["kill"] = "kill"
    job: str


ToWorker = Annotated[StartJob | KillJob, Field(discriminator="type")]
