"""Series as packed rows of step, episode, seconds and value.

Each batch is stored as a small chunk of its own. Once the small chunks hold `CHUNK` rows they are
merged, so no row is written more than a few times, and a long series is read in few pieces.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, and_, bindparam, delete, insert, select
from sqlalchemy.orm import Session

from gymdeck.messages.runs import LENGTH, RETURN, Axis
from gymdeck_backend.storage.tables import ChunkRow, SeriesRow

Rows = NDArray[np.float64]
STEP, EPISODE, SECONDS, VALUE = range(4)
COLUMNS: dict[Axis, int] = {"step": STEP, "episode": EPISODE, "seconds": SECONDS}
ROW_BYTES = 32
CHUNK = 2048
BLOCK = 16 * CHUNK
"""So many rows are worked on at once. They fit in the processor's cache."""

# Built once, since that takes longer than SQLite needs to answer.
_CHUNKS = (
    select(ChunkRow.stop, ChunkRow.data)
    .where(ChunkRow.run == bindparam("run"), ChunkRow.key == bindparam("key"))
    .where(ChunkRow.stop > bindparam("start"), ChunkRow.stop < bindparam("beyond"))
    .order_by(ChunkRow.stop)
)
_LENGTH = select(SeriesRow.length).where(
    SeriesRow.run == bindparam("run"), SeriesRow.key == bindparam("key")
)


class Stored:
    """A series that is sliced like an array, and read only as far as that needs."""

    def __init__(self, session: Session, run: str, key: str) -> None:
        self._place = session, run, key
        self._length: int = session.scalar(_LENGTH, {"run": run, "key": key}) or 0
        self._first, self._held = 0, unpack(b"")

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> Rows:
        start, stop, _ = part.indices(self._length)
        if start >= stop:
            return self._held[:0]
        if start < self._first or stop > self._first + len(self._held):
            self._first = start - start % CHUNK
            self._held = read(*self._place, self._first, stop + -stop % CHUNK)
        return self._held[start - self._first : stop - self._first]


def unpack(data: bytes) -> Rows:
    return np.frombuffer(data, "<f8").reshape(-1, 4)


def of_run(session: Session, run: str) -> dict[str, SeriesRow]:
    found = session.scalars(select(SeriesRow).where(SeriesRow.run == run).order_by(SeriesRow.key))
    return {each.key: each for each in found}


def read(session: Session, run: str, key: str, start: int = 0, stop: int | None = None) -> Rows:
    beyond = 2**62 if stop is None else stop + CHUNK
    bounds = {"run": run, "key": key, "start": start, "beyond": beyond}
    chunks = session.connection().execute(_CHUNKS, bounds).all()
    rows = unpack(b"".join(data for _, data in chunks))
    first = chunks[-1].stop - len(rows) if chunks else start
    return rows[start - first : None if stop is None else stop - first]


def values(session: Session, run: str, key: str) -> NDArray[np.float64]:
    """The last column alone, without ever holding the others whole."""
    rows = Stored(session, run, key)
    column = np.empty(len(rows))
    for first in range(0, len(rows), BLOCK):
        column[first : first + BLOCK] = rows[first : first + BLOCK][:, VALUE]
    return column


def episodes(session: Session, run: str, start: int, count: int) -> list[NDArray[Any]]:
    """Columns of the episodes after the first `start`: number, step, return, length, seconds."""
    returns, lengths = (read(session, run, key, start, start + count) for key in (RETURN, LENGTH))
    returns, lengths = returns[: len(lengths)], lengths[: len(returns)]
    return [
        np.arange(len(returns)) + start + 1,
        returns[:, STEP].astype(np.int64),
        returns[:, VALUE],
        lengths[:, VALUE].astype(np.int64),
        returns[:, SECONDS],
    ]


def append(session: Session, run: str, news: dict[str, Rows]) -> None:
    known = of_run(session, run)
    chunks = []
    for key, rows in news.items():
        if not len(rows):
            continue
        if key not in known:
            known[key] = SeriesRow(run=run, key=key, length=0)
            session.add(known[key])
        start = known[key].length
        known[key].length += len(rows)
        known[key].newest = float(rows[-1, VALUE])
        if start % CHUNK + len(rows) >= CHUNK:
            start -= start % CHUNK
            rows = np.concatenate([read(session, run, key, start), rows], dtype="<f8")
            session.connection().execute(delete(ChunkRow).where(_after(run, key, start)))
        chunks += _cut(run, key, start, rows)
    if chunks:
        session.connection().execute(insert(ChunkRow), chunks)


def truncate(session: Session, run: str, lengths: dict[str, int]) -> None:
    """Cuts each series back to its length, and removes those that have none."""
    for key, series in of_run(session, run).items():
        length = lengths.get(key, 0)
        start = max(length - 1, 0) // CHUNK * CHUNK
        kept = read(session, run, key, start, length)
        session.connection().execute(delete(ChunkRow).where(_after(run, key, start)))
        if length:
            session.connection().execute(insert(ChunkRow), _cut(run, key, start, kept))
            series.length, series.newest = length, float(kept[-1, VALUE])
        else:
            session.delete(series)


def _after(run: str, key: str, start: int) -> ColumnElement[bool]:
    return and_(ChunkRow.run == run, ChunkRow.key == key, ChunkRow.stop > start)


def _cut(run: str, key: str, start: int, rows: Rows) -> list[dict[str, object]]:
    pieces = {at: rows[at : at + CHUNK] for at in range(0, len(rows), CHUNK)}
    return [
        {"run": run, "key": key, "stop": start + at + len(piece), "data": piece.tobytes()}
        for at, piece in pieces.items()
    ]
