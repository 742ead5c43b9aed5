"""Milliseconds for each feature through each interface: python -m benchmarks.interfaces [WORD...]

Words choose the features whose names hold them, or the size `small` or `large`. Each figure is of
one try, and REST's is the server's first. The command line's includes starting Python. The
browser's includes loading the page where nothing is clicked; it lists 25 runs and evaluates 20
episodes at either size.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Page

from benchmarks.browser import chromium, signed_in
from benchmarks.interfaces.features import DOWNLOAD, FEATURES, UPLOAD, Feature
from benchmarks.interfaces.inputs import SIZES, Inputs, Size
from tests.harness import Server

Timed = Callable[[], object]
FILE_INPUT = "input[type=file]"


def milliseconds(work: Timed) -> str:
    began = time.perf_counter()
    work()
    return f"{1000 * (time.perf_counter() - began):,.0f}"


def by_rest(feature: Feature, inputs: Inputs) -> Timed:
    method, path = feature.rest.format(i=inputs).split()
    body = feature.body and feature.body(inputs)
    content, json = (body, None) if isinstance(body, bytes) else (None, body)
    send = partial(inputs.server.http.request, method, f"/api{path}", content=content, json=json)
    return lambda: send().raise_for_status()


def by_client(feature: Feature, inputs: Inputs) -> Timed:
    assert feature.client
    return partial(feature.client, inputs)


def by_cli(feature: Feature, inputs: Inputs) -> Timed:
    def command() -> None:
        done = inputs.server.cli(*feature.cli.format(i=inputs).split())
        assert not done.returncode, done.stderr

    return command


def by_browser(page: Page, feature: Feature, inputs: Inputs) -> Timed:
    path, *clicks, outcome = (each.format(i=inputs) for each in feature.browser)

    def click(selector: str) -> None:
        if selector.startswith(UPLOAD):
            page.set_input_files(FILE_INPUT, selector.removeprefix(UPLOAD))
        else:
            # A real click would first wait for animations to end.
            page.dispatch_event(selector, "click")

    *before, last = [
        partial(page.goto, inputs.server.url + path, wait_until="commit"),
        *(partial(click, each) for each in clicks),
    ]
    for step in before:
        step()
    if clicks:
        page.wait_for_selector(
            FILE_INPUT if clicks[-1].startswith(UPLOAD) else clicks[-1], state="attached"
        )
        page.wait_for_timeout(300)

    def act() -> None:
        if outcome == DOWNLOAD:
            with page.expect_download() as download:
                last()
            download.value.path()
        else:
            last()
            # Playwright's own waits look less and less often, which would round the time up.
            while not page.locator(outcome).count():
                assert time.monotonic() < deadline, f"{feature.name}: {outcome} did not appear"
                page.wait_for_timeout(20)

    deadline = time.monotonic() + 120
    return act


def measure(size: Size, features: list[Feature]) -> Iterator[str]:
    with Server("--slots", "1") as server, chromium() as browser:
        inputs, page = Inputs(server, size, server.home), signed_in(browser, server, "/")
        page.wait_for_selector("tbody")
        # Chromium goes on starting for a while, which would slow whatever came first.
        page.wait_for_timeout(3000)
        for feature in features:
            cells = []
            for has, way in (
                (feature.rest, by_rest),
                (feature.client, by_client),
                (feature.cli, by_cli),
                (feature.browser, partial(by_browser, page)),
            ):
                page.goto("about:blank")
                if has and feature.prepare:
                    feature.prepare(inputs)
                cells.append(milliseconds(way(feature, inputs)) if has else "")
            yield f"| {feature.name} | {size.name} | {' | '.join(cells)} |"


def main(words: list[str]) -> None:
    sizes = [size for size in SIZES if size.name in words] or SIZES
    features = [each for each in FEATURES if any(word in each.name for word in words)] or FEATURES
    print("| feature | input | REST | client | command line | browser |")
    print("| --- | --- | ---: | ---: | ---: | ---: |")
    for size in sizes:
        for row in measure(size, features):
            print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
