"""Proximal policy optimisation (Schulman et al., 2017)."""

from itertools import chain, islice
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from gymdeck_worker.arrays import Arrays
from gymdeck_worker.learning.adam import Tensors
from gymdeck_worker.learning.on_policy import ActorCritic, RolloutParams
from gymdeck_worker.learning.schedules import Scheduled, ScheduledShare
from gymdeck_worker.learning.task import Task
from gymdeck_worker.learning.updates import batches_at_once, pure


class PPOParams(RolloutParams):
    learning_rate: Scheduled = 6e-4
    """The size of Adam's steps."""
    epochs: int = Field(10, ge=1, le=1000)
    """Passes over each rollout."""
    batch_size: int = Field(128, ge=1, le=1_000_000)
    """Steps in each minibatch. A pass leaves out the few that do not fill one."""
    clip: ScheduledShare = 0.2
    """How far an action's probability may move, as a share, before it earns nothing more."""


class PPO(ActorCritic[PPOParams]):
    """Improves a random policy in small, safe steps. It fits nearly any task, and is quick where
    the environment is."""

    id = "ppo"
    title = "PPO"
    Params = PPOParams
    default_steps = 500_000
    metrics = ActorCritic.metrics | {
        "kl": "How far one round moved the policy. Above about 0.05, its steps are too large.",
        "clip_fraction": "The share of actions whose probability moved past the clip.",
    }

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        return super().defaults(task) | ({"epochs": 4} if task.observations.image else {})

    def updates_in(self, steps: int) -> float:
        return steps * self.params.epochs / self.params.batch_size

    def improve(self, samples: Arrays) -> dict[str, float]:
        rows = len(samples["actions"])
        size = min(self.params.batch_size, rows)
        settings = self.settings() | {"clip": self.clock.value(self.params.clip)}
        passes = (self.rng.permutation(rows) for _ in range(self.params.epochs))
        minibatches = chain.from_iterable(
            order[: rows - rows % size].reshape(-1, size) for order in passes
        )
        at_once = batches_at_once(size * samples["observations"][0].nbytes)
        while len(picks := np.array(list(islice(minibatches, at_once)))):
            batches = {name: each.take(picks, 0) for name, each in samples.items()}
            if size > 1:
                centred = batches["advantages"] - batches["advantages"].mean(1, keepdims=True)
                batches["advantages"] = centred / (np.std(centred, 1, keepdims=True) + 1e-8)
            metrics = self.learner.run(self.update, batches, settings)
        return metrics

    @pure
    def update(self, state: Tensors, batch: Tensors, settings: Tensors) -> tuple[Tensors, Tensors]:
        def clipped_loss(log_probabilities: Tensor) -> tuple[Tensor, Tensors]:
            log_ratio = log_probabilities - batch["log_probabilities"]
            ratio, advantages, clip = log_ratio.exp(), batch["advantages"], settings["clip"]
            gains = torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
            moved = ratio.detach() - 1
            return -gains.mean(), {
                "kl": (moved - log_ratio.detach()).mean(),
                "clip_fraction": (moved.abs() > clip).float().mean(),
            }

        return self.descend(state, batch, settings, clipped_loss)
