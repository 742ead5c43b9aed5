"""What an algorithm must provide. Subclassing `Agent` with an `id` adds it to the catalog."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from gymdeck.messages.base import Input, Refused
from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.policies import Policy
from gymdeck_worker.learning.replay import ReplayMemory
from gymdeck_worker.learning.state import Stateful
from gymdeck_worker.learning.task import Metrics, Moves, Opinion, Task, Transitions
from gymdeck_worker.spaces.observations import View

P = TypeVar("P", bound=Input)

ALGORITHMS: dict[str, type["Agent[Any]"]] = {}

_ACTION_KINDS = {
    "discrete": "one choice among discrete actions",
    "multi": "several choices at once",
    "continuous": "continuous actions",
}


class Agent(Stateful, ABC, Generic[P]):
    """The first paragraph of a subclass's docstring describes it in the catalog."""

    id: ClassVar[str]
    title: ClassVar[str]
    Params: ClassVar[type[Input]]
    action_kinds: ClassVar[tuple[str, ...]] = tuple(_ACTION_KINDS)
    view: ClassVar[View] = "features"
    default_steps: ClassVar[int] = 200_000
    metrics: ClassVar[dict[str, str]] = {}
    """A sentence for each number that `learn` reports."""
    saved = ["rng"]
    learned: ClassVar[list[str]] = []
    """Entries of `state()` that a fork from a snapshot needs beside the policy, such as critics."""

    copies = 1
    """How many copies of the environment it acts in."""
    memory: ReplayMemory | None = None
    """Checkpoints write this piece by piece."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "id" in vars(cls):
            ALGORITHMS[cls.id] = cls

    def __init__(self, task: Task, params: P, rng: np.random.Generator) -> None:
        """All randomness must come from `rng`. Raise `Refused` for `params` that cannot work."""
        self.task, self.params, self.rng, self.clock = task, params, rng, task.clock

    @classmethod
    def misfit(cls, task: Task) -> str | None:
        """Why it cannot learn this task, if it cannot."""
        if task.actions.kind in cls.action_kinds:
            return None
        needs = " or ".join(_ACTION_KINDS[kind] for kind in cls.action_kinds)
        reason = f"It needs {needs}, and this environment has {_ACTION_KINDS[task.actions.kind]}."
        if task.actions.kind == "continuous" and task.actions.bounded:
            reason += " The action_table wrapper turns them into a choice."
        return reason

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        """Parameters whose default depends on the task."""
        return {}

    def wants_gpu(self) -> bool:
        return False

    def compiling_saves(self, steps: int) -> float:
        """Roughly how many seconds a compiled update would save over so many steps."""
        return 0

    def knowledge(self) -> dict[str, Any]:
        state = self.state() if self.learned else {}
        return {name: state[name] for name in self.learned if name in state}

    def recall(self, knowledge: Mapping[str, Any]) -> None:
        """Takes what fits of another agent's `knowledge()`."""
        ours = self.knowledge()
        shared = ours.keys() & knowledge.keys()
        fitting = (name for name in shared if np.shape(ours[name]) == np.shape(knowledge[name]))
        self.restore(self.state() | {name: knowledge[name] for name in fitting})

    def adopt(self, policy: Policy) -> None:
        """Makes a new agent act like `policy`, which one of its own kind and shape has given."""
        raise Refused.because(
            "snapshot",
            f"{self.title} cannot learn on from a policy alone. Fork from the checkpoint instead.",
        )

    def explain(self, observations: Array, masks: Array | None) -> Opinion:
        """For the inspector and the maps, which ask an agent that has adopted a snapshot."""
        return Opinion()

    @abstractmethod
    def explore(self, observations: Array, masks: Array | None) -> Moves: ...

    @abstractmethod
    def learn(self, step: Transitions) -> Metrics:
        """The clock already counts this step."""

    @abstractmethod
    def policy(self) -> Policy: ...
