"""The server's health, and signing a browser in."""

from fastapi import APIRouter, HTTPException, Request, Response

from gymdeck.messages.base import Input, Message
from gymdeck.messages.runs import Health
from gymdeck_backend.web.context import Backend
from gymdeck_backend.web.guard import Credentials

router = APIRouter(prefix="/api", tags=["Server"])


class SignIn(Input):
    token: str


class Session(Message):
    signed_in: bool = True


@router.get("/health", openapi_extra={"security": []})
async def get_health(backend: Backend) -> Health:
    return backend.fleet.health()


@router.get("/session")
async def get_session() -> Session:
    """Answers 401 unless the caller has the token or its cookie."""
    return Session()


@router.post("/session", openapi_extra={"security": []})
async def sign_in(body: SignIn, request: Request, response: Response) -> Session:
    """Trades the token for a cookie."""
    credentials: Credentials = request.app.state.credentials
    if not credentials.is_token(body.token.encode()):
        raise HTTPException(401, "That is not this server's token. `gymdeck serve` prints it.")
    response.set_cookie(
        credentials.cookie_name,
        credentials.cookie_value,
        max_age=365 * 24 * 3600,
        httponly=True,
        samesite="strict",
        secure=request.scope["scheme"] == "https",
    )
    return Session()
