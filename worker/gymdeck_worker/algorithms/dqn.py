"""Deep Q-learning (Mnih et al., 2015), with Double, dueling and n-step as options."""

from typing import Any, Literal

import numpy as np
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from gymdeck.messages.base import Refused
from gymdeck.messages.spec import Unit
from gymdeck_worker.arrays import Array, Arrays
from gymdeck_worker.learning.adam import Tensors, descend, tracked, trainable
from gymdeck_worker.learning.neural import Widths
from gymdeck_worker.learning.off_policy import ReplayAgent, ReplayParams
from gymdeck_worker.learning.policies import NetworkPolicy, Policy
from gymdeck_worker.learning.schedules import Schedule, ScheduledShare
from gymdeck_worker.learning.task import Metrics, Moves, Opinion, Task, Transitions
from gymdeck_worker.learning.updates import Learner, pure


class DQNParams(ReplayParams):
    hidden: Widths = [128, 128]
    """The width of each hidden layer."""
    train_every: int = Field(4, ge=1)
    """The distance between rounds of learning."""
    n_step: int = Field(3, ge=1, le=100)
    """How many real rewards a target sums before it trusts the value estimate."""
    epsilon: ScheduledShare = Schedule(start=1, end=0.05, share=0.2)
    """The chance of a random action."""
    target_every: int = Field(250, ge=0)
    """The distance between copies to the target network. With 0 there is none."""
    target_unit: Unit = "step"
    """What `target_every` counts."""
    double: bool = True
    """Let the learning network choose the next action and the target network value it, which
    curbs overestimation."""
    dueling: bool = False
    """Learn the state's value and each action's advantage apart."""
    loss: Literal["huber", "squared"] = "huber"
    """The Huber loss grows only linearly with large errors."""
    max_gradient_norm: float = Field(10, ge=0)
    """Longer gradients are shortened to this. With 0, none are."""
    adam_epsilon: float = Field(1e-8, gt=0)
    """Keeps Adam's steps small where gradients are tiny."""
    keep_failures: int = Field(0, ge=0, le=1000)
    """So many of the newest terminal transitions stay in the memory, however old they are."""
    keep_failures_from: int = Field(0, ge=0)
    """The episode from which `keep_failures` applies."""


class DQN(ReplayAgent[DQNParams]):
    """Learns the value of each action from remembered steps, and takes the best. It needs few
    steps, and works from pixels."""

    id = "dqn"
    title = "DQN"
    Params = DQNParams
    action_kinds = ("discrete",)
    saved = ["learner"]
    metrics = {
        "loss": "The error of the action values against their targets.",
        "value": "The mean value of the actions taken. It should be near the discounted return.",
        "epsilon": "The chance of a random action.",
    }

    def __init__(self, task: Task, params: DQNParams, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        if params.dueling and min(params.hidden[-1:], default=0) < 2:
            raise Refused.because("params.dueling", "It needs a hidden layer of at least 2 units.")
        if params.keep_failures * (task.stack + 2) * 4 > params.memory_size:
            raise Refused.because("params.keep_failures", "Keep fewer, or enlarge memory_size.")
        head = self.perceptron(task.actions.size, dueling=params.dueling)
        self.q_network = self.network(self.encoder, head)
        weights = self.q_network.initial(rng)
        self.learner = Learner(task.engine, trainable("online", weights) | {"target": weights})
        online = self.q_network.split(self.learner["online"])
        self._policy = NetworkPolicy(task.actions, self.encoder, head, online, self.moments)

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        for_images = {
            "hidden": [256],
            "learning_rate": 2.5e-4,
            "batch_size": 32,
            "memory_size": 100_000,
            "target_every": 1000,
        }
        return super().defaults(task) | (for_images if task.observations.image else {})

    def policy(self) -> NetworkPolicy:
        return self._policy

    def adopt(self, policy: Policy) -> None:
        super().adopt(policy)
        self.learner["target"].copy_(self.learner["online"])

    def explain(self, observations: Array, masks: Array | None) -> Opinion:
        values = self.unscaled(self._policy.outputs(self.normalized(observations)))
        allowed = values if masks is None else np.where(masks, values, -np.inf)
        return Opinion(allowed.max(1), values, "value")

    def explore(self, observations: Array, masks: Array | None) -> Moves:
        actions = self.task.actions
        chosen = actions.best(self._policy.outputs(self.watch(observations)), masks)
        epsilon = 1 if self.warming_up else self.clock.value(self.params.epsilon)
        draws = self.rng.random(self.copies)
        if min(draws.tolist()) < epsilon:
            at_random = draws < epsilon
            chosen = np.where(at_random, actions.random(self.rng, masks, self.copies), chosen)
        return Moves(chosen)

    def remember(self, step: Transitions) -> None:
        keeping = self.clock.episode >= self.params.keep_failures_from
        self.memory.add(step, self.params.keep_failures * keeping)

    def learn(self, step: Transitions) -> Metrics:
        metrics = super().learn(step)
        every = self.params.target_every
        if every and self.clock.crossed(every, self.params.target_unit):
            self.learner["target"].copy_(self.learner["online"])
        return metrics

    def improve(self, batches: Arrays) -> dict[str, float]:
        settings = {
            "learning_rate": self.clock.value(self.params.learning_rate),
            "adam_epsilon": self.params.adam_epsilon,
        }
        if self.params.max_gradient_norm:
            settings["max_gradient_norm"] = self.params.max_gradient_norm
        metrics = self.learner.run(self.update, batches, settings)
        return metrics | {"epsilon": self.clock.value(self.params.epsilon)}

    @pure
    def update(self, state: Tensors, batch: Tensors, settings: Tensors) -> tuple[Tensors, Tensors]:
        def values(weights: Tensor, observations: Tensor) -> Any:
            encoder, head = self.q_network.bind(weights)
            return head(encoder(observations))

        has_target = self.params.target_every > 0
        next_values = values(
            state["target" if has_target else "online"], batch["next_observations"]
        )
        chooser = next_values
        if self.params.double and has_target:
            chooser = values(state["online"], batch["next_observations"])
        if "next_masks" in batch:
            chooser = chooser.masked_fill(~batch["next_masks"], -np.inf)
        best_next = next_values.gather(1, chooser.argmax(1, keepdim=True)).squeeze(1)
        targets = batch["rewards"].addcmul(batch["discounts"], best_next)

        weights = tracked(state["online"])
        taken = (
            values(weights, batch["observations"]).gather(1, batch["actions"][:, None]).squeeze(1)
        )
        error = functional.huber_loss if self.params.loss == "huber" else functional.mse_loss
        loss = error(taken, targets)
        changed = descend(
            state,
            "online",
            weights,
            loss,
            settings["learning_rate"],
            settings.get("max_gradient_norm"),
            settings["adam_epsilon"],
        )
        return changed, {"loss": loss, "value": taken.detach().mean()}
