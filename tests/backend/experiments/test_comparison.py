import csv
import io
import zipfile

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gymdeck.messages import jobs
from gymdeck.messages.runs import Moment


def finish(worker, score, returns=(1,), *, code=None, solved=None, metrics=None, **request):
    job = worker.train(**request)
    job.record(jobs.Started(versions={"python": "3"}, sources={"env.py": code} if code else {}))
    job.report(list(returns), metrics, solved=solved and Moment(step=solved, seconds=solved / 10))
    if isinstance(score, str):
        job.end(score)
    else:
        job.end(score=score, final_score=score)
    return job.run


def group(worker, scores, **request):
    return [finish(worker, score, seed=seed, **request) for seed, score in enumerate(scores)]


def compare(worker, runs, path="", **query):
    return worker.backend.get(f"/compare{path}", runs=",".join(runs), **query)


def test_runs_are_grouped_by_everything_but_seed_pace_and_name(shared):
    runs = [
        finish(shared, 1, seed=1, name="one"),
        finish(shared, 2, seed=2, max_steps_per_second=5, tags=["slow"]),
        finish(shared, 3, seed=1, params={"gamma": 0.5}),
        finish(shared, 9, seed=2),
    ]
    summary = compare(shared, runs)
    assert [(each["label"], each["n"], each["estimate"]["iqm"]) for each in summary["groups"]] == [
        ("PPO, gamma=0.9", 2, 1.5),
        ("PPO, gamma=0.5", 1, 3),
    ]
    assert summary["differences"] == [{"field": "params.gamma", "values": [0.9, 0.5]}]
    assert "1 run only repeated another's seed. Each seed counts once." in summary["notes"]


def test_runs_of_edited_code_are_kept_apart_and_it_is_said(shared):
    runs = group(shared, [1, 2], code="a" * 64) + group(shared, [5, 6], code="b" * 64)
    summary = compare(shared, runs)
    assert [each["label"] for each in summary["groups"]] == [
        "PPO, env.py=aaaaaaaa",
        "PPO, env.py=bbbbbbbb",
    ]
    assert any(note.startswith("env.py changed between these runs") for note in summary["notes"])


@pytest.mark.parametrize(
    ("scores", "outcome", "words"),
    [
        ([[7, 8, 9], [1, 2, 3]], "too_few_seeds", "2 variants need at least 4 each"),
        ([[1, 2, 3, 4], [6, 7, 8, 9]], "winner", "PPO, v=1 is better than PPO, v=0"),
        ([[1, 4, 5, 8], [2, 3, 6, 9]], "noise", "may be noise"),
        ([[500] * 4, [500] * 4], "tie", "the same final score, 500"),
        ([[9] * 4, [5] * 4, [1] * 4], "too_few_seeds", "3 variants need at least 5 each"),
        ([[9] * 5, [9] * 5, [1] * 5], "partial", "PPO, v=0 is better than PPO, v=2"),
        ([[-9] * 4, ["failed", None, "failed", None]], "winner", "PPO, v=0 is better"),
        ([[9] * 4, [1, 1, 1, 1, "stopped"]], "unfinished", "1 of 9 runs stopped"),
        ([["failed"], [None]], "tie", "No run has a score"),
    ],
)
def test_the_sentence_claims_only_what_the_seeds_show(shared, scores, outcome, words):
    runs = [run for v, each in enumerate(scores) for run in group(shared, each, params={"v": v})]
    summary = compare(shared, runs)
    assert (summary["outcome"], summary["winner"] is not None) == (outcome, outcome == "winner")
    assert words in summary["sentence"]


def test_failed_and_unsolved_runs_are_counted_as_the_worst(shared):
    results = [(10, 100), (20, 200), (30, 300), (40, None), ("failed", 50)]
    runs = [finish(shared, s, seed=i, solved=at) for i, (s, at) in enumerate(results)]
    summary = compare(shared, runs)
    (only,) = summary["groups"]
    assert (only["n"], only["failed"], only["estimate"]["iqm"]) == (5, 1, 20)
    assert (only["solved"], only["solve_steps"], only["solve_seconds"]) == (3, 300, 30)
    assert "counted as worse than any other" in summary["notes"][0]


def test_by_speed_the_sooner_wins_and_other_environments_are_not_ranked(shared):
    slow = group(shared, [9] * 4, solved=900)
    quick = group(shared, [1] * 4, solved=100, algorithm="dqn", goal={"value": 475})
    assert compare(shared, slow + quick)["winner"] == 0
    assert compare(shared, slow + quick, judge="solve_steps")["winner"] == 1
    other = compare(shared, slow + group(shared, [1] * 4, env="Taxi-v4"))
    assert (other["outcome"], other["pairs"]) == ("incomparable", [])


def test_a_race_between_runs_that_are_evaluated_unequally_often_says_so(shared):
    runs = [finish(shared, 1, solved=600, evaluation={"every": every}) for every in (10, 600)]
    assert "evaluated more often" in compare(shared, runs, judge="solve_steps")["notes"][-1]
    assert "evaluated more often" not in str(compare(shared, runs)["notes"])


def test_a_run_that_ends_early_ends_the_band(shared):
    curves = [[1, 2], [3, 4, 5, 6], [8, 9, 7, 8]]
    runs = [finish(shared, 0, each, seed=seed) for seed, each in enumerate(curves)]
    found = compare(shared, runs, "/curves", points=5, window=1, seeds=True)
    (band,) = found["bands"]
    assert found["x"] == [0, 10, 20, 30, 40]
    assert (band["n"], band["center"]) == ([0, 3, 3, 2, 2], [None, 4, 5, 6, 7])
    reach = (13 / 3) ** 0.5
    assert band["high"] == [None, pytest.approx(4 + reach), pytest.approx(5 + reach), None, None]
    assert band["seeds"][0]["y"] == [None, 1, 2, None, None]

    view = {"x": "episode", "start": 1, "end": 2, "points": 2, "window": 2, "center": "median"}
    (band,) = compare(shared, runs, "/curves", **view)["bands"]
    assert (band["low"], band["center"], band["high"]) == ([2, 2.5], [3, 3.5], [5.5, 6])


def test_a_missing_series_and_a_nan_are_gaps(shared):
    runs = [finish(shared, 0, seed=0, metrics={"loss": float("nan")}), finish(shared, 0, seed=1)]
    (band,) = compare(shared, runs, "/curves", key="loss", points=2)["bands"]
    assert (band["recorded"], band["runs"], band["center"]) == (1, 2, [None, None])


@pytest.mark.parametrize(
    ("query", "status"),
    [({}, 422), ({"runs": "gone"}, 404), ({"runs": ",".join(map(str, range(1001)))}, 422)],
)
def test_a_wrong_selection_is_refused(shared, query, status):
    assert shared.backend.http.get("/api/compare", params=query).status_code == status


def test_exports_hold_every_value_and_keep_names_as_text(shared, tmp_path):
    run = finish(shared, -3.5, range(9000), name="=1+1", params={"note": "@x"})

    def download(name):
        return shared.backend.http.get(f"/api/compare/{name}?runs={run}").raise_for_status()

    (row,) = csv.DictReader(io.StringIO(download("runs.csv").text))
    assert (row["name"], row["spec.params.note"], row["final_score"]) == ("'=1+1", "'@x", "-3.5")
    rows = csv.DictReader(io.StringIO(download("series.csv").text))
    assert [float(each["value"]) for each in rows if "return" in each["key"]] == [*range(9000)]
    assert download("curves.csv").text.splitlines()[-1] == "PPO,90000.0,1,8949.5,,"

    zipfile.ZipFile(io.BytesIO(download("tensorboard.zip").content)).extractall(tmp_path)
    (folder,) = tmp_path.glob("PPO/*")
    scalars = EventAccumulator(str(folder)).Reload().Scalars("episode/return")
    assert [(each.step, each.value) for each in scalars] == [(10 + 10 * i, i) for i in range(9000)]
