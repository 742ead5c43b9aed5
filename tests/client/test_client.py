from itertools import islice

import av
import numpy as np
import pytest
from safetensors.numpy import load_file

from gymdeck import Client, GymdeckError
from gymdeck.messages.spec import Goal
from tests.harness import free_port


def streamed(events):
    return [each for event in events if event.type == "episodes" for each in event.episodes]


def test_the_catalog_is_typed(server):
    client = server.client
    assert client.health().slots == 2
    assert "CartPole-v1" in [env.id for env in client.envs()]
    assert {"ppo", "dqn"} <= {algorithm.id for algorithm in client.algorithms()}
    assert ("CartPole-v1", "ppo") in [(each.env, each.algorithm) for each in client.presets()]
    assert all(wrapper.title for wrapper in client.wrappers())
    assert any(source.id.endswith("toy_envs.py") for source in client.sources())
    fit = client.fit("Pendulum-v1").algorithms
    assert fit["ppo"] is None and fit["dqn"]


def test_requests_take_numpy_numbers_and_messages(server):
    plan = server.client.plan(
        "CartPole-v1", "ppo", seed=np.int64(3), steps=1e4, goal=Goal(value=100), tags=("a",)
    )
    assert (plan.spec.seed, plan.spec.steps, plan.spec.goal.value) == (3, 10_000, 100)
    assert server.client.plan("CartPole-v1", "ppo", goal=None).spec.goal is None


def test_a_refusal_names_the_field(server):
    with pytest.raises(GymdeckError, match=r"params\.gama: .*gamma") as caught:
        server.client.launch("CartPole-v1", "ppo", params={"gama": 0.9})
    assert caught.value.status == 422
    assert [problem.field for problem in caught.value.problems] == ["params.gama"]


@pytest.mark.parametrize("run", ["nothing", "", "..", "a/b?c#d"])
def test_an_unknown_run_is_a_404_everywhere(server, run):
    client = server.client
    for call in [client.run, client.wait, client.delete, lambda run: next(client.frames(run))]:
        with pytest.raises(GymdeckError) as caught:
            call(run)
        assert caught.value.status == 404


def test_a_wrong_token_and_a_missing_server_differ(server, finished):
    for url, status in [(server.url, 401), (f"http://127.0.0.1:{free_port()}", None)]:
        with Client(url, "wrong") as client:
            for call in [client.run, client.wait]:
                with pytest.raises(GymdeckError) as caught:
                    call(finished)
                assert caught.value.status == status


def test_loopback_goes_past_a_proxy(server, finished, monkeypatch):
    for name in ["http_proxy", "https_proxy", "all_proxy", "ws_proxy"]:
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    with Client(server.url, server.token) as client:
        assert client.run(finished).id == client.wait(finished).id


def test_export_events_and_series_agree(server, finished):
    episodes = server.client.episodes(finished)
    assert [each.episode for each in episodes] == list(range(1, finished.episodes + 1))
    returns = [each.return_ for each in episodes]
    assert returns == [each.length for each in episodes]
    assert [each.return_ for each in streamed(server.client.events(finished))] == returns
    assert streamed(server.client.events(finished, after="latest")) == []
    assert "episode/return" in server.client.keys(finished)
    assert server.client.series(finished, x="episode").y == returns


def test_events_go_on_from_a_cursor(server, endless):
    first = next(each for each in server.client.events(endless) if each.type == "episodes")
    server.client.stop(endless)
    rest = streamed(server.client.events(endless, after=first.cursor))
    numbers = [each.episode for each in first.episodes + rest]
    assert numbers == list(range(1, server.client.run(endless).episodes + 1))


def test_a_wrong_cursor_is_refused(server, finished):
    with pytest.raises(GymdeckError, match="cursor") as caught:
        next(server.client.events(finished, after="yesterday"))
    assert caught.value.status == 400


def test_a_policy_is_evaluated_saved_filmed_and_played(server, finished, tmp_path):
    client = server.client
    result = client.evaluate(finished, episodes=2, seed=7, snapshot="latest")
    assert result.snapshot == client.snapshots(finished)[-1].id
    assert load_file(client.download_snapshot(finished, tmp_path / "policy.safetensors"))
    with av.open(client.video(finished, tmp_path / "episode.mp4", snapshot=0)) as video:
        assert video.streams.video[0].frames > 5
    played = list(islice(client.frames(finished, snapshot="latest", seed=7, speed=4), 3))
    assert {frame.seed for frame, _ in played} == {7}
    assert all(jpeg.startswith(b"\xff\xd8") for _, jpeg in played)


def test_a_failed_download_leaves_the_old_file(server, finished, tmp_path):
    (tmp_path / "policy").write_text("old")
    with pytest.raises(GymdeckError):
        server.client.download_snapshot(finished, tmp_path / "policy", snapshot=99_999)
    assert (tmp_path / "policy").read_text() == "old"


def test_waiting_times_out_and_updates_change_only_what_is_given(server, endless):
    client = server.client
    with pytest.raises(TimeoutError):
        client.wait(endless, timeout=0.2)
    assert client.update(endless, tags=["slow"]).spec.max_steps_per_second == 200
    lifted = client.update(client.link(endless), max_steps_per_second=None)
    assert (lifted.tags, lifted.spec.max_steps_per_second) == (["slow"], None)


def test_following_a_deleted_run_ends_with_a_404(server, endless):
    events = server.client.events(endless)
    next(events)
    server.client.delete(endless)
    with pytest.raises(GymdeckError) as caught:
        list(events)
    assert caught.value.status == 404


def test_a_run_is_found_by_any_link_to_it(server, finished):
    link = server.client.link(finished)
    for each in (f"{link}/", f"{link}?x=episode", server.client.watch_link(finished)):
        assert server.client.run(each).id == finished.id
