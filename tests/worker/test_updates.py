"""One update gives the same numbers eagerly, compiled, and as a CUDA graph."""

import numpy as np
import pytest
import torch

from gymdeck.messages.base import Refused
from gymdeck_worker.jobs.resolve import resolve
from gymdeck_worker.learning import compiler
from gymdeck_worker.learning.adam import descend, tracked, trainable
from gymdeck_worker.learning.updates import Engine, Learner
from tests.worker.offline import Offline, spec_of
from tests.worker.test_contract import PARAMS, interrupted, same_policy, small_spec

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")
WITH_GRADIENTS = ["ppo", "a2c", "dqn", "sac", "td3", "ddpg"]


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


@pytest.mark.skipif(not compiler.available(), reason="There is no C++ compiler.")
def test_a_compiled_update_is_compiled_once_and_follows_every_setting(cache):
    settings = {
        "learning_rate": 0.003,
        "gamma": 0.5,
        "max_gradient_norm": 0.01,
        "adam_epsilon": 0.1,
    }
    for changed in [{}, *({name: value} for name, value in settings.items())]:
        eager = after_a_few_updates("dqn", {}, **changed)
        assert_close(eager, after_a_few_updates("dqn", {"compile": "always"}, **changed))
    assert len(list(cache.glob("*.pt2"))) == 1


def test_whatever_shapes_the_code_is_part_of_the_key(monkeypatch):
    keys, key = [], compiler._key

    def note_key(*arguments):
        keys.append(key(*arguments))
        raise RuntimeError("not compiled")

    monkeypatch.setattr(compiler, "_key", note_key)
    changes = [
        {},
        {"loss": "squared"},
        {"double": False},
        {"activation": "tanh"},
        {"batch_size": 8},
    ]
    for changed in [*changes, {}]:
        spec = small_spec("dqn", steps=60, params=PARAMS["dqn"] | changed)
        run = Offline(spec.model_copy(update={"compile": "always"})).run()
        assert run.ended.outcome == "finished"
        assert run.log[0].text == "Training without compiling, as the compiler failed: not compiled"
    assert len(set(keys)) == len(changes)


def test_without_a_compiler_auto_says_so_and_always_is_refused(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    plan = resolve({"env": "Pendulum-v1", "algorithm": "sac", "device": "cpu"})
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
