"""A websocket whose peer may leave at any moment without that being an error."""

from collections.abc import AsyncIterator
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect


class Socket:
    def __init__(self, websocket: WebSocket) -> None:
        self._websocket = websocket

    async def accept(self) -> None:
        with suppress(OSError):
            await self._websocket.accept()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        """Every message, including those that the peer sent just before it left."""
        while (event := await self._websocket.receive())["type"] == "websocket.receive":
            yield event.get("bytes") or (event.get("text") or "").encode()

    async def until_closed(self) -> None:
        async for _ in self:
            pass

    async def send(self, data: str | bytes) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            if isinstance(data, str):
                await self._websocket.send_text(data)
            else:
                await self._websocket.send_bytes(data)

    async def close(self, code: int = 1000, reason: str = "") -> None:
        fitting = reason.encode()[:123].decode(errors="ignore")  # the protocol's limit
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._websocket.close(code, fitting)
