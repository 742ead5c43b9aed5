from contextlib import closing
from functools import cache

import numpy as np
import onnxruntime
import pytest

from gymdeck.messages.base import Refused
from gymdeck.messages.insight import MapQuery, Stress
from gymdeck.messages.jobs import DrawMap, Evaluate, Inspect
from gymdeck_worker import load_policy
from gymdeck_worker.environments.camera import Camera
from gymdeck_worker.insight import maps
from gymdeck_worker.insight.episodes import Inspection
from gymdeck_worker.insight.mind import Mind
from gymdeck_worker.insight.rehearsal import under
from gymdeck_worker.jobs.playback import evaluate
from tests.worker.offline import trained

REPLAY = {"hidden": [16], "learning_starts": 100, "batch_size": 16, "train_every": 20}
SHORT = {"episodes": 1, "test_episodes": 1, "max_steps": 40}
RUNS = {
    "ppo": ("CartPole-v1", "ppo", {"steps": 1100}),
    "dueling": ("Acrobot-v1", "dqn", {"params": REPLAY | {"dueling": True}}),
    "sac": ("Pendulum-v1", "sac", {"params": REPLAY}),
    "scaled": ("Reach-v0", "td3", {"params": REPLAY | {"actor_normalization": "batch"}}),
    "es": ("MountainCarContinuous-v0", "es", {}),
    "masked": ("Taxi-v4", "ppo", {"action_mask": True}),
    "tuple": ("Blackjack-v1", "dqn", {"params": REPLAY}),
    "multi": ("Combination-v0", "a2c", {}),
    "pixels": ("Signal-v0", "dqn", {"params": REPLAY, "env_kwargs": {"pixels": True}}),
    "table": ("FrozenLake-v1", "q-learning", {"steps": 8000, "env_kwargs": {"is_slippery": False}}),
    "graph": ("CartPole-v1", "graph", {"steps": 2000}),
    "simple": ("CartPole-v1", "graph-simple", {"steps": 3000}),
}
NEURAL = list(RUNS)[:9]
CALM = Stress()


def mind_of(env, algorithm, **request):
    run = trained(env, algorithm, **{"steps": 200, "evaluation": dict(SHORT)} | request)
    return Mind(run.spec, run.snapshots[-1])


@cache
def mind(name):
    env, algorithm, request = RUNS[name]
    return mind_of(env, algorithm, **request)


def play(mind, seed=0, stress=CALM, keys=None):
    task = Inspect(spec=mind.spec, snapshot=0, seed=seed, stress=stress, pictures=False)
    camera = under(
        stress, mind.spec, lambda made: Camera(made, "coordinates", task.spec.action_mask)
    )
    with closing(camera):
        inspection = Inspection(task, mind, camera)
        steps = [inspection.begin()[0]]
        while not steps[-1].ended:
            steps.append(inspection.advance(keys)[0])
    return inspection.scene, steps


def returns(mind, stress=CALM):
    task = Evaluate(spec=mind.spec, snapshot=0, episodes=3, seed=5, stress=stress)
    return evaluate(task, mind.trained).returns


def map_of(mind, **query):
    return maps.draw(DrawMap(spec=mind.spec, snapshot=0, query=MapQuery(**query)), mind)


@pytest.mark.parametrize("name", RUNS)
def test_an_inspected_episode_returns_what_its_evaluation_does(name):
    scene, steps = play(mind(name), seed=6)
    assert steps[-1].total_reward == returns(mind(name))[1]
    assert len(scene.observation_names) == len(steps[0].observation)
    assert [step.taken for step in steps[1:]] == [step.choice for step in steps[:-1]]
    for step in steps if steps[0].scores else []:
        allowed = [score for score in step.scores if score is not None]
        assert max(allowed) in [step.scores[int(place)] for place in step.choice]


@pytest.mark.parametrize(
    "stress",
    [Stress(env_kwargs={"g": 3}), Stress(observation_noise=0.5), Stress(action_noise=0.5)],
)
def test_stress_changes_the_returns_alike_in_play_and_evaluation(stress):
    stressed = returns(mind("sac"), stress)
    assert stressed != returns(mind("sac"))
    assert play(mind("sac"), 7, stress)[1][-1].total_reward == stressed[2]


@pytest.mark.parametrize(
    ("stress", "reason"),
    [
        (Stress(env_kwargs={"wind": 3}), "wind"),
        (Stress(env_kwargs={"map_name": "8x8"}), "shape"),
        (Stress(observation_noise=0.5), "continuous"),
    ],
)
def test_stress_that_cannot_apply_is_refused(stress, reason):
    with pytest.raises(Refused, match=reason):
        returns(mind("table"), stress)


def test_a_prediction_is_in_the_environments_units_though_rewards_are_normalised():
    params = {"gamma": 0.8, "rollout_steps": 16, "learning_rate": 0.01, "normalize_rewards": True}
    endless = mind_of("Constant-v0", "a2c", steps=12_000, params=params)
    assert play(endless)[1][0].value == pytest.approx(5, rel=0.1)


@pytest.mark.parametrize(
    ("env", "wrappers", "keys", "expected"),
    [
        ("CartPole-v1", [], ["ArrowLeft", "ArrowRight"], "push right"),
        ("MountainCar-v0", [], [], "coast"),
        ("CliffWalking-v1", [], ["ArrowUp"], "up"),
        ("Taxi-v4", [], ["KeyP"], "pick up"),
        ("Pendulum-v1", [], ["ArrowRight"], [-2]),
        ("Pendulum-v1", [{"name": "action_table"}], ["ArrowLeft"], "torque 2"),
        ("LunarLander-v3", [], ["ArrowUp"], "main engine"),
        ("CarRacing-v3", [], ["ArrowUp", "ArrowLeft"], [-1, 1, 0]),
    ],
)
def test_keys_take_the_action_that_they_name(env, wrappers, keys, expected):
    request = {"steps": 1, "evaluation": SHORT | {"max_steps": 1}, "wrappers": wrappers}
    scene, steps = play(mind_of(env, "ppo", params={"copies": 1}, **request), keys=keys)
    taken = steps[1].taken
    assert (taken if scene.action_bounds else scene.action_names[int(taken[0])]) == expected


def test_the_lakes_map_shows_the_way_to_the_goal():
    drawn, cell = map_of(mind("table")), 0
    for _ in range(6):
        way = drawn.action_names[int(drawn.cells[cell].choice[0])]
        cell += {"right": 1, "down": 4}[way]
    assert drawn.cells[cell].kind == "goal"
    assert drawn.cells[0].value == pytest.approx(0.99**5, abs=0.01)
    assert drawn.trail[-1] == (3.5, 3.5)


def test_a_plane_shows_the_action_at_each_cells_middle():
    drawn = map_of(mind("es"))
    across, up = drawn.axes
    top_left = [across.low + (across.high - across.low) / 80, up.high - (up.high - up.low) / 80]
    assert drawn.cells[0].choice == pytest.approx(mind("es").trained.act(top_left), abs=1e-6)


def test_a_taxi_has_a_map_for_each_errand():
    drawn = map_of(mind("masked"), layer=15)
    assert (len(drawn.layers), drawn.layers[15]) == (16, "Passenger aboard, bound for blue")
    assert sum(cell.wall for cell in drawn.cells) == 6


def test_a_graphs_map_has_its_edges_and_its_dead_cells():
    cells = map_of(mind("graph")).cells
    assert {bool(cell.edges) for cell in cells if cell.kind == "unvisited"} == {False}
    assert {bool(cell.edges) for cell in cells if cell.kind == "open"} == {True}
    dead = [cell for cell in map_of(mind("simple")).cells if cell.kind == "dead"]
    assert {len(cell.edges) for cell in dead} == {2}


@pytest.mark.parametrize("name", NEURAL)
def test_a_downloaded_and_an_exported_policy_take_the_inspected_actions(name, tmp_path):
    (tmp_path / "policy").write_bytes(mind(name).trained.to_bytes())
    policy = load_policy(tmp_path / "policy")
    model = onnxruntime.InferenceSession(policy.to_onnx())
    _, steps = play(mind(name), seed=3)
    with closing(policy.make_env()) as env:
        observation, info = env.reset(seed=3)
        for step in steps[1:]:
            feed = {"observation": np.array([observation], "uint8" if name == "pixels" else "f")}
            if policy.masked:
                feed = {"observation": feed["observation"][None]}
                feed["action_mask"] = info["action_mask"][None].astype(bool)
            action = policy.act(observation, info)
            assert model.run(None, feed)[0][0] == pytest.approx(action, abs=1e-4)
            observation, reward, _, _, info = env.step(action)
            assert reward == step.reward


def test_a_table_is_not_exported():
    with pytest.raises(Refused, match="neural"):
        mind("table").trained.to_onnx()
