"""The worker's process, which `gymdeck serve` and `gymdeck worker` start."""

import argparse
import asyncio
import os
import signal
import sys
from collections.abc import Callable
from functools import partial

from gymdeck.lifetime import REFUSED_EXIT, when_parent_asks
from gymdeck_worker import sources
from gymdeck_worker.executor import Executor, Exited, Unfit
from gymdeck_worker.jobs.connection import Server
from gymdeck_worker.processes import Processes, set_variables_for_jobs
from gymdeck_worker.service import Worker


async def serve(server: Server, slots: int | None, imports: list[str], ray: str | None) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def ask_to_stop(*_: object) -> None:
        loop.call_soon_threadsafe(stop.set)

    when_parent_asks(ask_to_stop)
    executor: Callable[[Exited], Executor] = partial(Processes, server, slots or 1)
    if ray:
        from gymdeck_worker.cluster.executor import RayTasks, join

        executor = partial(RayTasks, join(ray), server, slots)
    # After Ray, which sets handlers of its own.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask_to_stop)
    await Worker(server, imports, executor).run(stop)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gymdeck_worker")
    parser.add_argument("--server", required=True)
    parser.add_argument("--slots", type=int)
    parser.add_argument("--import", dest="imports", action="append", default=[])
    parser.add_argument("--ray")
    options = parser.parse_args()

    set_variables_for_jobs()
    # Taken out, so that an environment that prints its variables cannot put it into a log.
    server = Server(options.server, os.environ.pop("GYMDECK_TOKEN", ""))
    imports = list(dict.fromkeys([*options.imports, *sources.installed()]))
    try:
        asyncio.run(serve(server, options.slots, imports, options.ray))
    except Unfit as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(REFUSED_EXIT)


if __name__ == "__main__":
    main()
