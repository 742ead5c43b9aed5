"""The two sockets that viewers open: a run's updates, and its player."""

from typing import Annotated, Literal

from pydantic import Field

from gymdeck.messages.base import Input, Message
from gymdeck.messages.runs import Episode, Run


class StatusEvent(Message):
    """The first message, and again after each change. A status that says the run has ended
    always follows the run's last episodes."""

    type: Literal["status"] = "status"
    run: Run


class EpisodesEvent(Message):
    type: Literal["episodes"] = "episodes"
    cursor: str
    """Reconnect with `?after=` this to miss and repeat nothing."""
    episodes: list[Episode]


class MetricsEvent(Message):
    type: Literal["metrics"] = "metrics"
    step: int
    values: dict[str, float | None]
    """The newest value of each series that grew."""


class RewindEvent(Message):
    """The run went back to its checkpoint: forget all episodes after the first `episodes`."""

    type: Literal["rewind"] = "rewind"
    cursor: str
    episodes: int


RunEvent = Annotated[
    StatusEvent | EpisodesEvent | MetricsEvent | RewindEvent, Field(discriminator="type")
]


class Frame(Message):
    """One step of a played episode. If `image` is true, its JPEG is the next message."""

    type: Literal["frame"] = "frame"
    image: bool
    text: str | None = None
    """The environment's `ansi` rendering, where it has no picture."""
    why_no_image: str | None = None
    policy_step: int
    """The training step that the acting policy is from."""
    seed: int
    step: int
    observation: list[float | None]
    """At most the first 16 numbers; none of an image."""
    action: list[float]
    reward: float
    total_reward: float
    ended: Literal["terminated", "truncated", "capped"] | None = None


class PlayerError(Message):
    """The last message of a player that cannot go on."""

    type: Literal["error"] = "error"
    message: str
    traceback: str | None = None


PlayerEvent = Annotated[Frame | PlayerError, Field(discriminator="type")]


class Shown(Input):
    """A viewer that sends this after each frame gets no further frame until it has."""

    type: Literal["shown"] = "shown"


class Control(Input):
    """Gives the viewer a player of its own, if it was watching the shared live stream."""

    type: Literal["control"] = "control"
    paused: bool = False
    speed: float = Field(1, ge=0.05, le=32)


PlayerCommand = Annotated[Shown | Control, Field(discriminator="type")]
