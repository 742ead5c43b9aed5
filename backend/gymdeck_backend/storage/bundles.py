"""A run outside the database: a manifest, and a folder of safetensors files.

A fork is a bundle that is cut short and admitted again. An archive is a bundle in a zip file.
"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import safetensors
import safetensors.numpy
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from gymdeck.messages.base import Message
from gymdeck.messages.runs import LogLine, Moment, Parent, Snapshot, Status
from gymdeck.messages.spec import Name, Plan, RunSpec, Tags
from gymdeck_backend.storage import runs, series, snapshots
from gymdeck_backend.storage.files import Files
from gymdeck_backend.storage.tables import Checkpoint, LogRow, RunRow, SnapshotRow

FORMAT = 1
ROWS_AT_ONCE = 64 * series.CHUNK


class Entry(Message):
    line: LogLine
    permanent: bool


class Outcome(Message):
    """The columns of a run that a bundle carries as they are."""

    status: Status
    now: Moment
    recent_return: float | None = None
    score: float | None = None
    final_score: float | None = None
    solved: Moment | None = None
    best_snapshot: int | None = None
    error: str | None = None
    traceback: str | None = None
    versions: dict[str, str] = {}
    sources: dict[str, str] = {}
    parent: Parent | None = None


class Manifest(Message):
    format: int = FORMAT
    name: Name
    tags: Tags
    created_at: datetime
    spec: RunSpec
    outcome: Outcome
    attempts: Annotated[int, Field(ge=0, le=100_000)]
    """Checkpoint files are named after their attempt, so the count must go on from here."""
    checkpoint: Checkpoint
    """Its `last_log_line` is the number of entries of `log` that it covers."""
    series: dict[str, int]
    """The length of each."""
    snapshots: list[Snapshot]
    log: list[Entry]

    @property
    def series_files(self) -> dict[str, str]:
        """By key. A key is the user's text, and so is no file name."""
        return {key: f"series/{index}.safetensors" for index, key in enumerate(self.series)}

    @property
    def run_files(self) -> list[str]:
        """Those that lie in a run's own folder, under the same names."""
        kept = [f"snapshots/{each.id}.safetensors" for each in self.snapshots]
        return kept + [f"checkpoint/{name}" for name in self.checkpoint.files]

    @property
    def files(self) -> list[str]:
        return [*self.series_files.values(), *self.run_files]


def describe(session: Session, row: RunRow) -> Manifest:
    log = session.scalars(select(LogRow).where(LogRow.run == row.id).order_by(LogRow.id)).all()
    covered = sum(each.id <= row.checkpoint.last_log_line for each in log)
    return Manifest(
        name=row.name,
        tags=row.tags,
        created_at=row.created_at,
        spec=row.spec,
        outcome=Outcome.model_validate(row, from_attributes=True),
        attempts=row.attempt,
        checkpoint=row.checkpoint.model_copy(update={"last_log_line": covered}),
        series={key: each.length for key, each in series.of_run(session, row.id).items()},
        snapshots=snapshots.of_run(session, row.id),
        log=[Entry(line=each.line, permanent=each.permanent) for each in log],
    )


def lay_out(session: Session, files: Files, run: str, manifest: Manifest, folder: Path) -> None:
    """Puts what the manifest lists into `folder`. Call it under the run's lock."""
    for key, name in manifest.series_files.items():
        rows = series.read(session, run, key, stop=manifest.series[key])
        files.write_part(folder / name, 0, safetensors.numpy.save({"rows": rows}))
    for name in manifest.run_files:
        files.share(files.folder(run) / name, folder / name)


def admit(session: Session, run: str, manifest: Manifest, folder: Path) -> None:
    """Writes the bundle's rows, as a new run."""
    row = runs.create(session, Plan(spec=manifest.spec), manifest.name, manifest.tags, run)
    for name, value in manifest.outcome:
        setattr(row, name, value)
    row.created_at = manifest.created_at.replace(tzinfo=None)
    row.attempt_starts = [0] * manifest.attempts
    row.latest_snapshot = max((each.id for each in manifest.snapshots), default=None)
    session.add_all(SnapshotRow(run=row.id, id=one.id, snapshot=one) for one in manifest.snapshots)
    log = [LogRow(run=row.id, line=each.line, permanent=each.permanent) for each in manifest.log]
    session.add_all(log)
    session.flush()
    last = max((each.id for each in log[: manifest.checkpoint.last_log_line]), default=0)
    row.checkpoint = manifest.checkpoint.model_copy(update={"last_log_line": last})
    for key, name in manifest.series_files.items():
        for start in range(0, length := manifest.series[key], ROWS_AT_ONCE):
            rows = read_rows(folder / name, start, min(start + ROWS_AT_ONCE, length))
            series.append(session, row.id, {key: rows})


def read_rows(path: Path, start: int, stop: int) -> series.Rows:
    with safetensors.safe_open(path, "numpy") as file:
        rows: series.Rows = file.get_slice("rows")[start:stop]
    return rows
