import os
import stat
import subprocess
import sys
from contextlib import contextmanager
from unittest import mock

import pytest

from gymdeck import GymdeckError, discovery
from tests.harness import isolated_environment


@pytest.fixture(autouse=True)
def own_home(tmp_path):
    with mock.patch.dict(os.environ, isolated_environment(tmp_path), clear=True):
        yield


@contextmanager
def announced(port, data="data"):
    server = discovery.LocalServer(f"http://127.0.0.1:{port}", f"token-{port}", str(data))
    with discovery.claim(server) as announce:
        announce()
        yield server.url, server.token


@pytest.mark.parametrize("url", [None, "localhost:9001", " HTTP://127.0.0.1:9001/ "])
def test_a_local_server_is_found_with_its_token(url):
    with announced(9001) as server:
        assert discovery.locate(url, None) == server


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1:9002",
        "http://127.0.0.2:9001",
        "http://example.test:9001",
        "http://127.0.0.1:9001/other",
        "http://localhost:9001@example.test",
    ],
)
def test_a_found_token_is_for_no_other_address(url):
    with announced(9001):
        assert discovery.locate(url, None) == (url, "")


def test_variables_choose_among_servers(tmp_path):
    with announced(9001, tmp_path) as first, announced(8420) as usual, announced(9002) as last:
        assert discovery.locate(None, None) == usual
        with mock.patch.dict(os.environ, GYMDECK_PORT="9002"):
            assert discovery.locate(None, None) == last
        with mock.patch.dict(os.environ, GYMDECK_DATA=str(tmp_path)):
            assert discovery.locate(None, None) == first
        with mock.patch.dict(os.environ, GYMDECK_PORT="9003"), pytest.raises(GymdeckError):
            discovery.locate(None, None)


def test_the_record_of_a_killed_server_gives_no_token():
    script = """
import os
from gymdeck import discovery
with discovery.claim(discovery.LocalServer("http://127.0.0.1:9001", "secret", "")) as announce:
    announce()
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert discovery.locate("http://127.0.0.1:9001", None) == ("http://127.0.0.1:9001", "")


def test_a_sign_in_link_serves_as_address_and_token():
    link = "https://lab.example.test/deck/#token=a%2Bb"
    assert discovery.locate(link, None) == ("https://lab.example.test/deck", "a+b")


@pytest.mark.parametrize("url", ["ftp://host", "http://", "host:port", "http://a b", "http://[1"])
def test_a_wrong_address_is_named(url):
    with pytest.raises(GymdeckError, match="not a server's address"):
        discovery.locate(url, "token")


def test_the_generated_token_is_private_and_lasts(tmp_path):
    token = discovery.stored_token(tmp_path / "data")
    assert len(token) >= 32
    assert discovery.stored_token(tmp_path / "data") == token
    assert discovery.stored_token(tmp_path / "other") != token
    if os.name == "posix":
        assert stat.S_IMODE((tmp_path / "data" / "token").stat().st_mode) == 0o600


def test_a_watch_link_to_a_run_serves_as_address_and_token():
    link = "https://lab.example.test/deck/runs/bcd234fgh#token=watch-1"
    assert discovery.locate(link, None) == ("https://lab.example.test/deck", "watch-1")


@pytest.mark.parametrize("content", ["word".encode("utf-16"), b"caf\xe9", b"# Mine\nword\n"])
def test_a_token_file_that_is_not_one_word_is_named_and_kept(tmp_path, content):
    (path := tmp_path / "token").write_bytes(content)
    with pytest.raises(GymdeckError, match="Save it in UTF-8") as refusal:
        discovery.stored_token(tmp_path)
    assert str(path) in str(refusal.value) and path.read_bytes() == content
