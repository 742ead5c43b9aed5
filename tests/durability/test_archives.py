import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from safetensors.numpy import save

from tests.durability.runs import finished, results, small, stopped_midway
from tests.harness import wait_for


def export(server, run):
    return server.http.get(f"/api/runs/{run.id}/archive.zip").raise_for_status().content


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def edited(files, path, value):
    place = manifest = json.loads(files["run.json"])
    *parents, last = path.split(".")
    for name in parents:
        place = place[name]
    place[last] = value
    return zipped(files | {"run.json": json.dumps(manifest)})


@pytest.fixture(scope="module")
def files(lab):
    return unzipped(export(lab, finished(lab.client, lab.client.launch(**small("dqn", steps=300)))))


def test_a_run_moves_to_another_server_and_charts_plays_and_resumes(lab, server):
    run = stopped_midway(lab.client, small("dqn", steps=1000, name="<b>=1+1"))
    response = server.http.post("/api/runs/import", content=export(lab, run))
    assert response.status_code == 201, response.text
    moved = server.client.run(response.json()["id"])
    assert moved.model_dump(exclude={"id"}) == run.model_dump(exclude={"id"})
    for read in ("episodes", "series", "snapshots", "log", "evaluate"):
        assert getattr(server.client, read)(moved) == getattr(lab.client, read)(run)
    assert next(server.client.frames(moved))[1].startswith(b"\xff\xd8")
    server.client.resume(moved)
    lab.client.resume(run)
    assert results(server.client, moved) == results(lab.client, run)


def test_no_token_is_in_an_export_or_the_servers_log(lab):
    request = {"env_kwargs": {"habit": "gossip"}, "steps": 100, "preset": "defaults"}
    run = finished(lab.client, lab.client.launch("Awkward-v0", "a2c", **request))
    lab.http.get("/api/runs", params={"token": lab.token})
    everything = b"".join(unzipped(archive := export(lab, run)).values())
    assert b"PATH" in everything and lab.token.encode() not in everything
    assert lab.token not in lab.output().replace(lab.link, "")
    assert lab.http.post("/api/runs/import", content=archive).status_code == 201


def test_an_archive_that_was_unpacked_and_packed_again_imports(lab, files):
    packed = zipped({f"my run/{name}": each for name, each in files.items()} | {"../notes": "x"})
    assert lab.http.post("/api/runs/import", content=packed).json()["steps"] == 300
    assert not list(lab.home.rglob("notes"))


SNAPSHOT, SERIES = "snapshots/0.safetensors", "series/0.safetensors"
BAD = {
    "not a zip file": lambda files: b"episode,step\n",
    "may be incomplete": lambda files: zipped(files)[:-100],
    "Bad CRC": lambda files: zipped(files).replace(files[SNAPSHOT], bytes(len(files[SNAPSHOT]))),
    "one run.json": lambda files: zipped({"model.pt": b"x"}),
    f"lacks {SNAPSHOT}": lambda files: zipped({k: v for k, v in files.items() if k != SNAPSHOT}),
    "not a safetensors file": lambda files: zipped(files | {SNAPSHOT: pickle.dumps({})}),
    "does not hold the series": lambda files: zipped(files | {SERIES: save({"rows": np.ones(3)})}),
    "Upgrade Gymdeck": lambda files: edited(files, "format", 99),
    "would not write": lambda files: edited(files, "checkpoint.files", ["../../token"]),
    "outcome.now.seconds": lambda files: edited(files, "outcome.now.seconds", "NaN"),
    "no run can have": lambda files: edited(files, "checkpoint.now.step", 10**30),
    "does not list": lambda files: edited(files, "outcome.best_snapshot", 77),
    "threads": lambda files: edited(files, "spec.threads", 10**6),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_archive_is_explained_and_leaves_nothing(lab, files, cause):
    before = lab.client.runs().total, set((lab.data / "runs").iterdir())
    response = lab.http.post("/api/runs/import", content=BAD[cause](files))
    assert response.status_code == 422 and cause in response.json()["detail"]
    assert (lab.client.runs().total, set((lab.data / "runs").iterdir())) == before
    wait_for(lambda: not list((lab.data / "staging").iterdir()))
