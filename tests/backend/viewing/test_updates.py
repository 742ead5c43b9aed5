import math

from gymdeck import limits
from tests.backend.scripted import close_code, events_until


def is_finished(event):
    return event["type"] == "status" and event["run"]["status"] == "finished"


def has_episodes(event):
    return event["type"] == "episodes"


def returns(events):
    return [each["return"] for event in filter(has_episodes, events) for each in event["episodes"]]


def test_all_episodes_come_in_bounded_messages_before_the_end(shared):
    job = shared.train()
    job.report(range(1500))
    early = shared.backend.socket(f"/ws/runs/{job.run}")
    assert events_until(early, bool)[0]["run"]["status"] == "running"
    job.report(range(1500, 3000), {"loss": math.nan})
    job.end()
    late = shared.backend.socket(f"/ws/runs/{job.run}?after=0")
    for viewer in (early, late):
        events = events_until(viewer, is_finished)
        assert returns(events) == list(range(3000))
        assert max(len(event.get("episodes", ())) for event in events) == 1000
        assert [event for event in events if event["type"] == "metrics"][-1]["values"] == {
            "episode/length": 10,
            "episode/return": 2999,
            "loss": None,
        }


def test_a_cursor_misses_and_repeats_nothing(shared):
    job = shared.train()
    job.report([1])
    viewer = shared.backend.socket(f"/ws/runs/{job.run}?after=latest")
    (opening,) = (each for each in events_until(viewer, has_episodes) if "cursor" in each)
    assert opening["episodes"] == []
    job.report([2])
    events = events_until(viewer, has_episodes)
    assert returns(events) == [2]
    job.report([3, 4])
    viewer = shared.backend.socket(f"/ws/runs/{job.run}?after={events[-1]['cursor']}")
    assert returns(events_until(viewer, has_episodes)) == [3, 4]
    viewer = shared.backend.socket(f"/ws/runs/{job.run}?after={opening['cursor']}")
    assert returns(events_until(viewer, has_episodes)) == [2, 3, 4]


def test_viewers_are_told_to_rewind_whether_connected_or_returning(shared):
    job = shared.train()
    job.report([1, 2])
    job.checkpoint(state=b"state")
    job.report([3])
    connected = shared.backend.socket(f"/ws/runs/{job.run}")
    cursor = events_until(connected, has_episodes)[-1]["cursor"]
    job.exit("was killed by SIGKILL")
    again = shared.next_job()
    again.episodes = 2
    again.report([30, 40])
    returning = shared.backend.socket(f"/ws/runs/{job.run}?after={cursor}")
    for viewer in (connected, returning):
        events = events_until(viewer, has_episodes)
        assert [event["episodes"] for event in events if event["type"] == "rewind"] == [2]
        assert returns(events) == [30, 40]


def test_a_viewer_that_never_reads_holds_nothing_up(shared):
    job = shared.train()
    idle = shared.backend.socket(f"/ws/runs/{job.run}", max_queue=1)
    for _ in range(4):
        job.report(range(30_000))
    job.end()
    viewer = shared.backend.socket(f"/ws/runs/{job.run}?after=latest")
    assert events_until(viewer, is_finished)[-1]["run"]["episodes"] == 120_000
    idle.close()


def test_a_socket_that_cannot_be_served_says_why(shared, monkeypatch):
    assert close_code(shared.backend.socket("/ws/runs/none")) == 4404
    assert close_code(shared.backend.socket("/ws/runs/none?after=x")) == 4400
    monkeypatch.setattr(limits, "VIEWERS", 0)
    viewer = shared.backend.socket("/ws/runs/none")
    assert (close_code(viewer), "limit" in viewer.close_reason) == (1013, True)
