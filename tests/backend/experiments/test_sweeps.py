import pytest

from gymdeck.messages import jobs
from gymdeck.messages.base import Problem
from gymdeck.messages.runs import EVALUATION
from gymdeck.messages.sweeps import Range
from gymdeck_backend.experiments.sweeping import ranges, study
from gymdeck_backend.experiments.tables import Search, TrialRow
from tests.backend.scripted import ScriptedWorker, resolve
from tests.harness import wait_for

START = {"env": "CartPole-v1", "algorithm": "ppo"}


def launch(backend, **fields):
    response = backend.http.post("/api/sweeps", json={"start": START, **fields})
    assert response.status_code == 201, response.text
    return f"/sweeps/{response.json()['id']}"


def once(backend, path, **wanted):
    return wait_for(lambda: wanted.items() <= (found := backend.get(path)).items() and found)


def play(job, score):
    job.end(score=score, final_score=score)
    return job.task.spec


def searched(sampler, count, **spans):
    """Trials of a task that is best at x = 0.3, whatever else is searched."""
    start = resolve(START | {"preset": "defaults"}).spec
    search = Search(
        start=start,
        tags=[],
        ranges=spans,
        whole=["n"],
        sampler=sampler,
        trials=count,
        judge="final_score",
        prune=True,
        leaders=1,
        seeds=2,
    )
    trials = []
    for _ in range(count):
        params = study.choose(search, trials)
        value = -abs(params["x"] - 0.3)
        trials.append(TrialRow(state="complete", params=params, value=value, evaluations=[]))
    return search, trials


def test_tpe_closes_in_and_the_parameter_that_matters_is_found():
    search, trials = searched("tpe", 40, x=Range(low=0, high=1), n=Range(low=1, high=99, log=True))
    early, late = (sum(each.value for each in part) for part in (trials[:10], trials[-10:]))
    assert late > early / 2
    assert all(isinstance(each.params["n"], int) for each in trials)
    search, trials = searched("random", 40, **search.ranges)
    assert study.importance(search, trials)["x"] > 0.8


def test_a_grid_visits_each_point_once():
    spans = {"x": Range(low=0.01, high=1, log=True), "hidden": Range(values=[[8], [8, 8]])}
    found = sorted((*each.params.values(),) for each in searched("grid", 6, **spans)[1])
    assert found == [(x, hidden) for x in (0.01, 0.1, 1) for hidden in ([8], [8, 8])]


def test_suggestions_lie_around_the_values_and_within_the_schemas_bounds():
    schema = {"properties": {"gamma": {"maximum": 1}, "n": {"type": "integer", "maximum": 20}}}
    params = {"n": 8, "gamma": 0.98, "learning_rate": {"start": 1e-3}, "double": True, "off": 0}
    assert [
        (each.name, each.recommended, each.range.values or [each.range.low, each.range.high])
        for each in ranges.suggest(schema, params)
    ] == [
        ("gamma", True, [0.92, 0.995]),
        ("learning_rate.start", True, [1e-4, 1e-2]),
        ("n", False, [2, 20]),
        ("double", False, [False, True]),
    ]


def test_a_lucky_trial_loses_on_fresh_seeds_and_a_restart_loses_nothing(backend, worker):
    path = launch(backend, ranges={"clip": [1, 2, 3, 4]}, sampler="grid", leaders=2, seeds=5)
    lucky = {1: 10, 2: 20, 3: 30, 4: 99}
    trials = []
    for number in range(1, 5):
        job = worker.next_job()
        if number == 3:
            backend.stop()
            backend.start()
            job.worker = worker = ScriptedWorker(backend, running=[job.id])
            job.connect()
        trials.append(play(job, lucky[job.task.spec.params["clip"]]))
    assert sorted(spec.params["clip"] for spec in trials) == [1, 2, 3, 4]

    finals = []
    for _ in range(15):
        job = worker.next_job()
        assert backend.get(path)["winner"] is None
        finals.append(play(job, {3: 30, 4: 25, 0.2: 5}[job.task.spec.params["clip"]]))
    winner = once(backend, path, status="finished")["winner"]
    assert (winner["params"], winner["beats_start"]) == ({"clip": 3}, True)
    assert not {spec.seed for spec in trials} & {spec.seed for spec in finals}

    assert backend.http.delete(f"/api{path}").status_code == 204
    assert (backend.get("/runs")["total"], backend.get("/experiments")) == (0, [])


def test_a_lagging_trial_is_pruned_but_one_stopped_with_its_sweep_goes_on(
    backend, worker, meanwhile
):
    path = launch(backend, ranges={"clip": {"low": 0, "high": 1}}, trials=7)

    def evaluated(value):
        job = worker.next_job()
        for _ in range(4):
            job.report([value], {EVALUATION: value})
        return job

    for _ in range(5):
        play(evaluated(100), 100)
    lagging = evaluated(1)
    backend.run_once(lagging.run, activity="Stopping")
    lagging.end("stopped")

    last = evaluated(200)
    stopping = meanwhile(backend.http.post, f"/api{path}/stop")
    last.directive_once(stop=True)
    last.end("stopped")
    assert stopping.result().json()["status"] == "stopped"
    backend.http.post(f"/api{path}/resume")
    play(worker.next_job(), 200)
    states = [each["state"] for each in once(backend, path, ended=7)["trials"]]
    assert states == ["complete"] * 5 + ["pruned", "complete"]
    assert "Pruned" in backend.get(f"/runs/{lagging.run}/log")[-1]["text"]


def test_a_winner_is_named_although_its_code_was_edited_in_the_final(backend, worker):
    path = launch(backend, ranges={"clip": [1, 2]}, trials=1, leaders=1, seeds=2)
    params = play(worker.next_job(), 9).params
    for code in "aabb":
        job = worker.next_job()
        job.record(jobs.Started(versions={"python": "3"}, sources={"env.py": code * 64}))
        play(job, 9 if job.task.spec.params == params else 1)
    winner = once(backend, path, status="finished")["winner"]
    assert (winner["trial"], winner["params"]) == (1, {"clip": params["clip"]})


def test_a_sweep_whose_trials_all_fail_says_why(backend, worker):
    path = launch(backend, trials=1)
    worker.next_job().end("failed", error="The reward is NaN.")
    assert once(backend, path, status="failed")["sentence"].endswith("The reward is NaN.")


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"ranges": {"gamma": {"low": 0.5, "high": 2}}}, "ranges.gamma", "With 2.0: At most 1."),
        ({"ranges": {"gamma": {"low": 1, "high": 0}}}, "ranges.gamma", "less than `high`"),
        ({"ranges": {"gamma": {"low": 0, "high": 1, "log": True}}}, "ranges.gamma", "above 0"),
        ({"ranges": {n: [*range(20)] for n in "abc"}, "sampler": "grid"}, "ranges", "1,000"),
        ({"trials": 1001}, "trials", "1000"),
        ({"start": {"env": "CartPole-v1"}}, "start.algorithm", "Give an algorithm"),
    ],
)
def test_a_wrong_sweep_is_refused_before_any_trial(shared, fields, field, words):
    refusal = jobs.Refusal(problems=[Problem(field="params.gamma", message="At most 1.")])
    shared.answers["resolve"] = lambda task: (
        refusal if task.request["params"]["gamma"] > 1 else resolve(task.request)
    )
    response = shared.backend.http.post("/api/sweeps", json={"start": START} | fields)
    (problem,) = response.json()["problems"]
    assert problem["field"] == field and words in problem["message"]
    assert shared.backend.get("/sweeps") == []
