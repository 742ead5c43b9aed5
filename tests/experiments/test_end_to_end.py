"""Experiments and sweeps on a real server, through the client and the command line."""

import json
import re

import pytest

from gymdeck import GymdeckError
from gymdeck.messages.experiments import ExperimentRequest
from gymdeck_backend.training.planner import given_fields, lay_over
from tests.harness import wait_for

SLOW = {
    "env": "CartPole-v1",
    "algorithm": "q-learning",
    "steps": 500,
    "max_steps_per_second": 1,
    "evaluation": {"every": 500, "episodes": 1, "test_episodes": 1},
}
EXPERIMENT = """
name: <img src=x onerror=alert(1)>
seeds: 4
shared:
  env: CartPole-v1
  algorithm: graph
  evaluation: {every: 1000, unit: episode, episodes: 1, test_episodes: 5}
variants:
  - {name: Trained, episodes: 120}
  - {name: <b>Untrained</b>, episodes: 1}
"""


def test_a_file_becomes_a_verdict_a_report_and_a_figure(server, tmp_path):
    client = server.client
    (tmp_path / "race.yaml").write_text(EXPERIMENT, encoding="utf-8-sig", newline="\r\n")
    done = server.cli("run", "-f", tmp_path / "race.yaml")
    assert done.returncode == 0, done.stderr
    assert "Trained is better than <b>Untrained</b> by final score" in done.stdout
    link = re.search(r"http\S+", done.stdout)[0]

    def with_baseline():
        found = client.experiment(link)
        return found.summary.baselines[0].estimate and found

    experiment = wait_for(with_baseline)
    (random,) = experiment.summary.baselines
    assert sorted(random.scores) == [0, 1, 2, 3] and 10 < random.estimate.iqm < 40
    trained = sorted(client.run(run).final_score for run in experiment.runs[::2])
    assert experiment.summary.groups[0].estimate.iqm == pytest.approx(sum(trained[1:3]) / 2)

    assert server.cli("report", experiment.id, "-o", tmp_path / "report.html").returncode == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:video/mp4;base64,') == 2 and "<polygon" in page
    assert "&lt;img src=x" in page and "<img" not in page and "<b>Untrained" not in page
    assert "http" not in re.sub(r"base64,\S+|http-equiv", "", page) and server.token not in page

    run = experiment.runs[0]
    line = client.figure(run, x="episode", window=1, points=121).data[-1]
    assert list(line.y[1:]) == [each.return_ for each in client.episodes(run)]

    for suffix in ("yaml", "json"):
        path = tmp_path / f"again.{suffix}"
        path.write_text(client.spec(run, suffix), encoding="utf-8")
        again = client.wait(client.launch_file(path))
        assert (again.spec, again.final_score) == (
            client.run(run).spec,
            client.run(run).final_score,
        )
    path.write_text(client.spec(experiment), encoding="utf-8")
    repeated = client.launch_file(path)
    client.delete_experiment(repeated)
    assert [g.spec for g in repeated.summary.groups] == [g.spec for g in experiment.summary.groups]


def test_a_workers_refusal_names_the_line(server, tmp_path):
    path = tmp_path / "typo.yaml"
    path.write_text("env: CartPole-v1\nalgorithm: ppo\nparams:\n  gama: 0.9\n")
    with pytest.raises(GymdeckError, match=r"typo.yaml, line 4, params.gama: .*'gamma'"):
        server.client.launch_file(path)


def test_a_sweep_from_the_command_line_gives_a_preset(server):
    options = ["--steps", "256", "--trials", "2", "--seeds", "2", "--json"]
    spans = ["--range", "learning_rate=1e-4:1e-2:log", "--range", "epochs=1:4"]
    done = server.cli("sweep", "run", "Signal-v0", "ppo", *spans, *options)
    assert done.returncode == 0, done.stderr
    sweep = json.loads(done.stdout)
    assert [type(each["params"]["epochs"]) for each in sweep["trials"]] == [int, int]
    assert server.cli("save-preset", "swept", sweep["winner"]["run"]).returncode == 0
    params = server.client.plan(preset="swept").spec.params
    server.client.delete_preset("swept")
    assert params == server.client.run(sweep["winner"]["run"]).spec.params


def test_every_lesson_can_be_planned_without_a_compiler(server):
    for lesson in server.client.lessons():
        request = ExperimentRequest.model_validate(lesson.request)
        for variant in request.variants:
            fields = lay_over(given_fields(request.shared), given_fields(variant))
            plan = server.client.plan(**fields)
            assert (plan.spec.compile, plan.notes) == ("never", [])


def test_a_stopped_experiment_goes_on_to_its_verdict(server):
    client = server.client
    experiment = client.launch_experiment([SLOW], seeds=2)
    assert client.stop_experiment(experiment).counts["stopped"] == 2
    for run in experiment.runs:
        client.update(run, max_steps_per_second=None)
    assert client.resume_experiment(experiment).counts["stopped"] == 0
    assert client.wait_experiment(experiment, 120).summary.groups[0].n == 2
    assert server.cli("experiment", "delete", experiment.id).returncode == 1
    done = server.cli("experiment", "delete", experiment.id, env={"GYMDECK_YES": "1"})
    assert done.returncode == 0, done.stderr
    assert experiment.id not in [each.id for each in client.experiments()]


def test_a_sweep_of_the_suggested_ranges_is_stopped_resumed_and_deleted(server):
    client = server.client
    suggested = {each.name: each.range for each in client.suggest_ranges(SLOW) if each.recommended}
    assert suggested["gamma"].low < client.plan(**SLOW).spec.params["gamma"]
    sweep = client.launch_sweep(SLOW, ranges=suggested, trials=1, sampler="random")
    (trial,) = wait_for(lambda: client.sweep(sweep).trials)
    assert trial.params.keys() == suggested.keys()
    assert client.stop_sweep(sweep).status == client.run(trial.run).status == "stopped"
    assert client.resume_sweep(sweep).status == "running"
    assert client.run(trial.run).status in ("queued", "running")
    client.delete_sweep(sweep)
    for read, gone in [(client.sweep, sweep), (client.run, trial.run)]:
        with pytest.raises(GymdeckError, match="There is no"):
            read(gone)
