"""What a run has produced: curves, episodes, its log and its policies."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import FileResponse, StreamingResponse

from gymdeck import limits
from gymdeck.messages.base import AS_COUNT
from gymdeck.messages.insight import Diagnosis, MapQuery, PolicyMap, Recording
from gymdeck.messages.runs import (
    RETURN,
    Axis,
    Evaluation,
    EvaluationRequest,
    LogLine,
    Series,
    Snapshot,
)
from gymdeck_backend.web.context import Backend, while_connected
from gymdeck_backend.web.downloads import BINARY, attachment, file_of
from gymdeck_backend.web.guard import owner_only
from gymdeck_backend.web.queries import Bound, Seed

router = APIRouter(prefix="/api/runs/{id}", tags=["Results"])


@router.get("/keys")
async def list_keys(id: str, backend: Backend) -> list[str]:
    """The keys of the run's series."""
    return await backend.results.keys(id)


@router.get("/series")
async def get_series(
    id: str,
    backend: Backend,
    key: str = RETURN,
    x: Axis = "step",
    points: Annotated[int, Query(ge=1, le=limits.CHART_POINTS), AS_COUNT] = 1000,
    start: Bound = None,
    end: Bound = None,
    window: Annotated[int, Query(ge=1, le=limits.CHART_WINDOW), AS_COUNT] = 100,
) -> Series:
    """At most `points` points (or 7, if that is more) from `start` to `end`. The nearest point
    beyond each bound is among them, so that a line reaches the chart's edge."""
    return await backend.results.series(id, key, x, points, start, end, window)


@router.get("/episodes.csv", **file_of("text/csv"))
async def download_episodes(id: str, backend: Backend) -> Response:
    """Every training episode: `episode,step,return,length,seconds`."""
    run = await backend.runs.get(id)
    lines = backend.results.episodes_csv(id)
    return StreamingResponse(lines, 200, attachment(run.name, "episodes.csv"), "text/csv")


@router.get("/log")
async def get_log(id: str, backend: Backend) -> list[LogLine]:
    return await backend.results.log(id)


@router.get("/snapshots")
async def list_snapshots(id: str, backend: Backend) -> list[Snapshot]:
    return await backend.results.snapshots(id)


@router.get("/snapshots/{snapshot}", **file_of(BINARY))
async def download_snapshot(id: str, snapshot: str, backend: Backend) -> Response:
    """A policy as a safetensors file. `snapshot` is `best`, `latest` or an id."""
    policy = await backend.policies.load(id, snapshot)
    ending = f"snapshot-{policy.snapshot.id}.safetensors"
    return Response(policy.data, 200, attachment(policy.run_name, ending), BINARY)


@router.get("/checkpoint/{name}", dependencies=[Depends(owner_only)], **file_of(BINARY))
async def download_checkpoint_file(id: str, name: str, backend: Backend) -> Response:
    """A file of the newest checkpoint, for the job that resumes the run."""
    response = FileResponse(await backend.results.checkpoint_file(id, name), media_type=BINARY)
    response.chunk_size = 1 << 22  # each read is a trip to a thread, and a memory has gigabytes
    return response


@router.post("/evaluate")
async def evaluate_run(
    id: str, request: Request, backend: Backend, body: EvaluationRequest | None = None
) -> Evaluation:
    """Plays episodes with a snapshot, without exploration, and under stress if any is given."""
    body = body or EvaluationRequest()
    policy = await backend.policies.load(id, str(body.snapshot))
    work = backend.policies.evaluate(policy, body)
    return await while_connected(request, work)


@router.get("/video.mp4", **file_of("video/mp4"))
async def download_video(
    id: str,
    request: Request,
    backend: Backend,
    snapshot: str = "best",
    seed: Seed = 0,
) -> Response:
    """One episode. `snapshot` is `best`, `latest` or an id."""
    policy = await backend.policies.load(id, snapshot)
    video = await while_connected(request, backend.policies.film(policy, seed))
    return Response(video, 200, attachment(policy.run_name, f"seed-{seed}.mp4"), "video/mp4")


@router.get("/policy.onnx", **file_of(BINARY))
async def download_onnx(
    id: str, request: Request, backend: Backend, snapshot: str = "best"
) -> Response:
    """A neural policy, with its normalisation and action scaling. Needs the `onnx` extra."""
    policy = await backend.policies.load(id, snapshot)
    model = await while_connected(request, backend.policies.onnx(policy))
    ending = f"snapshot-{policy.snapshot.id}.onnx"
    return Response(model, 200, attachment(policy.run_name, ending), BINARY)


@router.get("/episode")
async def record_episode(
    id: str,
    request: Request,
    backend: Backend,
    snapshot: str = "best",
    seed: Seed = 0,
) -> Recording:
    """One episode, with what the policy saw, chose and expected at each step."""
    return await while_connected(request, backend.players.episodes.record(id, snapshot, seed))


@router.get("/snapshots/{snapshot}/map")
async def get_map(
    id: str, snapshot: str, query: Annotated[MapQuery, Query()], request: Request, backend: Backend
) -> PolicyMap:
    """The policy's actions and values over a grid world, or over two numbers that it observes."""
    policy = await backend.policies.load(id, snapshot)
    return await while_connected(request, backend.policies.map(policy, query))


@router.get("/diagnoses")
async def list_diagnoses(id: str, backend: Backend) -> list[Diagnosis]:
    """What the run's curves show to have gone wrong, each with a fork that may mend it."""
    return await backend.results.diagnoses(await backend.runs.get(id))
