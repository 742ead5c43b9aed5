"""An actor that climbs learned action values: what DDPG, TD3 and SAC share."""

from abc import abstractmethod
from typing import Any, Literal, TypeVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from gymdeck_worker.arrays import Array, Arrays
from gymdeck_worker.learning.adam import Tensors, descend, tracked, trainable
from gymdeck_worker.learning.networks import Normalization
from gymdeck_worker.learning.neural import Widths
from gymdeck_worker.learning.off_policy import ReplayAgent, ReplayParams
from gymdeck_worker.learning.policies import NetworkPolicy, Policy
from gymdeck_worker.learning.task import Metrics, Opinion, Task, Transitions
from gymdeck_worker.learning.updates import Learner


class CriticParams(ReplayParams):
    hidden: Widths = [128, 128]
    """The width of each hidden layer."""
    critic_hidden: Widths | None = None
    """The critics' hidden layers, where they differ from the actor's."""
    critic_normalization: Literal["none", "layer"] = "none"
    """Layer normalisation keeps the critics' values from running away."""
    critics: int = Field(2, ge=1, le=10)
    """Targets take the lowest of so many value estimates."""
    tau: float = Field(0.01, gt=0, le=1)
    """How far target networks move toward the learned ones with each update."""


C = TypeVar("C", bound=CriticParams)


class CriticAgent(ReplayAgent[C]):
    """The encoder of images belongs to the critics. The actor only reads its features."""

    action_kinds = ("continuous",)
    default_steps = 100_000
    saved = ["learner"]
    learned = [*ReplayAgent.learned, "learner.critics"]
    metrics = {
        "critic_loss": "The critics' mean squared error against their targets.",
        "value": "The mean value of the actions taken. It should be near the discounted return.",
        "saturation": "The share of the actor's outputs at their bounds, where it hardly learns.",
    }

    def __init__(
        self, task: Task, params: C, rng: np.random.Generator, outputs: int, norm: Normalization
    ) -> None:
        super().__init__(task, params, rng)
        actor = self.perceptron(outputs, normalization=norm)
        critics = self.perceptron(
            1,
            inputs=self.encoder.outputs + task.actions.size,
            hidden=tuple(params.hidden if params.critic_hidden is None else params.critic_hidden),
            normalization=params.critic_normalization,
            members=params.critics,
        )
        self.actor, self.critics = self.network(actor), self.network(self.encoder, critics)
        actor_weights, critic_weights = self.actor.initial(rng), self.critics.initial(rng)
        state = trainable("actor", actor_weights) | trainable("critics", critic_weights)
        state |= {"target_critics": critic_weights} | self.further_state(actor_weights)
        self.learner = Learner(task.engine, state)
        weights = [
            self.critics.split(self.learner["critics"])[0],
            *self.actor.split(self.learner["actor"]),
        ]
        self._policy = NetworkPolicy(
            task.actions, self.encoder, actor, weights, self.moments, squash=True
        )

    @classmethod
    def misfit(cls, task: Task) -> str | None:
        if task.actions.kind == "continuous" and not task.actions.bounded:
            return "It squashes actions into their bounds, and this environment's have none."
        return super().misfit(task)

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        for_images = {
            "learning_rate": 3e-4,
            "batch_size": 64,
            "memory_size": 100_000,
            "train_every": 4,
            "n_step": 3,
            "critic_normalization": "layer",
        }
        return super().defaults(task) | (for_images if task.observations.image else {})

    @abstractmethod
    def further_state(self, actor_weights: Array) -> Arrays: ...

    def policy(self) -> NetworkPolicy:
        return self._policy

    def adopt(self, policy: Policy) -> None:
        super().adopt(policy)
        for name, tensor in self.learner.tensors.items():
            if name.startswith("target_"):
                tensor.copy_(self.learner[name.removeprefix("target_")])

    def explain(self, observations: Array, masks: Array | None) -> Opinion:
        encoder, critics = self.critics.bind(self.learner["critics"])
        features = encoder(torch.from_numpy(self.normalized(observations)))
        values = critics(features, torch.from_numpy(self._policy.act(observations, None)))
        return Opinion(self.unscaled(values.squeeze(2).amin(0).numpy()))

    def learn(self, step: Transitions) -> Metrics:
        metrics = super().learn(step)
        if not metrics:
            return metrics
        at_bounds = np.abs(self._policy.act(step.observations, None)) > 0.99
        return {**metrics, "saturation": np.count_nonzero(at_bounds) / at_bounds.size}

    def settings(self) -> dict[str, float]:
        return {
            "learning_rate": self.clock.value(self.params.learning_rate),
            "tau": self.params.tau,
        }

    def fit_critics(
        self, state: Tensors, batch: Tensors, settings: Tensors, next_values: Tensor
    ) -> tuple[Tensors, Tensors, Tensor]:
        """One step toward the rewards plus `next_values`. Also gives the observations' features."""
        targets = batch["rewards"].addcmul(batch["discounts"], next_values)
        weights = tracked(state["critics"])
        encoder, critics = self.critics.bind(weights)
        features = encoder(batch["observations"])
        values = critics(features, batch["actions"]).squeeze(2)
        loss = (values - targets).square().mean()
        changed = descend(state, "critics", weights, loss, settings["learning_rate"])
        changed["target_critics"] = state["target_critics"].lerp(
            changed["critics"], settings["tau"]
        )
        return changed, {"critic_loss": loss, "value": values.detach().mean()}, features.detach()
