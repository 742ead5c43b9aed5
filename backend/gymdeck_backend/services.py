"""The backend's parts, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gymdeck_backend.concurrency import Background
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
    def __init__(self, store: Store, background: Background) -> None:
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


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[Services]:
    store, background = Store(settings.data), Background()
    try:
        services = Services(store, background)
        await services.fleet.load()
        await services.queue.load()
        await services.attempts.load()
        background.start(services.attempts.dispatch())
        yield services
    finally:
        await background.close()
        store.database.close()
