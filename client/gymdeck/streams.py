"""Reading the two sockets: a run's events, and its player's frames."""

import math
import time
from collections.abc import Generator

from pydantic import TypeAdapter
from websockets.exceptions import ConnectionClosedOK

from gymdeck.connection import Connection
from gymdeck.errors import GymdeckError
from gymdeck.messages.runs import Run
from gymdeck.messages.viewers import (
    Control,
    EpisodesEvent,
    Frame,
    PlayerError,
    PlayerEvent,
    RewindEvent,
    RunEvent,
    StatusEvent,
)

AWAY = (None, 502, 503, 504)
"""The status where no server answers, or a reverse proxy's word for that."""
ABSENCE_SECONDS = 60
"""How long a server may be away, as for a restart, before waiting for a result gives up."""
RETRY_SECONDS = 0.25


def has_ended(run: Run) -> bool:
    return run.status not in ("queued", "running")


def run_events(
    connection: Connection, run_path: str, after: str | None, timeout: float | None
) -> Generator[RunEvent, None, None]:
    """Events without end: after a break, it reconnects with the last cursor."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    events: TypeAdapter[RunEvent] = TypeAdapter(RunEvent)
    retries = 0
    while True:
        try:
            with connection.socket(f"/ws{run_path}", after=after) as socket:
                message = socket.recv()
                retries = round(ABSENCE_SECONDS / RETRY_SECONDS)
                while True:
                    event = events.validate_json(message)
                    if isinstance(event, EpisodesEvent | RewindEvent):
                        after = event.cursor
                    yield event
                    try:
                        left = deadline - time.monotonic()
                        message = socket.recv(None if timeout is None else max(left, 0))
                    except TimeoutError:
                        break
                    if left < 0:
                        break
        except GymdeckError as error:
            if error.status not in AWAY or not retries:
                raise
            retries -= 1
            time.sleep(RETRY_SECONDS)
        if time.monotonic() >= deadline:
            raise TimeoutError(f"The run has not ended within {timeout} s.")


def until_ended(events: Generator[RunEvent, None, None]) -> Generator[RunEvent, None, None]:
    """The server sends the status that ends a run after its last episodes."""
    for event in events:
        yield event
        if isinstance(event, StatusEvent) and has_ended(event.run):
            return


def frames(
    connection: Connection, run_path: str, snapshot: str | int, seed: int | None, speed: float
) -> Generator[tuple[Frame, bytes | None], None, None]:
    connection.request("GET", f"/api{run_path}")  # An unknown run is a 404, as elsewhere.
    events: TypeAdapter[PlayerEvent] = TypeAdapter(PlayerEvent)
    with connection.socket(f"/ws{run_path}/play", snapshot=snapshot, seed=seed) as socket:
        if speed != 1:
            socket.send(Control(speed=speed).model_dump_json())
        try:
            while True:
                event = events.validate_json(socket.recv())
                if isinstance(event, PlayerError):
                    raise GymdeckError(event.message, 409)
                yield event, socket.recv(decode=False) if event.image else None
        except ConnectionClosedOK:
            return
