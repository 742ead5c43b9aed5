"""Requests become complete specs, or are refused by field."""

from contextlib import closing

import numpy as np
import pytest

from gymdeck.messages.base import Refused
from gymdeck_worker import presets
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.jobs import describe
from gymdeck_worker.jobs.resolve import resolve
from tests.worker.offline import spec_of

presets.register_built_in()
CART, CAR = "CartPole-v1", "CarRacing-v3"


@pytest.mark.parametrize(
    ("env", "algorithm", "request_", "field", "words"),
    [
        (CAR, "q-learning", {}, "algorithm", "cannot hold every image. These can: ppo, sac"),
        (CART, "ddpg", {}, "algorithm", "needs continuous actions"),
        ("Pendulum-v1", "dqn", {}, "algorithm", "action_table wrapper"),
        ("MountainCar-v0", "graph", {}, "algorithm", "ending is not a failure"),
        ("FrozenLake-v1", "graph-simple", {}, "algorithm", "ending is not a failure"),
        (CART, "ppo", {"params": {"gama": 0.9}}, "params.gama", "Did you mean 'gamma'"),
        (CART, "ppo", {"params": {"gamma": 2}}, "params.gamma", "less than or equal to 1"),
        (CART, "ppo", {"params": {"learning_rate": "fast"}}, "params.learning_rate", "a number"),
        (CART, "dqn", {"params": {"epsilon": {"start": 2}}}, "params.epsilon", "between 0 and 1"),
        (
            CART,
            "dqn",
            {"params": {"hidden": [50_000] * 2}},
            "params.hidden",
            "limit of 100,000,000",
        ),
        (CAR, "sac", {"params": {"memory_size": 10**9}}, "params.memory_size", "27,681.0 GB"),
        (CART, "q-learning", {"params": {"buckets": [3]}}, "params.buckets", "4 numbers"),
        (CART, "q-learning", {"params": {"buckets": [999] * 4}}, "params.buckets", "limit"),
        (CART, "ppo", {"wrappers": [{"name": "gray"}]}, "wrappers.0.name", "Did you mean 'grey'"),
        (CART, "ppo", {"wrappers": [{"name": "grey"}]}, "wrappers.0.name", "colour image"),
        (
            CART,
            "ppo",
            {"wrappers": [{"name": "frame_stack", "frames": 0}]},
            "wrappers.0.frames",
            "1",
        ),
        (
            "FrozenLake-v1",
            "q-learning",
            {"eval_env_kwargs": {"map_name": "8x8"}},
            "eval_env_kwargs",
            "spaces",
        ),
        (CART, "ppo", {"action_mask": True}, "action_mask", 'info["action_mask"]'),
        ("FrozenLake-v1", "ppo", {"env_kwargs": {"map_name": "9x9"}}, "env_kwargs", "9x9"),
        (
            "FrozenLake-v1",
            "ppo",
            {"eval_env_kwargs": {"map_name": "8x8"}},
            "eval_env_kwargs",
            "spaces",
        ),
    ],
)
def test_refusals(env, algorithm, request_, field, words):
    with pytest.raises(Refused) as refusal:
        spec_of(env, algorithm, **request_)
    (problem,) = refusal.value.problems
    assert problem.field == field
    assert words in problem.message


def test_numbers_are_read_as_people_type_them():
    params = {"learning_rate": " 1e-3", "gamma": "0.9", "memory_size": "1e5", "batch_size": "1_024"}
    read = spec_of(CART, "dqn", params=params).params
    assert [read[name] for name in params] == [0.001, 0.9, 100_000, 1024]


def test_quoted_arguments_and_choices_are_read_as_meant():
    quoted = {"is_slippery": "false", "max_episode_steps": "1e2", "success_rate": "0.5"}
    spec = spec_of("FrozenLake-v1", "q-learning", env_kwargs=quoted, device=" CPU")
    assert spec.env_kwargs == {"is_slippery": False, "max_episode_steps": 100, "success_rate": 0.5}
    with closing(Recipe("FrozenLake-v1", quoted, []).make()) as env:
        assert len(env.unwrapped.P[0][0]) == 1


def test_short_episodes_are_scored_on_as_many_as_confirm_the_goal():
    specs = (resolve({"env": env, "algorithm": "ppo"}).spec for env in ("Taxi-v4", "Hopper-v5"))
    assert [spec.evaluation.test_episodes for spec in specs] == [100, 25]


def test_a_schedule_is_settled_in_absolute_time():
    assert spec_of(CART, "dqn", steps=5000).params["epsilon"]["over"] == 1000
    by_episodes = spec_of(CART, "dqn", episodes=50).params["epsilon"]
    assert (by_episodes["over"], by_episodes["unit"]) == (10, "episode")


@pytest.mark.parametrize("preset", presets.PRESETS.values(), ids=presets.PRESETS)
def test_each_preset_gives_a_spec_that_gives_itself(preset):
    spec = resolve({"env": preset.env, "algorithm": preset.algorithm, **preset.request}).spec
    assert resolve(spec.model_dump()).spec == spec


def test_the_catalog_lists_what_can_be_made_or_what_to_install(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "gymdeck_worker.environments.builtin.find_spec", lambda name: name != "Box2D"
    )
    envs = {env.id: env for env in describe.built_in().envs}
    assert all(env.unavailable or (env.observations and env.actions) for env in envs.values())
    assert '"box2d" extra' in envs[CAR].unavailable
    assert [envs[name].goal for name in (CART, "Taxi-v4", "Pendulum-v1")] == [475, 7.5, -200]
    assert not list(tmp_path.iterdir())


def test_the_classic_car_sees_three_grey_frames_and_is_cut_off_without_progress():
    recipe = Recipe(CAR, {}, presets.PRESETS["classic-carracing-dqn"].request["wrappers"])
    with closing(Arena(recipe, "features", masked=False, training=True)) as arena:
        assert (arena.observations.shape, arena.actions.size) == ((3, 96, 96), 12)
        assert (recipe.stack, arena.time_limit) == (1, 334)
        outcome = arena.reset(0)
        while not outcome.result:
            outcome = arena.step(np.array(5))
    # The first step touches the tiles under the car.
    assert outcome.truncated
    assert outcome.result.length == 26
