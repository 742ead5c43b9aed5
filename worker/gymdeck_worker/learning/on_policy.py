"""An actor and a critic that learn from fresh rollouts: what PPO and A2C share."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from gymdeck import limits
from gymdeck_worker.arrays import Array, Arrays
from gymdeck_worker.learning.adam import Tensors, descend, tracked, trainable
from gymdeck_worker.learning.networks import Activation, Vector
from gymdeck_worker.learning.neural import GradientAgent, GradientParams
from gymdeck_worker.learning.policies import NetworkPolicy
from gymdeck_worker.learning.schedules import Scheduled
from gymdeck_worker.learning.state import Stateful
from gymdeck_worker.learning.task import Metrics, Moves, Opinion, Task, Transitions
from gymdeck_worker.learning.updates import Learner


class RolloutParams(GradientParams):
    activation: Activation = "tanh"
    """The function between layers."""
    copies: int = Field(8, ge=1, le=limits.COPIES)
    """Copies of the environment that run side by side."""
    normalize_rewards: bool = True
    """Divide the rewards that the learner sees by the spread of the return."""
    rollout_steps: int = Field(128, ge=1, le=1_000_000)
    """Steps that each copy takes between rounds of learning."""
    gae_lambda: float = Field(0.95, ge=0, le=1)
    """How far advantages rest on real rewards (1) rather than on the critic (0)."""
    entropy_weight: Scheduled = 0.0
    """The bonus for keeping the policy random, which sustains exploration."""
    value_weight: float = Field(0.5, ge=0)
    """The weight of the critic's error in the loss."""
    max_gradient_norm: float = Field(0.5, gt=0)
    """Longer gradients are shortened to this."""
    initial_spread: float = Field(0.6, gt=0, le=100)
    """For continuous actions: the first standard deviation, where 1 is half the range."""


def advantages_of(errors: Array, carries: Array) -> Array:
    """Generalised advantage estimation: each step's error, plus `carries` times the next step's
    advantage. Both are (steps, copies)."""
    advantages = errors.copy()
    for step in range(len(errors) - 2, -1, -1):
        advantages[step] += carries[step] * advantages[step + 1]
    return advantages


class Judgement(NamedTuple):
    log_probabilities: Tensor
    entropy: Tensor
    values: Tensor


class Rollout(Stateful):
    saved = [
        "filled",
        "observations",
        "successors",
        "actions",
        "masks",
        "rewards",
        "first",
        "terminated",
    ]

    def __init__(self, task: Task, steps: int, copies: int) -> None:
        seen, size = task.observations, (steps, copies)
        observation_bytes = math.prod(seen.shape) * seen.dtype.itemsize
        task.reserve("params.rollout_steps", "A rollout", 3 * steps * copies * observation_bytes)
        self.filled = 0
        self.observations = np.zeros((*size, *seen.shape), seen.dtype)
        self.successors = np.zeros((*size, *seen.shape), seen.dtype)
        self.actions = np.zeros((*size, *task.actions.shape), task.actions.dtype)
        self.masks = np.zeros((*size, task.actions.size), bool) if task.masked else None
        self.rewards = np.zeros(size, np.float32)
        self.first, self.terminated = np.zeros(size, bool), np.zeros(size, bool)


A = TypeVar("A", bound=RolloutParams)


class ActorCritic(GradientAgent[A]):
    saved = ["learner", "rollout"]
    learned = [*GradientAgent.learned, "learner.weights"]
    metrics = {
        "value_loss": "The critic's mean squared error.",
        "entropy": "How random the policy is. Near zero, a discrete policy has stopped exploring.",
        "explained_variance": "How much of the returns the critic predicts: 1 is all, 0 nothing.",
    }

    def __init__(self, task: Task, params: A, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        actions = task.actions
        self._continuous = actions.kind == "continuous"
        actor = self.perceptron(actions.size, output_gain=0.01)
        spread = Vector(actions.size * self._continuous, math.log(params.initial_spread))
        self.model = self.network(self.encoder, actor, self.perceptron(1, output_gain=1), spread)
        self.learner = Learner(task.engine, trainable("weights", self.model.initial(rng)))
        self.rollout = Rollout(task, params.rollout_steps, params.copies)
        weights = self.model.split(self.learner["weights"])
        self._log_spread = weights[3][0]
        self._policy = NetworkPolicy(actions, self.encoder, actor, weights[:2], self.moments)
        self._critic_on_numpy = None
        if self._policy.on_numpy:
            self._critic_on_numpy = self.model.bind(self.learner["weights"].numpy())[2]

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        defaults = super().defaults(task)
        if task.actions.kind != "continuous":
            defaults["entropy_weight"] = 0.01
        if task.observations.image:
            defaults |= {"hidden": [256], "activation": "relu", "learning_rate": 3e-4}
        return defaults

    def policy(self) -> NetworkPolicy:
        return self._policy

    def explain(self, observations: Array, masks: Array | None) -> Opinion:
        encoder, actor, critic, _ = self.model.bind(self.learner["weights"])
        features = encoder(torch.from_numpy(self.normalized(observations)))
        values = self.unscaled(critic(features).squeeze(1).numpy())
        if self._continuous:
            return Opinion(values)
        logits = actor(features)
        if masks is not None:
            logits = logits.masked_fill(~torch.from_numpy(masks), -1e9)
        chances = [group.softmax(1) for group in logits.split(self.task.actions.counts, 1)]
        return Opinion(values, torch.cat(chances, 1).numpy(), "probability")

    def explore(self, observations: Array, masks: Array | None) -> Moves:
        rollout = self.rollout
        rollout.observations[rollout.filled] = inputs = self.watch(observations)
        if rollout.masks is not None:
            rollout.masks[rollout.filled] = masks
        outputs = self._policy.outputs(inputs)
        if self._continuous:
            noise = self.rng.standard_normal(outputs.shape, np.float32)
            return Moves(outputs + np.exp(self._log_spread.cpu().numpy()) * noise)
        # The largest logit after adding Gumbel noise is a sample of the softmax.
        return Moves(self.task.actions.best(outputs + self.rng.gumbel(size=outputs.shape), masks))

    def learn(self, step: Transitions) -> Metrics:
        rollout, row = self.rollout, self.rollout.filled
        rollout.successors[row], rollout.actions[row] = step.next_observations, step.actions
        rollout.rewards[row] = step.rewards
        rollout.first[row], rollout.terminated[row] = step.first, step.terminated
        self.watch_rewards(step)
        rollout.filled = (row + 1) % self.params.rollout_steps
        if rollout.filled:
            return {}
        samples = self._samples()
        spread = samples["returns"].var()
        explained = 1 - samples["advantages"].var() / spread if spread > 0 else math.nan
        return {**self.improve(samples), "explained_variance": float(explained)}

    @abstractmethod
    def improve(self, samples: Arrays) -> dict[str, float]:
        """Learns from one rollout, which has a row for each step of each copy."""

    def settings(self) -> dict[str, float]:
        return {
            "learning_rate": self.clock.value(self.params.learning_rate),
            "entropy_weight": self.clock.value(self.params.entropy_weight),
            "value_weight": self.params.value_weight,
            "max_gradient_norm": self.params.max_gradient_norm,
        }

    def judge(self, weights: Tensor, batch: Tensors) -> Judgement:
        """What the networks with these weights make of the batch's observations and actions."""
        encoder, actor, critic, log_spread = self.model.bind(weights)
        features = encoder(batch["observations"])
        log_probabilities, entropy = self._likelihood(actor(features), log_spread(), batch)
        return Judgement(log_probabilities, entropy, critic(features).squeeze(1))

    def _likelihood(
        self, outputs: Tensor, log_spread: Tensor, batch: Tensors
    ) -> tuple[Tensor, Tensor]:
        """The log-probability of each of the batch's actions, and the policy's mean entropy."""
        actions = batch["actions"]
        if self._continuous:
            distances = (actions - outputs) * (-log_spread).exp()
            constant = log_spread.sum() + 0.5 * outputs.shape[1] * math.log(2 * math.pi)
            return -0.5 * distances.square().sum(1) - constant, constant + 0.5 * outputs.shape[1]
        if "masks" in batch:
            outputs = outputs.masked_fill(~batch["masks"], -1e9)
        if self.task.actions.kind == "discrete":
            logs, places = outputs.log_softmax(1), actions[:, None]
        else:
            counts = self.task.actions.counts
            logs = torch.cat([group.log_softmax(1) for group in torch.split(outputs, counts, 1)], 1)
            places = torch.stack([actions[:, i] + sum(counts[:i]) for i in range(len(counts))], 1)
        entropy = (logs.exp() * logs).sum() * (-1 / len(logs))
        return logs.gather(1, places).sum(1), entropy

    def descend(
        self,
        state: Tensors,
        batch: Tensors,
        settings: Tensors,
        actor_loss: Callable[[Tensor], tuple[Tensor, Tensors]],
    ) -> tuple[Tensors, Tensors]:
        """One step on the critic's error, the entropy bonus and `actor_loss`, which takes the
        actions' log-probabilities and also gives its own metrics."""
        weights = tracked(state["weights"])
        log_probabilities, entropy, values = self.judge(weights, batch)
        loss, metrics = actor_loss(log_probabilities)
        value_loss = torch.nn.functional.mse_loss(values, batch["returns"])
        loss = loss + settings["value_weight"] * value_loss - settings["entropy_weight"] * entropy
        rate, max_norm = settings["learning_rate"], settings["max_gradient_norm"]
        changed = descend(state, "weights", weights, loss, rate, max_norm, epsilon=1e-5)
        return changed, {**metrics, "value_loss": value_loss, "entropy": entropy}

    def _samples(self) -> Arrays:
        rollout, params = self.rollout, self.params
        taken = {"observations": rollout.observations, "actions": rollout.actions}
        if rollout.masks is not None:
            taken["masks"] = rollout.masks
        samples = {name: each.reshape(-1, *each.shape[2:]) for name, each in taken.items()}

        # Where the next row is not this step's successor, the successor needs a value of its own.
        breaks = np.roll(rollout.first, -1, axis=0)
        breaks[-1] = True
        ends = {name: each[breaks] for name, each in taken.items()}
        ends["observations"] = self.normalized(rollout.successors[breaks])
        both = {name: np.concatenate([samples[name], ends[name]]) for name in taken}
        log_probabilities, all_values = self._assess(both)
        values = all_values[: breaks.size].reshape(breaks.shape)
        next_values = np.roll(values, -1, axis=0)
        next_values[breaks] = all_values[breaks.size :]
        next_values[rollout.terminated] = 0

        errors = self.scaled(rollout.rewards) + params.gamma * next_values - values
        advantages = advantages_of(errors, params.gamma * params.gae_lambda * ~breaks)
        return samples | {
            "log_probabilities": log_probabilities[: breaks.size],
            "advantages": advantages.ravel(),
            "returns": (advantages + values).ravel(),
        }

    def _assess(self, samples: Arrays) -> tuple[Array, Array]:
        if self._critic_on_numpy:
            outputs = torch.from_numpy(self._policy.outputs(samples["observations"]))
            batch = {name: torch.from_numpy(each) for name, each in samples.items()}
            likelihood = self._likelihood(outputs, self._log_spread, batch)[0].numpy()
            return likelihood, self._critic_on_numpy(samples["observations"])[:, 0]
        rows, pieces = 256 if self.task.observations.image else 4096, []
        for start in range(0, len(samples["actions"]), rows):
            batch = {
                name: torch.from_numpy(each[start : start + rows]).to(self.task.engine.device)
                for name, each in samples.items()
            }
            judgement = self.judge(self.learner["weights"], batch)
            pieces.append(torch.stack([judgement.log_probabilities, judgement.values]))
        log_probabilities, values = torch.cat(pieces, 1).cpu().numpy()
        return log_probabilities, values
