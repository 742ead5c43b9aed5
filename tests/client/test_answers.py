"""What the client makes of answers that do not come from a working server."""

import json
import threading
import weakref
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gymdeck import Client, GymdeckError, experiments
from gymdeck.messages.sweeps import Sweep


@pytest.fixture
def answering():
    """Gives a client whose requests get these statuses and bodies in turn."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answers.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    with (
        HTTPServer(("127.0.0.1", 0), Handler) as server,
        Client(f"127.0.0.1:{server.server_port}", "token") as client,
    ):
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield lambda *given: answers.extend(given) or client
        server.shutdown()


def test_another_site_is_not_taken_for_a_server(answering):
    with pytest.raises(GymdeckError, match="does not answer as Gymdeck"):
        answering((200, "<!doctype html>")).runs()


def test_waiting_outlasts_a_restart_behind_a_proxy(answering, monkeypatch):
    monkeypatch.setattr(experiments, "POLL_SECONDS", 0)
    head = {"id": "s", "name": "", "created_at": 0, "progress": 0, "planned": 1, "ended": 0}
    running, finished = (
        (200, json.dumps([head | {"final": None, "status": status}]))
        for status in ("running", "finished")
    )
    client = answering(running, (502, "Bad Gateway"), finished)
    states = experiments.poll(lambda: client.sweeps()[0])
    assert [each.status for each in states] == ["running", "running", "finished"]


def test_a_long_wait_does_not_pile_answers_up(answering, monkeypatch):
    monkeypatch.setattr(experiments, "POLL_SECONDS", 0)
    client, seen = answering(), []

    def read(_):
        assert sum(each() is not None for each in seen) <= 2
        state = Sweep.model_construct(status="running" if len(seen) < 9 else "finished")
        seen.append(weakref.ref(state))
        return state

    monkeypatch.setattr(client, "sweep", read)
    assert client.wait_sweep("any").status == "finished"
