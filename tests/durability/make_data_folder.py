"""Writes tests/fixtures/data-folder.zip: python -m tests.durability.make_data_folder

It stands for the data that users already have, so a released version's is never written again.
"""

import json
import sqlite3
import zipfile
from contextlib import closing

from tests.durability.runs import CRAWL, advance, finished, small, stopped_midway
from tests.harness import ROOT, Server

FIXTURE = ROOT / "tests" / "fixtures" / "data-folder.zip"


def main():
    with Server("--slots", "2") as server:
        client = server.client
        table = small("q-learning", env="FrozenLake-v1", steps=500, name="table")
        runs = [
            finished(client, client.launch(**small("ppo", steps=500, name="finished"))),
            finished(client, client.launch(**table)),
            stopped_midway(client, small("dqn", steps=500, name="stopped")),
            stopped_midway(client, small("sac", steps=300, name="continuous")),
        ]
        runs.append(finished(client, client.fork(runs[2], name="fork", params={"gamma": 0.9})))
        runs.append(client.launch(**small("a2c", name="interrupted"), max_steps_per_second=CRAWL))
        advance(client, runs[-1:])
        returns = {run.name: [each.return_ for each in client.episodes(run)] for run in runs}
        archive = server.http.get(f"/api/runs/{runs[2].id}/archive.zip").raise_for_status().content
        server.stop()

        with closing(sqlite3.connect(server.data / "gymdeck.sqlite")) as database:
            database.execute("UPDATE catalogs SET worker = 'a-worker'")  # not this machine's name
            database.commit()
            database.execute("VACUUM")
        with zipfile.ZipFile(FIXTURE, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as fixture:
            fixture.writestr("returns.json", json.dumps(returns))
            fixture.writestr("archive.zip", archive)
            for path in [server.data / "gymdeck.sqlite", *sorted(server.data.glob("runs/*/*/*"))]:
                fixture.write(path, "data" / path.relative_to(server.data))
    print(f"Wrote {FIXTURE.name}, {FIXTURE.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
