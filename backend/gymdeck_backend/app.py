"""The application factory."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from gymdeck import __version__
from gymdeck.messages.base import ErrorBody
from gymdeck.messages.viewers import PlayerCommand, PlayerEvent, RunEvent
from gymdeck_backend.services import Services, running
from gymdeck_backend.settings import Settings
from gymdeck_backend.web import (
    catalog,
    compare,
    experiments,
    fleet,
    pages,
    results,
    runs,
    session,
    sockets,
    sweeps,
)
from gymdeck_backend.web.bodies import JsonBodies
from gymdeck_backend.web.errors import explain_errors
from gymdeck_backend.web.guard import Credentials, Guard

_DESCRIPTION = """Launch runs, read their results, and play their agents.

Three websockets go with these calls. `/ws/runs/{id}?after=` sends each `RunEvent`.
`/ws/runs/{id}/play?snapshot=&seed=` sends each `PlayerEvent`, a frame followed by its JPEG,
and takes a `PlayerCommand`. `/ws/runs/{id}/episode` serves the inspector and the keyboard."""
_SOCKET_MESSAGES: dict[str, Any] = {
    "RunEvent": RunEvent,
    "PlayerEvent": PlayerEvent,
    "PlayerCommand": PlayerCommand,
}


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["security"] = [{"token": []}]
        components = document["components"]
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for name, messages in _SOCKET_MESSAGES.items():
            schema = TypeAdapter(messages).json_schema(
                ref_template="#/components/schemas/{model}",
                mode="validation" if messages is PlayerCommand else "serialization",
            )
            for part, definition in schema.pop("$defs").items():
                if f"{part}-Output" not in components["schemas"]:
                    components["schemas"].setdefault(part, definition)
            components["schemas"][name] = schema
        return document


def create_app(settings: Settings) -> FastAPI:
    """Touches the data folder only once it is served."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Services]]:
        async with running(settings) as services:
            yield {"services": services}

    app = _Api(
        title="Gymdeck",
        version=__version__,
        description=_DESCRIPTION,
        lifespan=lifespan,
        openapi_url=None,
        generate_unique_id_function=lambda route: route.name,
        responses={
            "4XX": {"model": ErrorBody, "description": "The request cannot be served."},
            503: {"model": ErrorBody, "description": "No worker is ready."},
        },
    )
    modules = (session, catalog, runs, results, experiments, compare, sweeps, fleet, sockets, pages)
    for module in modules:
        app.include_router(module.router)
    app.router.default = pages.frontend
    explain_errors(app)
    app.state.credentials = Credentials(settings.token)
    app.add_middleware(JsonBodies)
    app.add_middleware(Guard, settings, app.state.credentials)
    return app
