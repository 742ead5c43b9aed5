"""Runs as TensorBoard event files, in one ZIP archive with a folder for each run.

A file is a row of checksummed records, each a Protocol Buffers `Event`. Scalars need five of its
fields, which is too little to depend on TensorBoard for.
"""

import re
import struct
import zipfile
from collections.abc import Iterator
from typing import IO

import google_crc32c
import numpy as np
from sqlalchemy.orm import Session

from gymdeck.messages.runs import Run
from gymdeck_backend.experiments.comparing.comparisons import Selection
from gymdeck_backend.storage import series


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
    yield _record(_event(began, 0, _field(3, b"brain.Event:2")))
    for key, known in series.of_run(session, run.id).items():
        tag = _field(1, key.encode())
        for first in range(0, known.length, series.CHUNK):
            rows = series.read(session, run.id, key, first, first + series.CHUNK)
            with np.errstate(over="ignore"):
                values = rows[:, series.VALUE].astype("<f4")
            scalars = (_field(5, _field(1, tag + b"\x15" + each.tobytes())) for each in values)
            yield b"".join(
                _record(_event(began + row[series.SECONDS], int(row[series.STEP]), scalar))
                for row, scalar in zip(rows.tolist(), scalars, strict=True)
            )


def _event(wall_time: float, step: int, content: bytes) -> bytes:
    return b"\x09" + struct.pack("<d", wall_time) + b"\x10" + _varint(step) + content


def _field(number: int, content: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _record(event: bytes) -> bytes:
    length = struct.pack("<Q", len(event))
    return length + _checksum(length) + event + _checksum(event)


def _checksum(data: bytes) -> bytes:
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)
