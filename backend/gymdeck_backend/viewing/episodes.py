"""Episodes that go on only as their viewer asks, so that a slow one piles nothing up."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from pydantic import Field, Json, ValidationError

from gymdeck import limits
from gymdeck.messages.base import Input, Refused
from gymdeck.messages.insight import Advance, Recording, Scene, Step, Stress
from gymdeck.messages.jobs import Inspect, pack
from gymdeck.messages.viewers import PlayerError
from gymdeck_backend.concurrency import first_of
from gymdeck_backend.errors import ApiError, Forbidden, JobFailed, Unavailable, traceback_of
from gymdeck_backend.fleet.jobs import ShortJob
from gymdeck_backend.sockets import Socket
from gymdeck_backend.viewing.player import Stage

_COMMANDS_AHEAD = 8


class _Query(Input):
    snapshot: str = "best"
    seed: int = Field(0, ge=0, le=limits.SEED)
    stress: Json[Stress] = Stress()


class Episodes:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._open = 0

    async def serve(self, socket: Socket, run: str, query: dict[str, str], watcher: bool) -> None:
        commands: asyncio.Queue[Advance] = asyncio.Queue()

        # Apart from the relay, so that a viewer who leaves frees even a job that hangs.
        async def listen() -> None:
            async for data in socket:
                if commands.qsize() == _COMMANDS_AHEAD:
                    raise ApiError(f"At most {_COMMANDS_AHEAD} commands may wait for their steps.")
                commands.put_nowait(Advance.model_validate_json(data))

        async def relay(asked: _Query) -> None:
            async with self._start(run, asked, pictures=True) as job:
                async for message, payload in _messages(job, commands.get):
                    await socket.send(pack(message, payload))

        try:
            asked = _Query.model_validate(query)
            if watcher and asked.stress.env_kwargs:
                raise Forbidden("Only the server's owner may change the environment's arguments.")
            await first_of(listen(), relay(asked))
        except ValidationError as error:
            await socket.send(pack(PlayerError(message=str(Refused.from_errors(error.errors())))))
        except (ApiError, Refused) as error:
            await socket.send(pack(PlayerError(message=str(error), traceback=traceback_of(error))))
        await socket.close()

    async def record(self, run: str, snapshot: str, seed: int) -> Recording:
        async def more() -> Advance:
            return Advance(steps=64)

        async with self._start(run, _Query(snapshot=snapshot, seed=seed), pictures=False) as job:
            scene, *steps = [message async for message, _ in _messages(job, more)]
        return Recording.model_validate({"scene": scene, "steps": steps})

    @asynccontextmanager
    async def _start(self, run: str, asked: _Query, pictures: bool) -> AsyncIterator[ShortJob]:
        if self._open >= limits.PLAYERS:
            raise Unavailable(f"The limit of {limits.PLAYERS} open episodes is reached. Try again.")
        self._open += 1
        try:
            policy = await self._stage.policies.load(run, asked.snapshot)
            worker, imports = await self._stage.fleet.player_for(policy.spec)
            task = Inspect(
                spec=policy.spec,
                snapshot=policy.snapshot.id,
                seed=asked.seed,
                stress=asked.stress,
                pictures=pictures,
            )
            with self._stage.jobs.start(worker, task, imports, run) as job:
                job.send(*policy.message)
                yield job
        finally:
            self._open -= 1


async def _messages(
    job: ShortJob, next_command: Callable[[], Awaitable[Advance]]
) -> AsyncIterator[tuple[Scene | Step, bytes]]:
    """To the episode's end. A command is passed on once the one before it has been answered."""
    owed = 2
    async for message, payload in job:
        if not isinstance(message, Scene | Step):
            raise JobFailed(f"The job has sent a {message.type} instead of a step.")
        yield message, payload
        if isinstance(message, Step) and message.ended:
            return
        if not (owed := owed - 1):
            command = await next_command()
            job.send(command)
            owed = command.steps
