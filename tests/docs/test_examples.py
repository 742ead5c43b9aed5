"""Follows each page from top to bottom, as a reader would, against one real server.

Every block is run, unless one of the lists below names it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import dropwhile, pairwise
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from gymdeck.cli import main
from tests.docs.manual import PAGES, blocks, commands
from tests.harness import ROOT, Server, wait_for

# They install or build, or take minutes.
NOT_RUN = ("pip ", "make ", "docker ", "source ", "python -m venv ", "python -m benchmarks.")
# They never end, or need a package that the tests do not install.
ONLY_PARSED = ("gymdeck serve", "gymdeck worker ", "gymdeck run ALE/")
NOT_INSTALLED = {"ale_py"}
# They train for long, so they are stopped once the server has taken them.
ONLY_LAUNCHED = ("gymdeck run --preset lunarlander-best",)
# Printed output and diagrams, and the block that tests/browser/test_proxy.py runs.
OTHER_LANGUAGES = {"text", "nginx"}
# See tests/worker/test_sources.py and tests/deployment/test_compose.py.
OTHER_FILES = {"pyproject.toml", "docker-compose.override.yml"}

FILES = [block for page in PAGES for block in blocks(page) if block.file]
COMMANDS = [each for page in PAGES for each in commands(page)]

pytestmark = pytest.mark.skipif(
    not (shutil.which("sh") and shutil.which("curl")), reason="It needs `sh` and `curl`."
)


def words_of(command):
    """Without the variables that are set in front."""
    return list(dropwhile(re.compile(r"\w+=").match, shlex.split(command, comments=True)))


def imports():
    """All that the manual's `gymdeck serve` lines import."""
    served = (words_of(each) for each in COMMANDS if "gymdeck serve" in each)
    named = {name for words in served for flag, name in pairwise(words) if flag == "--import"}
    return sorted(named - NOT_INSTALLED)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its data folder is the reader's folder too, so that `lessons/` lands in both."""
    folder = tmp_path_factory.mktemp("reader")
    shutil.copytree(ROOT / "examples", folder / "examples")
    for block in FILES:
        (folder / block.file).parent.mkdir(exist_ok=True)
        (folder / block.file).write_text(block.text, encoding="utf-8")
    (folder / ".curlrc").write_text("fail-with-body\nnoproxy = *\n")
    arguments = [part for source in imports() for part in ("--import", source)]
    with Server("--slots", "2", *arguments, data=folder, cwd=folder) as server:
        wait_for(lambda: len(server.client.sources()) == len(imports()), 180)
        yield server


class Reader:
    def __init__(self, server):
        self.server = server
        self.ids = {}
        """What `RUN` and `EXPERIMENT` stand for: the last ones that the page has launched."""

    def follow(self, block):
        if block.language == "sh":
            for command in block.commands():
                self.type(command)
        elif block.language == "python" and not block.file:
            exec(block.text, {"__name__": "__main__"})
        else:
            assert block.file or block.language in OTHER_LANGUAGES, block

    def type(self, command):
        command = re.sub(r"\b(RUN|EXPERIMENT)\b", lambda name: self.ids[name[0]], command)
        program, *arguments = words_of(command)
        line = " ".join([program, *arguments, ""])
        if line.startswith(ONLY_PARSED):
            parse(arguments)
        elif line.startswith(ONLY_LAUNCHED):
            self.server.client.stop(gymdeck(*arguments, "--detach").stdout.strip())
        elif program == "gymdeck":
            self.remember(gymdeck(*arguments).output)
        elif not line.startswith(NOT_RUN):
            self.shell(command.replace("http://127.0.0.1:8420", self.server.url))

    def shell(self, command):
        assert set(re.findall(r"https?://[^/\s]+", command)) <= {self.server.url}
        result = subprocess.run(["sh", "-ec", command], capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
        if launched := re.match(r'\{"id":"(\w+)"', result.stdout):
            self.ids["RUN"] = launched[1]

    def remember(self, output):
        if link := re.search(rf"{self.server.url}/(run|experiment)s/(\w+)", output):
            self.ids[link[1].upper()] = link[2]


def gymdeck(*arguments):
    """In this process, which spares starting Python for each."""
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, f"gymdeck {shlex.join(arguments)}\n{result.output}"
    return result


def parse(arguments):
    command = main
    while isinstance(command, click.Group):
        name, *arguments = arguments
        command = command.commands[name]
    command.make_context(name, arguments)


@pytest.fixture
def reader(server, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GYMDECK_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GYMDECK_SERVER", server.url)
    monkeypatch.setenv("GYMDECK_TOKEN", server.token)
    monkeypatch.setenv("CURL_HOME", str(server.data))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(server.data)
    return Reader(server)


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_the_examples_work(page, reader, server):
    earlier = {run.id for run in server.client.runs(limit=1000).runs}
    for block in blocks(page):
        reader.follow(block)
    # A sweep, an experiment or a script carries on past a run that has failed.
    for run in server.client.runs(limit=1000).runs:
        if run.id not in earlier:
            assert (ended := server.client.wait(run, 300)).status != "failed", ended.error


def test_the_imported_examples_load_and_the_rule_is_a_baseline(server):
    assert [source.error for source in server.client.sources()] == [None] * len(imports())
    assert {"lean", "heat_when_cold"} <= {rule.id for rule in server.client.rules()}


def test_every_file_is_used_by_a_command():
    used = {Path(word).stem for command in COMMANDS for word in words_of(command)}
    assert {block.file for block in FILES if Path(block.file).stem not in used} == OTHER_FILES
    assert len({block.file for block in FILES}) == len(FILES)
