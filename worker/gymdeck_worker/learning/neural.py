"""What all algorithms with networks share: their shape, and the scaling of what they see."""

from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Field

from gymdeck import limits
from gymdeck.messages.base import Input, Refused
from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.agent import Agent
from gymdeck_worker.learning.networks import Activation, Encoder, Network, Part, Perceptron
from gymdeck_worker.learning.policies import NetworkPolicy, Policy
from gymdeck_worker.learning.scaling import Moments, RewardScale
from gymdeck_worker.learning.schedules import Scheduled
from gymdeck_worker.learning.task import Task, Transitions

Widths = Annotated[list[Annotated[int, Field(ge=1, le=65_536)]], Field(max_length=32)]


class NetworkParams(Input):
    hidden: Widths = [64, 64]
    """The width of each hidden layer."""
    activation: Activation = "relu"
    """The function between layers."""
    normalize_observations: bool = True
    """Give each observed number a mean of 0 and a spread of 1. Images are only scaled."""


class GradientParams(NetworkParams):
    learning_rate: Scheduled = 1e-3
    """The size of Adam's steps."""
    gamma: float = Field(0.99, ge=0, le=1)
    """The discount: how much a reward counts for each step that it lies ahead."""
    copies: int = Field(1, ge=1, le=limits.COPIES)
    """Copies of the environment that run side by side."""
    channels: Widths = [16, 32, 32]
    """For images: the channels of each convolution."""
    normalize_rewards: bool = False
    """Divide the rewards that the learner sees by the spread of the return."""


N = TypeVar("N", bound=NetworkParams)
G = TypeVar("G", bound=GradientParams)


class NetworkAgent(Agent[N]):
    saved = ["moments"]

    def __init__(self, task: Task, params: N, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        normalize = params.normalize_observations and not task.observations.image
        self.moments = Moments(task.observations.shape) if normalize else None
        self.encoder = Encoder(task.observations.shape)
        self._weights = 0

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        seen = task.observations
        return {"normalize_observations": seen.continuous and not seen.image}

    def adopt(self, policy: Policy) -> None:
        own = self.policy()
        if isinstance(own, NetworkPolicy) and isinstance(policy, NetworkPolicy):
            own.become(policy)
        else:
            super().adopt(policy)

    def perceptron(self, outputs: int, **options: Any) -> Perceptron:
        """A head on the encoder, shaped by the parameters unless `options` say otherwise."""
        shape: dict[str, Any] = {
            "inputs": self.encoder.outputs,
            "hidden": tuple(self.params.hidden),
            "activation": self.params.activation,
        }
        return Perceptron(outputs=outputs, **shape | options)

    def network(self, *parts: Part) -> Network:
        network = Network(*parts)
        self._weights += network.size
        if self._weights > limits.NETWORK_WEIGHTS:
            raise Refused.because(
                "params.hidden",
                f"{self._weights:,} weights are past the limit of {limits.NETWORK_WEIGHTS:,}.",
            )
        return network

    def watch(self, observations: Array) -> Array:
        """Counts fresh observations toward the running moments, and normalises them."""
        if self.moments:
            self.moments.observe(observations)
        return self.normalized(observations)

    def normalized(self, observations: Array) -> Array:
        return self.moments.standardize(observations) if self.moments else observations


class GradientAgent(NetworkAgent[G]):
    saved = ["_reward_scale"]
    learned = [f"_reward_scale._moments.{name}" for name in Moments.saved]

    def __init__(self, task: Task, params: G, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        self.copies = params.copies
        self.encoder = Encoder(task.observations.shape, tuple(params.channels))
        self._reward_scale = (
            RewardScale(self.copies, params.gamma) if params.normalize_rewards else None
        )

    def wants_gpu(self) -> bool:
        return self.task.observations.image or max(self.params.hidden, default=0) >= 256

    def compiling_saves(self, steps: int) -> float:
        return self.updates_in(steps) * (6e-5 + 2e-9 * self._weights)

    def updates_in(self, steps: int) -> float:
        """Roughly how many gradient steps go with so many of the environment's."""
        return 0

    def watch_rewards(self, step: Transitions) -> None:
        if self._reward_scale:
            self._reward_scale.observe(step.rewards, step.first)

    def scaled(self, rewards: Array) -> Array:
        return self._reward_scale.scale(rewards) if self._reward_scale else rewards

    def unscaled(self, values: Array) -> Array:
        return self._reward_scale.unscale(values) if self._reward_scale else values
