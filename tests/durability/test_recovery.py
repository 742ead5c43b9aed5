import os
import sys
from contextlib import suppress

import psutil
import pytest

from tests.algorithms import PARAMS
from tests.durability.runs import CRAWL, advance, finished, results, small
from tests.harness import is_alive, wait_for

QUICK = {"preset": "defaults", "steps": 1000, "params": {"copies": 1}, "compile": "never"}


def kill(server, process):
    process.kill()
    wait_for(lambda: not is_alive(process))
    wait_for(server.is_ready)


def test_every_algorithm_comes_through_stops_kills_and_a_restart_unchanged(lab):
    client = lab.client
    assert {each.id for each in client.algorithms()} == set(PARAMS)
    # The schedules are a short run's. The budget is set last, or on a busy machine a run would
    # reach it before the test is through.
    specs = [client.plan(**small(name)).spec.model_dump() for name in PARAMS]
    endless = {"steps": 10**7, "max_steps_per_second": CRAWL}
    runs = [client.launch(**spec | endless) for spec in specs]
    for _ in range(3):
        advance(client, runs, 60)
        for run in runs:
            assert client.stop(run).status == "stopped"
            assert client.resume(run).spec == run.spec

    advance(client, runs)
    jobs = lab.jobs()
    for job in jobs:
        job.kill()
    wait_for(lambda: all("SIGKILL" in str(client.log(run)) for run in runs))

    advance(client, runs)
    jobs = lab.jobs()
    kill(lab, lab.backend())
    advance(client, runs)
    assert len(jobs) == len(runs) and all(map(is_alive, jobs))

    kill(lab, lab.worker())
    wait_for(lambda: not any(map(is_alive, jobs)) and lab.is_ready())
    advance(client, runs)
    before = [client.episodes(run) for run in runs]
    lab.restart()
    client = lab.client
    for run, episodes in zip(runs, before, strict=True):
        assert client.episodes(run)[: len(episodes)] == episodes

    advance(client, runs, 10)
    alone = []
    for run, spec in zip(runs, specs, strict=True):
        steps = max(client.stop(run).steps + 100, spec["steps"])
        client.resume(client.update(run, max_steps_per_second=None), steps=steps)
        alone.append(client.launch(**spec | {"steps": steps}))
    for run, twin in zip(runs, alone, strict=True):
        assert results(client, run) == results(client, twin), run.spec.algorithm
        assert "Resumed" not in str(client.log(run))


def test_a_kill_in_mid_save_leaves_the_last_whole_checkpoint(lab):
    params = PARAMS["dqn"] | {"hidden": [2000, 2000], "learning_starts": 10**6}
    request = small("dqn", params=params, steps=600, evaluation={"every": 10**6, "episodes": 1})
    run = lab.client.launch(**request, max_steps_per_second=CRAWL)
    advance(lab.client, [run], 20)
    step = lab.client.stop(run).steps
    folder = lab.data / "runs" / run.id / "checkpoint"
    whole = set(folder.iterdir())
    lab.client.resume(run)
    wait_for(lambda: lab.client.run(run).steps > step)
    (job,) = lab.jobs()
    # The state has 64 MB, and goes in parts.
    wait_for(lambda: set(folder.iterdir()) - whole)
    job.kill()
    lab.client.update(run, max_steps_per_second=None)
    assert results(lab.client, run) == results(lab.client, lab.client.launch(**request))


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ("Raises-v0", "At step 50: RuntimeError: The gearbox has jammed"),
        ("Exits-v0", "sys.exit(0)"),
        ("HardExits-v0", "exited with code 0. The run has crashed 3 times"),
        ("Crashes-v0", "SIGSEGV" if os.name == "posix" else "At step 50"),
    ],
)
def test_a_broken_environment_fails_the_run_with_the_cause(lab, env, cause):
    run = lab.client.wait(lab.client.launch(env, "a2c", **QUICK), 120)
    assert run.status == "failed" and cause in run.error


def test_an_error_that_is_not_text_fails_the_run_at_once(lab):
    run = lab.client.launch("Awkward-v0", "a2c", env_kwargs={"habit": "misspell"}, **QUICK)
    assert "No file caf\\udce9.csv" in lab.client.wait(run, 120).error
    assert "goes on" not in str(lab.client.log(run))


def test_a_stop_is_obeyed_while_the_environment_is_restored(lab, tmp_path):
    kwargs = {"habit": "dawdle_if_told", "report": str(tmp_path / "dawdle")}
    run = lab.client.launch(
        "LongAwkward-v0", "a2c", env_kwargs=kwargs, max_steps_per_second=CRAWL, **QUICK
    )
    advance(lab.client, [run], 10)
    step = lab.client.stop(run).steps
    (tmp_path / "dawdle").touch()
    lab.client.resume(run)
    wait_for(lambda: lab.client.run(run).activity == "Restoring the checkpoint")
    assert lab.client.stop(run).steps == step
    assert "killed" not in str(lab.client.log(run))


@pytest.mark.skipif(os.name != "posix", reason="It calls the C library's sleep.")
def test_a_job_that_is_stuck_in_native_code_is_never_left_behind(lab, tmp_path):
    def stuck():
        pids = wait_for(lambda: report.exists() and report.read_text()).split()
        report.unlink()
        return [psutil.Process(int(pid)) for pid in pids]

    report = tmp_path / "processes"
    kwargs = {"habit": "hold_the_interpreter", "report": str(report)}
    run = lab.client.launch("Awkward-v0", "a2c", env_kwargs=kwargs, **QUICK)
    job, simulator = stuck()
    job.kill()
    wait_for(lambda: not is_alive(simulator))

    stuck()
    family = lab.worker().children(recursive=True)
    kill(lab, lab.worker())
    wait_for(lambda: not any(map(is_alive, family)))

    processes = stuck()
    assert lab.client.stop(run).status == "stopped"
    wait_for(lambda: not any(map(is_alive, processes)))


def test_eight_runs_write_while_another_is_exported(lab):
    done = finished(lab.client, lab.client.launch(**small("q-learning")))
    request = small("q-learning", steps=10**7, evaluation={"every": 200, "episodes": 1})
    runs = [lab.client.launch(**request, max_steps_per_second=300) for _ in range(8)]
    wait_for(lambda: all(lab.client.run(run).episodes for run in runs))
    for run in [done, *runs]:
        for file in ("archive.zip", "episodes.csv"):
            lab.http.get(f"/api/runs/{run.id}/{file}").raise_for_status()
    assert {lab.client.run(run).status for run in runs} == {"running"}
    jobs = lab.jobs()
    for run in runs:
        lab.client.delete(run)
        assert not (lab.data / "runs" / run.id).exists()
    wait_for(lambda: not any(map(is_alive, jobs)))
    assert "Traceback" not in lab.output()


@pytest.mark.skipif(sys.platform != "linux", reason="Only here do jobs come from a fork server.")
def test_a_job_is_not_given_to_a_spare_process_that_has_died(lab):
    def spares():
        return [each for child in lab.worker().children() for each in child.children()]

    def plans():
        return lab.client.plan("CartPole-v1", "ppo").spec.algorithm == "ppo"

    assert plans()
    dead = wait_for(spares)
    parent = dead[0].parent()
    for process in dead:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    # Their parent has then told the worker.
    wait_for(lambda: not any(each.is_running() for each in dead) and parent.status() == "sleeping")
    assert plans()
    kill(lab, parent)
    assert plans()
