import http.client

import pytest

from gymdeck import limits
from gymdeck.messages.catalog import Catalog, Fit, SourceInfo
from gymdeck.messages.jobs import DISMISSED
from gymdeck.messages.workers import SourceChanged
from gymdeck_backend.fleet import worker as fleet_worker
from tests.backend.scripted import AUTHORIZATION, ScriptedWorker, algorithm, close_code, env
from tests.harness import wait_for

FIT = Fit(observations="4 numbers", actions="2 choices", algorithms={"ppo": None})


def maze(digest):
    source = SourceInfo(id="maze.py", files={"maze.py": digest})
    return Catalog(envs=[env("Maze-v0", source="maze.py")], sources=[source])


def test_a_job_ends_when_its_caller_goes_away(backend, worker, monkeypatch):
    monkeypatch.setattr(fleet_worker, "EXIT_SECONDS", 0)
    caller = http.client.HTTPConnection("127.0.0.1", backend.port)
    caller.request("POST", "/api/check", '{"env": "Taxi-v4"}', AUTHORIZATION)
    job = worker.next_job()
    caller.close()
    assert close_code(job.socket) == DISMISSED
    wait_for(lambda: job.id in worker.killed)


def test_jobs_past_the_limit_wait_their_turn(backend, worker, meanwhile):
    calls = [
        meanwhile(backend.http.post, "/api/fit", json={"env": "Taxi-v4"})
        for _ in range(limits.PLAYERS + 1)
    ]
    running = [worker.next_job() for _ in range(limits.PLAYERS)]
    assert sum(job.task.kind == "fit" for job in worker.started) == limits.PLAYERS
    for job in running:
        job.answer(FIT)
    worker.next_job().answer(FIT)
    assert [call.result().json() for call in calls] == [FIT.model_dump()] * len(calls)


def test_a_check_that_crashes_is_a_finding(backend, meanwhile):
    sources = {
        "other.py": Catalog(envs=[env("Other-v0", source="other.py")]),
        "rule.py": Catalog(algorithms=[algorithm("rule", source="rule.py")]),
        "maze.py": maze("a"),
    }
    worker = ScriptedWorker(backend, sources=sources)
    check = meanwhile(backend.http.post, "/api/check", json={"env": "maze-v0"})
    job = worker.next_job()
    assert (job.task.request.env, job.imports) == ("Maze-v0", ["rule.py", "maze.py"])
    job.exit("was killed by SIGABRT")
    (finding,) = check.result().json()["findings"]
    assert (finding["level"], "SIGABRT" in finding["text"]) == ("error", True)


@pytest.mark.parametrize("path", ["runs", "fit", "check"])
def test_a_lost_worker_is_not_blamed_on_the_environment(backend, worker, meanwhile, path):
    body = {"env": "Taxi-v4"} | ({"algorithm": "ppo"} if path == "runs" else {})
    del worker.answers["resolve"]
    call = meanwhile(backend.http.post, f"/api/{path}", json=body)
    worker.next_job()
    worker.socket.close()
    assert call.result().status_code == 503
    assert call.result().json()["detail"] == "The worker has gone. Try again."


def test_a_picture_is_made_once_for_each_version_of_its_source(backend, meanwhile):
    worker = ScriptedWorker(backend, sources={"maze.py": maze("a")})

    def picture():
        response = backend.http.get("/api/picture?env=Maze-v0")
        return response.status_code, response.content

    first = meanwhile(picture)
    worker.next_job().answer(payload=b"jpeg")
    assert first.result() == picture() == (200, b"jpeg")
    worker.sources["maze.py"] = maze("b")
    worker.send(SourceChanged(source="maze.py"))
    wait_for(lambda: backend.get("/sources")[0]["files"] == {"maze.py": "b"})
    second = meanwhile(picture)
    worker.next_job().answer(payload=b"")
    assert second.result() == picture() == (204, b"")
