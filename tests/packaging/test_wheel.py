import ast
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import hatch_build
from tests.harness import ROOT

PACKAGES = ["client/gymdeck", "backend/gymdeck_backend", "worker/gymdeck_worker"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of a source distribution, with the frontend that is already built."""
    tree = tmp_path_factory.mktemp("tree")
    for package in PACKAGES:
        shutil.copytree(ROOT / package, tree / package)
    for name in ["pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore"]:
        shutil.copy(ROOT / name, tree)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=tree, check=True)
    (built,) = tree.glob("dist/*.whl")
    return built


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    expected = {
        path.relative_to((ROOT / package).parent).as_posix()
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert "gymdeck_backend/static/index.html" in expected
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_installed_wheel_does_the_main_job(wheel, tmp_path, start_server):
    venv.create(tmp_path / "venv", symlinks=sys.platform != "win32")
    folders = sysconfig.get_paths(
        "venv", vars=dict.fromkeys(["base", "platbase"], tmp_path / "venv")
    )
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", wheel], check=True)
    # Lends this environment's libraries, but not its .pth files, which lead to the checkout.
    Path(folders["purelib"], "libraries.pth").write_text("\n".join(site.getsitepackages()))

    server = start_server(command=[Path(folders["scripts"], "gymdeck")], cwd=tmp_path)
    assert server.backend().cmdline()[0].startswith(str(tmp_path))
    script = re.search(r'<script[^>]* src="\.?/?([^"]+)"', server.http.get("/").text)[1]
    assert "javascript" in server.http.get(f"/{script}").headers["content-type"]
    result = server.cli("run", "CartPole-v1", "ppo", "--steps", "1000")
    assert result.returncode == 0, result.stderr


def test_every_import_is_a_declared_dependency_with_a_pin():
    extras = PROJECT["optional-dependencies"]
    optional = [each for name in extras.keys() - {"dev"} for each in extras[name]]
    declared = [*PROJECT["dependencies"], *optional]
    names = {canonicalize_name(Requirement(each).name) for each in declared}
    pins = dict(re.findall(r"(.+)==(.+)", (ROOT / "constraints.txt").read_text()))
    for requirement in map(Requirement, declared + extras["dev"]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
    providers = metadata.packages_distributions()
    for package in PACKAGES:
        for path in (ROOT / package).rglob("*.py"):
            for module in imported_by(path) - sys.stdlib_module_names:
                if not module.startswith("gymdeck"):
                    assert names & set(map(canonicalize_name, providers[module])), (path, module)


def imported_by(path):
    modules = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.append(node.module)
    return {module.partition(".")[0] for module in modules}


@pytest.mark.skipif(sys.platform == "win32", reason="Its stand-ins for Node.js are shell scripts.")
@pytest.mark.parametrize(
    ("version", "usable"),
    [
        ("v20.19.0", True),
        ("v24.1.0", True),
        ("v18.20.4", False),
        ("v22.11.0", False),
        (None, False),
    ],
)
def test_nodejs_is_fetched_only_where_there_is_no_usable_one(
    version, usable, tmp_path, monkeypatch
):
    for name in ["node", "npm"] if version else []:
        (tmp_path / name).write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (hatch_build.node_requirements() == []) is usable
