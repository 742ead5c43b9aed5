"""Soft actor-critic with a learned temperature (Haarnoja et al., 2018)."""

import math

import numpy as np
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from gymdeck_worker.arrays import Array, Arrays
from gymdeck_worker.learning.adam import Tensors, descend, tracked, trainable
from gymdeck_worker.learning.critics import CriticAgent, CriticParams
from gymdeck_worker.learning.task import Moves, Task
from gymdeck_worker.learning.updates import pure

LOG_SPREAD = (-10, 2)


class SACParams(CriticParams):
    temperature: float = Field(0.2, gt=0)
    """The first price of being predictable. It is then tuned to reach the target entropy."""
    target_entropy: float = -1
    """The entropy to aim for, for each dimension of the action."""


class SAC(CriticAgent[SACParams]):
    """Seeks reward while staying as random as it can afford. The steadiest choice for continuous
    control in few steps."""

    id = "sac"
    title = "SAC"
    Params = SACParams
    learned = [*CriticAgent.learned, "learner.log_temperature"]
    metrics = CriticAgent.metrics | {
        "entropy": "How random the policy is. It should settle at the target.",
        "temperature": "The price of being predictable.",
    }

    def __init__(self, task: Task, params: SACParams, rng: np.random.Generator) -> None:
        norm = params.critic_normalization if task.observations.image else "none"
        super().__init__(task, params, rng, 2 * task.actions.size, norm)

    def further_state(self, actor_weights: Array) -> Arrays:
        return trainable("log_temperature", np.array(math.log(self.params.temperature), np.float32))

    def explore(self, observations: Array, masks: Array | None) -> Moves:
        inputs, size = self.watch(observations), self.task.actions.size
        if self.warming_up:
            return Moves(self.task.actions.random(self.rng, None, self.copies))
        outputs = self._policy.outputs(inputs)
        mean, spread = outputs[:, :size], np.exp(outputs[:, size:].clip(*LOG_SPREAD))
        return Moves(np.tanh(mean + spread * self.rng.standard_normal(mean.shape, np.float32)))

    def improve(self, batches: Arrays) -> dict[str, float]:
        for name in ("noise", "next_noise"):
            batches[name] = self.rng.standard_normal(batches["actions"].shape, np.float32)
        target_entropy = self.params.target_entropy * self.task.actions.size
        return self.learner.run(
            self.update, batches, self.settings() | {"target_entropy": target_entropy}
        )

    @pure
    def update(self, state: Tensors, batch: Tensors, settings: Tensors) -> tuple[Tensors, Tensors]:
        rate, temperature = settings["learning_rate"], state["log_temperature"].exp()

        encoder, targets = self.critics.bind(state["target_critics"])
        features = encoder(batch["next_observations"])
        (actor,) = self.actor.bind(state["actor"])
        actions, log_density = squashed_sample(actor(features), batch["next_noise"])
        next_values = targets(features, actions).squeeze(2).amin(0) - temperature * log_density
        changed, metrics, features = self.fit_critics(state, batch, settings, next_values)

        weights = tracked(state["actor"])
        (actor,), (_, critics) = self.actor.bind(weights), self.critics.bind(changed["critics"])
        actions, log_density = squashed_sample(actor(features), batch["noise"])
        loss = (temperature * log_density - critics(features, actions).squeeze(2).amin(0)).mean()
        changed |= descend(state, "actor", weights, loss, rate)

        entropy, log_temperature = -log_density.detach().mean(), tracked(state["log_temperature"])
        loss = log_temperature * (entropy - settings["target_entropy"])
        changed |= descend(state, "log_temperature", log_temperature, loss, rate)
        return changed, metrics | {"entropy": entropy, "temperature": temperature}


def squashed_sample(outputs: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    """Actions from a Gaussian passed through tanh, and the log of their density."""
    mean, log_spread = outputs.chunk(2, 1)
    log_spread = log_spread.clamp(*LOG_SPREAD)
    raw = mean.addcmul(log_spread.exp(), noise)
    # log(1 - tanh²), in a form that stays finite where tanh rounds to 1.
    squashing = 2 * (math.log(2) - raw - functional.softplus(-2 * raw))
    gaussian = -0.5 * (noise.square() + math.log(2 * math.pi)) - log_spread
    return raw.tanh(), (gaussian - squashing).sum(1)
