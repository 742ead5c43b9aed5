"""The worker's process, which `gymdeck serve` and `gymdeck worker` start."""

import argparse
import asyncio
import os
import signal
import sys

from gymdeck.lifetime import REFUSED_EXIT, when_parent_asks
from gymdeck_worker import sources
from gymdeck_worker.environments import headless
from gymdeck_worker.jobs.connection import Server
from gymdeck_worker.service import NotAccepted, Worker


async def serve(server: Server, slots: int, imports: list[str]) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def ask_to_stop(*_: object) -> None:
        loop.call_soon_threadsafe(stop.set)

    when_parent_asks(ask_to_stop)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask_to_stop)
    await Worker(server, slots, imports).run(stop)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gymdeck_worker")
    parser.add_argument("--server", required=True)
    parser.add_argument("--slots", type=int, default=1)
    parser.add_argument("--import", dest="imports", action="append", default=[])
    options = parser.parse_args()

    headless.configure()
    # Jobs have a core each. A run that wants more threads asks torch for them.
    for name in (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    ):
        os.environ[name] = "1"
    # Asking whether there is a GPU then leaves it unclaimed.
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    # Taken out, so that an environment that prints its variables cannot put it into a log.
    server = Server(options.server, os.environ.pop("GYMDECK_TOKEN", ""))
    imports = list(dict.fromkeys([*options.imports, *sources.installed()]))
    try:
        asyncio.run(serve(server, options.slots, imports))
    except NotAccepted as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(REFUSED_EXIT)


if __name__ == "__main__":
    main()
