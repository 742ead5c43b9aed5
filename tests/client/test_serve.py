import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gymdeck import serving
from tests.harness import GYMDECK, free_port, is_alive, isolated_environment, wait_for

SLOW = {"seed": 0, "steps": 10**6, "max_steps_per_second": 300, "goal": None, "compile": "never"}


def serve(home, *arguments, **variables):
    return subprocess.run(
        [*GYMDECK, "serve", "--no-browser", *map(str, arguments)],
        env=isolated_environment(home) | variables,
        capture_output=True,
        text=True,
        timeout=120,
    )


def trains_on(server, run):
    episodes = server.client.run(run).episodes
    wait_for(lambda: server.client.run(run).episodes > episodes)


@pytest.mark.parametrize(("cores", "slots"), [(1, 1), (2, 2), (3, 2), (8, 7)])
def test_default_slots_leave_a_core_free(monkeypatch, cores, slots):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
    assert serving.default_slots() == slots


def test_a_taken_port_is_one_line_and_its_owner_hears_nothing(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        result = serve(tmp_path, "--port", other.getsockname()[1])
        with other.accept()[0] as connection:
            assert connection.recv(1) == b""
    assert (result.returncode, result.stdout) == (3, "")
    assert "--port" in result.stderr and result.stderr.count("\n") == 1


def test_a_taken_data_folder_is_one_line(server, tmp_path):
    result = serve(tmp_path, "--port", free_port(), "--data", server.data)
    assert (result.returncode, result.stdout) == (3, "")
    assert "--data" in result.stderr and result.stderr.count("\n") == 1


def test_a_crash_loop_is_given_up(tmp_path):
    (tmp_path / "gymdeck_backend.py").write_text("raise SystemExit(7)")
    result = serve(tmp_path, "--port", free_port(), "--no-worker", PYTHONPATH=str(tmp_path))
    assert result.returncode == 1
    assert result.stderr.count("The backend exited with code 7") == 5


def test_dead_children_come_back_and_all_die_with_serve(start_server, tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('shadowed')")
    server = start_server("--slots", "1", cwd=tmp_path)
    run = server.client.launch("CartPole-v1", "ppo", **SLOW)
    trains_on(server, run)
    for find in [server.backend, server.worker]:
        old = find()
        old.kill()
        wait_for(lambda: not is_alive(old) and find() != old)  # noqa: B023
        wait_for(server.is_ready)
        trains_on(server, run)
        assert server.jobs()

    processes = server.processes()
    server.process.kill()
    wait_for(lambda: not any(map(is_alive, processes)))
    assert server.cli("list").returncode == 4


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot send Ctrl-C to one group.")
def test_ctrl_c_keeps_runs_and_followers_going_after_the_next_start(start_server):
    # As in a terminal, Ctrl-C goes to the command's whole process group.
    leader = "import os, sys; os.setsid(); os.execv(sys.argv[1], sys.argv[1:])"
    server = start_server("--slots", "1", command=[sys.executable, "-c", leader, *GYMDECK])
    run = server.client.launch("CartPole-v1", "ppo", **SLOW)
    events = server.client.events(run)
    next(events)
    with ThreadPoolExecutor() as pool:
        following = pool.submit(list, events)
        trains_on(server, run)
        before, token, processes = server.client.episodes(run), server.token, server.processes()
        os.killpg(server.process.pid, signal.SIGINT)
        assert server.process.wait(60) == 0
        wait_for(lambda: not any(map(is_alive, processes)))
        assert "Traceback" not in server.output()

        server.start()
        trains_on(server, run)
        server.client.stop(run)
        batches = [event for event in following.result(60) if event.type == "episodes"]
    after = server.client.episodes(run)
    assert server.token == token
    assert after[: len(before)] == before
    assert [each.episode for batch in batches for each in batch.episodes] == [
        each.episode for each in after
    ]


def test_a_separate_worker_that_spawns_does_the_main_job(start_server, tmp_path):
    """As in docker-compose.yml, they share only a token. Jobs start as they do on Windows."""
    server = start_server("--no-worker", env={"GYMDECK_TOKEN": "shared"})
    assert not (server.data / "token").exists()
    variables = {
        "GYMDECK_SERVER": server.url,
        "GYMDECK_TOKEN": "shared",
        "GYMDECK_SLOTS": "",
        "GYMDECK_START_METHOD": "spawn",
    }
    with subprocess.Popen(
        [*GYMDECK, "worker"], env=isolated_environment(tmp_path) | variables
    ) as worker:
        try:
            wait_for(lambda: server.client.health().workers, 120)
            result = server.cli("run", "CartPole-v1", "ppo", "--steps", "1000")
            assert result.returncode == 0, result.stderr
            (run,) = server.client.runs().runs
            assert next(server.client.frames(run))[1].startswith(b"\xff\xd8")
        finally:
            worker.terminate()
    wait_for(lambda: not server.client.health().workers)
