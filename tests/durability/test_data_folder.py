"""What an earlier version has written must go on working."""

import json
import shutil

from tests.durability.make_data_folder import FIXTURE
from tests.durability.runs import finished


def test_an_earlier_data_folder_and_archive_open_chart_play_and_resume(start_server, tmp_path):
    shutil.unpack_archive(FIXTURE, tmp_path)
    recorded = json.loads((tmp_path / "returns.json").read_text())
    server = start_server("--slots", "2", data=tmp_path / "data")
    client = server.client
    assert {run.name for run in client.runs().runs} == set(recorded)
    archive = (tmp_path / "archive.zip").read_bytes()
    server.http.post("/api/runs/import", content=archive).raise_for_status()

    for run in client.runs().runs:
        returns = recorded[run.name]
        assert client.series(run).y[: len(returns)] == returns != []
        assert next(client.frames(run))[1].startswith(b"\xff\xd8")
        client.update(run, max_steps_per_second=None)
        if run.name != "interrupted":  # which goes on by itself
            client.resume(run, steps=run.steps + 200)
        assert finished(client, run).steps > run.steps
        after = [each.return_ for each in client.episodes(run)]
        assert after[: len(returns)] == returns and len(after) > len(returns)
