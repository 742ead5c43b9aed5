"""TD3 (Fujimoto et al., 2018), and DDPG (Lillicrap et al., 2016), which is TD3 without its
twin critics, delayed actor and smoothed targets."""

from typing import Any, Literal

import numpy as np
from pydantic import Field
from torch import Tensor

from gymdeck_worker.arrays import Array, Arrays
from gymdeck_worker.learning.adam import Tensors, descend, tracked
from gymdeck_worker.learning.critics import CriticAgent, CriticParams
from gymdeck_worker.learning.networks import Normalization, with_moments
from gymdeck_worker.learning.schedules import Scheduled
from gymdeck_worker.learning.task import Moves, Task, Transitions
from gymdeck_worker.learning.updates import pure


class TD3Params(CriticParams):
    noise: Scheduled = 0.15
    """The spread of the noise that is added to actions, where 1 is half their range."""
    noise_kind: Literal["gaussian", "ornstein-uhlenbeck"] = "gaussian"
    """Ornstein-Uhlenbeck noise drifts, and so pushes one way for a while."""
    actor_delay: int = Field(2, ge=1, le=100)
    """The actor learns once in so many gradient steps."""
    actor_normalization: Normalization = "none"
    """Normalises the actor's hidden layers."""
    saturation_penalty: float = Field(1e-3, ge=0)
    """Keeps the actor's outputs from sticking at the bounds, where it has no gradient."""
    target_noise: float = Field(0.2, ge=0)
    """The spread of the noise on actions in targets, which smooths the values."""
    target_noise_clip: float = Field(0.5, ge=0)
    """The most that this noise may be."""


class TD3(CriticAgent[TD3Params]):
    """Steers a deterministic actor toward what two cautious critics value. For continuous
    control in few steps."""

    id = "td3"
    title = "TD3"
    Params = TD3Params
    saved = ["_drift", "_updates"]

    def __init__(self, task: Task, params: TD3Params, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng, task.actions.size, params.actor_normalization)
        self._drift = np.zeros((self.copies, task.actions.size), np.float32)
        self._updates = 0

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        for_images = {"actor_normalization": "layer", "noise": 0.3}
        return super().defaults(task) | (for_images if task.observations.image else {})

    def further_state(self, actor_weights: Array) -> Arrays:
        return {"target_actor": actor_weights}

    def explore(self, observations: Array, masks: Array | None) -> Moves:
        inputs = self.watch(observations)
        if self.warming_up:
            return Moves(self.task.actions.random(self.rng, None, self.copies))
        noise = self.rng.standard_normal(self._drift.shape, np.float32)
        noise *= self.clock.value(self.params.noise)
        if self.params.noise_kind == "ornstein-uhlenbeck":
            self._drift = noise = 0.85 * self._drift + noise
        return Moves(np.clip(np.tanh(self._policy.outputs(inputs)) + noise, -1, 1))

    def remember(self, step: Transitions) -> None:
        super().remember(step)
        self._drift[step.terminated | step.truncated] = 0

    def improve(self, batches: Arrays) -> dict[str, float]:
        params = self.params
        noise = params.target_noise * self.rng.standard_normal(batches["actions"].shape, np.float32)
        batches["noise"] = noise.clip(-params.target_noise_clip, params.target_noise_clip)
        settings = self.settings() | {"saturation_penalty": params.saturation_penalty}
        updates = [
            self.update_critics
            if (self._updates + i + 1) % params.actor_delay
            else self.update_both
            for i in range(len(noise))
        ]
        self._updates += len(updates)
        return self.learner.run(updates, batches, settings)

    @pure
    def update_critics(
        self, state: Tensors, batch: Tensors, settings: Tensors
    ) -> tuple[Tensors, Tensors]:
        return self.fit_critics(state, batch, settings, self._next_values(state, batch))[:2]

    @pure
    def update_both(
        self, state: Tensors, batch: Tensors, settings: Tensors
    ) -> tuple[Tensors, Tensors]:
        next_values = self._next_values(state, batch)
        changed, metrics, features = self.fit_critics(state, batch, settings, next_values)

        weights = tracked(state["actor"])
        (actor,) = self.actor.bind(weights)
        first_critic = [each[0] for each in self.critics.split(changed["critics"])[1]]
        moments: list[Tensor] = []
        outputs = actor(features, moments=moments)
        penalty = settings["saturation_penalty"] * outputs.square().mean()
        loss = penalty - self.critics.parts[1](first_critic, features, outputs.tanh()).mean()
        changed |= descend(state, "actor", weights, loss, settings["learning_rate"])
        changed["actor"] = with_moments(changed["actor"], moments)
        changed["target_actor"] = state["target_actor"].lerp(changed["actor"], settings["tau"])
        return changed, metrics

    def _next_values(self, state: Tensors, batch: Tensors) -> Tensor:
        encoder, critics = self.critics.bind(state["target_critics"])
        (actor,) = self.actor.bind(state["target_actor"])
        features = encoder(batch["next_observations"])
        # The target's running moments would lag far behind, so it takes the batch's own.
        actions = (actor(features, moments=[]).tanh() + batch["noise"]).clamp(-1, 1)
        values: Tensor = critics(features, actions).squeeze(2).amin(0)
        return values


class DDPGParams(TD3Params):
    critics: int = Field(1, ge=1, le=10)
    """Targets take the lowest of so many value estimates."""
    actor_delay: int = Field(1, ge=1, le=100)
    """The actor learns once in so many gradient steps."""
    target_noise: float = Field(0, ge=0)
    """The spread of the noise on actions in targets, which smooths the values."""


class DDPG(TD3):
    """Steers a deterministic actor toward what one critic values. The simpler, more fragile
    forerunner of TD3."""

    id = "ddpg"
    title = "DDPG"
    Params = DDPGParams
