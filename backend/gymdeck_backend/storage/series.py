"""Series as packed rows of step, episode, seconds and value.

Each batch is stored as a small chunk of its own. Once the small chunks hold `CHUNK` rows they are
merged, so no row is written more than a few times, and a long series is read in few pieces.
"""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, and_, delete, insert, select
from sqlalchemy.orm import Session

from gymdeck.messages.runs import LENGTH, RETURN
from gymdeck_backend.storage.tables import ChunkRow, SeriesRow

Rows = NDArray[np.float64]
STEP, EPISODE, SECONDS, VALUE = range(4)
ROW_BYTES = 32
CHUNK = 2048


def unpack(data: bytes) -> Rows:
    return np.frombuffer(data, "<f8").reshape(-1, 4)


def of_run(session: Session, run: str) -> dict[str, SeriesRow]:
    found = session.scalars(select(SeriesRow).where(SeriesRow.run == run).order_by(SeriesRow.key))
    return {each.key: each for each in found}


def read(session: Session, run: str, key: str, start: int = 0, stop: int | None = None) -> Rows:
    query = select(ChunkRow.stop, ChunkRow.data).where(_after(run, key, start))
    if stop is not None:
        query = query.where(ChunkRow.stop < stop + CHUNK)
    chunks = session.connection().execute(query.order_by(ChunkRow.stop)).all()
    rows = unpack(b"".join(data for _, data in chunks))
    first = chunks[-1].stop - len(rows) if chunks else start
    return rows[start - first : None if stop is None else stop - first]


def episodes(
    session: Session, run: str, start: int, count: int
) -> list[tuple[int, int, float, int, float]]:
    """Number, step, return, length and seconds of the episodes after the first `start`."""
    returns, lengths = (read(session, run, key, start, start + count) for key in (RETURN, LENGTH))
    pairs = zip(returns.tolist(), lengths[:, VALUE].tolist(), strict=False)
    return [
        (number, int(row[STEP]), row[VALUE], int(length), row[SECONDS])
        for number, (row, length) in enumerate(pairs, start + 1)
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
