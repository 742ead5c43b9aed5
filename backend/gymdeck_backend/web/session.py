"""The server's health, and signing a browser in."""

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import Field

from gymdeck.messages.base import Input, Message
from gymdeck.messages.runs import Health, WatchLink
from gymdeck_backend.web.context import Backend
from gymdeck_backend.web.guard import Credentials, is_watch_only, owner_only

router = APIRouter(prefix="/api", tags=["Server"])


class SignIn(Input):
    token: str
    path: str = Field("/", pattern=r"^/[!-:<-~]*$", max_length=1000)
    """Where the browser sees this server. A proxy's other sites do not get the cookie."""


class Session(Message):
    signed_in: bool = True
    watch_only: bool


@router.get("/health", openapi_extra={"security": []})
async def get_health(backend: Backend) -> Health:
    return backend.fleet.health()


@router.get("/session")
async def get_session(request: Request) -> Session:
    """Answers 401 unless the caller has a token or its cookie."""
    return Session(watch_only=is_watch_only(request))


@router.get("/watch-link", dependencies=[Depends(owner_only)])
async def get_watch_link(request: Request) -> WatchLink:
    """The watch-only token. It follows from the server's token, and changes with it."""
    return WatchLink(token=request.app.state.credentials.watcher.token)


@router.post("/session", openapi_extra={"security": []})
async def sign_in(body: SignIn, request: Request, response: Response) -> Session:
    """Trades either token for a cookie."""
    credentials: Credentials = request.app.state.credentials
    if not (key := credentials.of_token(body.token.encode())):
        raise HTTPException(401, "That is not this server's token. `gymdeck serve` prints it.")
    response.set_cookie(
        key.cookie_name,
        key.cookie_value,
        max_age=365 * 24 * 3600,
        httponly=True,
        samesite="strict",
        path=body.path,
        # Behind a proxy, only the browser may know that it speaks HTTPS.
        secure=request.headers.get("origin", request.scope["scheme"]).startswith("https"),
    )
    return Session(watch_only=key.watch_only and is_watch_only(request))
