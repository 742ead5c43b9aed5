"""Chromium, for the benchmarks that drive the dashboard."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psutil
from playwright.sync_api import Browser, Page, Playwright, sync_playwright
from websockets.sync.client import connect

from tests.harness import Server, free_port, wait_for

_BARE = [
    *("--headless", "--no-sandbox", "--no-first-run", "--window-size=1440,1000"),
    *("--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"),
]


def _executable(playwright: Playwright) -> str:
    on_path = shutil.which("chromium") or shutil.which("chromium-browser")
    return os.environ.get("GYMDECK_CHROMIUM") or on_path or playwright.chromium.executable_path


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=_executable(playwright))


@contextmanager
def bare_tab(address: str) -> Iterator[tuple[psutil.Process, Callable[[str], Any]]]:
    """A browser, and a way to call DevTools in its tab. Playwright would record the tab's network
    traffic, for which the tab keeps the body of every response."""
    with sync_playwright() as playwright:
        executable, port = _executable(playwright), free_port()
    with ExitStack() as stack:
        profile = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        options = [*_BARE, f"--user-data-dir={profile}", f"--remote-debugging-port={port}"]
        browser = psutil.Popen([executable, *options, address], stderr=DEVNULL)
        stack.callback(browser.terminate)

        def find_tab() -> str | None:
            with suppress(httpx.TransportError):
                for target in httpx.get(f"http://127.0.0.1:{port}/json", trust_env=False).json():
                    if target["type"] == "page":
                        return str(target["webSocketDebuggerUrl"])
            return None

        socket = stack.enter_context(connect(wait_for(find_tab), proxy=None, ping_interval=None))

        def call(method: str) -> Any:
            socket.send(json.dumps({"id": 1, "method": method}))
            return next(each for each in map(json.loads, socket) if "id" in each)["result"]

        yield browser, call


def signed_in(browser: Browser, server: Server, path: str) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(120_000)
    page.goto(f"{server.url}{path}#token={server.token}")
    return page
