"""An environment of your own, with a baseline.

gymdeck serve --import examples/thermostat.py
gymdeck run Thermostat-v0 ppo
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from gymdeck_worker.rules import rule

Observation = NDArray[np.float32]
COMFORTABLE = 21.0


class Thermostat(gymnasium.Env[Observation, np.int64]):
    """Switch a slow radiator on and off to keep a room at 21 °C."""

    metadata = {
        "render_modes": ["rgb_array"],
        "render_fps": 20,
        "observation_names": ["room", "radiator"],
        "action_names": ["off", "heat"],
    }

    def __init__(self, outside: float = 5.0, render_mode: str | None = None) -> None:
        self.outside, self.render_mode = outside, render_mode
        # The room's temperature, and how warm the radiator is.
        self.observation_space = Box(np.array([-30, 0], np.float32), np.array([60, 1], np.float32))
        self.action_space = Discrete(2)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.temperatures = [self.np_random.uniform(14, 26)]
        self.radiator, self.energy = 0.0, 0
        return self._observe(), {}

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self.radiator += 0.15 * (float(action) - self.radiator)
        self.energy += int(action)
        room = self.temperatures[-1]
        room += 1.2 * self.radiator + 0.03 * (self.outside - room) + self.np_random.normal(0, 0.05)
        self.temperatures.append(room)
        error = abs(room - COMFORTABLE)
        # The numbers in an episode's last info are charted, and is_success as a rate.
        info = {"energy": self.energy, "is_success": error < 0.5}
        return self._observe(), -error, False, False, info

    def render(self) -> Any:
        """The room's temperature so far, over a line at 21 °C."""
        image = np.full((240, 404, 3), 245, np.uint8)
        image[119:121] = (160, 160, 160)
        for step, room in enumerate(self.temperatures[-101:]):
            row = int(np.clip(120 - 14 * (room - COMFORTABLE), 2, 238))
            image[row - 2 : row + 2, 4 * step : 4 * step + 4] = (200, 90, 20)
        return image

    def _observe(self) -> Observation:
        return np.array([self.temperatures[-1], self.radiator], np.float32)


gymnasium.register(
    "Thermostat-v0", f"{__name__}:Thermostat", max_episode_steps=100, reward_threshold=-32
)


@rule("Thermostat-v0")
def heat_when_cold(observation: Observation) -> int:
    """Heats whenever the room is below 21 °C."""
    return int(observation[0] < COMFORTABLE)
