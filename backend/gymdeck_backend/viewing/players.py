"""The player's socket: who shares a live stream, and who has a player of their own."""

import asyncio

from pydantic import Field, TypeAdapter, ValidationError

from gymdeck import limits
from gymdeck.messages.base import Input, Refused
from gymdeck.messages.viewers import PlayerCommand, PlayerError, Shown
from gymdeck_backend.concurrency import Background, first_of
from gymdeck_backend.errors import Unavailable
from gymdeck_backend.sockets import Socket
from gymdeck_backend.viewing.episodes import Episodes
from gymdeck_backend.viewing.player import LIVE, Player, Stage
from gymdeck_backend.viewing.screen import Screen

_COMMAND: TypeAdapter[PlayerCommand] = TypeAdapter(PlayerCommand)


class _Query(Input):
    seed: int | None = Field(ge=0, le=limits.SEED)


class Players:
    def __init__(self, stage: Stage, background: Background) -> None:
        self._stage = stage
        self._background = background
        self._playing: dict[Player, asyncio.Task[None]] = {}
        self._shared: dict[str, Player] = {}
        self.episodes = Episodes(stage)

    async def serve(self, socket: Socket, run: str, snapshot: str, seed: str) -> None:
        screen = Screen(socket)

        async def obey() -> None:
            try:
                query = _Query.model_validate({"seed": seed.strip() or None})
                await self._obey(
                    socket, screen, run, snapshot.strip().lower() or "best", query.seed
                )
                return
            except ValidationError as error:
                screen.fail(PlayerError(message=str(Refused.from_errors(error.errors()))))
            except Unavailable as error:
                screen.fail(PlayerError(message=str(error)))
            await socket.until_closed()

        await first_of(obey(), screen.send())
        await socket.close()

    async def _obey(
        self, socket: Socket, screen: Screen, run: str, snapshot: str, seed: int | None
    ) -> None:
        is_shared = snapshot == LIVE and seed is None
        player = self._share(run) if is_shared else self._start(run, snapshot, seed)
        player.add(screen)
        try:
            async for data in socket:
                command = _COMMAND.validate_json(data)
                if isinstance(command, Shown):
                    screen.shown()
                    continue
                if is_shared:
                    player, is_shared = self._make_private(player, screen), False
                player.control(command)
        finally:
            player.screens.discard(screen)
            if not player.screens:
                self._playing.pop(player).cancel()
                if self._shared.get(run) is player:
                    del self._shared[run]

    def _share(self, run: str) -> Player:
        if run not in self._shared or self._shared[run].failed:
            self._shared[run] = self._start(run, LIVE, None)
        return self._shared[run]

    def _make_private(self, shared: Player, screen: Screen) -> Player:
        if shared.screens == {screen}:
            # Its only viewer keeps it, and so pauses the very episode that is on screen.
            if self._shared.get(shared.run) is shared:
                del self._shared[shared.run]
            return shared
        private = self._start(shared.run, LIVE, None)
        shared.screens.remove(screen)
        private.add(screen)
        return private

    def _start(self, run: str, snapshot: str, seed: int | None) -> Player:
        if len(self._playing) >= limits.PLAYERS:
            raise Unavailable(f"The limit of {limits.PLAYERS} players is reached. Close another.")
        player = Player(self._stage, run, snapshot, seed)
        self._playing[player] = self._background.start(player.play())
        return player
