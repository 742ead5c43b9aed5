"""What can be run, and questions about an environment."""

from fastapi import APIRouter, Request, Response

from gymdeck.messages.catalog import (
    AlgorithmInfo,
    EnvCheck,
    EnvInfo,
    EnvRequest,
    Fit,
    PresetInfo,
    RuleInfo,
    SourceInfo,
    WrapperInfo,
)
from gymdeck.messages.experiments import PresetRequest
from gymdeck_backend.web.context import Backend, while_connected

router = APIRouter(prefix="/api", tags=["Catalog"])


@router.get("/envs")
async def list_envs(backend: Backend) -> list[EnvInfo]:
    return (await backend.fleet.settled_catalog()).envs


@router.get("/algorithms")
async def list_algorithms(backend: Backend) -> list[AlgorithmInfo]:
    return (await backend.fleet.settled_catalog()).algorithms


@router.get("/presets")
async def list_presets(backend: Backend) -> list[PresetInfo]:
    return (await backend.fleet.settled_catalog()).presets


@router.post("/presets", status_code=201)
async def save_preset(body: PresetRequest, backend: Backend) -> PresetInfo:
    return await backend.presets.save(body)


@router.delete("/presets/{id}", status_code=204)
async def delete_preset(id: str, backend: Backend) -> None:
    """Only a saved one."""
    await backend.presets.delete(id)


@router.get("/rules")
async def list_rules(backend: Backend) -> list[RuleInfo]:
    """The baselines that stand beside an experiment's variants."""
    return (await backend.fleet.settled_catalog()).rules


@router.get("/wrappers")
async def list_wrappers(backend: Backend) -> list[WrapperInfo]:
    return (await backend.fleet.settled_catalog()).wrappers


@router.get("/sources")
async def list_sources(backend: Backend) -> list[SourceInfo]:
    """The files and modules that workers import, with the error of each that is broken."""
    return (await backend.fleet.settled_catalog()).sources


@router.post("/fit")
async def fit_env(body: EnvRequest, request: Request, backend: Backend) -> Fit:
    """Which algorithms can learn an environment."""
    return await while_connected(request, backend.examiner.fit(body))


@router.post("/check")
async def check_env(body: EnvRequest, request: Request, backend: Backend) -> EnvCheck:
    """Tries an environment out."""
    return await while_connected(request, backend.examiner.check(body))


@router.get(
    "/picture",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}, 204: {"description": "There is none."}},
)
async def get_picture(env: str, request: Request, backend: Backend) -> Response:
    """A frame of an environment."""
    if picture := await while_connected(request, backend.examiner.picture(env)):
        return Response(picture, 200, {"Cache-Control": "private, max-age=60"}, "image/jpeg")
    return Response(status_code=204)
