"""The manual's nginx block, with a browser and a worker on its far side."""

import os
import re
import shutil

import httpx
import pytest
from playwright.sync_api import expect

from gymdeck import Client
from tests.deployment.machines import remote_worker, running
from tests.durability.runs import advance, finished, small
from tests.harness import ROOT, free_port, wait_for

NGINX = shutil.which("nginx", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
FRAME = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log access.log;
    {temporary}
    server {{ listen 127.0.0.1:{port}; location / {{ return 404; }} {block} }}
}}
"""
pytestmark = pytest.mark.skipif(not NGINX, reason="It needs nginx.")


@pytest.fixture
def behind(start_server):
    return start_server("--no-worker")


@pytest.fixture
def public(behind, tmp_path):
    manual = (ROOT / "docs" / "deployment.md").read_text(encoding="utf-8")
    block = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1].replace("8420", str(behind.port))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = " ".join(f"{kind}_temp_path temporary;" for kind in kinds)
    port, config = free_port(), tmp_path / "nginx.conf"
    config.write_text(FRAME.format(port=port, block=block, temporary=temporary))
    with running(NGINX, "-p", tmp_path, "-c", config, "-e", "stderr"):
        wait_for((tmp_path / "nginx.pid").exists)
        yield f"http://127.0.0.1:{port}/gymdeck"


def test_everything_works_under_a_sub_path(page, console_errors, behind, public, tmp_path):
    with (
        remote_worker(tmp_path / "worker", public, behind.token),
        Client(public, behind.token) as client,
    ):
        wait_for(lambda: client.health().workers, 120)
        run = client.launch(**small("ppo", steps=10**6), max_steps_per_second=100)
        sockets = {}
        page.on(
            "websocket",
            lambda socket: socket.on("framereceived", lambda data: sockets.update({type(data): 1})),
        )
        page.goto(f"{client.link(run)}#token={behind.token}")
        expect(page.get_by_role("heading", name=run.name)).to_be_visible()
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        wait_for(lambda: page.wait_for_timeout(50) or sockets.keys() == {str, bytes})
        assert [cookie["path"] for cookie in page.context.cookies()] == ["/gymdeck"]

        page.get_by_role("link", name="Workers").click()
        expect(page).to_have_url(f"{public}/workers")
        page.reload()
        expect(page.get_by_role("link", name="Gymdeck")).to_have_attribute("href", "/gymdeck/")
        expect(page.get_by_role("link", name=run.name)).to_be_visible()

        advance(client, [run], 10)
        steps = client.stop(run).steps
        client.update(run, max_steps_per_second=None)
        assert finished(client, client.resume(run, steps=steps + 100)).steps >= steps + 100
        assert client.import_run(client.export_run(run, tmp_path / "run.zip")).name == run.name

    page.goto(f"{public}/api/docs")
    expect(page.get_by_role("combobox").first).to_have_value(public)
    assert httpx.get(f"{public}/api/runs", trust_env=False).status_code == 401
    paths = re.findall(r'"[A-Z]+ (\S+)', (tmp_path / "access.log").read_text())
    assert [path for path in paths if not path.startswith("/gymdeck/")] == []
    assert any("/checkpoint/" in path for path in paths)
    assert console_errors == []
