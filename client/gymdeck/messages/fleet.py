"""Workers and the queue, as the REST API gives and takes them."""

from typing import Literal

from pydantic import Field

from gymdeck import limits
from gymdeck.messages.base import Input, Message
from gymdeck.messages.runs import Run


class Load(Message):
    """Of a worker's whole machine. Of a Ray cluster, what its tasks have reserved."""

    cores: float
    busy_cores: float
    memory_bytes: int
    used_memory_bytes: int | None
    """Null for a Ray cluster."""


class Cluster(Message):
    """The living nodes of a Ray cluster."""

    nodes: int
    gpus: int
    most_cores: int
    """Of one node. No run can have more threads."""


class WorkerInfo(Message):
    id: str
    """New for each worker process."""
    name: str
    """Its machine's host name."""
    state: Literal["starting", "ready", "leaving", "broken"]
    fault: str | None
    """What is wrong with a broken one."""
    slots: int
    gpus: int
    cluster: Cluster | None
    """Null unless it trains on Ray."""
    load: Load | None
    """Null until it has first reported."""
    sources: list[str]
    """What it imports."""
    runs: list[Run]
    """Those in its slots."""


class QueueMove(Input):
    position: int = Field(ge=1, le=limits.STEPS)
    """1 is the front. A position past the end is the end."""
