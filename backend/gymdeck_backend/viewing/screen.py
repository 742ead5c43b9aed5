"""One viewer of a player. A slow one skips frames, and holds up nobody else."""

import asyncio
from collections import deque
from dataclasses import dataclass

from gymdeck.messages.viewers import PlayerError
from gymdeck_backend.sockets import Socket

ENDINGS_KEPT = 8


@dataclass(frozen=True)
class Picture:
    """A `Frame` as it is sent, encoded once for all viewers."""

    text: str
    jpeg: bytes | None
    ends_episode: bool


class Screen:
    def __init__(self, socket: Socket) -> None:
        self._socket = socket
        self._newest: Picture | None = None
        self._endings: deque[Picture] = deque(maxlen=ENDINGS_KEPT)
        """An episode's last frame has its result, so no later frame takes its place."""
        self._error: PlayerError | None = None
        self._acknowledges = False
        self._in_flight = False
        self._changed = asyncio.Event()

    def show(self, picture: Picture) -> None:
        self._newest = None if picture.ends_episode else picture
        if picture.ends_episode:
            self._endings.append(picture)
        self._changed.set()

    def fail(self, error: PlayerError) -> None:
        self._error = error
        self._changed.set()

    def shown(self) -> None:
        self._acknowledges, self._in_flight = True, False
        self._changed.set()

    async def send(self) -> None:
        """Until there is an error to end with."""
        while not self._error:
            self._changed.clear()
            if self._in_flight or not (picture := self._take()):
                await self._changed.wait()
                continue
            self._in_flight = self._acknowledges
            await self._socket.send(picture.text)
            if picture.jpeg is not None:
                await self._socket.send(picture.jpeg)
        await self._socket.send(self._error.model_dump_json())

    def _take(self) -> Picture | None:
        if self._endings:
            return self._endings.popleft()
        picture, self._newest = self._newest, None
        return picture
