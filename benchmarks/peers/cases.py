"""The tasks, with RL Baselines3 Zoo's hyperparameters (version 2.9) under Gymdeck's names."""

from dataclasses import dataclass
from typing import Any

_PLAIN = {"normalize_observations": False, "normalize_rewards": False}
_PPO = _PLAIN | {"hidden": [64, 64], "activation": "tanh"}
_REPLAY = _PLAIN | {"activation": "relu", "n_step": 1, "copies": 1}
_CRITICS = _REPLAY | {"learning_rate": 1e-3, "batch_size": 256, "tau": 0.005, "train_every": 1}


@dataclass(frozen=True)
class Case:
    env: str
    algorithm: str
    cadence: int
    """Steps between two looks of the referee."""
    window: tuple[int, int]
    """The steps between which speed is taken. Learning and compiling have begun by the first."""
    budget: int
    params: dict[str, Any]
    operations: float | None = None
    """Floating-point operations for each step, in the products with the middle layer."""

    @property
    def title(self) -> str:
        return f"{self.algorithm.upper()}, {self.env.partition('-')[0]}"

    @property
    def defaults(self) -> dict[str, Any]:
        return {"env": self.env, "algorithm": self.algorithm, "device": "cpu"}

    @property
    def zoo(self) -> dict[str, Any]:
        return self.defaults | {"preset": "defaults", "steps": self.budget, "params": self.params}


PPO_CARTPOLE = Case(
    "CartPole-v1",
    "ppo",
    cadence=256,
    window=(25_600, 51_200),
    budget=100_000,
    params=_PPO
    | {
        "copies": 8,
        "rollout_steps": 32,
        "batch_size": 256,
        "epochs": 20,
        "gamma": 0.98,
        "gae_lambda": 0.8,
        "entropy_weight": 0,
        "learning_rate": {"start": 1e-3},
        "clip": {"start": 0.2},
    },
)
PPO_LANDER = Case(
    "LunarLander-v3",
    "ppo",
    cadence=16_384,
    window=(32_768, 65_536),
    budget=1_000_000,
    params=_PPO
    | {
        "copies": 16,
        "rollout_steps": 1024,
        "batch_size": 64,
        "epochs": 4,
        "gamma": 0.999,
        "gae_lambda": 0.98,
        "entropy_weight": 0.01,
        "learning_rate": 3e-4,
    },
)
DQN_CARTPOLE = Case(
    "CartPole-v1",
    "dqn",
    cadence=256,
    window=(7680, 15_360),
    budget=50_000,
    params=_REPLAY
    | {
        "hidden": [256, 256],
        "learning_rate": 2.3e-3,
        "batch_size": 64,
        "memory_size": 100_000,
        "learning_starts": 1000,
        "target_every": 10,
        "train_every": 256,
        "gradient_steps": 128,
        "double": False,
        "epsilon": {"start": 1, "end": 0.04, "share": 0.16},
    },
    # The target's pass, and one forward and two back, for every second step.
    operations=4 / 2 * (2 * 64 * 256 * 256),
)
SAC_PENDULUM = Case(
    "Pendulum-v1",
    "sac",
    cadence=200,
    window=(600, 1200),
    budget=20_000,
    params=_CRITICS | {"hidden": [256, 256], "learning_starts": 100, "temperature": 1},
    # Four passes through the actor, and six through each critic.
    operations=16 * (2 * 256 * 256 * 256),
)
TD3_PENDULUM = Case(
    "Pendulum-v1",
    "td3",
    cadence=200,
    window=(10_200, 11_000),
    budget=20_000,
    params=_CRITICS
    | {
        "hidden": [400, 300],
        "gamma": 0.98,
        "learning_starts": 10_000,
        "noise": 0.1,
        "saturation_penalty": 0,
    },
    # Nine passes for the critics' step, and five more for the actor's at every second.
    operations=11.5 * (2 * 256 * 400 * 300),
)
CASES = [PPO_CARTPOLE, PPO_LANDER, DQN_CARTPOLE, SAC_PENDULUM, TD3_PENDULUM]
