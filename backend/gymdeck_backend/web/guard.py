"""Who may ask: the token, the Origin and the Host, for requests and sockets alike."""

import hmac
import ipaddress
import re

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gymdeck_backend.settings import Settings
from gymdeck_backend.web.errors import error_response

API_PATH = re.compile(r"/(api|ws|openapi\.json)(/|$)")
_OPEN = {("GET", "/api/health"), ("POST", "/api/session")}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; "
        "media-src 'self' blob:; font-src 'self' data:; object-src 'none'; base-uri 'self'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Credentials:
    """The token, and the cookie that stands for it in a browser."""

    def __init__(self, token: str) -> None:
        self._token = token.encode()
        # Browsers send a cookie to every port of a host, so each token has a name of its own.
        self.cookie_name = "gymdeck-" + hmac.new(self._token, b"name", "sha256").hexdigest()[:12]
        self.cookie_value = hmac.new(self._token, b"value", "sha256").hexdigest()

    def is_token(self, text: bytes) -> bool:
        return bool(self._token) and hmac.compare_digest(text.strip(), self._token)

    def admit(self, connection: HTTPConnection) -> bool:
        scheme, _, token = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.is_token(token.encode("latin-1"))
        cookie = connection.cookies.get(self.cookie_name, "")
        return hmac.compare_digest(cookie.encode(), self.cookie_value.encode())


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, credentials: Credentials) -> None:
        self._app = app
        self._credentials = credentials
        self._local = _is_loopback(settings.host)
        self._allowed = {_name(each) for each in settings.allowed_hosts}
        self._origins = settings.allowed_hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(HTTPConnection(scope))
        answer = error_response(refusal) if refusal else self._app
        return await answer(scope, receive, send_with_headers)

    def _refusal(self, connection: HTTPConnection) -> HTTPException | None:
        host = connection.headers.get("host", "").lower()
        # Another site can point its own name at 127.0.0.1, and would then count as our origin.
        if self._local and not _is_loopback(_name(host)) and _name(host) not in self._allowed:
            return HTTPException(403, f"Add {_name(host)!r} to GYMDECK_ALLOWED_HOSTS to use it.")
        origin = connection.headers.get("origin")
        if origin is not None and origin.lower().partition("://")[2] not in {host, *self._origins}:
            return HTTPException(403, f"Pages from {origin!r} may not use this server.")
        path = connection.scope["path"].removeprefix(connection.scope.get("root_path", ""))
        is_open = not API_PATH.match(path) or (connection.scope.get("method"), path) in _OPEN
        if is_open or self._credentials.admit(connection):
            return None
        return HTTPException(
            401,
            "The token is missing or wrong. Open the link that `gymdeck serve` prints, "
            "or send `Authorization: Bearer TOKEN`.",
            {"WWW-Authenticate": "Bearer"},
        )


def _name(host: str) -> str:
    return re.sub(r":\d+$", "", host).strip("[]")


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")
