"""The sockets of viewers, workers and jobs."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter, WebSocket, status

from gymdeck import limits
from gymdeck_backend.sockets import Socket
from gymdeck_backend.web.context import Backend
from gymdeck_backend.web.guard import is_watch_only

router = APIRouter(prefix="/ws")


async def _admit(
    socket: Socket, viewers: set[Socket], serve: Callable[[], Awaitable[None]]
) -> None:
    await socket.accept()
    if len(viewers) >= limits.VIEWERS:
        reason = f"The limit of {limits.VIEWERS} viewers is reached."
        await socket.close(status.WS_1013_TRY_AGAIN_LATER, reason)
        return
    viewers.add(socket)
    try:
        await serve()
    finally:
        viewers.remove(socket)


@router.websocket("/runs/{id}")
async def follow_run(websocket: WebSocket, id: str, backend: Backend, after: str = "") -> None:
    socket = Socket(websocket)
    await _admit(socket, backend.viewers, lambda: backend.updates.serve(socket, id, after))


@router.websocket("/runs/{id}/play")
async def play_run(
    websocket: WebSocket, id: str, backend: Backend, snapshot: str = "", seed: str = ""
) -> None:
    socket = Socket(websocket)
    await _admit(socket, backend.viewers, lambda: backend.players.serve(socket, id, snapshot, seed))


@router.websocket("/runs/{id}/episode")
async def step_through_episode(websocket: WebSocket, id: str, backend: Backend) -> None:
    socket, episodes = Socket(websocket), backend.players.episodes
    query, watcher = dict(websocket.query_params), is_watch_only(websocket)
    await _admit(socket, backend.viewers, lambda: episodes.serve(socket, id, query, watcher))


@router.websocket("/worker")
async def serve_worker(websocket: WebSocket, backend: Backend) -> None:
    await backend.control.serve(Socket(websocket))


@router.websocket("/jobs/{id}")
async def serve_job(websocket: WebSocket, id: str, backend: Backend) -> None:
    if job := backend.jobs.find(id):
        await job.serve(Socket(websocket))
    else:
        await backend.attempts.serve(Socket(websocket), id)
