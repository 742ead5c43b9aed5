import errno
import os
from contextlib import suppress
from itertools import pairwise

from sqlalchemy import Pool, event
from websockets.exceptions import ConnectionClosed

from gymdeck import limits
from gymdeck.messages import jobs
from gymdeck.messages.runs import LogLine, Moment
from gymdeck.messages.workers import NOT_STARTED, JobExited, Leaving
from gymdeck_backend.storage import history
from gymdeck_backend.training import attempt
from tests.backend.scripted import ScriptedWorker, close_code
from tests.harness import wait_for


def log(backend, run):
    return [line["text"] for line in backend.get(f"/runs/{run}/log")]


def output(text):
    return [LogLine(kind="output", text=text)]


def stored_files(backend, run):
    return sorted(path.stem for path in (backend.data / "runs" / run).glob("*/*"))


def test_a_resent_record_is_applied_once(backend, worker):
    job = worker.train()
    job.report([1, 2])
    job.socket.close()
    job.connect()
    assert job.receive()[0].acknowledged == 1
    job.send(*job.last)
    job.report([3])
    assert backend.returns(job.run) == [1, 2, 3]


def test_a_new_attempt_removes_all_that_came_after_the_checkpoint(backend, worker):
    job = worker.train()
    job.report([1, 2], {"loss": 0.5}, log=output("before"))
    job.snapshot(0, b"zero", best=True)
    job.checkpoint(state=b"ten bytes!")
    job.report([3], {"loss": 0.4, "late": 1}, log=output("after"), solved=Moment(step=30))
    job.snapshot(1, b"one", best=True)
    job.record(jobs.FilePart(name="half.safetensors", offset=0), b"half")
    job.exit("was killed by SIGKILL")

    again = worker.next_job()
    assert (again.task.attempt, again.task.checkpoint) == (2, ["state.safetensors"])
    run = backend.get(f"/runs/{job.run}")
    assert (run["steps"], run["episodes"], run["solved"]) == (20, 2, None)
    assert (run["best_snapshot"], run["latest_snapshot"]) == (0, 0)
    assert [each["id"] for each in backend.get(f"/runs/{job.run}/snapshots")] == [0]
    assert backend.get(f"/runs/{job.run}/keys") == ["episode/length", "episode/return", "loss"]
    assert backend.get(f"/runs/{job.run}/series", key="loss")["y"] == [0.5]
    assert log(backend, job.run) == [
        "A note from the plan.",
        "before",
        "The training process was killed by SIGKILL. The run goes on from step 20.",
    ]
    file = backend.http.get(f"/api/runs/{job.run}/checkpoint/state.safetensors")
    assert file.content == b"ten bytes!"
    again.episodes = 2
    again.report([30])
    assert backend.returns(job.run) == [1, 2, 30]
    assert stored_files(backend, job.run) == ["0", "state"]


def test_a_checkpoint_drops_the_files_it_no_longer_lists(backend, worker):
    job = worker.train()
    job.checkpoint(memory=b"m", first=b"1")
    job.checkpoint("memory", second=b"2")
    job.report([])
    assert stored_files(backend, job.run) == ["memory", "second"]


def test_a_superseded_attempt_is_dismissed_and_writes_nothing(backend, worker, monkeypatch):
    monkeypatch.setattr(attempt, "LAST_WORDS_SECONDS", 0)
    job = worker.train()
    worker.send(JobExited(job=job.id, cause="exited with code 1"))
    again = worker.next_job()
    assert close_code(job.socket) == jobs.DISMISSED
    job.connect()
    assert close_code(job.socket) == jobs.DISMISSED
    again.report([7])
    assert backend.returns(job.run) == [7]


def test_records_count_although_news_of_the_exit_overtakes_them(backend, worker, monkeypatch):
    monkeypatch.setattr(attempt, "LAST_WORDS_SECONDS", 60)
    job = worker.train()
    worker.send(JobExited(job=job.id, cause="exited with code 0"))
    job.report([1])
    job.record(jobs.Ended(outcome="finished", score=9), wait=False)
    job.socket.close()
    assert backend.run_once(job.run, status="finished")["score"] == 9
    assert log(backend, job.run) == ["A note from the plan."]


def test_three_crashes_without_progress_fail_the_run(backend, worker):
    job = worker.train()
    job.exit("was killed by SIGSEGV")
    job = worker.next_job()
    job.report([1])
    job.checkpoint(state=b"progress")
    for _ in range(2):
        job.exit("was killed by SIGSEGV")
        job = worker.next_job()
        job.episodes = 1
        job.checkpoint("state")
    job.exit("exited with code 0")
    assert job.task.attempt == 4
    assert "exited with code 0" in backend.run_once(job.run, status="failed")["error"]
    assert backend.returns(job.run) == [1]


def test_a_job_trains_through_a_restart_of_the_backend(backend, worker):
    job = worker.train()
    waiting = backend.launch()
    job.report([1])
    backend.stop()
    backend.start()
    assert len(backend.get("/envs")) == 4
    job.connect()
    job.worker = ScriptedWorker(backend, running=[job.id])
    job.report([2])
    assert backend.get(f"/runs/{waiting}")["activity"] == "Waiting for a free slot"
    job.end()
    assert job.worker.next_job().run == waiting
    assert backend.returns(job.run) == [1, 2]


def test_another_worker_takes_over_from_one_that_is_lost(backend, worker, monkeypatch):
    monkeypatch.setattr(attempt, "RECONNECT_SECONDS", 0)
    job = worker.train()
    worker.socket.close()
    backend.run_once(job.run, status="running")
    job.report([1])
    job.socket.close()
    backend.run_once(job.run, status="queued", activity="Waiting for a worker")
    assert ScriptedWorker(backend).next_job().task.attempt == 2


def test_an_interrupted_run_waits_for_the_next_worker(backend, worker):
    job = worker.train()
    worker.send(Leaving())
    wait_for(lambda: backend.get("/health")["workers"] == 0)
    job.end("interrupted")
    backend.run_once(job.run, status="queued")
    assert ScriptedWorker(backend).next_job().run == job.run
    assert log(backend, job.run) == ["A note from the plan."]


def test_a_silent_trainer_shows_as_stalled_and_can_be_stopped(backend, worker, monkeypatch):
    monkeypatch.setattr(attempt, "STALLED_SECONDS", 0.25)
    monkeypatch.setattr(attempt, "STOP_SECONDS", 0.25)
    job = worker.train()
    job.report([1])
    backend.run_once(job.run, stalled=True)
    run = backend.http.post(f"/api/runs/{job.run}/stop").json()
    assert (run["status"], run["stalled"]) == ("stopped", False)
    wait_for(lambda: job.id in worker.killed)
    assert backend.returns(job.run) == [1]


def test_a_trainer_that_reports_but_never_stops_is_killed(backend, worker, meanwhile, monkeypatch):
    monkeypatch.setattr(attempt, "STOP_SECONDS", 1000)
    monkeypatch.setattr(attempt, "BUSY_STOP_SECONDS", 0.25)
    job = worker.train()
    stop = meanwhile(backend.http.post, f"/api/runs/{job.run}/stop")

    def report_until_killed():
        with suppress(ConnectionClosed):
            job.report([])
        return job.id in worker.killed

    wait_for(report_until_killed)
    assert stop.result().json()["status"] == "stopped"


def test_a_checkpoint_that_does_not_fit_the_disk_leaves_the_last_one(backend, worker, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    job = worker.train()
    job.report([1])
    job.checkpoint(good=b"good")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        job.record(jobs.FilePart(name="next.safetensors", offset=0), b"next", wait=False)
        assert "No space left" in backend.run_once(job.run, status="failed")["error"]
    assert close_code(job.socket) == jobs.DISMISSED
    backend.http.post(f"/api/runs/{job.run}/resume").raise_for_status()
    assert worker.next_job().task.checkpoint == ["good.safetensors"]
    assert stored_files(backend, job.run) == ["good"]


def test_a_full_database_fails_the_run_and_keeps_its_episodes(backend, worker):
    def limit_size(connection, *_):
        connection.execute(f"PRAGMA max_page_count={pages}")

    job = worker.train()
    job.report([1, 2])
    job.checkpoint(state=b"state")
    pages = 1
    event.listen(Pool, "checkout", limit_size)
    try:
        job.report(range(5000), wait=False)
        assert "disk is full" in backend.run_once(job.run, status="failed")["error"]
        assert backend.returns(job.run) == [1, 2]
        pages = 10**6
        backend.http.post(f"/api/runs/{job.run}/resume").raise_for_status()
        again = worker.next_job()
        again.episodes = 2
        again.report(range(5000))
    finally:
        event.remove(Pool, "checkout", limit_size)
    assert len(backend.returns(job.run)) == 5002


def test_only_a_jobs_own_crashes_count_against_its_run(backend, worker, monkeypatch):
    monkeypatch.setattr(attempt, "RECONNECT_SECONDS", 0)
    job = worker.train()
    for _ in range(history.CRASHES):
        worker.socket.close()
        job.socket.close()
        backend.run_once(job.run, status="queued", activity="Waiting for a worker")
        worker = ScriptedWorker(backend)
        job = worker.next_job()
    for cause in [NOT_STARTED] + ["was killed by SIGKILL"] * (history.KILLS - 1):
        job.exit(cause)
        job = worker.next_job()
    job.exit("was killed by SIGKILL")
    assert "out of memory" in backend.run_once(job.run, status="failed")["error"]


def test_snapshots_are_thinned_evenly_but_never_the_best(backend, worker, monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOTS", 12)
    job = worker.train()
    for number in range(100):
        job.episodes = number
        job.snapshot(number, bytes(1000), best=number in (1, 37))
        if number == 20:
            job.checkpoint(state=bytes(8))
    job.end()
    kept = [each["id"] for each in backend.get(f"/runs/{job.run}/snapshots")]
    assert len(kept) == 12 and {0, 1, 20, 37, 99} <= set(kept)
    assert max(after - before for before, after in pairwise(kept)) <= 2 * 100 / 12
    backend.run_once(job.run, disk_bytes=12 * 1000 + 8)
    assert stored_files(backend, job.run) == sorted([*map(str, kept), "state"])
