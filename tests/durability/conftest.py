import pytest

from tests.harness import ROOT, Server

IMPORTS = ["tests/fixtures/faulty_envs.py", "tests/durability/awkward_envs.py"]


@pytest.fixture(scope="package")
def lab():
    """A server whose processes the tests here kill. Each leaves it ready for the next."""
    imports = [part for path in IMPORTS for part in ("--import", ROOT / path)]
    with Server("--slots", "12", *imports) as server:
        yield server
