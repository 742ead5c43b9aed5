import re

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from tests.backend.scripted import AUTHORIZATION, TOKEN

SOCKETS = ["/ws/worker", "/ws/jobs/x", "/ws/runs/x", "/ws/runs/x/play"]


@pytest.fixture
def stranger(shared):
    with httpx.Client(base_url=shared.backend.http.base_url, trust_env=False) as client:
        yield client


def socket_status(backend, path, headers):
    try:
        backend.socket(path, headers).close()
    except InvalidStatus as refusal:
        return refusal.response.status_code
    return 101


def test_every_call_but_health_needs_the_token(shared, stranger):
    answered = {
        (method, path)
        for path, calls in shared.backend.get("/openapi.json")["paths"].items()
        for method in calls
        for headers in ({}, {"Authorization": b"Bearer wr\xf6ng"})
        if stranger.request(
            method, re.sub("{.*?}", "x", path), headers=headers, json={"token": "wrong"}
        ).status_code
        != 401
    }
    assert answered == {("get", "/api/health")}


@pytest.mark.parametrize("path", SOCKETS)
def test_sockets_need_the_token_and_our_origin(shared, path):
    assert socket_status(shared.backend, path, {}) == 401
    assert socket_status(shared.backend, path, AUTHORIZATION | {"Origin": "null"}) == 403


def test_the_token_buys_a_cookie_that_scripts_cannot_read(shared, stranger):
    cookie = stranger.post("/api/session", json={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and TOKEN not in cookie
    assert stranger.get("/api/session").status_code == 200
    assert socket_status(shared.backend, "/ws/runs/x", {"Cookie": cookie.split(";")[0]}) == 101


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Origin", "http://127.0.0.1:{port}", 200),
        ("Origin", "https://lab.example", 200),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "http://elsewhere.example", 403),
        ("Host", "localhost:{port}", 200),
        ("Host", "[::1]:{port}", 200),
        ("Host", "LAB.example:{port}", 200),
        ("Host", "localhost.elsewhere.example:{port}", 403),
    ],
)
def test_only_our_own_names_are_served(shared, header, value, status):
    headers = {header: value.format(port=shared.backend.port)}
    response = shared.backend.http.get("/api/runs", headers=headers)
    assert response.status_code == status
    assert response.headers["content-security-policy"].startswith("default-src 'self'")


def test_the_watch_only_token_looks_and_can_do_nothing_else(shared, stranger):
    token = shared.backend.get("/watch-link")["token"]
    assert stranger.post("/api/session", json={"token": token}).json()["watch_only"]
    allowed = {
        (method, path)
        for path, calls in shared.backend.get("/openapi.json")["paths"].items()
        for method in calls
        if stranger.request(method, re.sub("{.*?}", "x", path), json={}).status_code != 403
    }
    assert {path for method, path in allowed if method != "get"} == {"/api/session"}
    looks = {path for method, path in allowed if method == "get"}
    assert {"/api/runs", "/api/runs/{id}/series", "/api/runs/{id}/video.mp4"} <= looks
    assert not [path for path in looks if re.search("checkpoint|archive|watch-link", path)]
    watcher = {"Authorization": f"Bearer {token}"}
    statuses = [socket_status(shared.backend, path, watcher) for path in SOCKETS]
    assert statuses == [403, 403, 101, 101]


def test_an_owner_who_opens_the_watch_only_link_stays_the_owner(shared, stranger):
    for token in (TOKEN, shared.backend.get("/watch-link")["token"]):
        assert not stranger.post("/api/session", json={"token": token}).json()["watch_only"]
    assert stranger.get("/api/watch-link").status_code == 200
