"""No Docker engine is needed: the services run as plain processes."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from ctypes.util import find_library

import pytest
import yaml

from gymdeck import Client
from tests.deployment.machines import running
from tests.docs.manual import blocks
from tests.durability.runs import small
from tests.harness import GYMDECK, ROOT, free_port, isolated_environment, wait_for

IMAGE = (ROOT / "Dockerfile").read_text().rpartition("\nFROM ")[2]
TOKEN = "from-the-env-file"


@pytest.fixture(scope="module")
def compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        trial = [*command, "version"]
        if shutil.which(command[0]) and not subprocess.run(trial, capture_output=True).returncode:
            return command
    pytest.skip("It needs `docker compose` or `docker-compose`.")


def config(compose, folder, settings):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text(settings)
    return subprocess.run(
        [*compose, "--profile", "gpu", "config"],
        cwd=folder,
        env=isolated_environment(folder),
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def services(compose, tmp_path_factory):
    result = config(compose, tmp_path_factory.mktemp("compose"), f"GYMDECK_TOKEN={TOKEN}")
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout)["services"]


def test_there_is_no_default_token(compose, tmp_path):
    result = config(compose, tmp_path, "")
    assert result.returncode and "GYMDECK_TOKEN=" in result.stderr


def test_only_the_server_has_a_port_and_the_data(services):
    (port,) = services["server"]["ports"]
    assert "127.0.0.1" in str(port)
    assert re.findall(r"^USER (.+)", IMAGE, re.MULTILINE) == ["gymdeck"]
    for worker in (services["worker"], services["gpu-worker"]):
        assert not {"ports", "container_name"} & worker.keys()
        assert "/data" not in str(worker["volumes"])


def test_the_gpu_profile_adds_a_worker_with_a_gpu_and_cudas_torch(services):
    worker = services["gpu-worker"]
    (device,) = worker["deploy"]["resources"]["reservations"]["devices"]
    assert (worker["profiles"], device["capabilities"]) == (["gpu"], ["gpu"])
    assert worker["build"]["args"] == {"TORCH_INDEX": ""}
    assert worker["environment"] == services["worker"]["environment"]


def test_the_image_draws_mujoco_in_software():
    assert "MUJOCO_GL=osmesa" in IMAGE and "libosmesa6" in IMAGE


def test_the_manuals_override_mounts_own_code_beside_the_cache(compose, tmp_path):
    (override,) = (each for each in blocks(ROOT / "docs" / "deployment.md") if each.file)
    (tmp_path / override.file).write_text(override.text)
    result = config(compose, tmp_path, f"GYMDECK_TOKEN={TOKEN}\nGYMDECK_IMPORT=/code/my_env.py")
    assert result.returncode == 0, result.stderr
    worker = yaml.safe_load(result.stdout)["services"]["worker"]
    assert worker["environment"]["GYMDECK_IMPORT"] == "/code/my_env.py"
    assert "/code" in str(worker["volumes"]) and "/cache" in str(worker["volumes"])


def test_the_services_become_healthy_and_train(services, tmp_path):
    port = str(free_port())
    # What Docker's network and volumes would see to.
    outside = {
        "http://server:8420": f"http://127.0.0.1:{port}",
        "0.0.0.0": "127.0.0.1",
        "8420": port,
        "/data": str(tmp_path / "data"),
        "/cache": str(tmp_path / "cache"),
    }
    settings = " ".join(re.findall(r"^ENV (.+)", IMAGE, re.MULTILINE)).split()
    of_image = dict(each.split("=") for each in settings)
    assert json.loads(re.search(r"^ENTRYPOINT (.+)", IMAGE, re.MULTILINE)[1]) == ["gymdeck"]
    if not find_library("OSMesa"):
        del of_image["MUJOCO_GL"]

    def variables(name):
        given = of_image | services[name]["environment"]
        changed = {key: outside.get(value, value) for key, value in given.items()}
        return isolated_environment(tmp_path / name) | changed

    def is_healthy(name):
        form, program, *arguments = services[name]["healthcheck"]["test"]
        assert (form, program) == ("CMD", "python")
        check = [sys.executable, *arguments]
        return not subprocess.run(check, env=variables(name), capture_output=True).returncode

    with ExitStack() as stack:

        def start(name):
            assert not is_healthy(name)
            command = [*GYMDECK, *services[name]["command"]]
            process = stack.enter_context(running(*command, env=variables(name), cwd=tmp_path))
            wait_for(lambda: time.sleep(1) or is_healthy(name), 180)
            return process

        server, worker = start("server"), start("worker")
        client = stack.enter_context(Client(outside["http://server:8420"], TOKEN))
        run = client.wait(client.launch(**small("ppo", steps=200)), 120)
        assert run.status == "finished"
        assert (tmp_path / "data" / "runs" / run.id).is_dir()
        for process in (worker, server):
            process.terminate()
            assert process.wait(45) == 0 or os.name != "posix"
