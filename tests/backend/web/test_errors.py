import pytest

from gymdeck import limits
from gymdeck.messages.base import ErrorBody

PAIR = '"env": "CartPole-v1", "algorithm": "ppo"'


@pytest.fixture(scope="module")
def run(shared):
    job = shared.train()
    job.report(range(20))
    job.snapshot(0, b"policy")
    job.end()
    return job.run


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ('"params": {"gamma": NaN}', "params.gamma"),
        ('"env_kwargs": {"g": [1e999]}', "env_kwargs.g.0"),
        (f'"params": {{"n": {10**30}}}', "params.n"),
        ('"seed": ' + "9" * 5000, "body"),
        ('"name": "\\ud800"', "name"),
        ('"params": {"\\ud800": 1}', "params"),
        ('"tags": ["a\\u0000"]', "tags.0"),
        ('"tags": ' + "[" * 100_000, "body"),
        ('"tags": ' + "[" * 40 + "]" * 40, "tags" + ".0" * 31),
        ('"name": "' + "x" * 201 + '"', "name"),
        ("'seed': 1", "body"),
        ('"steps": true', "steps"),
        ('"goal": {"value": false}', "goal.value"),
    ],
    ids=range(13),
)
def test_a_body_that_cannot_be_stored_is_refused_by_field(shared, fields, field):
    response = shared.backend.http.post("/api/runs", content=f"{{{PAIR}, {fields}}}")
    assert (response.status_code, response.json()["problems"][0]["field"]) == (422, field)


def test_a_wrong_snapshot_is_one_problem(shared, run):
    response = shared.backend.http.post(f"/api/runs/{run}/evaluate", json={"snapshot": "worst"})
    assert response.json()["detail"] == "snapshot: Should be `best`, `latest` or a snapshot's id."


def test_a_count_in_a_query_is_read_as_one_in_a_body(shared, run):
    assert shared.backend.get(f"/runs/{run}/series", points="1e3", window="1e1")["window"] == 10
    assert len(shared.backend.get("/compare/curves", runs=run, points="2e1")["x"]) == 20
    assert shared.backend.get("/runs", offset="1e3")["runs"] == []
    assert shared.backend.http.get("/api/runs?limit=1.25e1").status_code == 422


def test_json_is_read_as_people_send_it(shared):
    body = f'\ufeff{{{PAIR},\r\n"steps": 1e5}}'.encode()
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    response = shared.backend.http.post("/api/plan", content=body, headers=headers)
    assert response.json()["spec"]["steps"] == 100_000


def test_a_body_past_the_limit_is_refused(shared):
    parts = (b" " * 1000 for _ in range(limits.BODY_BYTES // 1000 + 1))
    response = shared.backend.http.post("/api/runs", content=parts)
    assert (response.status_code, "1,000,000" in response.json()["detail"]) == (413, True)


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/api/nothing", 404),
        ("PUT", "/api/runs", 405),
        ("POST", "/api/runs", 422),
        ("GET", f"/api/runs?offset={10**30}", 422),
        ("GET", "/api/runs?sort=spec", 422),
        ("GET", "/api/runs/%00%ff", 404),
        ("DELETE", "/api/runs/%2e%2e", 404),
        ("POST", "/api/runs/none/stop", 404),
        ("GET", "/api/runs/none/episodes.csv", 404),
        ("GET", "/api/runs/{run}/series?start=nan", 422),
        ("GET", f"/api/runs/{{run}}/series?points={limits.CHART_POINTS + 1}", 422),
        ("GET", "/api/runs/{run}/checkpoint/%2e%2e", 404),
        ("GET", "/api/runs/{run}/checkpoint/%00", 404),
        ("GET", "/api/picture?env=%00", 422),
    ],
)
def test_every_error_has_the_same_shape(shared, run, method, path, status):
    response = shared.backend.http.request(method, path.format(run=run))
    assert response.status_code == status
    assert ErrorBody.model_validate_json(response.content).detail
