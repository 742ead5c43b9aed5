"""Answers that are files."""

import re
from typing import Any
from urllib.parse import quote

from fastapi import Response

BINARY = "application/octet-stream"


def file_of(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


def attachment(title: str, ending: str) -> dict[str, str]:
    stem = "-".join(re.findall(r"\w+", title))[:60] or "run"
    name = f"{stem}-{ending}"
    plain = re.sub(r"[^A-Za-z0-9.-]", "_", name)
    value = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return {"Content-Disposition": value}
