import json
from urllib.parse import urlencode

import onnxruntime
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from gymdeck import GymdeckError
from gymdeck.messages.jobs import unpack


@pytest.fixture(scope="module")
def run(server):
    brief = {"episodes": 1, "test_episodes": 1, "max_steps": 20}
    return server.client.wait(
        server.client.launch("Pendulum-v1", "ppo", steps=16, evaluation=brief)
    )


def converse(server, run, token, commands=(), **query):
    address = f"ws://127.0.0.1:{server.port}/ws/runs/{run.id}/episode?{urlencode(query)}"
    headers, messages = {"Authorization": f"Bearer {token}"}, []
    with connect(address, additional_headers=headers, proxy=None) as socket:
        for command in commands:
            socket.send(json.dumps(command))
        with pytest.raises(ConnectionClosed):
            while True:
                messages.append(json.loads(unpack(socket.recv(60))[0]))
    return messages


def test_a_watcher_plays_with_noise_but_passes_no_arguments(server, run):
    token = server.http.get("/api/watch-link").json()["token"]
    commands = [{"steps": 15}, {"steps": 15}]
    *_, last = converse(server, run, token, commands, seed=4, stress='{"action_noise": 0.3}')
    assert (
        last["total_reward"]
        == server.client.evaluate(run, episodes=1, seed=4, action_noise=0.3).mean
    )
    (refusal,) = converse(server, run, token, stress='{"env_kwargs": {"g": 1}}')
    assert "owner" in refusal["message"]


@pytest.mark.parametrize(
    ("commands", "query", "reason"),
    [
        ([], {"seed": "-1"}, "seed"),
        ([], {"snapshot": "99"}, "no snapshot 99"),
        ([], {"stress": "{"}, "stress"),
        ([{"steps": 65}], {}, "64"),
    ],
)
def test_a_wrong_request_is_told_why(server, run, commands, query, reason):
    assert reason in converse(server, run, server.token, commands, **query)[-1]["message"]


def test_a_map_needs_two_numbers_that_exist(server, run):
    assert server.client.policy_map(run, x=2).axes[0].high == 8
    with pytest.raises(GymdeckError, match="from 0 to 2"):
        server.client.policy_map(run, x=3)


def test_the_command_line_stresses_diagnoses_and_exports(server, run, tmp_path):
    printed = server.cli("evaluate", run.id, "--env-kwarg", "g=2", "--json").stdout
    assert json.loads(printed)["mean"] == server.client.evaluate(run, env_kwargs={"g": 2}).mean
    assert "none of the common faults" in server.cli("diagnose", run.id).stdout
    server.cli("download", run.id, "--onnx", "-o", tmp_path / "policy.onnx")
    first = server.client.inspect(run).steps[0]
    model = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    (actions,) = model.run(None, {"observation": [first.observation]})
    assert actions[0] == pytest.approx(first.choice, abs=1e-5)
