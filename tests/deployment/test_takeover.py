import json
from pathlib import Path

from tests.deployment.machines import blind_to, pull_the_plug, remote_worker, require_namespace
from tests.deployment.midway import PACE, STEPS, request, resumed_from, saved_midway
from tests.durability.runs import results
from tests.harness import wait_for


def test_a_second_worker_finishes_what_a_killed_one_began(start_server, tmp_path):
    require_namespace(*blind_to(tmp_path), "true")
    server = start_server("--no-worker")
    client = server.client

    def worker(name):
        place = tmp_path / name, server.url, server.token
        return remote_worker(*place, "--slots", "2", within=blind_to(server.data))

    def sees_the_data(process):
        return any(Path(f"/proc/{process.pid}/root{server.data}").iterdir())

    with worker("first") as first:
        wait_for(lambda: client.health().workers, 120)
        run = client.launch(**request(max_steps_per_second=PACE))
        saved = saved_midway(client, run, tmp_path)
        assert sees_the_data(server.process) and not sees_the_data(first)
        (before,) = json.loads(server.cli("workers", "--json").stdout)
        assert [each["id"] for each in before["runs"]] == [run.id]
        pull_the_plug(first)

    with worker("second") as second:
        client.update(run, max_steps_per_second=None)
        wait_for(lambda: [each for each in client.workers() if each.id != before["id"]], 120)
        assert not sees_the_data(second)
        assert results(client, run) == results(client, client.launch(**request()))

    (step,) = resumed_from(client, run, "lost with its worker")
    assert saved <= step < STEPS
