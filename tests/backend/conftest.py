import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.backend.scripted import Backend, ScriptedWorker


@pytest.fixture
def backend(tmp_path, caplog):
    backend = Backend(tmp_path)
    yield backend
    backend.stop()
    backend.http.close()
    records = caplog.get_records("call") + caplog.get_records("teardown")
    assert [each.getMessage() for each in records if each.levelno >= logging.ERROR] == []


@pytest.fixture
def worker(backend):
    return ScriptedWorker(backend)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A worker and its backend, for the tests of a module that leave each other alone."""
    backend = Backend(tmp_path_factory.mktemp("data"), allowed_hosts=frozenset({"lab.example"}))
    yield ScriptedWorker(backend, slots=1000)
    backend.stop()
    backend.http.close()


@pytest.fixture
def meanwhile():
    """Makes a call that blocks until the test has played the job behind it."""
    pool = ThreadPoolExecutor(32)
    yield pool.submit
    pool.shutdown(wait=False)
