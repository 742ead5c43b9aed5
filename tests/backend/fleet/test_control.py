import json

import pytest

from gymdeck import __version__
from gymdeck.messages.catalog import Catalog, SourceInfo
from gymdeck.messages.jobs import Failure
from gymdeck.messages.workers import PROTOCOL, REFUSED, SourceChanged
from gymdeck_backend.fleet import describer
from gymdeck_backend.fleet.worker import FATAL_TRIES
from tests.backend.scripted import BUILT_IN, ScriptedWorker, close_code, env
from tests.harness import wait_for


def source(name, *envs):
    return Catalog(envs=[env(each, source=name) for each in envs], sources=[SourceInfo(id=name)])


def test_broken_sources_take_nothing_else_down(backend, monkeypatch):
    monkeypatch.setattr(describer, "SLOW_SOURCE_SECONDS", 0.2)
    sources = {
        "good.py": source("good.py", "Maze-v0", "Taxi-v4"),
        "raises.py": Failure(message="No module named 'gym'", traceback="Traceback"),
        "crashes.py": None,
        "hangs.py": None,
    }
    worker = ScriptedWorker(backend, sources=sources)
    worker.next_job().exit("was killed by SIGSEGV")
    wait_for(lambda: len(backend.get("/sources")) == 3)
    assert [(each["error"], each["traceback"]) for each in backend.get("/sources")] == [
        (None, None),
        ("No module named 'gym'", "Traceback"),
        ("The job's process was killed by SIGSEGV.", None),
    ]
    origins = {each["id"]: each["source"] for each in backend.get("/envs")}
    assert (origins["Taxi-v4"], origins["CartPole-v1"]) == ("good.py", None)
    assert backend.launch(env="maze-v0")


def test_a_launch_waits_for_a_source_that_was_just_edited(backend, meanwhile):
    worker = ScriptedWorker(backend, sources={"maze.py": source("maze.py")})
    worker.sources["maze.py"] = None
    worker.send(SourceChanged(source="maze.py"))
    describing = worker.next_job()
    launch = meanwhile(backend.launch, env="Maze-v1")
    backend.get("/health")
    describing.answer(source("maze.py", "Maze-v1"))
    assert launch.result() == worker.next_job().run


@pytest.mark.parametrize(
    ("greeting", "named"),
    [
        ({"protocol": 99, "version": __version__}, "protocol 99"),
        ({"protocol": PROTOCOL, "version": "99.0.0"}, f"'99.0.0' and the server '{__version__}'"),
    ],
)
def test_a_worker_of_another_version_is_told_so(shared, greeting, named):
    socket = shared.backend.socket("/ws/worker")
    socket.send(json.dumps({"type": "hello", **greeting}))
    assert close_code(socket) == REFUSED
    assert named in socket.close_reason
    assert socket.close_reason.endswith("Install the same version of Gymdeck on both.")


def test_a_source_that_ends_its_worker_is_left_out_and_its_neighbour_is_not(backend):
    for number in range(FATAL_TRIES + 1):
        worker = ScriptedWorker(backend, sources={"slow.py": None, "deadly.py": None}, wait=False)
        slow = worker.next_job()
        assert slow.task.source == "slow.py"
        if number:
            slow.answer(source("slow.py", "Maze-v0"))
        if number < FATAL_TRIES:
            assert worker.next_job().task.source == "deadly.py"
            worker.socket.close()
            wait_for(lambda: not backend.get("/workers"))
    slow, deadly = backend.get("/sources")
    assert slow["error"] is None and "ended 3 times in a row while importing" in deadly["error"]
    assert backend.launch(env="Maze-v0")

    worker.socket.close()
    wait_for(lambda: not backend.get("/workers"))
    ScriptedWorker(backend, sources={"deadly.py": source("deadly.py")})
    assert backend.get("/sources")[0]["error"] is None


def test_a_worker_whose_first_descriptions_crash_still_becomes_ready(backend):
    class Silent(ScriptedWorker):
        def _describe(self, task):
            return None

    worker = Silent(backend, wait=False)
    for _ in range(2):
        worker.next_job().exit("was killed by SIGKILL")
    worker.next_job().answer(BUILT_IN)
    wait_for(lambda: backend.get("/health")["workers"])
