"""An algorithm of your own.

gymdeck serve --import examples/reinforce.py
gymdeck run CartPole-v1 reinforce
"""

import numpy as np
from pydantic import Field

from gymdeck.messages.base import Input
from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.adam import Tensors, descend, tracked, trainable
from gymdeck_worker.learning.agent import Agent
from gymdeck_worker.learning.networks import Encoder, Network, Perceptron
from gymdeck_worker.learning.policies import NetworkPolicy
from gymdeck_worker.learning.task import Metrics, Moves, Task, Transitions
from gymdeck_worker.learning.updates import Learner, pure


class ReinforceParams(Input):
    learning_rate: float = Field(0.02, gt=0)
    """The size of Adam's steps."""
    gamma: float = Field(0.98, ge=0, le=1)
    """The discount."""
    batch_size: int = Field(500, ge=2, le=100_000)
    """Steps between updates."""


class Reinforce(Agent[ReinforceParams]):
    """Makes the actions that were followed by high returns more likely."""

    id = "reinforce"
    title = "REINFORCE"
    Params = ReinforceParams
    action_kinds = ("discrete",)
    metrics = {"entropy": "How random the policy is."}
    # All that a stopped run needs in order to go on exactly.
    saved = ["learner", "filled", "observations", "actions", "rewards", "ends"]

    def __init__(self, task: Task, params: ReinforceParams, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        encoder = Encoder(task.observations.shape, channels=(8, 16))
        head = Perceptron(encoder.outputs, (32,), task.actions.size, "tanh", output_gain=0.01)
        self.network = Network(encoder, head)
        self.learner = Learner(task.engine, trainable("weights", self.network.initial(rng)))
        weights = self.network.split(self.learner["weights"])
        self.actor = NetworkPolicy(task.actions, encoder, head, weights, moments=None)

        size, self.filled = params.batch_size, 0
        self.observations = np.zeros((size, *task.observations.shape), task.observations.dtype)
        self.actions = np.zeros(size, np.int64)
        self.rewards, self.ends = np.zeros(size, np.float32), np.zeros(size, bool)

    @classmethod
    def misfit(cls, task: Task) -> str | None:
        return "It does not read action masks." if task.masked else super().misfit(task)

    def policy(self) -> NetworkPolicy:
        return self.actor

    def explore(self, observations: Array, masks: Array | None) -> Moves:
        logits = self.actor.outputs(observations)
        # The largest logit under Gumbel noise is a sample from their softmax.
        return Moves((logits + self.rng.gumbel(size=logits.shape)).argmax(1))

    def learn(self, step: Transitions) -> Metrics:
        row = self.filled
        self.observations[row], self.actions[row] = step.observations[0], step.actions[0]
        self.rewards[row], self.ends[row] = step.rewards[0], step.terminated[0] | step.truncated[0]
        self.filled = (row + 1) % self.params.batch_size
        if self.filled:
            return {}

        returns = self.rewards.copy()
        for row in reversed(range(len(returns) - 1)):
            returns[row] += self.params.gamma * returns[row + 1] * (not self.ends[row])
        advantages = (returns - returns.mean()) / (returns.std() + 1e-8)
        batch = {
            "observations": self.observations,
            "actions": self.actions,
            "advantages": advantages,
        }
        # A learner takes a stack of batches, one for each update.
        batches = {name: rows[None] for name, rows in batch.items()}
        return self.learner.run(self.update, batches, {"rate": self.params.learning_rate})

    @pure
    def update(self, state: Tensors, batch: Tensors, settings: Tensors) -> tuple[Tensors, Tensors]:
        """It depends on its arguments alone, so Gymdeck can record it once and repeat it faster."""
        weights = tracked(state["weights"])
        encoder, head = self.network.bind(weights)
        log_probabilities = head(encoder(batch["observations"])).log_softmax(1)
        of_taken = log_probabilities.gather(1, batch["actions"][:, None]).squeeze(1)
        loss = -(of_taken * batch["advantages"]).mean()
        entropy = -(log_probabilities.exp() * log_probabilities).sum(1).mean()
        return descend(state, "weights", weights, loss, settings["rate"]), {"entropy": entropy}
