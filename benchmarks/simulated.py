"""Runs that would take days to train, made up and stored as training stores them."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

import numpy as np
from sqlalchemy.orm import Session

from gymdeck.messages.runs import LENGTH, RETURN, Moment
from gymdeck.messages.spec import Plan
from gymdeck_backend.storage import runs, series
from gymdeck_backend.storage.database import Database
from gymdeck_backend.storage.tables import RunRow
from tests.harness import Server

T = TypeVar("T")
AT_ONCE = 500_000


def write(server: Server, work: Callable[[Session], T]) -> T:
    """Behind the server's back, so that it has read none of it before."""
    # In a thread of its own, as Playwright has an event loop running in this one.
    with (
        closing(Database(server.data / "gymdeck.sqlite")) as database,
        ThreadPoolExecutor() as pool,
    ):
        return pool.submit(asyncio.run, database.write(work, durable=False)).result()


def add_episodes(session: Session, row: RunRow, count: int, pace: float = 3) -> None:
    """A noisy curve that rises to 500, the sooner the higher its `pace`."""
    rng, total = np.random.default_rng(row.spec.seed + row.episodes), row.episodes + count
    while row.episodes < total:
        numbers = np.arange(row.episodes, min(row.episodes + AT_ONCE, total)) + 1
        returns = np.clip(rng.normal(500 * (1 - np.exp(-numbers * pace / total)), 60), 8, 500)
        steps = row.steps + returns.round().cumsum()
        seconds = row.seconds + (returns / 10_000).cumsum()
        values = {RETURN: returns, LENGTH: returns.round()}
        news = {key: np.column_stack([steps, numbers, seconds, values[key]]) for key in values}
        series.append(session, row.id, news)
        row.now = Moment(step=int(steps[-1]), episode=int(numbers[-1]), seconds=seconds[-1])
        row.score = row.final_score = float(returns[-25:].mean())


def extend(server: Server, run: str, episodes: int) -> None:
    write(server, lambda session: add_episodes(session, runs.find(session, run), episodes))


def store_runs(
    server: Server, variants: int, seeds: int, episodes: int, tags: Iterable[str] = ()
) -> list[str]:
    """Finished runs of PPO on CartPole, whose variants differ in their epochs."""
    start, rng = server.client.plan("CartPole-v1", "ppo").spec, np.random.default_rng(0)

    def store(session: Session, variant: int, seed: int) -> str:
        params = start.params | {"epochs": 2 + variant}
        plan = Plan(spec=start.model_copy(update={"seed": seed, "params": params}))
        name = f"{2 + variant} epochs, seed {seed}"
        row = runs.create(session, plan, name, [*tags, f"variant-{variant}"])
        row.status, row.versions, row.score = "finished", {"python": "3"}, rng.uniform(0, 500)
        add_episodes(session, row, episodes, variant + rng.uniform(1, 2))
        return row.id

    return write(server, lambda s: [store(s, *each) for each in np.ndindex(variants, seeds)])
