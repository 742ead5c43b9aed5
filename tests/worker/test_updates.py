"""One update gives the same numbers eagerly, from a tape, compiled, and as a CUDA graph."""

import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock, patch

import numpy as np
import pytest
import torch

from gymdeck.messages.base import Refused
from gymdeck_worker.jobs.resolve import resolve
from gymdeck_worker.learning import compiler
from gymdeck_worker.learning.adam import descend, tracked, trainable
from gymdeck_worker.learning.tape import Tape
from gymdeck_worker.learning.updates import Engine, Learner
from tests.algorithms import PARAMS
from tests.worker.offline import Offline, spec_of
from tests.worker.test_contract import interrupted, same_policy, small_spec

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")
WITH_GRADIENTS = ["ppo", "a2c", "dqn", "sac", "td3", "ddpg"]
needs_compiler = pytest.mark.skipif(not compiler.available(), reason="There is no C++ compiler.")
SHAPING = {
    "hidden": [8],
    "activation": "selu",
    "batch_size": 8,
    "loss": "squared",
    "double": False,
    "dueling": False,
    "critic_hidden": [8],
    "critics": 3,
    "actor_normalization": "layer",
}
FREE = {
    "normalize_observations": False,
    "learning_rate": 0.003,
    "gamma": 0.5,
    "channels": [4],
    "gae_lambda": 0.3,
    "entropy_weight": 0.5,
    "value_weight": 3,
    "max_gradient_norm": 0.01,
    "initial_spread": 2,
    "epochs": 2,
    "clip": 0.01,
    "memory_size": 100,
    "learning_starts": 40,
    "train_every": 1,
    "gradient_steps": 2,
    "n_step": 4,
    "epsilon": 0.5,
    "target_every": 4,
    "target_unit": "episode",
    "adam_epsilon": 0.1,
    "keep_failures": 1,
    "keep_failures_from": 2,
    "tau": 0.5,
    "temperature": 3,
    "target_entropy": 5,
    "noise": 0.9,
    "noise_kind": "ornstein-uhlenbeck",
    "actor_delay": 3,
    "saturation_penalty": 5,
    "target_noise": 1,
    "target_noise_clip": 0.01,
}


def changes_of(algorithm, shaping):
    """Another value for each parameter, of those that shape the update's code or of the rest."""
    given = small_spec(algorithm).params
    shapes = SHAPING | {"critic_normalization": "none" if algorithm == "td3" else "layer"}
    free = FREE | {"normalize_rewards": not given["normalize_rewards"], "train_unit": "step"}
    # A2C's batch is its whole rollout.
    (shapes if algorithm == "a2c" else free).update(copies=8, rollout_steps=8)
    assert given.keys() <= shapes.keys() | free.keys()
    chosen = shapes if shaping else free
    return [{name: chosen[name]} for name in given if name in chosen]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GYMDECK_CACHE", str(tmp_path))
    return tmp_path / "updates"


def after_a_few_updates(algorithm, way, **changed):
    spec = small_spec(algorithm, steps=64, params=PARAMS[algorithm] | changed)
    run = Offline(spec.model_copy(update=way))
    state = run.agent().learner.state()
    assert not run.log
    return state


def assert_close(one, other):
    for name, array in one.items():
        # Adam divides a gradient by its own size, which magnifies the rounding of tiny ones.
        assert np.mean(np.isclose(other[name], array, rtol=1e-3, atol=1e-4)) > 0.99, name


def test_adam_is_torchs_adam():
    def update(state, batch, settings):
        weights = tracked(state["weights"])
        loss = (weights - batch["target"]).pow(4).sum()
        return descend(state, "weights", weights, loss, settings["rate"]), {"loss": loss}

    targets = np.random.default_rng(0).normal(size=(20, 3)).astype(np.float32)
    learner = Learner(Engine(), trainable("weights", np.ones(3, np.float32)))
    learner.run(update, {"target": targets}, {"rate": 0.1})
    weights = torch.ones(3, requires_grad=True)
    adam = torch.optim.Adam([weights], lr=0.1)
    for target in torch.from_numpy(targets):
        adam.zero_grad()
        (weights - target).pow(4).sum().backward()
        adam.step()
    torch.testing.assert_close(learner["weights"], weights.detach(), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("algorithm", WITH_GRADIENTS)
def test_a_tape_gives_the_eager_numbers_for_every_parameter(algorithm):
    # Batch normalisation leaves a bias without any gradient but its rounding.
    base = {"actor_normalization": "none"} if algorithm == "ddpg" else {}
    wide = {"hidden": [192, 192], "learning_rate": 1e-3}
    free = {name: value for each in changes_of(algorithm, False) for name, value in each.items()}
    for change in [{}, wide, free, *changes_of(algorithm, shaping=True)]:
        with patch.object(Tape, "player", autospec=True, side_effect=Tape.player) as player:
            taped = after_a_few_updates(algorithm, {}, **base | change)
        assert player.called
        with patch.object(Tape, "playable", False):
            assert_close(after_a_few_updates(algorithm, {}, **base | change), taped)


def keys_of(algorithm, **changed):
    """The cache's keys for a run, which then finds that the compiler fails."""
    keys = []

    def note_key(function, example):
        keys.append(compiler._key(function, example))
        raise RuntimeError("not compiled")

    spec = small_spec(algorithm, steps=64, params=PARAMS[algorithm] | changed)
    with patch.object(compiler, "compiled", note_key):
        run = Offline(spec.model_copy(update={"compile": "always"})).run()
    assert run.ended.outcome == "finished"
    assert run.log[0].text == "Training without compiling, as the compiler failed: not compiled"
    return set(keys)


@needs_compiler
@pytest.mark.parametrize("algorithm", ["ppo", "a2c", "dqn", "sac", "td3"])
def test_one_compiled_update_follows_every_parameter_that_does_not_shape_it(algorithm, cache):
    # DQN's products are large enough to go to NumPy.
    wide = {"hidden": [192, 192], "learning_rate": 1e-3} if algorithm == "dqn" else {}
    for change in [{}, *changes_of(algorithm, shaping=False)]:
        taped = after_a_few_updates(algorithm, {}, **wide | change)
        assert_close(taped, after_a_few_updates(algorithm, {"compile": "always"}, **wide | change))
    assert len(list(cache.glob("*.pt2"))) == (2 if algorithm == "td3" else 1)


@pytest.mark.parametrize("algorithm", WITH_GRADIENTS[:-1])
def test_every_parameter_that_shapes_the_code_is_part_of_the_key(algorithm):
    plain = keys_of(algorithm)
    assert keys_of(algorithm) == plain
    for change in changes_of(algorithm, shaping=True):
        assert keys_of(algorithm, **change) != plain, change


def test_the_key_tells_apart_constants_wiring_shapes_and_threads(monkeypatch):
    functions = [
        lambda a, b: a - b,
        lambda a, b: b - a,
        lambda a, b: a - 2 * b,
        lambda a, b: a - 3 * b,
        lambda a, b: a - b * torch.tensor([1.0, 2.0]),
        lambda a, b: a - b * torch.tensor([1.0, 3.0]),
        lambda a, b: [a + b, a * b][0],
        lambda a, b: [a + b, a * b][1],
    ]
    keys = [compiler._key(each, [torch.ones(2), torch.ones(2)]) for each in functions]
    assert compiler._key(functions[0], [torch.rand(2), torch.rand(2)]) == keys[0]
    keys.append(compiler._key(functions[0], [torch.ones(3), torch.ones(3)]))
    monkeypatch.setattr(torch, "get_num_threads", lambda: 99)
    keys.append(compiler._key(functions[0], [torch.ones(2), torch.ones(2)]))
    assert len(set(keys)) == len(keys)


def test_two_jobs_that_need_the_same_update_compile_it_once(monkeypatch):
    built = []

    def build(function, example, package):
        built.append(package)
        time.sleep(0.2)
        package.touch()

    monkeypatch.setattr(compiler, "_build", build)
    monkeypatch.setattr(compiler, "_key", lambda *_: "same")
    monkeypatch.setattr(torch._C._aoti, "AOTIModelPackageLoader", Mock())
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compiler.compiled, [torch.neg] * 2, [[torch.ones(1)]] * 2))
    assert len(built) == 1


def test_without_a_compiler_auto_says_so_and_always_is_refused(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    plan = resolve({"env": "Pendulum-v1", "algorithm": "sac", "device": "cpu", "steps": 10**6})
    assert plan.spec.compile == "never"
    assert "no C++ compiler" in plan.notes[0]
    with pytest.raises(Refused, match="compile: This worker has no C"):
        spec_of("Pendulum-v1", "sac", compile="always")


@needs_gpu
@pytest.mark.parametrize("algorithm", WITH_GRADIENTS)
def test_a_cuda_graph_gives_the_eager_numbers(algorithm):
    # Batch normalisation leaves a bias without any gradient but its rounding.
    changed = {"actor_normalization": "none"} if algorithm == "ddpg" else {}
    on_cpu = after_a_few_updates(algorithm, {}, **changed)
    for mode in ("never", "always"):
        way = {"device": "cuda", "compile": mode}
        assert_close(on_cpu, after_a_few_updates(algorithm, way, **changed))


@needs_gpu
@pytest.mark.parametrize("algorithm", WITH_GRADIENTS)
def test_a_run_on_pixels_resumes_exactly_on_a_gpu(algorithm):
    kwargs = {
        "pixels": True,
        "actions": "continuous" if algorithm in WITH_GRADIENTS[3:] else "discrete",
    }
    spec = small_spec(algorithm, "Signal-v0", env_kwargs=kwargs, device="auto", compile="auto")
    assert (spec.device, spec.compile) == ("cuda", "always")
    alone, resumed = Offline(spec).run(), interrupted(spec, (30, 40))
    assert resumed.episodes == alone.episodes
    assert same_policy(resumed, alone)
