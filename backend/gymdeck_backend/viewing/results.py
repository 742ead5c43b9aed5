"""Reading what a run has recorded."""

from collections.abc import AsyncIterator
from functools import partial
from itertools import count
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from gymdeck.messages.insight import Diagnosis
from gymdeck.messages.runs import Axis, LogLine, Run, Series, Snapshot
from gymdeck_backend.errors import Conflict, NotFound
from gymdeck_backend.storage import series, snapshots
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import LogRow, RunRow
from gymdeck_backend.viewing import charts, diagnosis
from gymdeck_backend.viewing.tabulation import csv_lines

_CSV_ROWS = 4 * series.CHUNK


class Results:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def keys(self, run: str) -> list[str]:
        return await self._store.read(run, lambda session, _: list(series.of_run(session, run)))

    async def log(self, run: str) -> list[LogLine]:
        query = select(LogRow.line).where(LogRow.run == run).order_by(LogRow.id)
        return await self._store.read(run, lambda session, _: list(session.scalars(query)))

    async def snapshots(self, run: str) -> list[Snapshot]:
        return await self._store.read(run, lambda session, _: snapshots.of_run(session, run))

    async def diagnoses(self, run: Run) -> list[Diagnosis]:
        def examine(session: Session, _: RunRow) -> list[Diagnosis]:
            values = {key: series.values(session, run.id, key) for key in diagnosis.KEYS}
            kept = snapshots.of_run(session, run.id)
            case = diagnosis.Case(run.spec, values, kept, run.steps, run.progress, bool(run.solved))
            return diagnosis.diagnose(case)

        return await self._store.read(run.id, examine)

    async def checkpoint_file(self, run: str, name: str) -> Path:
        path = self._store.files.checkpoint(run, name)
        if name not in (await self._store.row(run)).checkpoint.files or not path.exists():
            raise NotFound(f"The run's checkpoint has no file {name[:100]!r}.")
        return path

    async def series(
        self,
        run: str,
        key: str,
        axis: Axis,
        points: int,
        start: float | None,
        end: float | None,
        window: int,
    ) -> Series:
        def chart(session: Session, _: RunRow) -> Series:
            rows = series.Stored(session, run, key)
            x, y, mean = charts.thin(rows, series.COLUMNS[axis], points, start, end, window)
            return Series(
                key=key,
                count=len(rows),
                x=x.tolist(),
                y=y.tolist(),
                mean=mean.tolist(),
                window=window,
            )

        return await self._store.read(run, chart)

    async def episodes_csv(self, run: str) -> AsyncIterator[bytes]:
        """Read a page at a time, so that a slow download holds no transaction open."""
        attempt = (await self._store.row(run)).attempt

        def page(written: int, session: Session, row: RunRow) -> tuple[int, bytes]:
            if row.still_valid(attempt, written) < written:
                raise Conflict("The run went back to its checkpoint during the download.")
            return row.attempt, csv_lines(*series.episodes(session, run, written, _CSV_ROWS))

        yield b"episode,step,return,length,seconds\n"
        for written in count(0, _CSV_ROWS):
            attempt, lines = await self._store.read(run, partial(page, written))
            yield lines
            if lines.count(b"\n") < _CSV_ROWS:
                return
