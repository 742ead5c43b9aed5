import math

import numpy as np
import pytest

from gymdeck.messages.base import Problem
from gymdeck.messages.jobs import Refusal
from gymdeck.messages.runs import Evaluation

SPIKE = 9001


@pytest.fixture(scope="module")
def long_run(shared):
    returns = np.random.default_rng(0).random(14_000)
    returns[SPIKE - 1] = 1000
    job = shared.train()
    for part in np.array_split(returns, 9):
        job.report(part)
    job.end()
    return job.run, returns


def test_the_export_has_every_episode_exactly(shared, long_run):
    run, returns = long_run
    lines = shared.backend.http.get(f"/api/runs/{run}/episodes.csv").text.splitlines()
    assert lines[0] == "episode,step,return,length,seconds"
    assert lines[SPIKE] == "9001,90010,1000.0,10,1125.125"
    assert shared.backend.returns(run) == returns.tolist()


@pytest.mark.parametrize("reach", [0, 3, 400, 5000, 14_000])
@pytest.mark.parametrize(("axis", "scale"), [("episode", 1), ("step", 10), ("seconds", 1 / 8)])
def test_one_spike_shows_at_every_zoom(shared, long_run, reach, axis, scale):
    run, returns = long_run
    zoom = {"start": (SPIKE - reach) * scale, "end": (SPIKE + reach) * scale}
    chart = shared.backend.get(f"/runs/{run}/series", x=axis, points=50, **zoom)
    at = chart["y"].index(1000)
    assert (chart["count"], chart["x"][at]) == (14_000, SPIKE * scale)
    assert chart["mean"][at] == pytest.approx(returns[SPIKE - 100 : SPIKE].mean())
    assert len(chart["x"]) <= 50


def test_a_nan_is_a_gap_and_an_unknown_key_is_empty(shared):
    job = shared.train()
    for loss in (1, math.nan, 3, math.inf):
        job.report([1], {"loss": loss})
    chart = shared.backend.get(f"/runs/{job.run}/series", key="loss")
    assert (chart["y"], chart["mean"]) == ([1, None, 3, None], [1, 1, 2, 2])
    chart = shared.backend.get(f"/runs/{job.run}/series", key="nothing")
    assert (chart["count"], chart["x"]) == (0, [])


def test_best_is_the_latest_snapshot_until_there_is_a_best(shared):
    job = shared.train()

    def download(which):
        response = shared.backend.http.get(f"/api/runs/{job.run}/snapshots/{which}")
        return response.content if response.is_success else response.status_code

    assert download("best") == 409
    job.snapshot(0, b"zero")
    job.snapshot(1, b"one")
    assert download("best") == b"one"
    job.snapshot(2, b"two", best=True)
    job.snapshot(3, b"three")
    wanted = {"best": b"two", "latest": b"three", 0: b"zero", 4: 404, "worst": 422, 10**30: 422}
    assert {which: download(which) for which in wanted} == wanted


def test_an_evaluation_gets_the_snapshot_and_needs_no_slot(backend, worker, meanwhile):
    trainer = worker.train()
    trainer.snapshot(0, b"zero")
    call = meanwhile(backend.http.post, f"/api/runs/{trainer.run}/evaluate", json={"seed": 7})
    job = worker.next_job()
    assert (job.task.seed, job.task.episodes, job.receive()[1]) == (7, 10, b"zero")
    result = Evaluation(snapshot=0, mean=2, std=1, returns=[1, 3], lengths=[1, 3], capped=0)
    job.answer(result)
    assert call.result().json() == result.model_dump()


def test_a_runs_name_cannot_break_out_of_a_file_name(shared, meanwhile):
    trainer = shared.train(name='<img src="x">\r\nA: ../Übung')
    trainer.snapshot(0, b"zero")
    path = f"/api/runs/{trainer.run}/video.mp4?seed=3"
    call = meanwhile(shared.backend.http.get, path)
    shared.next_job().answer(payload=b"mp4")
    assert call.result().content == b"mp4"
    assert call.result().headers["content-disposition"] == (
        'attachment; filename="img-src-x-A-_bung-seed-3.mp4"; '
        "filename*=UTF-8''img-src-x-A-%C3%9Cbung-seed-3.mp4"
    )
    call = meanwhile(shared.backend.http.get, path)
    shared.next_job().answer(Refusal(problems=[Problem(field="env", message="No picture.")]))
    assert (call.result().status_code, call.result().json()["detail"]) == (422, "env: No picture.")
