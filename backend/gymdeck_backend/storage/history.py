"""How a trainer's records, a crash and a new attempt change what is stored of a run.

Each function is one transaction's work.
"""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from gymdeck.messages.jobs import AnyRecord, Batch, Checkpointed, Ended, SnapshotTaken, Started
from gymdeck.messages.runs import RETURN, Status
from gymdeck_backend.storage import runs, series
from gymdeck_backend.storage.tables import Checkpoint, LogRow, RunRow, SnapshotRow

CRASHES = 3


def begin_attempt(session: Session, row: RunRow) -> None:
    """Takes the run back to its checkpoint."""
    checkpoint = row.checkpoint
    series.truncate(session, row.id, checkpoint.series)
    session.execute(
        delete(LogRow).where(
            LogRow.run == row.id, LogRow.id > checkpoint.last_log_line, ~LogRow.permanent
        )
    )
    latest = -1 if checkpoint.latest_snapshot is None else checkpoint.latest_snapshot
    session.execute(delete(SnapshotRow).where(SnapshotRow.run == row.id, SnapshotRow.id > latest))
    row.now, row.solved = checkpoint.now, checkpoint.solved
    row.recent_return, row.steps_per_second = checkpoint.recent_return, None
    row.latest_snapshot, row.best_snapshot = checkpoint.latest_snapshot, checkpoint.best_snapshot
    row.attempt_starts = [*row.attempt_starts, checkpoint.series.get(RETURN, 0)]
    row.status, row.activity, row.acknowledged = "running", "Starting", 0


def apply(session: Session, row: RunRow, record: AnyRecord, payload: bytes) -> None:
    """Files are written before this is called."""
    match record:
        case Started():
            row.versions, row.sources = record.versions, record.sources
        case Batch():
            _apply_batch(session, row, record, series.unpack(payload))
        case SnapshotTaken():
            session.merge(SnapshotRow(run=row.id, id=record.snapshot.id, snapshot=record.snapshot))
            row.latest_snapshot = max(row.latest_snapshot or 0, record.snapshot.id)
            if record.best:
                row.best_snapshot = record.snapshot.id
        case Checkpointed():
            _apply_checkpoint(session, row, record)
        case Ended(outcome="interrupted"):
            end(row, "stopped" if row.stopping else "queued")
        case Ended(outcome="finished" | "stopped" | "failed" as status):
            end(row, status, record.error, record.traceback)
            row.score, row.final_score = record.score, record.final_score
    row.acknowledged = record.number


def crash(session: Session, row: RunRow, cause: str) -> None:
    """The job has gone without an `Ended`. All it recorded stays until the next attempt."""
    going_on = f"goes on from step {row.checkpoint.now.step:,}"
    if row.stopping:
        runs.note(session, row, f"{cause} If the run is resumed, it {going_on}.")
        end(row, "stopped")
        return
    row.crashes += 1
    if row.crashes < CRASHES:
        runs.note(session, row, f"{cause} The run {going_on}.")
        end(row, "queued")
    else:
        runs.note(session, row, cause)
        end(row, "failed", f"{cause} The run has crashed {CRASHES} times without getting further.")


def end(row: RunRow, status: Status, error: str | None = None, trace: str | None = None) -> None:
    row.status, row.error, row.traceback = status, error, trace
    row.activity, row.steps_per_second, row.stopping = None, None, False


def _apply_batch(session: Session, row: RunRow, batch: Batch, rows: series.Rows) -> None:
    if sum(batch.rows.values()) != len(rows):
        raise ValueError("A batch's rows do not match its payload")
    news = {}
    for key, count in batch.rows.items():
        news[key], rows = rows[:count], rows[count:]
    series.append(session, row.id, news)
    session.add_all(LogRow(run=row.id, line=line) for line in batch.log)
    row.now, row.activity, row.solved = batch.now, batch.activity, batch.solved
    row.steps_per_second, row.recent_return = batch.steps_per_second, batch.recent_return


def _apply_checkpoint(session: Session, row: RunRow, record: Checkpointed) -> None:
    before = row.checkpoint.now
    if (record.now.step, record.now.episode) > (before.step, before.episode):
        row.crashes = 0
    row.now = record.now
    row.checkpoint = Checkpoint(
        now=record.now,
        files=record.files,
        series={key: each.length for key, each in series.of_run(session, row.id).items()},
        last_log_line=session.scalar(select(func.max(LogRow.id))) or 0,
        latest_snapshot=row.latest_snapshot,
        best_snapshot=row.best_snapshot,
        recent_return=row.recent_return,
        solved=row.solved,
    )
