"""A run's snapshots, of which only so many are kept."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gymdeck import limits
from gymdeck.messages.base import Refused
from gymdeck.messages.runs import Snapshot
from gymdeck_backend.errors import Conflict, NoPolicyYet, NotFound
from gymdeck_backend.storage.tables import RunRow, SnapshotRow


def of_run(session: Session, run: str) -> list[Snapshot]:
    query = select(SnapshotRow.snapshot).where(SnapshotRow.run == run).order_by(SnapshotRow.id)
    return list(session.scalars(query))


def find(session: Session, row: RunRow, which: str) -> Snapshot:
    """`which` is `best`, `latest` or an id. Until there is a best, that is the latest."""
    if found := session.get(SnapshotRow, (row.id, _id(row, which.strip().lower() or "best"))):
        return found.snapshot
    raise NotFound(f"The run has no snapshot {which}. It keeps at most {limits.SNAPSHOTS}.")


def add(session: Session, row: RunRow, snapshot: Snapshot, best: bool) -> None:
    session.merge(SnapshotRow(run=row.id, id=snapshot.id, snapshot=snapshot))
    row.latest_snapshot = max(row.latest_snapshot or 0, snapshot.id)
    if best:
        row.best_snapshot = snapshot.id
    # After a crash, the checkpoint's best and last are the run's again.
    spared = {row.best_snapshot, row.checkpoint.best_snapshot, row.checkpoint.latest_snapshot}
    if len(kept := of_run(session, row.id)) > limits.SNAPSHOTS:
        surplus = SnapshotRow.id == least_missed(kept, spared).id
        session.execute(delete(SnapshotRow).where(SnapshotRow.run == row.id, surplus))


def least_missed(kept: Sequence[Snapshot], spared: Collection[int | None]) -> Snapshot:
    """The one whose removal leaves the smallest gap. Never the first or the last."""

    def gap(index: int) -> tuple[int, int]:
        before, after = kept[index - 1], kept[index + 1]
        return after.step - before.step, after.episode - before.episode

    return kept[min((i for i in range(1, len(kept) - 1) if kept[i].id not in spared), key=gap)]


def _id(row: RunRow, which: str) -> int:
    if which.isdecimal() and len(which) < 10:
        return int(which)
    if which not in ("best", "latest"):
        raise Refused.because("snapshot", "Should be `best`, `latest` or a snapshot's id.")
    if row.latest_snapshot is None:
        if row.active:
            raise NoPolicyYet("The run has no policy yet. Try again once it trains.")
        raise Conflict("The run ended before it had a policy.")
    is_best = which == "best" and row.best_snapshot is not None
    return (row.best_snapshot or 0) if is_best else row.latest_snapshot
