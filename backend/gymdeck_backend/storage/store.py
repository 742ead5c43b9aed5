"""The data folder as the rest of the backend uses it."""

import asyncio
import secrets
import shutil
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import select
from sqlalchemy.orm import Session

from gymdeck_backend.concurrency import Changes
from gymdeck_backend.errors import StorageFailed
from gymdeck_backend.storage import bundles, runs, series, snapshots
from gymdeck_backend.storage.database import FILE, Database
from gymdeck_backend.storage.files import Files
from gymdeck_backend.storage.tables import RunRow

T = TypeVar("T")


class Store:
    def __init__(self, data: Path) -> None:
        self.database = Database(data / FILE)
        self.files = Files(data)
        self.changes = Changes()
        """By run id."""
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def lock(self, run: str) -> asyncio.Lock:
        """Held to change a run, so that its row, its files and its job change as one."""
        return self._locks.setdefault(run, asyncio.Lock())

    @asynccontextmanager
    async def lock_all(self, ids: Collection[str]) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            # In one order, so that two callers never wait for each other.
            for run in sorted(set(ids)):
                await held.enter_async_context(self.lock(run))
            yield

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

    async def change_all(
        self, ids: Collection[str], work: Callable[[Session, RunRow], object]
    ) -> list[RunRow]:
        """As `change`, in order and with one wait for the disk. Runs that are gone are left out."""

        def transaction(session: Session) -> list[RunRow]:
            query = select(RunRow).where(RunRow.id.in_(ids))
            found = {row.id: row for row in session.scalars(query)}
            rows = [found[run] for run in ids if run in found]
            for row in rows:
                work(session, row)
            return rows

        rows = await self.database.write(transaction)
        for row in rows:
            self.changes.announce(row.id)
        return rows

    @asynccontextmanager
    async def staging(self) -> AsyncIterator[Path]:
        """An empty folder, on the same disk as the runs, that is removed afterwards."""
        folder = self.files.staging / secrets.token_hex(8)
        with self.files.explaining():
            folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def admit(self, manifest: bundles.Manifest, folder: Path) -> RunRow:
        run = runs.new_id()
        async with self.lock(run):
            try:
                await asyncio.to_thread(self.files.move_in, folder, manifest.run_files, run)
                await self.database.write(lambda s: bundles.admit(s, run, manifest, folder))
            except Exception:
                await asyncio.to_thread(self.files.remove_run, run)
                raise
            await self.tidy(run)
            return await self.row(run)

    async def tidy(self, run: str) -> None:
        """Removes the files that the run no longer lists, and notes its size. Call it under the
        run's lock, and not while a checkpoint is arriving."""

        def sweep(session: Session, row: RunRow) -> int:
            kept = [each.id for each in snapshots.of_run(session, run)]
            size = self.files.remove_unused(run, row.checkpoint.files, kept)
            rows = sum(each.length for each in series.of_run(session, run).values())
            return size + rows * series.ROW_BYTES

        size = await self.read(run, sweep)
        with suppress(StorageFailed):
            await self.change(run, lambda _, row: setattr(row, "disk_bytes", size), durable=False)
