"""Exporting a run as one archive, and importing one."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from sqlalchemy.orm import Session

from gymdeck_backend.storage import archives, bundles
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import RunRow
from gymdeck_backend.training.attempts import Attempts


class Transfers:
    def __init__(self, store: Store, attempts: Attempts) -> None:
        self._store = store
        self._attempts = attempts

    @asynccontextmanager
    async def export(self, run: str) -> AsyncIterator[Iterator[bytes]]:
        """The run as it is now, whatever becomes of it while the archive is read."""

        def gather(session: Session, row: RunRow) -> bundles.Manifest:
            manifest = bundles.describe(session, row)
            bundles.lay_out(session, self._store.files, run, manifest, folder)
            return manifest

        await self._attempts.checkpoint_now(run)
        async with self._store.staging() as folder:
            async with self._store.lock(run):
                manifest = await self._store.read(run, gather)
            yield archives.write(manifest, folder)

    async def import_(self, upload: AsyncIterator[bytes], declared: int) -> RunRow:
        """The run gets a new id, and never starts by itself."""
        files = self._store.files
        async with self._store.staging() as folder:
            archives.refuse_too_large(declared, folder)
            with files.explaining(), (path := folder / "upload.zip").open("wb") as file:
                async for piece in upload:
                    await asyncio.to_thread(file.write, piece)
                    if file.tell() > declared:
                        archives.refuse_too_large(file.tell(), folder)
            manifest = await asyncio.to_thread(archives.read, path, files, folder)
            if manifest.outcome.status in ("queued", "running"):
                manifest.outcome.status = "stopped"
            return await self._store.admit(manifest, folder)
