import json
import os
import signal
import subprocess

import pytest
from click.testing import CliRunner

from gymdeck.cli import main
from tests.harness import GYMDECK, wait_for


@pytest.fixture
def gymdeck(server):
    """Runs a command in this process, which is quicker, and checks its exit code."""

    def invoke(*arguments, code=0, **settings):
        variables = {"GYMDECK_SERVER": server.url, "GYMDECK_TOKEN": server.token}
        result = CliRunner().invoke(
            main, list(map(str, arguments)), env=variables, catch_exceptions=False, **settings
        )
        assert result.exit_code == code, result.output
        return result

    return invoke


def test_run_finds_the_server_and_tells_link_and_outcome(server, tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('shadowed')")
    result = server.cli(
        *["run", "cartpole-v1", "PPO", "--steps", "1e3", "--tag", "a", "--tag", "found"],
        *["--param", "gamma=0.9", "--set", "evaluation.test_episodes=2", "--set", "goal=null"],
        *["--env-kwarg", "sutton_barto_reward=True", "--name", "007"],
        env={"GYMDECK_SEED": "0"},
        cwd=tmp_path,
    )
    assert result.returncode == 0, result.stderr
    (run,) = server.client.runs(tag="found").runs
    assert f"{server.url}/runs/{run.id}" in result.stdout
    assert f"Finished: {run.steps:,} steps" in result.stdout
    assert (run.name, run.tags, run.spec.seed, run.spec.steps) == ("007", ["a", "found"], 0, 1000)
    assert (run.spec.params["gamma"], run.spec.evaluation.test_episodes) == (0.9, 2)
    assert (run.spec.goal, run.spec.env_kwargs) == (None, {"sutton_barto_reward": True})


def test_exit_codes_tell_the_outcome(gymdeck):
    assert "--preset" in gymdeck("run", "CartPole-v1", code=2).stderr
    assert "KEY=VALUE" in gymdeck("run", "CartPole-v1", "ppo", "--param", "gamma", code=2).stderr
    assert "'CartPole-v1'" in gymdeck("run", "CartPol-v1", "ppo", code=3).stderr
    assert "steps: " in gymdeck("run", "CartPole-v1", "ppo", "--steps", "many", code=3).stderr
    assert "not text" in gymdeck("run", "CartPole-v1", "ppo", "--name", "caf\udce9", code=3).stderr
    assert "not text" in gymdeck("list", "--search", "caf\udce9", code=2).stderr
    assert "Traceback" in gymdeck("run", "Raises-v0", "ppo", "--steps", "1e4", code=1).stderr


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot send Ctrl-C to one process.")
def test_ctrl_c_stops_a_run_with_a_checkpoint(server, gymdeck):
    arguments = ["run", "CartPole-v1", "ppo", "--pace=200", "--set=goal=null", "--tag=interrupted"]
    with subprocess.Popen(
        [*GYMDECK, *arguments], env=server.env, stdout=subprocess.PIPE
    ) as command:
        command.stdout.readline()
        (run,) = server.client.runs(tag="interrupted").runs
        wait_for(lambda: server.client.run(run).episodes)
        command.send_signal(signal.SIGINT)
        assert f"gymdeck resume {run.id}".encode() in command.communicate(timeout=60)[0]
    assert command.returncode == 5
    before = server.client.episodes(run)
    gymdeck("pace", run.id, "off")
    steps = server.client.run(run).steps + 500
    resumed = json.loads(gymdeck("resume", run.id, "--steps", steps, "--json").stdout)
    assert resumed["status"] == "finished"
    assert server.client.episodes(run)[: len(before)] == before


def test_a_detached_run_is_stopped_renamed_tagged_and_deleted(server, gymdeck):
    run = gymdeck("run", "CartPole-v1", "ppo", "--pace", "50", "--detach").stdout.strip()
    assert "stopped" in gymdeck("stop", run).stdout
    gymdeck("watch", run, code=5)
    gymdeck("rename", run, "[red]x[/bold] \x1b[2J")
    assert gymdeck("tag", run, "one", "two", "one").stdout == "one\ntwo\n"
    assert gymdeck("tag", run, "--remove", "one").stdout == "two\n"
    for output in [gymdeck("list", "--tag", "two").stdout, gymdeck("show", run).stdout]:
        assert run in output and r"[red]x[/bold] \x1b[2J" in output
    gymdeck("delete", run, input="n\n", code=1)
    gymdeck("show", run)
    gymdeck("delete", run, "--yes")
    gymdeck("show", run, code=3)


def test_results_are_printed_and_saved(server, gymdeck, finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert gymdeck("episodes", finished.id).stdout.count("\n") == finished.episodes + 1
    result = json.loads(gymdeck("evaluate", finished.id, "--episodes", "3", "--json").stdout)
    assert result["returns"] == server.client.evaluate(finished, episodes=3).returns
    assert "2 episodes" in gymdeck("evaluate", finished.id, "--episodes", "2").stdout
    gymdeck("video", finished.id, "--snapshot", "0")
    assert (tmp_path / f"{finished.id}-0-0.mp4").read_bytes()[4:8] == b"ftyp"
    gymdeck("download", finished.id, "-o", "policy")
    stored = server.http.get(f"/api/runs/{finished.id}/snapshots/best").content
    assert (tmp_path / "policy").read_bytes() == stored
    assert "missing" in gymdeck("download", finished.id, "-o", "missing/policy", code=1).stderr
    assert len(json.loads(gymdeck("log", finished.id, "--json").stdout)) == len(
        server.client.log(finished)
    )


def test_the_catalog_is_listed(gymdeck):
    assert "CartPole-v1" in gymdeck("envs").stdout
    assert "CartPole-v1" in gymdeck("presets").stdout
    assert "ppo" in [each["id"] for each in json.loads(gymdeck("algorithms", "--json").stdout)]
    assert "learning_rate" in gymdeck("algorithms", "PPO").stdout
    assert "'ppo'" in gymdeck("algorithms", "pppo", code=3).stderr


def test_presets_are_listed_with_their_figures(gymdeck):
    rows = [" ".join(row.split()) for row in gymdeck("presets", "advised-v0").stdout.splitlines()]
    assert rows[1:] == [
        "advised-table Advised-v0 q-learning tuned * 8.50 12.0 s 4/5",
        "advised-es Advised-v0 es tuned - - -",
        "advised-best Advised-v0 q-learning best 9 0:01:15 -",
    ]
    assert "untuned" in gymdeck("presets", "Constant-v0").stderr
    assert "'Advised-v0'" in gymdeck("presets", "advized", code=3).stderr


def test_check_fails_on_an_error_only(gymdeck):
    assert "ppo: fits" in gymdeck("check", "CartPole-v1").stdout
    assert "error" in gymdeck("check", "Raises-v0", code=1).stdout


def test_a_run_is_forked_exported_imported_and_shared(server, tmp_path):
    client = server.client
    parent = client.wait(client.launch("FrozenLake-v1", "q-learning", steps=200, goal=None))
    forked = server.cli("fork", parent.id, "--snapshot", "0", "--param", "gamma=0.5", "--detach")
    child = client.wait(forked.stdout.strip())
    assert (child.parent.snapshot, child.spec.params["gamma"]) == (0, 0.5)
    archive = server.cli("export", child.id, cwd=tmp_path).stdout.strip()
    copy = server.cli("import", archive, cwd=tmp_path).stdout.strip()
    assert copy != child.id and client.episodes(copy) == client.episodes(child)
    link = server.cli("share").stdout.strip()
    assert server.cli("show", copy, "--server", link).returncode == 0
    assert "watching only" in server.cli("delete", copy, "-y", "--server", link).stderr
