"""What `test_ray.py` runs inside its namespaces."""

import os
import socket
import sys
from pathlib import Path

from ray.cluster_utils import Cluster

from tests.deployment.machines import UNSHARE, pull_the_plug, remote_worker
from tests.deployment.midway import PACE, STEPS, request, resumed_from, saved_midway
from tests.durability.runs import results
from tests.harness import Server, wait_for

# Ray's defaults take some twenty seconds to give a node up.
IMPATIENT = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
POLE = """
import os, gymnasium
from gymnasium.envs.classic_control import CartPoleEnv
from physics import GRAVITY

class Pole(CartPoleEnv):
    def __init__(self):
        super().__init__()
        self.gravity = GRAVITY
        print(f"On the node {os.environ.get('NODE')}")

gymnasium.register("Pole-v0", Pole)
"""


def add_node(cluster, name, **options):
    """Returns its raylet, from which all its tasks descend."""
    os.environ["NODE"] = name
    node = cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", **options)
    del os.environ["NODE"]
    return node.all_processes["raylet"][0].process


def main(scratch, server):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    original, code = scratch / "original", scratch / "code"
    original.mkdir()
    (original / "pole.py").write_text(POLE)
    (original / "physics.py").write_text("GRAVITY = float(open('gravity.txt').read())")
    (original / "gravity.txt").write_text("3.7")
    # For the nodes, `code` stays empty.
    mount = 'mount --bind "$0" "$PWD" && cd "$PWD" && exec "$@"'
    only_here = [*UNSHARE, "--mount", "sh", "-c", mount, original]

    cluster = Cluster(shutdown_at_exit=False)
    add_node(cluster, "head", include_dashboard=False, _system_config=IMPATIENT)
    other = add_node(cluster, "other")
    arguments = ["--ray", cluster.address, "--import", "pole.py"]
    with remote_worker(code, server.url, server.token, *arguments, within=only_here) as worker:
        client = server.client
        wait_for(lambda: worker.poll() is not None or client.health().slots, 180)
        assert client.health().slots == 2

        def nodes_of(run):
            lines = (line for each in client.log(run) for line in each.text.splitlines())
            return list(dict.fromkeys(line.split()[-1] for line in lines if "On the node" in line))

        paced = request(env="Pole-v0", max_steps_per_second=PACE)
        runs = [client.launch(**paced) for _ in range(2)]
        saved = {run.id: saved_midway(client, run, scratch) for run in runs}
        spared, lost = sorted(runs, key=nodes_of)
        assert (nodes_of(spared), nodes_of(lost)) == (["head"], ["other"])
        wait_for(lambda: client.workers()[0].load.busy_cores == 2)

        pull_the_plug(other)
        wait_for(lambda: client.workers()[0].cluster.nodes == 1, 120)
        for run in runs:
            client.update(run, max_steps_per_second=None)
        assert results(client, lost) == results(client, spared)
        assert nodes_of(lost) == ["other", "head"]
        step, *_ = resumed_from(client, lost, "lost with its Ray node")
        assert saved[lost.id] <= step < STEPS
        assert client.run(lost).sources == client.sources()[0].files

        # A worker that is told to stop lets its tasks save.
        client.update(client.resume(spared, steps=10**6), max_steps_per_second=PACE)
        wait_for(lambda: client.run(spared).activity == "Training", 120)
        worker.terminate()
        assert worker.wait(60) == 0
        wait_for(lambda: client.run(spared).status == "queued")
        assert "goes on from" not in (log := str(client.log(spared))), log


if __name__ == "__main__":
    # It starts first, or one of Ray's many sockets might take the port that was chosen for it.
    with Server("--no-worker") as server:
        main(Path(sys.argv[1]), server)
