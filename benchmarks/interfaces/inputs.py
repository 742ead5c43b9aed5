"""What the features are tried on, in two sizes."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import simulated
from tests.harness import Server, wait_for


@dataclass(frozen=True)
class Size:
    name: str
    env: str
    width: int
    """Of the network's two layers."""
    steps: int
    """Trained for real, and kept in the replay memory."""
    episodes: int
    """Made up, and added to the run's curve."""
    played: int
    variants: int
    seeds: int
    listed: int


SIZES = (
    Size("small", "CartPole-v1", 64, 2000, 300, played=10, variants=2, seeds=3, listed=5),
    Size("large", "Acrobot-v1", 512, 30_000, 600_000, played=60, variants=6, seeds=50, listed=800),
)


@dataclass
class Inputs:
    """Stored once. What a feature uses up comes from the methods, anew for each interface."""

    server: Server
    size: Size
    folder: Path
    target: str = ""
    """The ids of what the current feature acts on, if that is not `run`."""

    def __post_init__(self) -> None:
        client, size = self.server.client, self.size
        self.client, self.file = client, self.folder / "saved"
        self.request: dict[str, Any] = {
            "env": size.env,
            "algorithm": "dqn",
            "steps": size.steps,
            "params": {"hidden": [size.width] * 2, "train_every": 1000, "gradient_steps": 1},
            "evaluation": {"every": size.steps // 4, "episodes": 1, "test_episodes": 1},
            "goal": None,
            "compile": "never",
        }
        self.run = client.wait(client.launch(**self.request, seed=0)).id
        simulated.extend(self.server, self.run, size.episodes)
        self.archive = client.export_run(self.run, self.folder / "run.zip")
        self.group = simulated.store_runs(
            self.server, size.variants, size.seeds, size.episodes // 300 + 100
        )
        self.joined, self.spaced = ",".join(self.group), " ".join(self.group)
        simulated.store_runs(self.server, 1, size.listed, 0)
        # A step a second costs no processor time, and leaves the other runs queued.
        self.slow: dict[str, Any] = self.request | {"max_steps_per_second": 1}
        self.design: dict[str, Any] = {
            "variants": [self.slow | {"steps": size.steps + n} for n in range(size.variants)],
            "seeds": size.seeds,
        }
        self.search: dict[str, Any] = {"start": self.slow, "trials": size.seeds}
        for name in ("slow", "design", "search"):
            (self.folder / f"{name}.json").write_text(json.dumps(getattr(self, name)))

    def training(self) -> None:
        self.settle()
        self.target = self.client.launch(**self.slow).id
        wait_for(lambda: self.client.run(self.target).versions)

    def stopped(self) -> None:
        self.training()
        self.client.stop(self.target)

    def copy(self) -> None:
        self.settle()
        self.target = self.client.import_run(self.archive).id

    def page_of_runs(self) -> None:
        count, episodes = min(self.size.seeds, 25), self.size.episodes // 30
        self.target = " ".join(simulated.store_runs(self.server, 1, count, episodes, ["doomed"]))

    def any_experiment(self) -> None:
        found = self.client.experiments() or [self.client.launch_experiment(**self.design)]
        self.target = found[0].id

    def resumed_experiment(self) -> None:
        self.any_experiment()
        self.client.resume_experiment(self.target)

    def stopped_experiment(self) -> None:
        self.any_experiment()
        self.client.stop_experiment(self.target)

    def queue(self) -> None:
        self.resumed_experiment()
        self.target = self.client.queue(limit=1000).runs[-1].id

    def sweep(self) -> None:
        self.target = (self.client.sweeps() or [self.client.launch_sweep(**self.search)])[0].id

    def settle(self) -> None:
        """Leaves nothing training, and no more runs than before."""
        for sweep in self.client.sweeps():
            self.client.delete_sweep(sweep)
        for experiment in self.client.experiments():
            self.client.delete_experiment(experiment)
        for run in self.client.runs(algorithm="dqn", sort="created_at").runs:
            if run.id != self.run:
                self.client.delete(run)
