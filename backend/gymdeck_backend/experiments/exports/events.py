"""Runs as TensorBoard event files, in one ZIP archive with a folder for each run.

A file is a row of checksummed records, each a Protocol Buffers `Event`. Scalars need five of its
fields, which is too little to depend on TensorBoard for.
"""

import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import google_crc32c
import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from gymdeck.messages.runs import Run
from gymdeck_backend.experiments.comparing.comparisons import Selection
from gymdeck_backend.storage import series
from gymdeck_backend.viewing.charts import Values

_ROWS_AT_ONCE = 4 * series.CHUNK

Bytes = NDArray[np.uint8]
"""A row of bytes for each event."""


def write_events(session: Session, selection: Selection, target: IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for cohort in selection.cohorts:
            label = "-".join(re.findall(r"\w+(?:\.\w+)*", cohort.label))[:80] or "runs"
            for run in cohort.runs:
                began = int(run.created_at.timestamp())
                name = f"{label}/seed-{run.spec.seed}-{run.id}/events.out.tfevents.{began}.gymdeck"
                with archive.open(name, "w", force_zip64=True) as file:
                    for records in _records(session, run):
                        file.write(records)


def _records(session: Session, run: Run) -> Iterator[bytes]:
    began = run.created_at.timestamp()
    yield _framed(_events(np.array([began]), np.zeros(1), _field(3, b"brain.Event:2")))
    for key, known in series.of_run(session, run.id).items():
        # The value's four bytes come last, so all before them is alike in a series' events.
        scalar = _field(5, _field(1, _field(1, key.encode()) + b"\x15" + bytes(4)))[:-4]
        for first in range(0, known.length, _ROWS_AT_ONCE):
            steps, _, seconds, values = series.read(
                session, run.id, key, first, first + _ROWS_AT_ONCE
            ).T
            yield _framed(_events(began + seconds, steps, scalar, _encoded(values, "<f4")))


def _events(wall_times: Values, steps: Values, *content: bytes | Bytes) -> Bytes:
    # Each step takes five bytes, as a varint may, so that the events are equally long.
    digits = steps.astype(np.int64)[:, None] >> np.arange(0, 35, 7) & 127
    varints = (digits | [128, 128, 128, 128, 0]).astype(np.uint8)
    return _joined(len(steps), b"\x09", _encoded(wall_times, "<f8"), b"\x10", varints, *content)


def _framed(events: Bytes) -> bytes:
    length = _encoded(np.array([events.shape[1]]), "<u8")
    head = length.tobytes() + _checksums(length).tobytes()
    return _joined(len(events), head, events, _checksums(events)).tobytes()


def _checksums(rows: Bytes) -> Bytes:
    pieces = rows.view(f"V{rows.shape[1]}").ravel().tolist()
    crc = np.fromiter(map(google_crc32c.value, pieces), np.uint32, len(rows))
    return _encoded((crc >> 15 | crc << 17) + np.uint32(0xA282EAD8), "<u4")


def _encoded(numbers: NDArray[Any], kind: str) -> Bytes:
    with np.errstate(over="ignore"):
        return numbers.astype(kind)[:, None].view(np.uint8)


def _joined(count: int, *parts: bytes | Bytes) -> Bytes:
    """Plain bytes go into every row."""
    rows = [np.frombuffer(part, np.uint8) if isinstance(part, bytes) else part for part in parts]
    return np.hstack([np.broadcast_to(each, (count, each.shape[-1])) for each in rows]).copy("C")


def _field(number: int, content: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
