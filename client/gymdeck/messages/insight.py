"""Looking inside a policy: its episodes step by step, its map, and what ails its run."""

from typing import Annotated, Literal

from pydantic import Field

from gymdeck.messages.base import Input, Message
from gymdeck.messages.spec import Settings


class Stress(Input):
    """Conditions that the policy has not trained in. The episode's seed decides the noise."""

    env_kwargs: Settings = Field(default_factory=dict)
    """Arguments for the environment, laid over the run's."""
    observation_noise: float = Field(0, ge=0, le=10)
    """The spread of the noise on each continuous number, where 1 is that number's own spread in
    random play, or the whole range of a pixel."""
    action_noise: float = Field(0, ge=0, le=1)
    """For choices, the chance of a random one. For continuous actions, the spread of the noise,
    where 1 is half their range."""


class Key(Message):
    code: str
    """As in a browser's `KeyboardEvent.code`."""
    does: str


class Scene(Message):
    """What an episode's numbers mean. It comes before its steps."""

    type: Literal["scene"] = "scene"
    snapshot: int
    policy_step: int
    steps_per_second: float
    observation_names: list[str]
    action_names: list[str]
    """Of each choice's values, or of each continuous number."""
    action_bounds: list[tuple[float, float]] | None
    """Null where actions are choices."""
    gamma: float | None
    keys: list[Key]
    turn_based: bool


class Edge(Message):
    """Where an action has led from a cell of a graph."""

    action: int
    to: list[int] | None
    """The cell's index along each dimension. Null is failure."""
    count: int


class Step(Message):
    """A state, what the policy makes of it, and the action and reward that led to it."""

    type: Literal["step"] = "step"
    step: int
    text: str | None
    """The environment's `ansi` rendering, where it has no picture."""
    why_no_image: str | None
    picture_bytes: int
    """So much of the payload is the video's JPEG. The rest is a PNG of the network's input."""
    observation: list[float]
    """As the policy got it, noise included. At most 64 numbers, and none of an image."""
    choice: list[float]
    """What the policy would do here: places in `action_names`, or continuous numbers."""
    scores: list[float | None] | None
    """For each of `action_names`. Null for one that is masked."""
    score_kind: Literal["value", "probability", "score"]
    value: float | None
    """The discounted return that it expects from here."""
    edges: list[Edge]
    taken: list[float]
    """The action before this state, in the form of `choice`."""
    by_hand: bool
    reward: float
    total_reward: float
    ended: Literal["terminated", "truncated", "capped"] | None


class Recording(Message):
    scene: Scene
    steps: list[Step]


class Advance(Input):
    """Asks for the next steps of an episode."""

    type: Literal["advance"] = "advance"
    steps: int = Field(1, ge=1, le=64)
    keys: list[Annotated[str, Field(max_length=32)]] | None = Field(None, max_length=32)
    """The keys that are held, the newest last. With null, the policy acts."""


class MapQuery(Input):
    x: int | None = Field(None, ge=0)
    """The observation's number that runs across."""
    y: int | None = Field(None, ge=0)
    layer: int | None = Field(None, ge=0)
    """Which of the map's `layers` to draw."""


class MapAxis(Message):
    dimension: int
    low: float
    high: float


class MapCell(Message):
    choice: list[float]
    value: float | None
    kind: Literal["open", "start", "goal", "hazard", "unvisited", "dead"] = "open"
    label: str = ""
    wall: bool = False
    """On its right."""
    edges: list[Edge] = []


class PolicyMap(Message):
    """What a snapshot does and expects over a grid world, or a plane of its observations."""

    snapshot: int
    columns: int
    cells: list[MapCell]
    """Row by row, from the top."""
    axes: tuple[MapAxis, MapAxis] | None
    """Across and up. Null for a grid world."""
    observation_names: list[str]
    action_names: list[str]
    action_bounds: list[tuple[float, float]] | None
    value_kind: Literal["value", "score"]
    layers: list[str] = []
    layer: int = 0
    trail: list[tuple[float, float]]
    """The episode from seed 0, in cells from the top left corner."""


class Diagnosis(Message):
    kind: Literal["diverging", "entropy", "saturated", "unrewarded", "fallen"]
    title: str
    evidence: str
    key: str
    """The series that shows it."""
    advice: str
    fork: Settings | None
    """The body of the fork that follows the advice."""
