"""Who may ask: the token, the Origin and the Host, for requests and sockets alike."""

import hmac
import ipaddress
import re

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gymdeck_backend.errors import Forbidden
from gymdeck_backend.settings import Settings
from gymdeck_backend.web.errors import error_response

API_PATH = re.compile(r"/(api|ws|openapi\.json)(/|$)")
_OPEN = {("GET", "/api/health"), ("POST", "/api/session")}
_WATCH_ONLY = "This link is for watching only. Ask the server's owner to do that."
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


class Key:
    """A token, and the cookie that stands for it in a browser."""

    def __init__(self, token: str, watch_only: bool) -> None:
        self.token, self.watch_only = token, watch_only
        # Browsers send a cookie to every port of a host, so each token has a name of its own.
        self.cookie_name = "gymdeck-" + self.derive("name")[:12]
        self.cookie_value = self.derive("value")

    def derive(self, purpose: str) -> str:
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()


class Credentials:
    """The server's token, and the watch-only one that follows from it."""

    def __init__(self, token: str) -> None:
        owner = Key(token, watch_only=False)
        self.watcher = Key("watch-" + owner.derive("watch")[:32], watch_only=True)
        self._keys = [owner, self.watcher] if token else []

    def of_token(self, text: bytes) -> Key | None:
        matching = (k for k in self._keys if hmac.compare_digest(text.strip(), k.token.encode()))
        return next(matching, None)

    def of(self, connection: HTTPConnection) -> Key | None:
        """A browser that has both cookies is the owner's."""
        scheme, _, token = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.of_token(token.encode("latin-1"))
        for key in self._keys:
            cookie = connection.cookies.get(key.cookie_name, "")
            if hmac.compare_digest(cookie.encode(), key.cookie_value.encode()):
                return key
        return None


def is_watch_only(connection: HTTPConnection) -> bool:
    key = connection.app.state.credentials.of(connection)
    return key is None or key.watch_only


async def owner_only(connection: HTTPConnection) -> None:
    """The dependency of a GET route that is not for watchers. They are refused all others."""
    if is_watch_only(connection):
        raise Forbidden(_WATCH_ONLY)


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
        method = connection.scope.get("method")
        if not API_PATH.match(path) or (method, path) in _OPEN:
            return None
        if key := self._credentials.of(connection):
            only_looks = method in ("GET", "HEAD") if method else path.startswith("/ws/runs/")
            return HTTPException(403, _WATCH_ONLY) if key.watch_only and not only_looks else None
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
