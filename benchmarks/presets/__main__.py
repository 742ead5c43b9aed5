"""Trains the presets through the public API, and prints the table in docs/presets.md.

    python -m benchmarks.presets [--data FOLDER] [PATTERN]...

It also writes the figures that the launch form shows. With `--data`, runs that the folder already
holds are read rather than trained again.
"""

import argparse
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.presets import classic, tuned
from tests.harness import Server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("patterns", nargs="*", help="only rows that match one, such as 'taxi-*'")
    options = parser.parse_args()
    print("| preset | target | measured | met |\n| --- | --- | --- | --- |")
    with Server(data=options.data) as server:
        for name, measure in (tuned.rows(server.client) | classic.ROWS).items():
            if any(fnmatch(name, pattern) for pattern in options.patterns or ["*"]):
                target, measured, met = measure(server.client)
                verdict = {True: "yes", False: "**no**", None: ""}[met]
                print(f"| {name} | {target} | {measured} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
