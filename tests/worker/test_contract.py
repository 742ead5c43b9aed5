"""What every algorithm must do."""

import numpy as np
import pytest

from gymdeck_worker.algorithms import ALGORITHMS
from tests.algorithms import PARAMS
from tests.worker.offline import Offline, spec_of, trained

BUILT_IN = ["ppo", "dqn", "sac", "td3", "ddpg", "a2c", "es", "q-learning", "graph", "graph-simple"]
every_algorithm = pytest.mark.parametrize("algorithm", BUILT_IN)


def continuous(algorithm):
    return "discrete" not in ALGORITHMS[algorithm].action_kinds


def small_spec(algorithm, env=None, **request):
    env = env or ("Pendulum-v1" if continuous(algorithm) else "CartPole-v1")
    request = {"steps": 500, "env_kwargs": {"max_episode_steps": 40}, **request}
    return spec_of(env, algorithm, **{"params": PARAMS.get(algorithm, {}), **request})


def interrupted(spec, looks):
    run = Offline(spec)
    for count in looks:
        assert run.run(count).ended.outcome == "interrupted"
    assert run.run().ended.outcome == "finished", run.ended.traceback
    return run


def test_no_algorithm_is_left_out():
    ours = {id_ for id_, each in ALGORITHMS.items() if each.__module__.startswith("gymdeck_worker")}
    assert ours == set(BUILT_IN)


@every_algorithm
def test_learns_to_follow_a_signal(algorithm):
    kwargs = {"actions": "continuous" if continuous(algorithm) else "discrete"}
    request = {"env_kwargs": kwargs, "params": PARAMS.get(algorithm, {})}
    # A random policy scores about 1.
    assert trained("Signal-v0", algorithm, steps=800, **request).ended.final_score == 10


@pytest.mark.parametrize("algorithm", ["ppo", "dqn", "sac", "td3", "ddpg"])
def test_learns_from_pixels(algorithm):
    kwargs = {"actions": "continuous" if continuous(algorithm) else "discrete", "pixels": True}
    params = PARAMS[algorithm] | {"channels": [4, 4], "learning_rate": 3e-3}
    wrappers = [{"name": "grey"}, {"name": "frame_stack", "frames": 2}]
    request = {"env_kwargs": kwargs, "params": params, "wrappers": wrappers}
    assert trained("Signal-v0", algorithm, steps=700, **request).ended.final_score == 10


@every_algorithm
def test_a_seed_decides_the_episodes_whatever_watches_or_evaluates(algorithm):
    plain = Offline(small_spec(algorithm)).run()
    busy = Offline(small_spec(algorithm, evaluation={"every": 100}), watched=True).run()
    other = Offline(small_spec(algorithm, seed=1)).run()
    assert busy.offers and len(busy.snapshots) > len(plain.snapshots)
    assert busy.episodes == plain.episodes != other.episodes
    assert same_policy(busy, plain)


@every_algorithm
def test_stopping_and_resuming_changes_nothing(algorithm):
    spec = small_spec(algorithm, evaluation={"every": 200})
    alone, resumed = Offline(spec).run(), interrupted(spec, (7, 30, 0, 45))
    assert resumed.episodes == alone.episodes
    assert resumed.values("evaluation/return") == alone.values("evaluation/return")
    assert resumed.ended.score == alone.ended.score
    assert same_policy(resumed, alone)


@pytest.mark.parametrize("algorithm", ["ppo", "sac"])
def test_resumes_bipedal_walker_whose_world_outlives_a_reset(algorithm):
    params = PARAMS[algorithm] | {"copies": 1}
    spec = small_spec(
        algorithm,
        "BipedalWalker-v3",
        steps=700,
        env_kwargs={"max_episode_steps": 90},
        params=params,
    )
    resumed = interrupted(spec, (200, 150, 130))
    assert resumed.episodes == Offline(spec).run().episodes
    assert not resumed.log


def test_resumes_a_wrapped_memory_of_stacked_frames():
    params = PARAMS["dqn"] | {"channels": [4], "memory_size": 120}
    wrappers = [{"name": "frame_stack", "frames": 3}]
    spec = small_spec(
        "dqn", "Signal-v0", env_kwargs={"pixels": True}, wrappers=wrappers, params=params
    )
    alone, resumed = Offline(spec).run(), interrupted(spec, (40, 40, 90))
    assert resumed.episodes == alone.episodes
    assert same_policy(resumed, alone)


def test_copies_in_subprocesses_give_the_same_episodes():
    spec = small_spec("es")
    spread = Offline(spec.model_copy(update={"processes": 2})).run()
    assert spread.episodes == Offline(spec).run().episodes != []


def test_an_extended_run_goes_on_as_a_longer_one_would():
    longer = small_spec("dqn", steps=600)
    extended = Offline(longer.model_copy(update={"steps": 300})).run()
    extended.spec = longer
    assert extended.run().episodes == Offline(longer).run().episodes


def same_policy(one, other):
    contents = one.latest().policy.contents(), other.latest().policy.contents()
    return all(np.array_equal(value, contents[1][name]) for name, value in contents[0].items())
