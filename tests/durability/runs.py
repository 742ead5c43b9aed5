"""Small runs of every algorithm, and steering them. `benchmarks/kills.py` uses these too."""

from typing import Any

from gymdeck import Client
from gymdeck.messages.runs import Run
from tests.algorithms import PARAMS
from tests.harness import wait_for

CRAWL = 5


def small(algorithm: str, **changes: Any) -> dict[str, Any]:
    return {
        "env": "Pendulum-v1" if algorithm in ("sac", "td3", "ddpg") else "CartPole-v1",
        "algorithm": algorithm,
        "preset": "defaults",
        "seed": 3,
        "steps": 2000,
        "params": PARAMS[algorithm],
        "env_kwargs": {"max_episode_steps": 40},
        "evaluation": {"every": 250, "episodes": 2, "test_episodes": 2},
        "goal": None,
        "compile": "never",
        "device": "cpu",
    } | changes


def finished(client: Client, run: Run) -> Run:
    run = client.wait(run, 300)
    assert run.status == "finished", run.traceback or run.error
    return run


def results(client: Client, run: Run) -> tuple[Any, ...]:
    """All that a run has recorded and scored, but for the clock."""
    run = finished(client, run)
    episodes = [(each.step, each.return_, each.length) for each in client.episodes(run)]
    charts = [client.series(run, key, points=20_000) for key in client.keys(run)]
    return episodes, {each.key: (each.x, each.y) for each in charts}, run.score, run.final_score


def advance(client: Client, runs: list[Run], steps: int = 100) -> None:
    """Lets each run take some more steps, and leaves it crawling, so that none finishes early."""
    goals = {run.id: client.update(run, max_steps_per_second=150).steps + steps for run in runs}

    def all_arrived() -> bool:
        for run in map(client.run, list(goals)):
            assert run.status in ("queued", "running"), run.error
            if run.status == "running" and run.steps >= goals[run.id]:
                client.update(run, max_steps_per_second=CRAWL)
                del goals[run.id]
        return not goals

    wait_for(all_arrived, 300)


def stopped_midway(client: Client, request: dict[str, Any]) -> Run:
    run = client.launch(**request, max_steps_per_second=CRAWL)
    advance(client, [run])
    client.stop(run)
    return client.update(run, max_steps_per_second=None)
