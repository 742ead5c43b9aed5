from contextlib import ExitStack

import pytest

from tests.harness import ROOT, Server

FIXTURES = ROOT / "tests" / "fixtures"
SERVERS = pytest.StashKey[list[Server]]()


@pytest.fixture(scope="session")
def server():
    """Shared by all tests, so leave it running, and leave no run holding a slot."""
    imports = ["--import", FIXTURES / "faulty_envs.py", "--import", FIXTURES / "toy_envs.py"]
    imports += ["--import", FIXTURES / "own_presets.py"]
    with Server("--slots", "2", *imports) as server:
        yield server


@pytest.fixture
def start_server(request):
    """Starts servers of the test's own, which end with it."""
    with ExitStack() as stack:

        def start(*arguments, **settings):
            server = stack.enter_context(Server(*arguments, **settings))
            request.node.stash.setdefault(SERVERS, []).append(server)
            return server

        yield start


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and call.when == "call":
        shared = [each for each in item.funcargs.values() if isinstance(each, Server)]
        for server in [*shared, *item.stash.get(SERVERS, [])]:
            report.sections.append((f"Output of {server.url}", server.output()[-10_000:]))
    return report
