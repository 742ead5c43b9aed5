"""Parameters that make every algorithm small and quick, with its rarer options on."""

from typing import Any

_SMALL = {"hidden": [16], "learning_rate": 0.01}
_REPLAY = _SMALL | {"batch_size": 32, "learning_starts": 50, "memory_size": 250, "train_every": 2}
PARAMS: dict[str, dict[str, Any]] = {
    "ppo": _SMALL | {"copies": 4, "rollout_steps": 16, "batch_size": 32, "epochs": 3},
    "a2c": _SMALL | {"copies": 4, "rollout_steps": 4},
    "dqn": _REPLAY | {"copies": 2, "target_every": 50, "dueling": True, "keep_failures": 3},
    "sac": _REPLAY | {"normalize_rewards": True},
    "td3": _REPLAY | {"n_step": 2, "critic_normalization": "layer"},
    "ddpg": _REPLAY
    | {"noise_kind": "ornstein-uhlenbeck", "noise": 0.5, "actor_normalization": "batch"},
    "es": {"population": 8, "noise": 0.5, "learning_rate": 0.3, "restart_when_stuck": True},
    "q-learning": {},
    "graph": {},
    "graph-simple": {},
}
