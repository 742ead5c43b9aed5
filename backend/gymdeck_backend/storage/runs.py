"""Making, finding and listing the rows of runs."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from gymdeck.messages.runs import LogLine, Status
from gymdeck.messages.spec import Plan, RunSpec
from gymdeck_backend.errors import NotFound
from gymdeck_backend.storage.tables import LogRow, RunRow

# No vowels, so an id spells no word, and no digit first, so nothing takes one for a number.
_LETTERS = "bcdfghjkmnpqrstvwxz"
_last_time = datetime.min


@dataclass(frozen=True)
class Selection:
    search: str
    statuses: list[Status]
    env: str
    algorithm: str
    tag: str
    sort: str
    offset: int
    limit: int


def utc_now() -> datetime:
    """Without its zone, as SQLite returns it. Always later than the last: the queue goes by it,
    and a coarse clock would give a whole experiment's runs the same."""
    global _last_time
    _last_time = max(datetime.now(UTC).replace(tzinfo=None), _last_time + timedelta.resolution)
    return _last_time


def find(session: Session, run: str) -> RunRow:
    if row := session.get(RunRow, run):
        return row
    raise NotFound(
        f"There is no run {run[:100]!r}. It may have been deleted, or that is not its id."
    )


def new_id() -> str:
    rest = (secrets.choice(_LETTERS + "23456789") for _ in range(8))
    return secrets.choice(_LETTERS) + "".join(rest)


def create(session: Session, plan: Plan, name: str, tags: list[str], run: str = "") -> RunRow:
    return add(session, [(new_row(plan.spec, name, tags, run), plan.notes)])[0]


def new_row(spec: RunSpec, name: str, tags: list[str], run: str = "") -> RunRow:
    now = utc_now()
    row = RunRow(
        id=run or new_id(),
        status="queued",
        created_at=now,
        queued_at=now,
        env=spec.env,
        algorithm=spec.algorithm,
        spec=spec,
    )
    label(row, name, tags)
    return row


def add(session: Session, launches: Sequence[tuple[RunRow, list[str]]]) -> list[RunRow]:
    """New rows, each with its plan's notes. Many take little longer than one."""
    rows = [row for row, _ in launches]
    session.add_all(rows)
    session.flush()
    for row, notes in launches:
        for text in notes:
            note(session, row, text)
    return rows


def label(row: RunRow, name: str, tags: list[str]) -> None:
    row.name, row.tags = name, list(dict.fromkeys(tags))
    row.search_text = " ".join([row.id, name, row.env, row.algorithm, *tags]).casefold()


def note(session: Session, row: RunRow, text: str) -> None:
    """Adds a log line that stays when the run goes back to its checkpoint."""
    line = LogLine(**row.now.model_dump(), kind="note", text=text)
    session.add(LogRow(run=row.id, line=line, permanent=True))


def with_status(session: Session, status: Status) -> list[RunRow]:
    query = select(RunRow).where(RunRow.status == status).order_by(RunRow.queued_at)
    return list(session.scalars(query))


def page(session: Session, selection: Selection) -> tuple[list[RunRow], int]:
    """The selected rows, and how many there are on all pages."""
    conditions = _conditions(selection)
    column = RunRow.__table__.c[selection.sort.removeprefix("-")]
    key = column.collate("NOCASE") if column.name in ("name", "env", "algorithm") else column
    order = key.desc() if selection.sort.startswith("-") else key.asc()
    # Sorting ids alone spares SQLite from carrying every spec through the sort.
    ids = session.scalars(
        select(RunRow.id)
        .where(*conditions)
        .order_by(order.nulls_last(), RunRow.created_at.desc(), RunRow.id)
        .offset(selection.offset)
        .limit(selection.limit)
    ).all()
    rows = {row.id: row for row in session.scalars(select(RunRow).where(RunRow.id.in_(ids)))}
    total = session.scalar(select(func.count()).select_from(RunRow).where(*conditions))
    return [rows[each] for each in ids], total or 0


def _conditions(selection: Selection) -> list[ColumnElement[bool]]:
    words = selection.search.casefold().split()
    conditions = [func.instr(RunRow.search_text, word) > 0 for word in words]
    if selection.statuses:
        conditions.append(RunRow.status.in_(set(selection.statuses)))
    for column, name in ((RunRow.env, selection.env), (RunRow.algorithm, selection.algorithm)):
        if name.strip():
            conditions.append(column.collate("NOCASE") == name.strip())
    if tag := selection.tag.strip():
        tags = func.json_each(RunRow.tags).table_valued("value")
        conditions.append(select(tags).where(tags.c.value == tag).exists())
    return conditions
