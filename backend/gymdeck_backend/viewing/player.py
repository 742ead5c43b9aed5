"""One Play job: feeding it policies and controls, and its frames to its screens."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from gymdeck.messages.base import Refused
from gymdeck.messages.jobs import Play, Policy
from gymdeck.messages.viewers import Control, Frame, PlayerError
from gymdeck_backend.concurrency import first_of
from gymdeck_backend.errors import ApiError, NoPolicyYet, traceback_of
from gymdeck_backend.fleet.jobs import Jobs, ShortJob
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.storage.store import Store
from gymdeck_backend.training.attempts import Attempts
from gymdeck_backend.viewing.policies import Policies
from gymdeck_backend.viewing.screen import Picture, Screen

LIVE = "live"


@dataclass(frozen=True)
class Stage:
    """What every player needs."""

    store: Store
    fleet: Fleet
    jobs: Jobs
    attempts: Attempts
    policies: Policies


class Player:
    def __init__(self, stage: Stage, run: str, snapshot: str, seed: int | None) -> None:
        self._stage = stage
        self.run = run
        self._snapshot = snapshot
        self._seed = seed
        self.screens: set[Screen] = set()
        self.failed = False
        self._job: ShortJob | None = None
        self._control: Control | None = None
        self._last: Picture | None = None

    def add(self, screen: Screen) -> None:
        self.screens.add(screen)
        if self._last:
            screen.show(self._last)

    def control(self, control: Control) -> None:
        self._control = control
        if self._job:
            self._job.send(control)

    async def play(self) -> None:
        """Until it is cancelled or fails."""
        try:
            await self._play()
        except (ApiError, Refused) as error:
            self.failed = True
            for screen in self.screens:
                screen.fail(PlayerError(message=str(error), traceback=traceback_of(error)))

    async def _play(self) -> None:
        policy = await self._next_policy(None)
        spec = (await self._stage.store.row(self.run)).spec
        worker, imports = await self._stage.fleet.player_for(spec)
        task = Play(spec=spec, seed=self._seed)
        with self._stage.jobs.start(worker, task, imports, self.run) as self._job:
            self._job.send(*policy)
            if self._control:
                self._job.send(self._control)
            if self._snapshot == LIVE:
                await first_of(self._broadcast(self._job), self._follow(self._job, policy))
            else:
                await self._broadcast(self._job)

    async def _broadcast(self, job: ShortJob) -> None:
        async for frame, jpeg in job:
            if isinstance(frame, Frame):
                image = jpeg if frame.image else None
                self._last = Picture(frame.model_dump_json(), image, frame.ended is not None)
                for screen in self.screens:
                    screen.show(self._last)

    async def _follow(self, job: ShortJob, policy: tuple[Policy, bytes]) -> NoReturn:
        with self._stage.attempts.watching(self.run):
            while True:
                policy = await self._next_policy(policy)
                job.send(*policy)

    async def _next_policy(self, current: tuple[Policy, bytes] | None) -> tuple[Policy, bytes]:
        """Waits until the policy to play is another than `current`."""
        with self._stage.store.changes.watch(self.run) as changed:
            while True:
                changed.clear()
                with suppress(NoPolicyYet):
                    if (policy := await self._policy()) != current:
                        return policy
                await changed.wait()

    async def _policy(self) -> tuple[Policy, bytes]:
        attempt = self._stage.attempts.get(self.run)
        if self._snapshot == LIVE and attempt and attempt.policy:
            return attempt.policy
        which = "latest" if self._snapshot == LIVE else self._snapshot
        return (await self._stage.policies.load(self.run, which)).message
