"""The data folder as the rest of the backend uses it."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

from sqlalchemy.orm import Session

from gymdeck_backend.concurrency import Changes
from gymdeck_backend.storage import runs
from gymdeck_backend.storage.database import Database
from gymdeck_backend.storage.files import Files
from gymdeck_backend.storage.tables import RunRow

T = TypeVar("T")


class Store:
    def __init__(self, data: Path) -> None:
        self.database = Database(data / "gymdeck.sqlite")
        self.files = Files(data)
        self.changes = Changes()
        """By run id."""
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def lock(self, run: str) -> asyncio.Lock:
        """Held to change a run, so that its row, its files and its job change as one."""
        return self._locks.setdefault(run, asyncio.Lock())

    async def row(self, run: str) -> RunRow:
        return await self.read(run, lambda _, row: row)

    async def read(self, run: str, work: Callable[[Session, RunRow], T]) -> T:
        return await self.database.read(lambda session: work(session, runs.find(session, run)))

    async def change(
        self, run: str, work: Callable[[Session, RunRow], object], *, durable: bool = True
    ) -> RunRow:
        """Commits `work`, then tells the run's viewers."""

        def transaction(session: Session) -> RunRow:
            row = runs.find(session, run)
            work(session, row)
            return row

        row = await self.database.write(transaction, durable=durable)
        self.changes.announce(run)
        return row
