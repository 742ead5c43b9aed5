"""A trainer's line to the backend. It keeps each record until that is committed there."""

import asyncio
import os
import threading
import time
from collections import deque
from contextlib import suppress
from typing import NoReturn
from urllib.parse import quote

import httpx
import psutil
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from gymdeck.messages.jobs import DISMISSED, AnyRecord, Directive, Ended, Policy, Train, pack
from gymdeck.streams import AWAY
from gymdeck_worker.jobs.connection import Server, read
from gymdeck_worker.jobs.output import Output
from gymdeck_worker.reaper import kill_descendants

_BUFFER_BYTES = 64_000_000
"""Training goes on without a backend until this much is waiting."""
_RETRY_SECONDS = 0.25
_LAST_TRIES = 8
"""To reach the backend, once the worker is leaving."""


def _exit_soon() -> None:
    # Time to close the environments, unless one of them blocks.
    time.sleep(5)
    os._exit(1)


class Uplink:
    def __init__(self, server: Server, job_id: str, task: Train, leaving: threading.Event) -> None:
        self._server, self._job_id, self._run, self._leaving = server, job_id, task.run, leaving
        self.directive = Directive(
            acknowledged=0,
            max_steps_per_second=task.spec.max_steps_per_second,
            watched=False,
            stop=False,
        )
        self.output = Output().take
        self._waiting: deque[tuple[int, bytes]] = deque()
        self._bytes = self._numbered = 0
        self._live: bytes | None = None
        self._dismissed = False
        self._changed = threading.Condition()
        self._http: httpx.Client | None = None
        self._loop, self._news = asyncio.new_event_loop(), asyncio.Event()
        threading.Thread(
            target=self._loop.run_until_complete, args=(self._stay_connected(),), daemon=True
        ).start()

    @property
    def leaving(self) -> bool:
        return self._dismissed or self._leaving.is_set()

    def send(self, record: AnyRecord, payload: bytes = b"") -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._bytes < _BUFFER_BYTES or self._dismissed)
            if self._dismissed:
                return
            record.number = self._numbered = self._numbered + 1
            data = pack(record, payload)
            self._waiting.append((record.number, data))
            self._bytes += len(data)
        self._loop.call_soon_threadsafe(self._news.set)

    def offer(self, policy: Policy, snapshot: bytes) -> None:
        self._live = pack(policy, snapshot)
        self._loop.call_soon_threadsafe(self._news.set)

    def fetch(self, name: str) -> bytes:
        self._http = self._http or self._server.http(timeout=60)
        while True:
            with suppress(httpx.TransportError):
                response = self._http.get(f"/api/runs/{self._run}/checkpoint/{quote(name, '')}")
                if response.status_code == httpx.codes.NOT_FOUND:
                    raise FileNotFoundError(f"The server no longer has the checkpoint's {name}.")
                if response.status_code not in AWAY:
                    return response.raise_for_status().content
            if self.leaving:
                self.abandon()
            time.sleep(_RETRY_SECONDS)

    def drain(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting or self._dismissed)

    def abandon(self) -> NoReturn:
        self.send(Ended(outcome="stopped" if self.directive.stop else "interrupted"))
        self.drain()
        kill_descendants(psutil.Process())
        os._exit(0)

    async def _stay_connected(self) -> None:
        tries = 0
        while not self._dismissed and tries < _LAST_TRIES:
            tries += self._leaving.is_set()
            with suppress(OSError, WebSocketException):
                async with connect(**self._server.socket(f"/ws/jobs/{self._job_id}")) as socket:
                    try:
                        await self._converse(socket)
                    finally:
                        with self._changed:
                            self._dismissed = socket.close_code == DISMISSED
                            self._changed.notify_all()
            await asyncio.sleep(_RETRY_SECONDS)
        with self._changed:
            self._dismissed = True
            self._changed.notify_all()
        _exit_soon()

    async def _converse(self, socket: ClientConnection) -> None:
        self._obey(await socket.recv())
        sender = asyncio.create_task(self._send_from(socket, self.directive.acknowledged))
        try:
            async for data in socket:
                self._obey(data)
        finally:
            sender.cancel()

    def _obey(self, data: str | bytes) -> None:
        directive, _ = read(data)
        assert isinstance(directive, Directive)
        with self._changed:
            self.directive = directive
            while self._waiting and self._waiting[0][0] <= directive.acknowledged:
                self._bytes -= len(self._waiting.popleft()[1])
            self._changed.notify_all()

    async def _send_from(self, socket: ClientConnection, sent: int) -> None:
        with suppress(WebSocketException):
            while True:
                self._news.clear()
                with self._changed:
                    fresh = [each for each in self._waiting if each[0] > sent]
                for sent, data in fresh:  # noqa: B007
                    await socket.send(data)
                live, self._live = self._live, None
                if live:
                    await socket.send(live)
                await self._news.wait()
