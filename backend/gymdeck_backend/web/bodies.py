"""Reads each request body once, so that routes see only JSON that can be stored and sent on."""

import json
import math
import re

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gymdeck import limits
from gymdeck.messages.base import Refused
from gymdeck_backend.errors import TooLarge
from gymdeck_backend.web.errors import error_response

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_TOO_DEEP = f"Is nested more than {limits.BODY_DEPTH} levels deep."


class JsonBodies:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _is_archive(scope):
            return await self._app(scope, receive, send)
        try:
            body = await _read(Request(scope, receive))
        except (Refused, TooLarge) as error:
            return await error_response(error)(scope, receive, send)
        except ClientDisconnect:
            return None
        # `curl -d` calls its JSON a form.
        MutableHeaders(scope=scope)["content-type"] = "application/json"
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)


def _is_archive(scope: Scope) -> bool:
    return bool(scope["path"].removeprefix(scope.get("root_path", "")) == "/api/runs/import")


async def _read(request: Request) -> bytes:
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > limits.BODY_BYTES:
            raise TooLarge(f"The body is larger than the limit of {limits.BODY_BYTES:,} bytes.")
    if body:
        try:
            _check(json.loads(body), ())
        except RecursionError:
            raise Refused.because("body", _TOO_DEEP) from None
        except ValueError as error:
            raise Refused.because("body", f"Is not valid JSON: {error}.") from None
    return bytes(body)


def _check(value: object, place: tuple[str, ...]) -> None:
    fault = None
    match value:
        case dict() | list() if len(place) >= limits.BODY_DEPTH:
            fault = _TOO_DEEP
        case dict():
            for name, each in value.items():
                _check(name, place)
                _check(each, (*place, name))
        case list():
            for index, each in enumerate(value):
                _check(each, (*place, str(index)))
        case str() if found := _NOT_TEXT.search(value):
            fault = f"Contains U+{ord(found[0]):04X}, which is not text."
        case float() if not math.isfinite(value):
            fault = "Should be a finite number."
        case int() if abs(value) >= 2**63:
            fault = "Is too large: a whole number is limited to 64 bits."
    if fault:
        raise Refused.because(".".join(place) or "body", fault)
