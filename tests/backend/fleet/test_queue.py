from datetime import datetime

from gymdeck.messages.fleet import Cluster, Load
from gymdeck.messages.jobs import Ended
from gymdeck.messages.workers import NODE_LOST, Leaving, Report
from gymdeck_backend.storage import history, runs
from gymdeck_backend.training import attempt
from tests.backend.scripted import ScriptedWorker
from tests.harness import wait_for

LOAD = Load(cores=4, busy_cores=1.5, memory_bytes=8, used_memory_bytes=None)


def queued(backend, field="id"):
    return [run[field] for run in backend.get("/queue")["runs"]]


def move(backend, run, position):
    return backend.http.patch(f"/api/queue/{run}", json={"position": position})


def test_a_run_that_has_a_slot_is_never_said_to_wait_for_one(backend, worker):
    request = {"env": "CartPole-v1", "algorithm": "ppo"}
    assert backend.http.post("/api/runs", json=request).json()["activity"] == "Starting"
    worker.next_job()
    second = backend.http.post("/api/runs", json=request).json()
    assert second["activity"] == "Waiting for a free slot"


def test_a_gpu_run_is_planned_and_trained_where_there_is_a_gpu(backend, worker):
    strong = ScriptedWorker(backend, gpus=1)
    plain = worker.train(device="cpu")
    first = strong.train(device="cuda")
    assert [job.task.gpu for job in strong.started if job.task.kind == "resolve"] == [True]

    second = backend.launch(device="cuda")
    plain.end()
    backend.run_once(second, activity="Waiting for a free slot with a GPU")
    assert worker.train(device="cpu").run != second
    strong.send(Leaving())
    backend.run_once(second, activity="Waiting for a worker with 1 core and a GPU")
    assert {each["state"]: each["runs"][0]["id"] for each in backend.get("/workers")}[
        "leaving"
    ] == first.run


def test_a_cluster_takes_what_its_nodes_can_hold(backend):
    small = Cluster(nodes=1, gpus=1, most_cores=2)
    ray = ScriptedWorker(backend, slots=4, cluster=small)
    job = ray.train(device="cuda")
    on_gpu, wide = backend.launch(device="cuda"), backend.launch(threads=3)
    assert queued(backend, "activity") == [
        "Waiting for a free slot with a GPU",
        "Waiting for a worker with 3 cores",
    ]
    job.socket.close()
    backend.run_once(job.run, activity="Waiting for Ray to start it on 1 core and a GPU")

    ray.send(Report(slots=8, cluster=Cluster(nodes=2, gpus=2, most_cores=4), load=LOAD))
    assert [ray.next_job().run, ray.next_job().run] == [on_gpu, wide]
    (shown,) = backend.get("/workers")
    assert (shown["slots"], shown["gpus"], shown["load"]["busy_cores"]) == (8, 2, 1.5)


def test_the_order_can_be_changed_and_outlasts_a_restart(backend, worker, monkeypatch):
    # An experiment's runs can all be queued within one tick of the clock.
    monkeypatch.setattr(runs, "utc_now", lambda: datetime(2030, 1, 1))
    running = worker.train()
    order = sorted(backend.launch() for _ in range(5))
    for origin, position in [(4, 2), (3, 1), (0, 99), (1, 3), (4, 3), (2, 2), (1, 2)]:
        run = order.pop(origin)
        order.insert(position - 1, run)
        assert move(backend, run, position).status_code == 204
        assert queued(backend) == order
    assert [run["id"] for run in backend.get("/queue", offset=1, limit=2)["runs"]] == order[1:3]
    assert "is running" in move(backend, running.run, 1).json()["detail"]
    assert (move(backend, "none", 1).status_code, move(backend, run, 0).status_code) == (404, 422)

    backend.stop()
    backend.start()
    assert queued(backend) == order
    assert ScriptedWorker(backend).next_job().run == order[0]


def test_a_run_that_ends_its_workers_fails_and_its_neighbour_does_not(backend, monkeypatch):
    monkeypatch.setattr(attempt, "RECONNECT_SECONDS", 0)
    worker = ScriptedWorker(backend, slots=2)
    innocent, guilty = backend.launch(), backend.launch()
    for number in range(1, history.LOST_WORKERS + 1):
        jobs = [worker.next_job()]
        if number % history.SUSPECT_AFTER == 1 and number > 1:
            assert "its turn" in backend.get(f"/runs/{guilty}")["activity"]
            jobs[0].checkpoint(state=b"progress")
        jobs.append(worker.next_job())
        assert [job.run for job in jobs] == [innocent, guilty]
        worker.socket.close()
        wait_for(lambda: not backend.get("/workers"))
        jobs[0].socket.close()
        # A job whose worker has died saves the few steps that it took. That is no progress.
        jobs[1].episodes = number
        jobs[1].checkpoint(state=b"parting")
        if number % 2:
            jobs[1].record(Ended(outcome="interrupted"))
        jobs[1].socket.close()
        wait_for(lambda: not backend.get("/runs", status="running")["total"])
        worker = ScriptedWorker(backend, slots=2)

    run = backend.run_once(guilty, status="failed")
    assert f"lost its worker {history.LOST_WORKERS} times" in run["error"]
    assert worker.next_job().run == innocent
    backend.http.post(f"/api/runs/{guilty}/resume").raise_for_status()
    worker.next_job().exit(NODE_LOST)
    assert worker.next_job().run == guilty
