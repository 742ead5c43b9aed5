"""A real uplink, whose connection breaks at any moment, against the real backend."""

import threading

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gymdeck.messages import jobs
from gymdeck.messages.runs import LENGTH, RETURN, Moment
from gymdeck_worker.jobs import uplink
from gymdeck_worker.jobs.connection import Server
from tests.backend.scripted import TOKEN

FATES = st.sampled_from(["arrives", "is lost", "arrives, unacknowledged", "arrives twice"])


class Unreliable(uplink.Uplink):
    def __init__(self, fates, job):
        self.fates = iter(fates)
        server = Server(f"http://127.0.0.1:{job.worker.backend.port}", TOKEN)
        super().__init__(server, job.id, job.task, threading.Event())

    async def _converse(self, socket):
        async def send(data, whole=socket.send):
            fate = next(self.fates, "arrives")
            for _ in range({"is lost": 0, "arrives twice": 2}.get(fate, 1)):
                await whole(data)
            if fate in ("is lost", "arrives, unacknowledged"):
                socket.transport.close()
                await socket.wait_closed()

        socket.send = send
        await super()._converse(socket)


def episode(number):
    now = Moment(step=number, episode=number)
    unset = dict.fromkeys(["steps_per_second", "recent_return", "solved"])
    batch = jobs.Batch(now=now, activity="", rows={RETURN: 1, LENGTH: 1}, log=[], **unset)
    return batch, np.full((2, 4), number, "<f8").tobytes()


@settings(max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(FATES, max_size=12), st.integers(1, 8), st.sampled_from([1, 10**6]))
def test_every_record_counts_once_and_in_order(shared, monkeypatch, fates, records, buffer):
    monkeypatch.setattr(uplink, "_RETRY_SECONDS", 0.001)
    monkeypatch.setattr(uplink, "_BUFFER_BYTES", buffer)
    # In a job, these take over the process's output, and end the process.
    monkeypatch.setattr(uplink.Output, "__init__", lambda _: None)
    monkeypatch.setattr(uplink, "_exit_soon", lambda: None)
    job = shared.train()
    job.socket.close()
    line = Unreliable(fates, job)
    for number in range(1, records + 1):
        line.send(*episode(number))
    line.send(jobs.Ended(outcome="finished"))
    line.drain()
    assert shared.backend.get(f"/runs/{job.run}")["status"] == "finished"
    assert shared.backend.returns(job.run) == list(range(1, records + 1))
