"""A run as one zip file, out and in. Neither way is it held in memory."""

from collections.abc import AsyncIterator, Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect

from gymdeck.messages.runs import Run
from gymdeck_backend.errors import ApiError
from gymdeck_backend.web.context import Backend
from gymdeck_backend.web.downloads import BINARY, attachment, file_of
from gymdeck_backend.web.guard import owner_only

router = APIRouter(dependencies=[Depends(owner_only)])

ZIP = "application/zip"
_BYTES = {"schema": {"type": "string", "format": "binary"}}
_UPLOAD = {"required": True, "content": {BINARY: _BYTES}}


async def _archive(id: str, backend: Backend) -> AsyncIterator[Iterator[bytes]]:
    """As a dependency, it is cleared away however the download ends."""
    async with backend.runs.transfers.export(id) as pieces:
        yield pieces


@router.get("/runs/{id}/archive.zip", **file_of(ZIP))
async def export_run(
    id: str, backend: Backend, pieces: Annotated[Iterator[bytes], Depends(_archive)]
) -> Response:
    """The whole run: spec, curves, log, snapshots and checkpoint."""
    run = await backend.runs.get(id)
    return StreamingResponse(pieces, 200, attachment(run.name, f"{id}.zip"), ZIP)


@router.post("/runs/import", status_code=201, openapi_extra={"requestBody": _UPLOAD})
async def import_run(request: Request, backend: Backend) -> Run:
    """The body is an exported archive. It becomes a new run, which waits to be resumed."""
    declared = int(request.headers.get("content-length", 0))
    try:
        return backend.runs.show(await backend.runs.transfers.import_(request.stream(), declared))
    except ClientDisconnect:
        raise ApiError("The upload was broken off.") from None
