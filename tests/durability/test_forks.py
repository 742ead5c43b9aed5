import numpy as np
import pytest
from safetensors.numpy import load

from tests.algorithms import PARAMS
from tests.durability.runs import (
    CRAWL,
    advance,
    finished,
    results,
    small,
    stopped_midway,
)


@pytest.fixture(scope="module")
def parent(lab):
    return finished(lab.client, lab.client.launch(**small("dqn", steps=500), tags=["base"]))


def weights(lab, run, snapshot):
    return load(lab.http.get(f"/api/runs/{run.id}/snapshots/{snapshot}").content)


@pytest.mark.parametrize("algorithm", ["dqn", "ppo"])
def test_an_unchanged_fork_is_its_running_parents_continuation(lab, algorithm):
    client = lab.client
    parent = client.launch(**small(algorithm, steps=1000), max_steps_per_second=CRAWL)
    advance(client, [parent])
    step = client.run(parent).steps
    child = lab.client.fork(parent, max_steps_per_second=None)
    assert (child.parent.id, child.parent.snapshot) == (parent.id, None)
    assert child.steps >= child.parent.at.step >= step
    client.update(parent, max_steps_per_second=None)
    assert results(client, child) == results(client, parent)


def test_a_fork_outlives_its_parent_and_departs_only_at_the_branch_point(lab):
    client, request = lab.client, small("dqn", steps=1000)
    parent = stopped_midway(client, request)
    same = lab.client.fork(parent, max_steps_per_second=CRAWL)
    changed = [
        lab.client.fork(parent, **change)
        for change in (
            {"params": {"epsilon": 0}},
            {"seed": 4},
            {"env_kwargs": {"max_episode_steps": 7}},
        )
    ]
    client.stop(same)
    client.delete(parent)
    client.update(same, max_steps_per_second=None)
    client.resume(same)
    alone = results(client, client.launch(**request))
    assert results(client, same) == alone
    for child in changed:
        episodes = results(client, child)[0]
        assert episodes[: parent.episodes] == alone[0][: parent.episodes] and episodes != alone[0]
        assert "Resumed" not in str(client.log(child))
    assert max(length for _, _, length in episodes[parent.episodes :]) == 7
    assert changed[0].spec.params == parent.spec.params | {"epsilon": 0}
    assert "params.epsilon = 0" in client.log(changed[0])[-1].text


@pytest.mark.parametrize("algorithm", sorted(PARAMS.keys() - {"graph", "ddpg", "a2c"}))
def test_a_fork_from_a_snapshot_begins_with_its_weights(lab, algorithm):
    parent = finished(lab.client, lab.client.launch(**small(algorithm, steps=600)))
    start = lab.client.snapshots(parent)[1]
    child = finished(lab.client, lab.client.fork(parent, snapshot=start.id, steps=start.step + 1))
    assert (child.parent.at.step, child.parent.snapshot) == (start.step, start.id)
    assert child.steps < start.step + 10
    inherited = lab.client.episodes(parent)[: start.episode]
    assert lab.client.episodes(child)[: start.episode] == inherited
    assert [each.id for each in lab.client.snapshots(child)] == [0, 1, 2]
    name = "policy.weights" if PARAMS[algorithm] else "policy.values"
    first, ours, theirs = (
        weights(lab, *each)[name] for each in ((parent, 0), (child, 2), (parent, 1))
    )
    # One step may have changed one entry of a table.
    assert np.sum(ours != theirs) <= 1 < np.sum(ours != first)
    ours, theirs = weights(lab, child, 2), weights(lab, parent, 1)
    critics = [name for name in theirs if name.startswith("agent.learner.")]
    assert bool(critics) == (algorithm in ("ppo", "sac", "td3"))
    assert all(np.array_equal(ours[name], theirs[name]) for name in critics)


def test_a_fork_of_a_finished_run_trains_as_long_again(lab, parent):
    child = finished(lab.client, lab.client.fork(parent, snapshot="latest", params={"copies": 1}))
    assert (child.steps, child.tags, child.name) == (1000, ["base"], f"{parent.name} (fork)")
    assert child.best_snapshot > parent.latest_snapshot
    assert child.disk_bytes > parent.disk_bytes > 0


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"params": {"hidden": [32], "gamma": 0.9}}, "params.hidden"),
        ({"params": {"activation": "tanh"}, "snapshot": "best"}, "params.activation"),
        ({"params": {"normalize_observations": False}}, "params.normalize_observations"),
        ({"params": {"copies": 3}}, "params.copies"),
        ({"params": {"memory_size": 5000}}, "params.memory_size"),
        ({"params": {"normalize_rewards": True}}, "params.normalize_rewards"),
        ({"params": {"gama": 0.9}}, "params.gama"),
        ({"env": "Acrobot-v1"}, "env"),
        ({"env": "CartPol-v1"}, "env"),
        ({"wrappers": [{"name": "frame_stack", "frames": 2}]}, "wrappers"),
        ({"algorithm": "ppo"}, "algorithm"),
        ({"steps": 500}, "steps"),
        ({"snapshot": "worst"}, "snapshot"),
    ],
)
def test_a_change_that_cannot_apply_is_refused_by_name(lab, parent, change, field):
    before = lab.client.runs().total
    response = lab.http.post(f"/api/runs/{parent.id}/fork", json=change)
    assert response.status_code == 422
    assert [each["field"] for each in response.json()["problems"]] == [field]
    assert lab.client.runs().total == before


def test_a_graph_is_not_in_its_snapshots_and_says_so(lab):
    run = finished(lab.client, lab.client.launch(**small("graph", steps=100)))
    response = lab.http.post(f"/api/runs/{run.id}/fork", json={"snapshot": "best"})
    assert "snapshot: Graph cannot" in response.json()["detail"]
