"""Stable-Baselines3 and SBX, on the hyperparameters of a Gymdeck spec."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.peers.referee import Referee, Timing, median_timing
from gymdeck.messages.spec import RunSpec

_NAMES = {
    "gamma": "gamma",
    "batch_size": "batch_size",
    "rollout_steps": "n_steps",
    "epochs": "n_epochs",
    "gae_lambda": "gae_lambda",
    "entropy_weight": "ent_coef",
    "value_weight": "vf_coef",
    "memory_size": "buffer_size",
    "learning_starts": "learning_starts",
    "gradient_steps": "gradient_steps",
    "n_step": "n_steps",
    "target_every": "target_update_interval",
    "tau": "tau",
    "actor_delay": "policy_delay",
    "target_noise": "target_policy_noise",
}


class _Done(Exception):
    pass


def steps_per_second(library: str, spec: RunSpec, window: tuple[int, int]) -> float:
    seconds = {}

    def look(model: Any, training: float) -> bool:
        seconds[model.num_timesteps] = training
        return bool(model.num_timesteps >= window[1])

    _train(library, spec, 0, math.gcd(*window), look)
    return (window[1] - window[0]) / (seconds[window[1]] - seconds[window[0]])


def time_to_solve(library: str, spec: RunSpec, cadence: int) -> Timing:
    def solve(seed: int, cut_off: float) -> Timing:
        referee, solved_at = Referee(spec.env), math.inf

        def look(model: Any, training: float) -> bool:
            nonlocal solved_at
            normalizer = model.get_vec_normalize_env()

            def act(observations: Any) -> Any:
                seen = normalizer.normalize_obs(observations) if normalizer else observations
                return model.predict(seen, deterministic=True)[0]

            if model.num_timesteps >= getattr(model, "learning_starts", 1) and referee.passes(act):
                solved_at = training
            return solved_at < math.inf or training > cut_off

        start_up = _train(library, spec, seed, cadence, look)
        return Timing(solved_at, start_up)

    return median_timing(solve)


def _train(
    library: str, spec: RunSpec, seed: int, cadence: int, look: Callable[[Any, float], bool]
) -> float:
    """Shows `look` the model and its training time until it says True. Gives the start-up."""
    began = time.perf_counter()
    model = _model(library, spec, seed)
    compiling: list[tuple[float, float]] = []
    if library == "sbx":
        monitoring = import_module("jax.monitoring")
        monitoring.clear_event_listeners()
        monitoring.register_event_time_span_listener(
            lambda _, start, end, **__: compiling.append((start, end))
        )
    start_up, training, looked_at = time.perf_counter() - began, 0.0, 0
    blank = np.zeros(model.observation_space.shape, np.float32)

    def between_rounds() -> None:
        nonlocal began, start_up, training, looked_at
        if model.num_timesteps // cadence > looked_at // cadence:
            # JAX may still be learning in the background, and acting waits for that.
            model.predict(blank, deterministic=True)
            compiled = _covered(compiling)
            start_up += compiled
            training += time.perf_counter() - began - compiled
            if look(model, training):
                raise _Done
            compiling.clear()
            began, looked_at = time.perf_counter(), model.num_timesteps

    callback = import_module("stable_baselines3.common.callbacks").ConvertCallback(None)
    callback._on_rollout_start = between_rounds
    began = time.perf_counter()
    with suppress(_Done):
        model.learn(spec.steps, callback)
    return start_up


def _covered(spans: list[tuple[float, float]]) -> float:
    """The time that the spans cover. They nest."""
    total = reached = 0.0
    for start, end in sorted(spans):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


def _model(library: str, spec: RunSpec, seed: int) -> Any:
    algorithm = getattr(import_module(library), spec.algorithm.upper())
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.noise import NormalActionNoise
    from stable_baselines3.common.vec_env import VecNormalize

    params: dict[str, Any] = spec.params
    budget = spec.steps or 0

    def scheduled(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        start, end, over = value["start"], value["end"], value["over"]
        return lambda left: end + (start - end) * max(0, 1 - (1 - left) * budget / over)

    options = {theirs: params[ours] for ours, theirs in _NAMES.items() if ours in params}
    options["learning_rate"] = scheduled(params["learning_rate"])
    policy = {"net_arch": params["hidden"]}
    if library != "sbx":
        layers = import_module("torch.nn")
        policy["activation_fn"] = {"relu": layers.ReLU, "tanh": layers.Tanh}[params["activation"]]
    if "critics" in params:
        policy["n_critics"] = params["critics"]
    if "train_every" in params:
        options["train_freq"] = params["train_every"] // params["copies"]
    match spec.algorithm:
        case "ppo":
            options["clip_range"] = scheduled(params["clip"])
        case "dqn":
            options["exploration_fraction"] = params["epsilon"]["over"] / budget
            options["exploration_final_eps"] = params["epsilon"]["end"]
        case "sac":
            options["ent_coef"] = f"auto_{params['temperature']}"
        case "td3":
            options["action_noise"] = NormalActionNoise(np.zeros(1), np.full(1, params["noise"]))

    env = make_vec_env(spec.env, params["copies"], seed)
    observations, rewards = params["normalize_observations"], params["normalize_rewards"]
    if observations or rewards:
        env = VecNormalize(env, norm_obs=observations, norm_reward=rewards, gamma=params["gamma"])
    return algorithm("MlpPolicy", env, seed=seed, device="cpu", policy_kwargs=policy, **options)
