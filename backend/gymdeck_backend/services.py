"""The backend's parts, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from gymdeck_backend.concurrency import Background
from gymdeck_backend.experiments.baselines import Baselines
from gymdeck_backend.experiments.comparing.comparisons import Comparisons
from gymdeck_backend.experiments.experiments import Experiments
from gymdeck_backend.experiments.presets import SavedPresets
from gymdeck_backend.experiments.sweeping.driver import Driver
from gymdeck_backend.experiments.sweeping.sweeps import Sweeps
from gymdeck_backend.fleet.control import Control
from gymdeck_backend.fleet.examiner import Examiner
from gymdeck_backend.fleet.jobs import Jobs
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.settings import Settings
from gymdeck_backend.sockets import Socket
from gymdeck_backend.storage.store import Store
from gymdeck_backend.training.attempts import Attempts
from gymdeck_backend.training.planner import Planner
from gymdeck_backend.training.queue import Queue
from gymdeck_backend.training.runs import Runs
from gymdeck_backend.viewing.player import Stage
from gymdeck_backend.viewing.players import Players
from gymdeck_backend.viewing.policies import Policies
from gymdeck_backend.viewing.results import Results
from gymdeck_backend.viewing.updates import Updates


class Services:
    def __init__(self, store: Store, background: Background, lessons: Path) -> None:
        self.store = store
        self.fleet = fleet = Fleet(store)
        self.jobs = jobs = Jobs()
        self.queue = Queue(store, fleet)
        self.attempts = Attempts(store, self.queue, background)
        self.control = Control(fleet, jobs, background, self.attempts.adopt)
        self.examiner = Examiner(fleet, jobs, store.files)
        self.planner = Planner(fleet, jobs)
        self.runs = Runs(store, fleet, jobs, self.queue, self.attempts)
        self.results = Results(store)
        self.policies = Policies(store, fleet, jobs)
        self.updates = Updates(store, self.runs)
        self.players = Players(Stage(store, fleet, jobs, self.attempts, self.policies), background)
        self.viewers: set[Socket] = set()

        self.lessons = lessons
        self.presets = SavedPresets(store, fleet)
        self.baselines = Baselines(store, fleet, jobs, background)
        self.comparisons = Comparisons(store, fleet, self.runs)
        self.experiments = Experiments(
            store, self.planner, self.queue, self.runs, self.comparisons, self.baselines
        )
        driver = Driver(store, fleet, self.planner, self.queue, self.runs, self.experiments)
        self.sweeps = Sweeps(
            store, self.runs, self.comparisons, self.experiments, driver, background
        )


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[Services]:
    store, background = Store(settings.data), Background()
    try:
        services = Services(store, background, settings.data / "lessons")
        await services.fleet.load()
        await services.queue.load()
        await services.attempts.load()
        await services.presets.load()
        await services.baselines.load()
        await services.sweeps.load()
        background.start(services.attempts.dispatch())
        yield services
    finally:
        await background.close()
        store.database.close()
