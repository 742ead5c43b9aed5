import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from websockets.sync.client import connect

from tests.harness import free_port, wait_for


def start(data, port):
    variables = {"HOST": "127.0.0.1", "PORT": port, "DATA": data, "TOKEN": "t", "SUPERVISED": 1}
    return subprocess.Popen(
        [sys.executable, "-m", "gymdeck_backend"],
        env=os.environ | {f"GYMDECK_{name}": str(value) for name, value in variables.items()},
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_one_server_holds_its_folder_and_port_until_its_parent_leaves(tmp_path):
    port = free_port()
    with start(tmp_path, port) as first:
        wait_for((tmp_path / "gymdeck.sqlite").exists)
        rivals = {"--data": start(tmp_path, free_port()), "--port": start(tmp_path / "b", port)}
        for option, rival in rivals.items():
            with rival:
                assert rival.wait(60) == 3
                (line,) = rival.stderr.read().splitlines()
                assert option in line
        headers = {"Authorization": "Bearer t"}
        with connect(f"ws://127.0.0.1:{port}/ws/worker", additional_headers=headers, proxy=None):
            assert first.communicate(timeout=60) == (None, "")
        assert first.returncode == 0


@pytest.mark.parametrize("cause", ["is from a newer Gymdeck", "file is not a database"])
def test_a_database_that_cannot_be_opened_is_one_line_and_is_left_alone(tmp_path, cause):
    path = tmp_path / "gymdeck.sqlite"
    if "newer" in cause:
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    else:
        path.write_text("Not a database." * 10)
    with start(tmp_path, free_port()) as backend:
        assert backend.wait(60) == 3
        (line,) = backend.stderr.read().splitlines()
    assert cause in line and str(path) in line
    assert (b"9999" if "newer" in cause else b"Not a database.") in path.read_bytes()


def test_the_backend_imports_nothing_of_the_workers():
    code = (
        "import sys, gymdeck_backend.__main__;"
        "print({'torch', 'gymnasium', 'gymdeck_worker'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
