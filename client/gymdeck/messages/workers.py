"""The control socket, `/ws/worker`: JSON text messages. A worker only starts and ends jobs."""

from typing import Annotated, Literal

from pydantic import Field

from gymdeck import __version__
from gymdeck.messages.base import Message
from gymdeck.messages.catalog import Catalog
from gymdeck.messages.fleet import Cluster, Load
from gymdeck.messages.jobs import Job

PROTOCOL = 2
REFUSED = 4400
"""Close code for a worker that should not try again; the reason says why."""
NOT_STARTED = "was not started"
"""The `cause` for a job that reached a worker which was leaving."""
NODE_LOST = "was lost with its Ray node"


class Hello(Message):
    """The worker's first message on every connection."""

    type: Literal["hello"] = "hello"
    protocol: int = PROTOCOL
    version: str = __version__
    id: str
    """New for each worker process."""
    name: str
    """The same after a restart."""
    slots: int
    sources: list[str]
    """What it imports. The backend asks for the catalog of each with a `Describe` job."""
    jobs: list[str]
    """The jobs that it is running."""
    cluster: Cluster | None = None


class BuiltIn(Catalog):
    """The answer to `Describe` without a source."""

    gpus: int = 0


class Report(Message):
    """Sent every few seconds. A cluster's slots come and go with its nodes."""

    type: Literal["report"] = "report"
    slots: int
    cluster: Cluster | None = None
    load: Load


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


FromWorker = Annotated[
    Hello | Report | JobExited | SourceChanged | Leaving, Field(discriminator="type")
]


class StartJob(Message):
    type: Literal["start"] = "start"
    job: Job


class KillJob(Message):
    type: Literal["kill"] = "kill"
    job: str


ToWorker = Annotated[StartJob | KillJob, Field(discriminator="type")]
