"""The built frontend, and the API's documentation."""

from pathlib import Path

from fastapi import APIRouter, Request
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from gymdeck_backend.web.guard import API_PATH

STATIC = Path(__file__).parent.parent / "static"
# Windows reads media types from its registry, where other programs often spoil them.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

_DOCS = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Gymdeck API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="../swagger/swagger-ui.css">
<div id="docs"></div>
<script src="../swagger/swagger-ui-bundle.js"></script>
<script src="docs.js"></script>
</html>
"""
_DOCS_SCRIPT = """fetch("openapi.json").then(async (response) => SwaggerUIBundle({
  spec: {...await response.json(), servers: [{url: new URL("..", location).href.slice(0, -1)}]},
  dom_id: "#docs",
  validatorUrl: null,
}));
"""

router = APIRouter(include_in_schema=False)


@router.get("/api/openapi.json")
@router.get("/openapi.json")
async def get_openapi(request: Request) -> Response:
    return JSONResponse(request.app.openapi())


@router.get("/api/docs")
async def get_docs() -> Response:
    return HTMLResponse(_DOCS)


@router.get("/api/docs.js")
async def get_docs_script() -> Response:
    return Response(_DOCS_SCRIPT, media_type="text/javascript")


@router.get("/docs")
async def find_docs() -> Response:
    return RedirectResponse("api/docs")


class _Files(StaticFiles):
    async def check_config(self) -> None:
        """The API works without a built frontend."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        is_asset = Path(path).parts[:1] == ("assets",)
        try:
            response = await super().get_response(path, scope)
        except HTTPException as error:
            if error.status_code != 404 or is_asset or Path(path).suffix in _MEDIA_TYPES:
                raise
            if not (STATIC / "index.html").exists():
                raise HTTPException(404, "The frontend is not built. Run `make install`.") from None
            response = _page(scope["raw_path"].count(b"/") - 1)
        if media_type := _MEDIA_TYPES.get(Path(path).suffix):
            response.headers["Content-Type"] = media_type
        # An asset's name holds the hash of its content.
        caching = "public, max-age=31536000, immutable" if is_asset else "no-cache"
        response.headers["Cache-Control"] = caching
        return response


def _page(depth: int) -> Response:
    """It names its files relative to itself, so it works under any proxy's sub-path."""
    page = (STATIC / "index.html").read_text(encoding="utf-8")
    return HTMLResponse(page.replace('="./', '="./' + "../" * depth))


_files = GZipMiddleware(_Files(directory=STATIC, check_dir=False), compresslevel=5)


async def frontend(scope: Scope, receive: Receive, send: Send) -> None:
    """Answers what no route has: a file, or else the page that knows the frontend's own paths."""
    if scope["type"] != "http" or API_PATH.match(scope["path"].removeprefix(scope["root_path"])):
        raise HTTPException(404, "There is no such call. /api/docs lists them.")
    await _files(scope, receive, send)
