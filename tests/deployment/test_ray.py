import os
import secrets
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from gymdeck import limits
from gymdeck_worker.cluster import luggage
from gymdeck_worker.cluster.executor import join
from gymdeck_worker.executor import Unfit
from tests.deployment.machines import UNSHARE, require_namespace
from tests.harness import ROOT

# Only loopback, and no process outlives the first.
SEALED = [
    *[*UNSHARE, "--net", "--pid", "--kill-child", "--mount-proc"],
    *["sh", "-c", 'ip link set lo up && exec "$@"', "sh"],
]
DISCREET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@pytest.mark.skipif(not find_spec("ray"), reason="It needs the extra `ray`.")
def test_a_lost_nodes_run_resumes_on_the_other_with_its_files():
    require_namespace(*SEALED, "true")
    # Not `tmp_path`, which is too long a place for Ray's sockets.
    with tempfile.TemporaryDirectory() as scratch:
        own = {"RAY_AUTH_TOKEN": secrets.token_hex(), "RAY_TMPDIR": scratch}
        # Ray gives tasks a low priority, at which they starve on a busy machine.
        own["RAY_worker_niceness"] = "0"
        result = subprocess.run(
            [*SEALED, sys.executable, "-m", "tests.deployment.lose_a_ray_node", scratch],
            cwd=ROOT,
            env=os.environ | DISCREET | own,
            capture_output=True,
            text=True,
            timeout=600,
        )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("address", ["local", "head:port", "ray://head:10001"])
def test_what_is_not_a_clusters_address_starts_no_cluster(address, monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    with pytest.raises(Unfit, match="ray start --head"):
        join(address)


@pytest.fixture
def project(tmp_path, monkeypatch):
    names = ["maze.py", "levels/1.txt", ".env", ".git/config", "env/pyvenv.cfg", "env/lib/big.py"]
    for name in [*names, "data/gymdeck.sqlite", "data/token", "../shared/walls.py"]:
        (tmp_path / "maze" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "maze" / name).write_text(name)
    monkeypatch.chdir(tmp_path / "maze")
    return tmp_path / "maze"


def carried(project, root):
    packed = luggage.pack({"maze.py:Maze": [project / "maze.py", project / "../shared/walls.py"]})
    (source,) = packed.unpack(root)
    assert Path(source) == root / project.relative_to(project.anchor) / "maze.py:Maze"
    return {path.read_text() for path in root.rglob("*") if path.is_file()}


def test_a_sources_folder_travels_without_secrets_and_installations(project, tmp_path):
    assert carried(project, tmp_path / "node") == {"maze.py", "levels/1.txt", "../shared/walls.py"}
    assert Path("../shared/walls.py").resolve().is_relative_to(tmp_path / "node")


def test_of_too_large_a_folder_only_the_modules_travel(project, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TRAVELLING_BYTES", 10)
    assert carried(project, tmp_path / "node") == {"maze.py", "../shared/walls.py"}


def test_an_installed_module_takes_nothing_along(project):
    assert luggage.pack({"some_package": []}).files == {}
