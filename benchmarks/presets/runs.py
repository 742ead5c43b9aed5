"""Training the runs behind a row of the table."""

import math
from collections.abc import Iterable
from hashlib import sha256
from statistics import median
from typing import Any

from gymdeck import Client
from gymdeck.messages.runs import Run
from tests.harness import wait_for

SEEDS = range(5)

Row = tuple[str, str, bool | None]
"""The target, what was measured, and whether that meets it."""


def train(
    client: Client, seeds: Iterable[int] = SEEDS, pause_at: int = 0, **request: Any
) -> list[Run]:
    """`pause_at` stops each run once after that many episodes, and resumes it."""
    runs = []
    for seed in seeds:
        # Named after all that decides it, so that a changed preset is trained again.
        spec = client.plan(seed=seed, **request).spec
        name = sha256(spec.model_dump_json().encode()).hexdigest()
        known = [run for run in client.runs(search=name).runs if run.name == name]
        run = known[0] if known else client.launch(seed=seed, name=name, **request)
        if pause_at and not known:
            wait_for(lambda run=run: client.run(run).episodes >= pause_at, 3600)  # type: ignore[misc]
            assert client.stop(run).status == "stopped"
            client.resume(run)
        runs.append(client.wait(run))
        assert runs[-1].status == "finished", runs[-1].error
    return runs


def train_unless_long(client: Client, **request: Any) -> list[Run]:
    """Five seeds, or only the first if that takes two minutes."""
    first = train(client, SEEDS[:1], **request)
    return first if first[0].seconds >= 120 else train(client, SEEDS, **request)


def spread(values: Iterable[float], digits: int = 0) -> str:
    """The median, then each seed's own."""
    values = list(values)
    middle, *each = (
        "never" if value == math.inf else f"{value:.{digits}f}"
        for value in (median(values), *values)
    )
    return f"**{middle}** ({', '.join(each)})" if len(each) > 1 else f"**{middle}**"
