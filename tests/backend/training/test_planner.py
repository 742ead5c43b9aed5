import pytest

from gymdeck.messages import jobs
from gymdeck.messages.base import Problem
from gymdeck.messages.spec import RunRequest
from gymdeck_backend.fleet import workers
from gymdeck_backend.training import planner
from tests.backend.scripted import BUILT_IN, preset

PAIR = {"env": "CartPole-v1", "algorithm": "ppo"}


def plan(worker, request):
    return worker.backend.http.post("/api/plan", json=request)


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({"env": " cartpole-V1 ", "algorithm": "PPO"}, PAIR | {"preset": "tuned", "steps": 1000}),
        ({"preset": "Classic"}, PAIR | {"steps": None, "episodes": 300}),
        (PAIR | {"preset": "defaults"}, {"preset": "defaults", "params": {}}),
        (PAIR | {"algorithm": "dqn"}, {"preset": "defaults"}),
        (PAIR | {"episodes": "1e2"}, {"steps": None, "episodes": 100}),
        (PAIR | {"params": {"clip": None}}, {"params": {"gamma": 0.9, "clip": None}}),
        (
            PAIR | dict.fromkeys(["steps", "params", "stop_when_solved", "device", "goal"]),
            {"steps": 1000, "stop_when_solved": True, "goal": None},
        ),
        ({"preset": "tuned", "env": "Taxi-v4"}, {"env": "Taxi-v4", "steps": 1000, "goal": None}),
    ],
)
def test_a_request_is_laid_over_its_preset(shared, request_, expected):
    spec = plan(shared, request_).json()["spec"]
    assert {name: spec[name] for name in expected} == expected
    assert plan(shared, spec).json()["spec"] == spec


@pytest.mark.parametrize(
    ("kinds", "default"), [(["tuned", "tuned", "best"], "1"), (["best", "saved"], "defaults")]
)
def test_only_the_last_tuned_preset_is_a_pairs_default(kinds, default):
    presets = [preset(str(index), kind) for index, kind in enumerate(kinds)]
    catalog = BUILT_IN.model_copy(update={"presets": presets})
    assert planner.lay_over_preset(RunRequest(**PAIR), catalog)["preset"] == default


def test_evaluation_settings_merge_with_the_presets(shared):
    spec = plan(shared, PAIR | {"evaluation": {"every": None, "margin": 1}}).json()["spec"]
    assert [spec["evaluation"][name] for name in ("every", "episodes", "margin")] == [50, 3, 1]


@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"env": "CartPol-v1"}, "env", "Did you mean 'CartPole-v1'?"),
        ({"env": "cartpole"}, "env", "Did you mean 'CartPole-v1'?"),
        ({"env": "Taxi-v3"}, "env", "Did you mean 'Taxi-v4'?"),
        ({"env": "my_module:Maze"}, "env", "--import"),
        ({"env": "Ant-v5"}, "env", "Install the extra `mujoco`."),
        ({"env": None}, "env", "Give an environment"),
        ({"algorithm": "dqm"}, "algorithm", "Did you mean 'dqn'?"),
        ({"preset": "classic", "algorithm": "dqn"}, "preset", "is for ppo"),
        ({"step": 5}, "step", "Did you mean 'steps'?"),
        ({"steps": 10**11}, "steps", "10000000000"),
        ({"goal": {"value": "high"}}, "goal.value", "number"),
    ],
)
def test_a_wrong_request_names_the_field_and_the_fix(shared, change, field, words):
    response = plan(shared, PAIR | change)
    (problem,) = response.json()["problems"]
    assert (response.status_code, problem["field"]) == (422, field)
    assert words in problem["message"]
    assert response.json()["detail"].startswith(f"{field}: ")


def test_planning_launches_nothing_and_a_launch_gets_a_name(backend, worker):
    assert plan(worker, PAIR).status_code == 200
    assert backend.get("/runs")["total"] == 0
    assert backend.get(f"/runs/{backend.launch()}")["name"] == "PPO on CartPole-v1"


def test_what_goes_wrong_in_the_worker_is_a_refusal(worker, meanwhile, monkeypatch):
    del worker.answers["resolve"]
    refusal = jobs.Refusal(problems=[Problem(field="params.gamma", message="Too high.")])
    for act, detail in [
        (lambda job: job.answer(refusal), "params.gamma: Too high."),
        (lambda job: job.answer(jobs.Failure(message="No maze file.")), "No maze file."),
        (lambda job: job.exit("was killed by SIGSEGV"), "was killed by SIGSEGV."),
    ]:
        response = meanwhile(plan, worker, PAIR)
        act(worker.next_job())
        assert response.result().status_code == 422
        assert response.result().json()["detail"].endswith(detail)
    monkeypatch.setattr(planner, "RESOLVE_SECONDS", 0.01)
    assert "no answer within" in plan(worker, PAIR).json()["problems"][0]["message"]


def test_with_no_worker_a_launch_gets_503(backend, monkeypatch):
    monkeypatch.setattr(workers, "ARRIVAL_SECONDS", 0.01)
    response = backend.http.post("/api/runs", json=PAIR)
    assert (response.status_code, "gymdeck worker" in response.json()["detail"]) == (503, True)
