"""How a trainer's records, a crash and a new attempt change what is stored of a run.

Each function is one transaction's work.
"""

from typing import NamedTuple

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from gymdeck.messages.jobs import AnyRecord, Batch, Checkpointed, Ended, SnapshotTaken, Started
from gymdeck.messages.runs import RETURN, Status
from gymdeck_backend.storage import runs, series, snapshots
from gymdeck_backend.storage.tables import Checkpoint, LogRow, RunRow, SnapshotRow

CRASHES = 3
KILLS = 8
"""The same for a job that is killed from outside: by a person, or for want of memory."""
LOST_WORKERS = 6
SUSPECT_AFTER = 2


class Loss(NamedTuple):
    """Why a job has gone without an `Ended`."""

    cause: str
    tolerated: int | None = None
    """So many crashes without progress fail the run. `None` if the job has not crashed."""
    with_worker: bool = False


def is_suspect(row: RunRow) -> bool:
    """It may be what ends its workers."""
    return row.lost_workers >= SUSPECT_AFTER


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


def apply(session: Session, row: RunRow, record: AnyRecord, payload: bytes, parting: bool) -> None:
    """Files are written before this is called. `parting` says that the job's worker is going."""
    match record:
        case Started():
            row.versions, row.sources = record.versions, record.sources
        case Batch():
            _apply_batch(session, row, record, series.unpack(payload))
        case SnapshotTaken():
            snapshots.add(session, row, record.snapshot, record.best)
        case Checkpointed():
            _apply_checkpoint(session, row, record)
            row.lost_workers = row.lost_workers if parting else 0
        case Ended(outcome="interrupted"):
            if row.stopping:
                end(row, "stopped")
            else:
                _lose_worker(row)
        case Ended(outcome="finished" | "stopped" | "failed" as status):
            end(row, status, record.error, record.traceback)
            row.score, row.final_score = record.score, record.final_score
    row.acknowledged = record.number


def crash(session: Session, row: RunRow, loss: Loss) -> None:
    """All that the job has recorded stays until the next attempt."""
    cause, tolerated, with_worker = loss
    going_on = f"goes on from step {row.checkpoint.now.step:,}"
    if row.stopping:
        runs.note(session, row, f"{cause} If the run is resumed, it {going_on}.")
        end(row, "stopped")
        return
    if with_worker:
        _lose_worker(row)
        runs.note(session, row, f"{cause} The run {going_on}." if row.active else cause)
        return
    row.crashes += tolerated is not None
    if tolerated is None or row.crashes < tolerated:
        runs.note(session, row, f"{cause} The run {going_on}.")
        end(row, "queued")
    else:
        runs.note(session, row, cause)
        error = f"{cause} The run has crashed {row.crashes} times without getting further."
        if tolerated == KILLS:
            error += " Its worker may be out of memory."
        end(row, "failed", error)


def end(row: RunRow, status: Status, error: str | None = None, trace: str | None = None) -> None:
    row.status, row.error, row.traceback = status, error, trace
    row.activity, row.steps_per_second, row.stopping = None, None, False


def _lose_worker(row: RunRow) -> None:
    row.lost_workers += 1
    if row.lost_workers < LOST_WORKERS:
        end(row, "queued")
        return
    error = (
        f"The run has lost its worker {row.lost_workers} times in a row, each time before it got "
        "anywhere. Its environment may be ending the worker's process, or using up the machine's "
        "memory. The worker's output may say more. The run can be resumed."
    )
    end(row, "failed", error)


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
