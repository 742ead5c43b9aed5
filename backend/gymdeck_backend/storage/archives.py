"""A bundle as a zip file. What is read may come from anyone, so all of it is checked."""

import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors
from pydantic import ValidationError

from gymdeck import limits
from gymdeck.messages.base import Message, Refused
from gymdeck.messages.jobs import CHECKPOINT_FILE
from gymdeck.messages.runs import LENGTH, Moment
from gymdeck.messages.spec import RunRequest
from gymdeck_backend.errors import TooLarge
from gymdeck_backend.storage import bundles, series
from gymdeck_backend.storage.bundles import Manifest
from gymdeck_backend.storage.files import Files

MANIFEST = "run.json"
_PIECE_BYTES = 1 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


class _Versioned(Message):
    """What the manifest of every version has."""

    format: int


class _Outlet(io.BytesIO):
    """Takes what `zipfile` writes. It cannot tell its place, so nothing is written twice."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data


def write(manifest: Manifest, folder: Path) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        for name in manifest.files:
            archive.compresslevel = 1 if _shrinks(folder / name) else 0
            with (
                (folder / name).open("rb") as file,
                archive.open(name, "w", force_zip64=True) as to,
            ):
                while piece := file.read(_PIECE_BYTES):
                    to.write(piece)
                    yield outlet.drain()
    yield outlet.drain()


def _shrinks(path: Path) -> bool:
    """By samples from all over the file. Weights are the slowest to deflate, and hardly shrink."""
    size, samples = path.stat().st_size, b""
    with path.open("rb") as file:
        for place in range(0, size, max(size // 32, 1 << 16)):
            file.seek(place)
            samples += file.read(4096)
    return len(zlib.compress(samples, 1)) < 0.8 * len(samples)


def refuse_too_large(size: int, folder: Path) -> None:
    if size > limits.ARCHIVE_BYTES:
        raise TooLarge(f"The archive is larger than the limit of {limits.ARCHIVE_BYTES:,} bytes.")
    if size > (free := shutil.disk_usage(folder).free):
        raise TooLarge(f"The archive needs {size:,} bytes, and the disk has {free:,} left.")


def read(path: Path, files: Files, folder: Path) -> Manifest:
    """Unpacks into `folder`. Only the files that the manifest lists are looked at."""
    try:
        with zipfile.ZipFile(path) as archive:
            # Unpacking and packing again, as a Mac does to downloads, adds a folder around it all.
            names = [name for name in archive.namelist() if name.split("/")[-1] == MANIFEST]
            if len(names) != 1:
                raise _refusal(f"It should hold one {MANIFEST}, as the export of a run does.")
            root = names[0].removesuffix(MANIFEST)
            manifest = _read_manifest(archive, _member(archive, names[0]))
            members = {name: _member(archive, root + name) for name in manifest.files}
            refuse_too_large(sum(each.file_size for each in members.values()), folder)
            for name, member in members.items():
                with archive.open(member) as source:
                    files.write_from(folder / name, source)
    except _DAMAGE as error:
        raise _refusal(f"It cannot be unpacked, and may be incomplete: {error}.") from None
    for name in manifest.files:
        try:
            with safetensors.safe_open(folder / name, "numpy"):
                pass
        except safetensors.SafetensorError:
            raise _refusal(f"{name} is not a safetensors file.") from None
    for key, name in manifest.series_files.items():
        if not _is_series(folder / name, key, manifest.series[key]):
            raise _refusal(f"{name} does not hold the series that {MANIFEST} describes.")
    return manifest


def _refusal(message: str) -> Refused:
    return Refused.because("archive", message)


def _member(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    try:
        member = archive.getinfo(name)
    except KeyError:
        raise _refusal(f"It lacks {name}.") from None
    is_plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if member.flag_bits & 1 or not is_plain or member.header_offset < 0:
        raise _refusal(f"{name} is encrypted, damaged, or compressed otherwise than by deflate.")
    return member


def _read_manifest(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Manifest:
    if member.file_size > limits.MANIFEST_BYTES:
        raise TooLarge(f"{MANIFEST} is larger than the limit of {limits.MANIFEST_BYTES:,} bytes.")
    with archive.open(member) as file:
        text = file.read(limits.MANIFEST_BYTES)
    try:
        if (version := _Versioned.model_validate_json(text).format) > bundles.FORMAT:
            raise _refusal(f"It has format {version}. Upgrade Gymdeck to import it.")
        # Twice, as a number that is not finite can be read, but is stored as null.
        text = Manifest.model_validate_json(text).model_dump_json().encode()
        manifest = Manifest.model_validate_json(text)
        RunRequest.model_validate(manifest.spec.model_dump())
    except ValidationError as error:
        problems = Refused.from_errors(error.errors()[:3])
        raise _refusal(f"{MANIFEST} cannot be read. {str(problems).removeprefix(': ')}") from None
    if fault := _contradiction(manifest):
        raise _refusal(f"{MANIFEST} {fault}.")
    return manifest


def _contradiction(manifest: Manifest) -> str | None:
    checkpoint, ids = manifest.checkpoint, [each.id for each in manifest.snapshots]
    proper = {name for name in checkpoint.files if re.fullmatch(CHECKPOINT_FILE, name)}
    if len(proper) != len(checkpoint.files):
        return "names a checkpoint file that Gymdeck would not write"
    if ids != sorted(set(ids)) or not all(0 <= each < 10**9 for each in ids):
        return "numbers its snapshots wrongly"
    if len(ids) > limits.SNAPSHOTS or len(manifest.files) > limits.ARCHIVE_FILES:
        return f"passes the limit of {limits.SNAPSHOTS} snapshots or {limits.ARCHIVE_FILES:,} files"
    named = {manifest.outcome.best_snapshot, checkpoint.best_snapshot, checkpoint.latest_snapshot}
    if named - {None, *ids}:
        return "refers to a snapshot that it does not list"
    if not all(0 <= rows <= manifest.series.get(key, 0) for key, rows in checkpoint.series.items()):
        return "has a checkpoint that lies beyond its series"
    moments = [manifest.outcome.now, checkpoint.now, *manifest.snapshots]
    if not all(map(_is_possible, moments)):
        return "counts steps, episodes or seconds that no run can have"
    return None


def _is_possible(moment: Moment) -> bool:
    is_time = moment.seconds == 0 or 1e-9 < moment.seconds < limits.STEPS
    return is_time and all(0 <= each <= 2 * limits.STEPS for each in (moment.step, moment.episode))


def _is_series(path: Path, key: str, length: int) -> bool:
    with safetensors.safe_open(path, "numpy") as file:
        rows = file.get_slice("rows") if file.keys() == ["rows"] else None
        if not rows or (rows.get_dtype(), rows.get_shape()) != ("F64", [length, 4]):
            return False
    for start in range(0, length, bundles.ROWS_AT_ONCE):
        part = bundles.read_rows(path, start, min(start + bundles.ROWS_AT_ONCE, length))
        if not np.isfinite(part if key == LENGTH else part[:, : series.VALUE]).all():
            return False
    return True
