"""Launching runs, finding them, and changing their course."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request

from gymdeck import limits
from gymdeck.messages.runs import ForkRequest, ResumeRequest, Run, RunPage, RunUpdate, Status
from gymdeck.messages.spec import Plan, RunRequest
from gymdeck_backend.storage.runs import Selection
from gymdeck_backend.web import archives
from gymdeck_backend.web.context import Backend, while_connected
from gymdeck_backend.web.queries import Limit, Offset

router = APIRouter(prefix="/api", tags=["Runs"])
router.include_router(archives.router)

Sort = Literal[
    "created_at", "-created_at", "name", "-name", "status", "-status", "env", "-env",
    "algorithm", "-algorithm", "steps", "-steps", "score", "-score",
    "final_score", "-final_score", "seconds", "-seconds",
]  # fmt: skip
Filter = Annotated[str, Query(max_length=limits.NAME_CHARACTERS)]


@router.post("/plan")
async def plan_run(body: RunRequest, request: Request, backend: Backend) -> Plan:
    """What this request would run. Launches nothing."""
    return await while_connected(request, backend.planner.plan(body))


@router.post("/runs", status_code=201)
async def create_run(body: RunRequest, request: Request, backend: Backend) -> Run:
    plan = await while_connected(request, backend.planner.plan(body))
    return await backend.runs.launch(plan, body.name, body.tags)


@router.get("/runs")
async def list_runs(
    backend: Backend,
    search: Filter = "",
    status: Annotated[list[Status] | None, Query()] = None,
    env: Filter = "",
    algorithm: Filter = "",
    tag: Filter = "",
    sort: Sort = "-created_at",
    offset: Offset = 0,
    limit: Limit = 100,
) -> RunPage:
    """Each word of `search` must occur in a run's name, id, environment, algorithm or tags."""
    selection = Selection(search, status or [], env, algorithm, tag, sort, offset, limit)
    return await backend.runs.page(selection)


@router.get("/runs/{id}")
async def get_run(id: str, backend: Backend) -> Run:
    return await backend.runs.get(id)


@router.patch("/runs/{id}")
async def update_run(id: str, body: RunUpdate, backend: Backend) -> Run:
    return await backend.runs.update(id, body)


@router.delete("/runs/{id}", status_code=204)
async def delete_run(id: str, backend: Backend) -> None:
    """Ends the run's jobs, and removes all that it has recorded."""
    await backend.runs.delete(id)


@router.post("/runs/{id}/stop")
async def stop_run(id: str, backend: Backend) -> Run:
    """Answers once the run has saved a checkpoint and stopped."""
    return await backend.runs.stop(id)


@router.post("/runs/{id}/resume")
async def resume_run(id: str, backend: Backend, body: ResumeRequest | None = None) -> Run:
    """Goes on from the last checkpoint. A finished run needs a larger budget."""
    return await backend.runs.resume(id, body or ResumeRequest())


@router.post("/runs/{id}/fork", status_code=201)
async def fork_run(
    id: str, request: Request, backend: Backend, body: ForkRequest | None = None
) -> Run:
    """Branches a new run off this one's checkpoint, or off a snapshot's weights."""
    body, forks = body or ForkRequest(), backend.runs.forks
    plan = await while_connected(request, forks.plan(id, body))
    return backend.runs.show(await forks.create(id, body, plan))
