"""What to train: the request a person makes, and the complete spec it becomes."""

from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, StringConstraints, model_validator

from gymdeck import limits
from gymdeck.messages.base import Input, Message

Settings = dict[str, JsonValue]
Name = Annotated[str, StringConstraints(max_length=limits.NAME_CHARACTERS)]
Tag = Annotated[str, StringConstraints(min_length=1, max_length=limits.TAG_CHARACTERS)]
Tags = Annotated[list[Tag], Field(max_length=limits.TAGS)]
Wrappers = Annotated[list[Settings], Field(max_length=limits.WRAPPERS)]
Unit = Literal["step", "episode"]

NESTED = ("params", "env_kwargs", "eval_env_kwargs", "evaluation")
"""The fields of a request that are changed, and compared, key by key."""

NO_PRESET = "defaults"
"""The value of `preset` that asks for the algorithm's own defaults."""


class Goal(Input):
    """When a task counts as solved."""

    value: float
    """The mean return to reach."""
    source: Literal["evaluation", "training"] = "evaluation"
    """`evaluation`: an evaluation passes, and passes again on fresh episodes.
    `training`: the mean of a full window of training episodes passes."""
    episodes: int = Field(100, ge=1, le=limits.EVALUATION_EPISODES)
    """How many fresh episodes confirm the goal, or the length of the training window."""


class Streak(Input):
    """Ends a run after so many training episodes in a row with at least this return."""

    value: float
    episodes: int = Field(ge=1, le=limits.STEPS)


class EvaluationPlan(Input):
    """How often the policy is tested without exploration, and kept as a snapshot."""

    every: int | None = Field(None, ge=1, le=limits.STEPS)
    """The distance between evaluations. By default a run has 40, and a short one as few as 5."""
    unit: Unit = "step"
    """What `every` counts."""
    episodes: int = Field(10, ge=1, le=limits.EVALUATION_EPISODES)
    """Episodes in each evaluation."""
    test_episodes: int = Field(25, ge=1, le=limits.EVALUATION_EPISODES)
    """Fresh episodes behind `score` and `final_score`. By default 100 where episodes are short and
    not of images, and otherwise 25."""
    margin: float = Field(0, ge=0, le=10)
    """By how many standard errors the confirming episodes must clear the goal."""
    max_steps: int | None = Field(None, ge=1, le=limits.EPISODE_STEPS)
    """Where evaluated and played episodes are cut. By default at the environment's time limit,
    or at 10,000 steps if it has none."""


class RunRequest(Input):
    """A run to launch. Give `env` and `algorithm`, or a `preset`. What is left out comes from
    the tuned preset for that pair, or else from the algorithm's defaults."""

    env: Name | None = None
    """An environment id from the catalog."""
    algorithm: Name | None = None
    """An algorithm id from the catalog."""
    preset: Name | None = None
    """A preset id from the catalog, or `defaults` for none."""
    seed: int | None = Field(None, ge=0, le=limits.SEED)
    """Decides every random choice. Drawn at random if left out."""
    steps: int | None = Field(None, ge=1, le=limits.STEPS)
    """The budget in steps. Giving this or `episodes` replaces the preset's whole budget."""
    episodes: int | None = Field(None, ge=1, le=limits.STEPS)
    """The budget in episodes."""
    params: Settings = Field(default_factory=dict)
    """The algorithm's parameters."""
    env_kwargs: Settings = Field(default_factory=dict)
    """Arguments for the environment's constructor."""
    eval_env_kwargs: Settings = Field(default_factory=dict)
    """Arguments that differ in evaluation and playback."""
    wrappers: Wrappers = Field(default_factory=list)
    """Applied in order, each as its `name` and settings: `{"name": "frame_stack", "frames": 4}`."""
    action_mask: bool = False
    """Take only the actions that `info["action_mask"]` allows."""
    goal: Goal | None = None
    """By default the environment's own. `null` means that the run has none."""
    stop_when_solved: bool | None = None
    """Finish as soon as the goal is met."""
    stop_after_streak: Streak | None = None
    """Finish after a streak of good training episodes."""
    evaluation: EvaluationPlan = Field(default_factory=EvaluationPlan)
    max_steps_per_second: float | None = Field(None, gt=0)
    """Slows training down so that it can be watched. Changes no result."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` takes a GPU for convolutional and wide networks."""
    compile: Literal["auto", "always", "never"] = "auto"
    """Compile the gradient update. `auto` does where the run is long enough to repay it."""
    threads: int = Field(1, ge=1, le=limits.THREADS)
    """Threads for the gradient update."""
    processes: int = Field(0, ge=0, le=limits.THREADS)
    """Step the environment copies in this many subprocesses. Pays for slow simulators."""
    name: Name | None = None
    tags: Tags = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _read_null_as_not_given(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        optional = cls.model_fields.keys() - {"goal", "stop_after_streak", "max_steps_per_second"}
        return {key: each for key, each in data.items() if each is not None or key not in optional}


class RunSpec(Message):
    """All that decides a run's results, settled at launch. It is a valid request, too."""

    env: str
    algorithm: str
    preset: str
    seed: int
    steps: int | None
    episodes: int | None
    params: Settings
    env_kwargs: Settings
    eval_env_kwargs: Settings
    wrappers: list[Settings]
    action_mask: bool
    goal: Goal | None
    stop_when_solved: bool
    stop_after_streak: Streak | None
    evaluation: EvaluationPlan
    max_steps_per_second: float | None
    device: Literal["cpu", "cuda"]
    compile: Literal["always", "never"]
    threads: int
    processes: int


class Plan(Message):
    """What a request would run."""

    spec: RunSpec
    notes: list[str] = []
    """What the user should know about it, such as a missing time limit."""
