"""Searching for better parameters."""

from fastapi import APIRouter, Request

from gymdeck.messages.experiments import GroupResume
from gymdeck.messages.spec import RunRequest
from gymdeck.messages.sweeps import Suggestion, Sweep, SweepHead, SweepRequest
from gymdeck_backend.experiments.sweeping.search import plan_search, suggestions
from gymdeck_backend.web.context import Backend, while_connected
from gymdeck_backend.web.queries import Limit, Offset

router = APIRouter(prefix="/api", tags=["Sweeps"])


@router.post("/ranges")
async def suggest_ranges(body: RunRequest, request: Request, backend: Backend) -> list[Suggestion]:
    """Ranges around this request's parameters, for a sweep."""
    return await while_connected(request, suggestions(body, backend.planner))


@router.post("/sweeps", status_code=201)
async def create_sweep(body: SweepRequest, request: Request, backend: Backend) -> Sweep:
    search = await while_connected(request, plan_search(body, backend.planner))
    return await backend.sweeps.launch(search, body.name or body.start.name)


@router.get("/sweeps")
async def list_sweeps(backend: Backend, offset: Offset = 0, limit: Limit = 50) -> list[SweepHead]:
    """The newest first."""
    return await backend.sweeps.heads(offset, limit)


@router.get("/sweeps/{id}")
async def get_sweep(id: str, backend: Backend) -> Sweep:
    return await backend.sweeps.get(id)


@router.delete("/sweeps/{id}", status_code=204)
async def delete_sweep(id: str, backend: Backend) -> None:
    """With the runs of its trials and of its final."""
    await backend.sweeps.delete(id)


@router.post("/sweeps/{id}/stop")
async def stop_sweep(id: str, backend: Backend) -> Sweep:
    await backend.sweeps.stop(id)
    return await backend.sweeps.get(id)


@router.post("/sweeps/{id}/resume")
async def resume_sweep(id: str, backend: Backend, body: GroupResume | None = None) -> Sweep:
    await backend.sweeps.resume(id, bool(body and body.accept_changed_sources))
    return await backend.sweeps.get(id)
