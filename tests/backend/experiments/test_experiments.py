import pytest

from gymdeck.messages import catalog, jobs
from gymdeck_backend.fleet.worker import FATAL_TRIES
from tests.backend.scripted import ScriptedWorker, preset
from tests.harness import wait_for

PPO = {"env": "CartPole-v1", "algorithm": "ppo"}
DQN = {"env": "CartPole-v1", "algorithm": "dqn"}


def launch(backend, *variants, **fields):
    response = backend.http.post("/api/experiments", json={"variants": variants, **fields})
    assert response.status_code == 201, response.text
    return response.json()


def specs(backend, experiment):
    return [backend.get(f"/runs/{run}")["spec"] for run in experiment["runs"]]


def test_variants_run_an_even_race_seed_by_seed(shared):
    found = specs(shared.backend, launch(shared.backend, PPO, {"preset": "classic"}, seeds=2))
    assert [(each["preset"], each["seed"]) for each in found] == [
        ("tuned", 0),
        ("classic", 0),
        ("tuned", 1),
        ("classic", 1),
    ]
    assert {(s["steps"], s["episodes"], s["stop_when_solved"]) for s in found} == {
        (1000, None, False)
    }


def test_what_a_variant_says_overrides_what_is_shared(shared):
    common = PPO | {"steps": 50, "seed": 7, "params": {"a": 1, "b": 1}}
    own = {"name": "Own", "episodes": 5, "params": {"b": 2}, "stop_when_solved": True}
    experiment = launch(shared.backend, {}, own, seeds=1, shared=common)
    first, second = specs(shared.backend, experiment)
    assert (first["steps"], first["seed"], first["params"]["b"]) == (50, 7, 1)
    assert (second["steps"], second["episodes"], second["stop_when_solved"]) == (None, 5, True)
    assert second["params"].items() >= {"a": 1, "b": 2}.items()
    assert experiment["name"] == "PPO against Own on CartPole-v1"
    assert "The budgets differ, so this is no even race." in experiment["summary"]["notes"]


def test_variants_clear_the_goal_by_the_same_margin_unless_they_say_otherwise(backend):
    strict = preset("strict", "best", goal={"value": 475}, evaluation={"margin": 5})
    ScriptedWorker(backend, slots=0, sources={"mine.py": catalog.Catalog(presets=[strict])})
    for own, margins in [({}, [5, 5]), ({"margin": 1}, [1, 5])]:
        experiment = launch(backend, PPO | {"evaluation": own}, {"preset": "strict"}, seeds=1)
        assert [each["evaluation"]["margin"] for each in specs(backend, experiment)] == margins
        assert ("different margins" in str(experiment["summary"]["notes"])) == bool(own)


def test_identical_variants_stay_two_groups(shared):
    groups = launch(shared.backend, PPO, PPO, seeds=1)["summary"]["groups"]
    assert [each["label"] for each in groups] == ["PPO (1)", "PPO (2)"]


@pytest.mark.parametrize(
    ("body", "field", "words"),
    [
        ({"variants": [PPO, PPO | {"env": "CartPol-v1"}]}, "variants.1.env", "Did you mean"),
        ({"variants": [{}], "shared": PPO | {"algorithm": "pp"}}, "shared.algorithm", "'ppo'"),
        ({"variants": [DQN], "judge": "solve_steps"}, "variants.0.goal", "Give a goal"),
        ({"variants": []}, "variants", "at least 1"),
        ({"variants": [PPO], "seeds": 201}, "seeds", "200"),
        ({"variants": [PPO] * 11, "seeds": 100}, "body", "limit of 1,000 runs"),
    ],
)
def test_a_wrong_experiment_launches_nothing(shared, body, field, words):
    before = shared.backend.get("/runs")["total"]
    (problem,) = shared.backend.http.post("/api/experiments", json=body).json()["problems"]
    assert problem["field"] == field and words in problem["message"]
    assert shared.backend.get("/runs")["total"] == before


def test_it_is_stopped_resumed_grown_and_deleted_as_a_whole(backend, worker, meanwhile):
    path = f"/api/experiments/{launch(backend, PPO, DQN, seeds=2)['id']}"
    job = worker.next_job()
    stopping = meanwhile(backend.http.post, f"{path}/stop")
    job.directive_once(stop=True)
    job.end("stopped")
    stopped = stopping.result().json()
    assert (stopped["status"], stopped["counts"]["stopped"]) == ("stopped", 4)

    assert backend.http.post(f"{path}/resume").json()["counts"]["stopped"] == 0
    grown = backend.http.post(f"{path}/seeds", json={"seeds": 1}).json()
    assert [each["seed"] for each in specs(backend, grown)] == [0, 0, 1, 1, 2, 2]
    assert backend.http.post(f"{path}/seeds", json={"seeds": 200}).status_code == 422
    backend.http.delete(f"/api/runs/{grown['runs'][-1]}")
    assert "lacks 1 run" in " ".join(backend.http.get(path).json()["summary"]["notes"])

    assert backend.http.delete(path).status_code == 204
    assert (backend.http.get(path).status_code, backend.get("/runs")["total"]) == (404, 0)


def test_a_large_one_is_counted_by_its_runs_and_keeps_their_order(backend, worker, meanwhile):
    experiment = launch(backend, PPO, DQN, seeds=30)
    path = f"/api/experiments/{experiment['id']}"
    worker.next_job().end()
    job = worker.next_job()
    job.report([1] * 25)
    stopping = meanwhile(backend.http.post, f"{path}/stop")
    job.directive_once(stop=True)
    job.end("stopped")
    stopping.result()

    (head,) = backend.get("/experiments")
    runs = backend.get("/runs", sort="created_at")["runs"]
    assert [run["id"] for run in runs] == experiment["runs"]
    assert (head["counts"]["finished"], head["counts"]["stopped"]) == (1, 59)
    assert 0 < runs[1]["progress"] < 1
    assert head["progress"] == pytest.approx((1 + runs[1]["progress"]) / 60)

    backend.http.post(f"{path}/resume")
    assert worker.next_job().run == runs[1]["id"]
    backend.http.delete(path)
    assert backend.get("/runs")["total"] == 0


def test_baselines_play_the_experiments_seeds_and_a_broken_one_is_named(backend):
    rules = [
        catalog.RuleInfo(id=name, description="", source="mine.py", env=env)
        for name, env in [("lean", "CartPole-v1"), ("broken", None), ("drive", "Taxi-v4")]
    ]
    worker = ScriptedWorker(backend, sources={"mine.py": catalog.Catalog(rules=rules)})
    worker.answers["baseline"] = lambda task: (
        jobs.BaselineScores(scores=[10 * seed for seed in task.seeds])
        if task.rule == "lean"
        else jobs.Failure(message="KeyError: 3")
    )
    path = f"/experiments/{launch(backend, PPO | {'seed': 1}, seeds=2)['id']}"

    def played(seeds):
        lean, broken = backend.get(path)["summary"]["baselines"]
        return (lean, broken) if len(lean["scores"]) == seeds and broken["error"] else None

    wait_for(lambda: played(2))
    backend.http.post(f"/api{path}/seeds", json={"seeds": 1})
    lean, broken = wait_for(lambda: played(3))
    assert (lean["scores"], lean["estimate"]["iqm"]) == ({"1": 10, "2": 20, "3": 30}, 20)
    assert broken["error"] == "KeyError: 3"
    assert {(*job.imports,) for job in worker.started if job.task.kind == "baseline"} == {
        ("mine.py",)
    }


def test_a_baseline_that_ends_its_workers_is_given_up(backend):
    rule = catalog.RuleInfo(id="deadly", description="", source="mine.py")
    sources = {"mine.py": catalog.Catalog(rules=[rule])}
    worker = ScriptedWorker(backend, slots=0, sources=sources)
    path = f"/experiments/{launch(backend, PPO, seeds=1)['id']}"
    for _ in range(FATAL_TRIES):
        job = worker.next_job()
        assert job.task.kind == "baseline"
        worker.socket.close()
        wait_for(lambda: not backend.get("/workers"))
        job.socket.close()
        worker = ScriptedWorker(backend, slots=0, sources=sources)
    error = wait_for(lambda: backend.get(path)["summary"]["baselines"][0]["error"])
    assert error == "Its worker has ended 3 times while it played."


def test_a_saved_preset_outlives_its_run_and_a_restart(backend, worker):
    run = backend.launch(params={"gamma": 0.5}, seed=9)
    for name, status in [("mine", 201), ("MINE", 409), ("tuned", 409), ("a/b", 422)]:
        assert (
            backend.http.post("/api/presets", json={"id": name, "run": run}).status_code == status
        )
    backend.http.delete(f"/api/runs/{run}")
    backend.stop()
    backend.start()
    ScriptedWorker(backend)
    spec = backend.http.post("/api/plan", json={"preset": "mine"}).json()["spec"]
    assert (spec["params"]["gamma"], spec["seed"]) == (0.5, 0)
    assert [backend.http.delete(f"/api/presets/{n}").status_code for n in ("mine", "tuned")] == [
        204,
        404,
    ]


def test_a_teacher_adds_lessons_and_a_broken_one_says_why(shared):
    folder = shared.backend.data / "lessons"
    folder.mkdir()
    (folder / "mine.yaml").write_text("name: Mine\nvariants: [{preset: tuned}]\n")
    (folder / "typo.yml").write_text("variants: [{}]\nseds: 3\n")
    mine, typo, *built_in = shared.backend.get("/lessons")
    assert launch(shared.backend, **mine["request"])["name"] == "Mine"
    assert typo["error"].startswith("typo.yml, line 2, seds: There is no setting")
    assert len(built_in) >= 5 and all(each["request"]["description"] for each in built_in)
