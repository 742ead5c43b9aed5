"""The workers, and the queue of runs that wait for them."""

from fastapi import APIRouter
from sqlalchemy import select

from gymdeck.messages.fleet import QueueMove, WorkerInfo
from gymdeck.messages.runs import Run, RunPage
from gymdeck_backend.services import Services
from gymdeck_backend.storage.tables import RunRow
from gymdeck_backend.web.context import Backend
from gymdeck_backend.web.queries import Limit, Offset

router = APIRouter(prefix="/api", tags=["Workers"])


@router.get("/workers")
async def list_workers(backend: Backend) -> list[WorkerInfo]:
    """The connected workers, by name."""
    workers = sorted(backend.fleet.workers, key=lambda each: (each.name, each.id))
    return [each.show(await _runs(backend, list(each.runs))) for each in workers]


@router.get("/queue")
async def list_queue(backend: Backend, offset: Offset = 0, limit: Limit = 100) -> RunPage:
    """The queued runs, the next one first. Each one's `activity` says what it waits for."""
    order = backend.queue.in_order()
    return RunPage(runs=await _runs(backend, order[offset : offset + limit]), total=len(order))


@router.patch("/queue/{id}", status_code=204)
async def move_in_queue(id: str, body: QueueMove, backend: Backend) -> None:
    """Gives a queued run another place."""
    await backend.queue.move(id, body.position)


async def _runs(backend: Services, ids: list[str]) -> list[Run]:
    query = select(RunRow).where(RunRow.id.in_(ids))
    rows = await backend.store.database.read(lambda s: {row.id: row for row in s.scalars(query)})
    return [backend.runs.show(rows[each]) for each in ids if each in rows]
