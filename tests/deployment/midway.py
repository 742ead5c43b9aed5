"""Holding a run in mid-training, however long the server or the test is kept waiting."""

import json
import zipfile

from tests.durability.runs import small
from tests.harness import wait_for

# A trainer runs on while its backend stalls. At this pace it still needs ten minutes to finish.
PACE, STEPS = 20, 12_000
MIDWAY = 100


def request(**changes):
    evaluation = {"every": 2000, "episodes": 2, "test_episodes": 2}
    return small("dqn", steps=STEPS, evaluation=evaluation, **changes)


def saved_midway(client, run, folder):
    """Waits until the run has a checkpoint from after its first updates, and returns its step."""

    def saved():
        now = client.run(run)
        assert now.status in ("queued", "running"), now.error
        if now.steps < MIDWAY:
            return None
        # An export asks for a checkpoint, but waits only briefly for it.
        with zipfile.ZipFile(client.export_run(run, folder / "run.zip")) as archive:
            step = json.loads(archive.read("run.json"))["checkpoint"]["now"]["step"]
        return step if step >= MIDWAY else None

    return wait_for(saved, 300)


def resumed_from(client, run, cause):
    """The step at which each note in its log about that cause lets it go on."""
    notes = (line.text for line in client.log(run) if cause in line.text)
    return [int(note.rstrip(".").split()[-1].replace(",", "")) for note in notes]
