"""A run's socket. Each viewer reads from the database at its own pace, so none is queued for."""

import re
from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from gymdeck.messages.runs import RETURN, Episode, Run
from gymdeck.messages.viewers import EpisodesEvent, MetricsEvent, RewindEvent, StatusEvent
from gymdeck_backend.concurrency import first_of
from gymdeck_backend.errors import NotFound
from gymdeck_backend.sockets import Socket
from gymdeck_backend.storage import series
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import RunRow
from gymdeck_backend.training.runs import Runs

EPISODES_PER_MESSAGE = 1000
BAD_CURSOR = 4400
NO_SUCH_RUN = 4404


@dataclass
class _Position:
    """What a viewer has been sent."""

    attempt: int | None
    """The attempt that was current at the time. `None` skips all that exists."""
    episodes: int = 0
    lengths: dict[str, int] = field(default_factory=dict)

    @classmethod
    def after(cls, cursor: str) -> "_Position | None":
        if cursor in ("", "0", "latest"):
            return cls(None if cursor == "latest" else 0)
        found = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,15})", cursor)
        return cls(int(found[1]), int(found[2])) if found else None

    @property
    def cursor(self) -> str:
        return f"{self.attempt}-{self.episodes}"

    def advance(self, session: Session, row: RunRow) -> tuple[RunRow, list[str], bool]:
        """The next messages, and whether they bring the viewer up to date."""
        known = series.of_run(session, row.id)
        total = known[RETURN].length if RETURN in known else 0
        # One who skips gets a cursor at once, or a reconnection would skip more.
        if skipping := self.attempt is None:
            self.attempt, self.episodes = row.attempt, total
        events: list[RewindEvent | EpisodesEvent | MetricsEvent] = []

        valid = min(total, row.still_valid(self.attempt, self.episodes))
        self.attempt = row.attempt
        if valid < self.episodes:
            self.episodes = valid
            events.append(RewindEvent(cursor=self.cursor, episodes=valid))

        columns = series.episodes(session, row.id, self.episodes, EPISODES_PER_MESSAGE)
        news = list(zip(*(column.tolist() for column in columns), strict=True))
        if news or skipping:
            self.episodes += len(news)
            episodes = [
                Episode(episode=number, step=step, return_=value, length=length, seconds=seconds)
                for number, step, value, length, seconds in news
            ]
            events.append(EpisodesEvent(cursor=self.cursor, episodes=episodes))

        caught_up = len(news) < EPISODES_PER_MESSAGE
        if caught_up:
            grown = [each for key, each in known.items() if each.length > self.lengths.get(key, 0)]
            self.lengths = {key: each.length for key, each in known.items()}
            if grown:
                values = {each.key: each.newest for each in grown}
                events.append(MetricsEvent(step=row.steps, values=values))
        return row, [event.model_dump_json() for event in events], caught_up


class Updates:
    def __init__(self, store: Store, runs: Runs) -> None:
        self._store = store
        self._runs = runs

    async def serve(self, socket: Socket, run: str, after: str) -> None:
        if not (position := _Position.after(after)):
            await socket.close(BAD_CURSOR, "`after` is 0, `latest`, or the cursor of a message.")
            return
        try:
            await first_of(socket.until_closed(), self._feed(socket, run, position))
        except NotFound as error:
            await socket.close(NO_SUCH_RUN, str(error))

    async def _feed(self, socket: Socket, run_id: str, position: _Position) -> None:
        shown: Run | None = None
        with self._store.changes.watch(run_id) as changed:
            while True:
                changed.clear()
                row, messages, caught_up = await self._store.read(run_id, position.advance)
                run = self._runs.show(row)
                is_active = run.status in ("queued", "running")
                if run != shown and (is_active or caught_up):
                    # Viewers leave at a status that ends the run, so that one comes last.
                    place = 0 if is_active and shown is None else len(messages)
                    messages.insert(place, StatusEvent(run=run).model_dump_json())
                    shown = run
                for message in messages:
                    await socket.send(message)
                if caught_up:
                    await changed.wait()
