"""Advantage actor-critic (Mnih et al., 2016), with all copies stepping together."""

from pydantic import Field
from torch import Tensor

from gymdeck_worker.arrays import Arrays
from gymdeck_worker.learning.adam import Tensors
from gymdeck_worker.learning.on_policy import ActorCritic, RolloutParams
from gymdeck_worker.learning.updates import pure


class A2CParams(RolloutParams):
    rollout_steps: int = Field(8, ge=1, le=10_000)
    """Steps that each copy takes between gradient steps."""


class A2C(ActorCritic[A2CParams]):
    """Takes one policy-gradient step on each short rollout from many copies. Simple and cheap,
    but less steady than PPO."""

    id = "a2c"
    title = "A2C"
    Params = A2CParams
    default_steps = 500_000

    def updates_in(self, steps: int) -> float:
        return steps / self.params.rollout_steps / self.copies

    def improve(self, samples: Arrays) -> dict[str, float]:
        batches = {name: each[None] for name, each in samples.items()}
        return self.learner.run(self.update, batches, self.settings())

    @pure
    def update(self, state: Tensors, batch: Tensors, settings: Tensors) -> tuple[Tensors, Tensors]:
        def policy_gradient_loss(log_probabilities: Tensor) -> tuple[Tensor, Tensors]:
            return -(log_probabilities * batch["advantages"]).mean(), {}

        return self.descend(state, batch, settings, policy_gradient_loss)
