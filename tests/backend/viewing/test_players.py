import json

import pytest

from gymdeck import limits
from gymdeck.messages.jobs import DISMISSED, Failure, Policy
from gymdeck.messages.viewers import Control, Frame, Shown
from tests.backend.scripted import PATIENCE, close_code


def draw(job, step, jpeg=b"jpeg", ended=None):
    unset = {"observation": [], "action": [], "reward": 0, "total_reward": 0}
    job.send(Frame(image=True, policy_step=0, seed=0, step=step, ended=ended, **unset), jpeg)


def next_step(viewer):
    frame = json.loads(viewer.recv(PATIENCE))
    assert viewer.recv(PATIENCE).startswith(b"jpeg")
    return frame["step"]


def watch(trainer, query="snapshot=live", **options):
    return trainer.worker.backend.socket(f"/ws/runs/{trainer.run}/play?{query}", **options)


def test_the_live_stream_is_shared_and_follows_the_trainer(shared):
    trainer = shared.train()
    first, second = watch(trainer), watch(trainer)
    trainer.snapshot(0, b"first")
    player = shared.next_job()
    assert player.receive()[1] == b"first"
    trainer.directive_once(watched=True)
    trainer.send(Policy(step=5), b"live")
    assert player.receive() == (Policy(step=5), b"live")
    draw(player, 1)
    assert [next_step(first), next_step(second), next_step(watch(trainer))] == [1, 1, 1]
    trainer.end()
    assert player.receive()[1] == b"first"


def test_a_control_takes_a_viewer_off_the_shared_stream(shared):
    trainer = shared.train()
    trainer.snapshot(0, b"policy")
    first, second = watch(trainer), watch(trainer)
    common = shared.next_job()
    draw(common, 1)
    assert [next_step(first), next_step(second)] == [1, 1]
    second.send(Control(paused=True).model_dump_json())
    own = shared.next_job()
    assert [own.receive()[0], own.receive()[0]] == [Policy(step=0), Control(paused=True)]
    draw(common, 2)
    draw(own, 20)
    assert [next_step(first), next_step(second)] == [2, 20]
    first.close()
    second.close()
    assert [close_code(common.socket), close_code(own.socket)] == [DISMISSED] * 2
    trainer.directive_once(watched=True)
    trainer.directive_once(watched=False)


def test_a_viewer_that_acknowledges_skips_all_but_endings(shared):
    trainer = shared.train()
    trainer.snapshot(0, b"policy")
    slow = watch(trainer)
    player = shared.next_job()
    player.receive()
    witness = watch(trainer)
    slow.send(Shown().model_dump_json())
    assert slow.ping().wait(PATIENCE)
    shared.backend.get("/health")
    draw(player, 1)
    assert next_step(slow) == 1
    for step in range(2, 7):
        draw(player, step, ended="terminated" if step == 3 else None)
    while next_step(witness) != 6:
        pass
    for expected in (3, 6):
        slow.send(Shown().model_dump_json())
        assert next_step(slow) == expected


def test_nothing_piles_up_for_a_viewer_that_never_reads(shared):
    trainer = shared.train()
    trainer.snapshot(0, b"policy")
    idle, reader = watch(trainer, max_queue=1), watch(trainer)
    player = shared.next_job()
    for step in range(100):
        draw(player, step, b"jpeg" * 250_000)
        assert next_step(reader) == step
    buffered = 0
    while next_step(idle) != 99:
        buffered += 1
    assert buffered < 50


@pytest.mark.parametrize(
    ("query", "words"),
    [("snapshot=7", "no snapshot 7"), ("snapshot=x", "`best`"), ("seed=-1", "seed: ")],
)
def test_a_wrong_player_is_explained(shared, query, words):
    trainer = shared.train()
    trainer.snapshot(0, b"policy")
    viewer = watch(trainer, query)
    assert words in json.loads(viewer.recv(PATIENCE))["message"]
    assert close_code(viewer) == 1000


def test_a_players_failure_and_the_limit_reach_the_viewer(backend, worker, monkeypatch):
    monkeypatch.setattr(limits, "PLAYERS", 1)
    trainer = worker.train()
    trainer.snapshot(0, b"policy")
    viewer = watch(trainer, "snapshot=best&seed=4")
    player = worker.next_job()
    assert player.task.seed == 4
    assert "limit of 1 players" in json.loads(watch(trainer).recv(PATIENCE))["message"]
    player.answer(Failure(message="It raised.", traceback="Traceback"))
    error = json.loads(viewer.recv(PATIENCE))
    assert error == {"type": "error", "message": "It raised.", "traceback": "Traceback"}
