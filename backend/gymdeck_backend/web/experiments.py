"""Experiments, lessons and spec files."""

import asyncio
import json
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from gymdeck.messages.experiments import (
    Experiment,
    ExperimentHead,
    ExperimentRequest,
    GroupResume,
    Lesson,
    MoreSeeds,
    SpecContent,
    SpecUpload,
)
from gymdeck.specfiles import SpecFile, to_yaml
from gymdeck_backend.experiments.lessons import read_lessons
from gymdeck_backend.web.context import Backend, while_connected
from gymdeck_backend.web.downloads import attachment, file_of
from gymdeck_backend.web.queries import Limit, Offset

router = APIRouter(prefix="/api", tags=["Experiments"])

Format = Literal["yaml", "json"]


@router.post("/experiments", status_code=201)
async def create_experiment(
    body: ExperimentRequest, request: Request, backend: Backend
) -> Experiment:
    design = await while_connected(request, backend.experiments.plan(body))
    return await backend.experiments.launch(design, body.name or body.shared.name, body.seeds)


@router.get("/experiments")
async def list_experiments(
    backend: Backend, offset: Offset = 0, limit: Limit = 50
) -> list[ExperimentHead]:
    """The newest first."""
    return await backend.experiments.heads(offset, limit)


@router.get("/experiments/{id}")
async def get_experiment(id: str, backend: Backend) -> Experiment:
    return await backend.experiments.get(id)


@router.delete("/experiments/{id}", status_code=204)
async def delete_experiment(id: str, backend: Backend) -> None:
    """With all its runs."""
    await backend.experiments.delete(id)


@router.post("/experiments/{id}/stop")
async def stop_experiment(id: str, backend: Backend) -> Experiment:
    await backend.experiments.stop(id)
    return await backend.experiments.get(id)


@router.post("/experiments/{id}/resume")
async def resume_experiment(
    id: str, backend: Backend, body: GroupResume | None = None
) -> Experiment:
    """Its stopped runs go on."""
    await backend.experiments.resume(id, bool(body and body.accept_changed_sources))
    return await backend.experiments.get(id)


@router.post("/experiments/{id}/seeds")
async def add_seeds(id: str, body: MoreSeeds, backend: Backend) -> Experiment:
    await backend.experiments.add_seeds(id, body.seeds)
    return await backend.experiments.get(id)


@router.get("/lessons")
async def list_lessons(backend: Backend) -> list[Lesson]:
    """Ready experiments. Post a lesson's `request` to launch it."""
    return await asyncio.to_thread(read_lessons, backend.lessons)


@router.post("/specs")
async def read_spec_file(body: SpecUpload) -> SpecContent:
    """The request in a YAML or JSON file. Launches nothing."""

    def read() -> SpecContent:
        file = SpecFile(body.name, body.content)
        file.check()
        return SpecContent(kind=file.kind, request=file.request)

    return await asyncio.to_thread(read)


@router.get("/runs/{id}/spec.{format}", **file_of("application/yaml"))
async def download_run_spec(id: str, format: Format, backend: Backend) -> Response:
    """A file that repeats the run."""
    run = await backend.runs.get(id)
    request = {"name": run.name, "tags": run.tags} | run.spec.model_dump(mode="json")
    return await _spec_file(request, format)


@router.get("/experiments/{id}/spec.{format}", **file_of("application/yaml"))
async def download_experiment_spec(id: str, format: Format, backend: Backend) -> Response:
    """A file that repeats the experiment."""
    return await _spec_file(await backend.experiments.request(id), format)


async def _spec_file(request: dict[str, Any], format: Format) -> Response:
    text = json.dumps(request, indent=2, ensure_ascii=False) + "\n"
    if format == "yaml":
        text = await asyncio.to_thread(to_yaml, request)
    headers = attachment(request["name"], f"spec.{format}")
    return Response(text, 200, headers, f"application/{format}")
