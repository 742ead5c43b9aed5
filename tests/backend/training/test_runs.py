import pytest

from gymdeck.messages import jobs
from gymdeck.messages.catalog import Catalog, SourceInfo
from gymdeck.messages.runs import Moment
from gymdeck.messages.workers import SourceChanged
from gymdeck_backend.fleet import worker as fleet_worker
from tests.backend.scripted import ScriptedWorker, close_code, env
from tests.harness import wait_for


def own_source(digest):
    source = SourceInfo(id="maze.py", files={"maze.py": digest})
    return Catalog(envs=[env("Maze-v0", source="maze.py")], sources=[source])


def test_runs_start_in_order_and_each_on_one_worker(backend, worker):
    first = worker.train()
    second, third, fourth = (backend.launch() for _ in range(3))
    assert backend.http.post(f"/api/runs/{second}/stop").json()["status"] == "stopped"
    other = ScriptedWorker(backend)
    assert other.next_job().run == third
    first.end()
    assert worker.next_job().run == fourth
    trained = [job.task.run for job in worker.started + other.started if job.task.kind == "train"]
    assert trained == [first.run, fourth, third]


def test_a_run_waits_for_a_worker_that_has_its_environment(backend):
    owner = ScriptedWorker(backend, sources={"maze.py": own_source("a")})
    job = owner.train(env="Maze-v0")
    assert job.imports == ["maze.py"]
    job.end("stopped")
    owner.socket.close()
    wait_for(lambda: backend.get("/health")["workers"] == 0)
    plain = ScriptedWorker(backend)
    run = backend.http.post(f"/api/runs/{job.run}/resume").json()
    assert run["activity"] == "Waiting for a worker that has Maze-v0 and ppo"
    assert plain.train().run != job.run


def test_stop_answers_once_the_trainer_has_stopped(shared, meanwhile):
    job = shared.train()
    stop = meanwhile(shared.backend.http.post, f"/api/runs/{job.run}/stop")
    job.directive_once(stop=True)
    job.report([1, 2])
    assert not stop.done()
    job.end("stopped")
    run = stop.result().json()
    assert (run["status"], run["progress"], run["steps_per_second"]) == ("stopped", 0.02, 80)
    assert shared.backend.http.post(f"/api/runs/{job.run}/stop").json() == run


def test_a_new_pace_reaches_trainer_and_spec(shared):
    job = shared.train(max_steps_per_second=10)
    for change, pace in [({"name": "x"}, 10), ({"max_steps_per_second": None}, None)]:
        run = shared.backend.http.patch(f"/api/runs/{job.run}", json=change).json()
        assert (run["name"], run["spec"]["max_steps_per_second"]) == ("x", pace)
        job.directive_once(max_steps_per_second=pace)


def test_a_finished_run_resumes_only_with_a_larger_budget(shared):
    job = shared.train(stop_after_streak={"value": 1, "episodes": 2})

    def resume(**body):
        return shared.backend.http.post(f"/api/runs/{job.run}/resume", json=body)

    assert resume(steps=5000).status_code == 409
    job.report([1, 2], solved=Moment(step=20))
    job.checkpoint(state=b"state")
    job.end(score=1, final_score=2)
    for refused in (resume(), resume(steps=20), resume(episodes=2)):
        assert (refused.status_code, "more" in refused.json()["detail"]) == (409, True)
    run = resume(episodes=50).json()
    assert (run["score"], run["final_score"], run["solved"]["step"]) == (None, None, 20)
    spec = shared.next_job().task.spec
    assert (spec.steps, spec.episodes) == (None, 50)
    assert (spec.stop_when_solved, spec.stop_after_streak) == (False, None)


def test_resuming_after_an_edit_must_be_accepted(backend):
    worker = ScriptedWorker(backend, sources={"maze.py": own_source("a")})
    job = worker.train(env="Maze-v0")
    job.record(jobs.Started(versions={}, sources={"maze.py": "a"}))
    job.end("failed", error="It raised.", traceback="Traceback")
    assert backend.get(f"/runs/{job.run}")["changed_sources"] == []
    worker.sources["maze.py"] = own_source("b")
    worker.send(SourceChanged(source="maze.py"))
    backend.run_once(job.run, changed_sources=["maze.py"], traceback="Traceback")
    path = f"/api/runs/{job.run}/resume"
    assert "maze.py has changed" in backend.http.post(path).json()["detail"]
    run = backend.http.post(path, json={"accept_changed_sources": True}).json()
    assert (run["status"], run["error"], run["traceback"]) == ("queued", None, None)


def test_delete_ends_jobs_and_removes_files(backend, worker, meanwhile, monkeypatch):
    monkeypatch.setattr(fleet_worker, "EXIT_SECONDS", 0)
    job = worker.train()
    job.report([1])
    job.snapshot(0, b"policy")
    viewer = backend.socket(f"/ws/runs/{job.run}")
    backend.socket(f"/ws/runs/{job.run}/play")
    evaluation = meanwhile(backend.http.post, f"/api/runs/{job.run}/evaluate")
    others = [worker.next_job(), worker.next_job()]
    assert backend.http.delete(f"/api/runs/{job.run}").status_code == 204
    assert [close_code(each.socket) for each in (job, *others)] == [jobs.DISMISSED] * 3
    wait_for(lambda: {each.id for each in (job, *others)} <= set(worker.killed))
    assert close_code(viewer) == 4404
    assert "deleted" in evaluation.result().json()["detail"]
    assert list((backend.data / "runs").iterdir()) == []
    assert backend.http.get(f"/api/runs/{job.run}").status_code == 404


@pytest.fixture(scope="module")
def listed(shared):
    for name, algorithm, score, tags in [
        ("beta 100%", "ppo", 5, ["list", "Übung"]),
        ("Alpha", "dqn", float("nan"), ["list"]),
        ("<img src=x onerror=alert(1)>", "ppo", -1, ["list", "list", "a b"]),
    ]:
        shared.train(name=name, algorithm=algorithm, tags=tags).end(score=score)
    return shared.backend


@pytest.mark.parametrize(
    ("query", "initials", "total"),
    [
        ({}, "<Ab", 3),
        ({"sort": "name"}, "<Ab", 3),
        ({"sort": "score"}, "<bA", 3),
        ({"sort": "-score"}, "b<A", 3),
        ({"sort": "created_at", "offset": 1, "limit": 1}, "A", 3),
        ({"search": "%"}, "b", 1),
        ({"search": " übung  CARTPOLE "}, "b", 1),
        ({"search": "<img src"}, "<", 1),
        ({"tag": "a b"}, "<", 1),
        ({"tag": "a"}, "", 0),
        ({"algorithm": "DQN", "env": "cartpole-v1"}, "A", 1),
        ({"status": ["failed", "finished"]}, "<Ab", 3),
        ({"status": "running"}, "", 0),
    ],
)
def test_lists_are_filtered_sorted_and_paged(listed, query, initials, total):
    page = listed.get("/runs", **{"tag": "list"} | query)
    assert ("".join(run["name"][0] for run in page["runs"]), page["total"]) == (initials, total)
