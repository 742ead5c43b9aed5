"""What workers can run: environments, algorithms, wrappers and presets."""

from typing import Literal

from pydantic import Field

from gymdeck.messages.base import Input, Message
from gymdeck.messages.spec import Name, Settings, Wrappers


class Entry(Message):
    id: str
    description: str
    """One sentence."""
    source: str | None = None
    """The import that brought it, or null if it is built in."""


class EnvInfo(Entry):
    family: str
    """The heading it stands under, such as `Classic control`."""
    observations: str | None = None
    """The observation space in words. Null if the environment has not been made yet."""
    actions: str | None = None
    goal: float | None = None
    time_limit: int | None = None
    unavailable: str | None = None
    """Why it cannot be made, such as the extra to install."""


class AlgorithmInfo(Entry):
    title: str
    params_schema: Settings
    """JSON Schema of `params`."""
    metrics: dict[str, str] = {}
    """A sentence for each series it reports, by key."""


class WrapperInfo(Entry):
    title: str
    training_only: bool
    """It shapes what the learner sees, and is absent from evaluation and playback."""
    params_schema: Settings


class Showcase(Message):
    """Puts a preset on the Home screen's cards."""

    title: str
    order: int
    request: Settings = {}
    """What the card lays over the preset, such as a pace at which it takes half a minute."""


class Measured(Input):
    """What a preset has reached as it stands: medians over several seeds."""

    score: float
    """On fresh episodes."""
    seconds: float = Field(ge=0)
    """The run's own time, with its evaluations, and without any wait for the compiler."""
    steps: float = Field(ge=0)
    seeds: int = Field(ge=1)
    solved: int | None = Field(default=None, ge=0)
    """How many of the seeds reached the goal. Null if there is no goal."""


class PresetInfo(Entry):
    kind: Literal["tuned", "best", "classic", "saved"]
    """The last tuned preset of a pair is its default. A best one trains on past the goal."""
    env: str
    algorithm: str
    request: Settings
    """The other fields of a run request."""
    recommended: bool = False
    """It is the one to try first on its environment. Of several, the last counts."""
    measured: Measured | None = None
    """A built-in preset is measured on one core of an AMD EPYC processor."""
    showcase: Showcase | None = None


class RuleInfo(Entry):
    """A baseline that needs no training."""

    env: str | None = None
    """The environment that it is for, or null for any."""


class SourceInfo(Message):
    """A file, module or entry point that a worker imports."""

    id: str
    files: dict[str, str] = {}
    """SHA-256 of each local file it loaded, by path relative to its folder."""
    error: str | None = None
    traceback: str | None = None


class Catalog(Message):
    envs: list[EnvInfo] = []
    algorithms: list[AlgorithmInfo] = []
    wrappers: list[WrapperInfo] = []
    presets: list[PresetInfo] = []
    rules: list[RuleInfo] = []
    sources: list[SourceInfo] = []


class EnvRequest(Input):
    env: Name
    env_kwargs: Settings = Field(default_factory=dict)
    wrappers: Wrappers = Field(default_factory=list)


class Fit(Message):
    """Which algorithms can learn an environment."""

    observations: str
    actions: str
    algorithms: dict[str, str | None]
    """By algorithm id: null if it fits, or else the reason."""


class Finding(Message):
    topic: str
    """Such as `Seeding`, `Time limit` or `Speed`."""
    level: Literal["ok", "warning", "error"]
    text: str


class EnvCheck(Message):
    """What trying an environment out has shown."""

    env: str
    findings: list[Finding]
    fit: Fit | None = None
    """Null if the environment could not be made."""
    steps_per_second: float | None = None
    random_score: float | None = None
    traceback: str | None = None
