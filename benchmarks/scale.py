"""The server under long runs, many runs, many viewers and none: python -m benchmarks.scale

Requests go through a real `gymdeck serve`, and none is repeated: each figure is the slowest of a
few different requests, the first included. Exits with 1 if a target is missed.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from functools import partial
from typing import Any, NamedTuple

from websockets.asyncio.client import ClientConnection, connect

from benchmarks import simulated
from benchmarks.browser import chromium, signed_in
from gymdeck.messages.viewers import Shown
from tests.harness import Server, wait_for

RUNS, PAGE, VIEWERS = 10_000, 50, 50
WATCH_SECONDS, IDLE_SECONDS = 5, 12


class Row(NamedTuple):
    what: str
    value: float
    unit: str
    target: float
    at_least: bool = False

    @property
    def met(self) -> bool:
        return self.value >= self.target if self.at_least else self.value < self.target

    def __str__(self) -> str:
        value = f"{self.value:,.0f}" if self.value >= 10 else f"{self.value:.2g}"
        target = f"{'at least' if self.at_least else 'under'} {self.target:,g} {self.unit}"
        return f"| {self.what} | {value} {self.unit} | {target}{'' if self.met else ': missed'} |"


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def request(server: Server, path: str, **query: Any) -> float:
    return milliseconds(lambda: server.http.get(path, params=query).raise_for_status().json())


def charts(server: Server) -> Iterator[Row]:
    for millions in (1, 10):
        (run,) = simulated.store_runs(server, 1, 1, millions * 10**6)
        chart = partial(request, server, f"/api/runs/{run}/series")
        whole = [chart(x=axis) for axis in ("step", "episode", "seconds")]
        steps = server.client.run(run).steps
        zoomed = [chart(start=0.4 * steps, end=end * steps) for end in (0.9, 0.5, 0.401)]
        growing = []
        for _ in range(3):
            simulated.extend(server, run, 700)
            growing.append(chart())
        for how, times in {"": whole, ", zoomed": zoomed, ", as it grows": growing}.items():
            yield Row(
                f"chart of {millions} million episodes{how}", max(times), "ms", 150 * millions
            )


def table(server: Server) -> Iterator[Row]:
    simulated.store_runs(server, 20, RUNS // 20, 0)
    views: dict[str, list[dict[str, Any]]] = {
        "first page": [{}],
        "searched": [{"search": words} for words in ("seed 17", "cartpole PPO", "nothing")],
        "sorted": [{"sort": field} for field in ("-score", "name", "env", "status")],
        "filtered": [{"tag": "variant-7"}, {"status": "finished"}, {"env": "cartpole-v1"}],
        "last page": [{"offset": RUNS - PAGE, "sort": each} for each in ("-created_at", "name")],
    }
    for how, queries in views.items():
        slowest = max(request(server, "/api/runs", limit=PAGE, **query) for query in queries)
        yield Row(f"table of {RUNS:,} runs, {how}", slowest, "ms", 100)


def viewers(server: Server) -> Iterator[Row]:
    async def count(socket: ClientConnection, until: float) -> int:
        """Asks for each frame once it has the last, as the dashboard does."""
        frames, shown = 0, Shown().model_dump_json()
        while time.monotonic() < until:
            if isinstance(await socket.recv(), bytes):
                frames += 1
                await socket.send(shown)
        return frames

    async def watch(address: str) -> list[int]:
        headers = {"Authorization": f"Bearer {server.token}"}
        viewer = partial(connect, address, additional_headers=headers, proxy=None, compression=None)
        async with AsyncExitStack() as stack:
            sockets = [await stack.enter_async_context(viewer()) for _ in range(VIEWERS)]
            for seconds in (1, WATCH_SECONDS):  # the first drains what came while others joined
                until = time.monotonic() + seconds
                counts = await asyncio.gather(*(count(socket, until) for socket in sockets))
            for socket in sockets:
                socket.transport.abort()
        return counts

    run = server.client.launch("CartPole-v1", "ppo", seed=0, steps=10**9, goal=None)
    wait_for(lambda: server.client.run(run).steps > 20_000)
    counts = asyncio.run(watch(f"ws://127.0.0.1:{server.port}/ws/runs/{run.id}/play?snapshot=live"))
    server.client.stop(run)
    what = f"the slowest of {VIEWERS} viewers of a run in training"
    yield Row(what, min(counts) / WATCH_SECONDS, "frames/s", 25, at_least=True)


def command(server: Server) -> Iterator[Row]:
    times = [milliseconds(lambda: server.cli("--help").check_returncode()) for _ in range(5)]
    yield Row("`gymdeck --help`", max(times), "ms", 300)


def idle(server: Server) -> Iterator[Row]:
    def share(what: str) -> Row:
        time.sleep(3)
        processes = [server.backend().parent(), *server.processes()]
        before = sum(sum(each.cpu_times()[:2]) for each in processes if each)
        time.sleep(IDLE_SECONDS)
        used = sum(sum(each.cpu_times()[:2]) for each in processes if each) - before
        return Row(f"idle server and worker, {what}", 100 * used / IDLE_SECONDS, "% of a core", 1)

    yield share("no tab open")
    with chromium() as browser:
        signed_in(browser, server, "/").locator("tbody tr").first.wait_for()
        yield share("the table open in a tab")


def main() -> bool:
    rows = []
    print("| what | measured | target |\n| --- | ---: | --- |")
    with Server() as server:
        for part in (charts, table, viewers, command, idle):
            for row in part(server):
                print(row, flush=True)
                rows.append(row)
    return all(row.met for row in rows)


if __name__ == "__main__":
    sys.exit(not main())
