"""Chromium, for the benchmarks that drive the dashboard."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from tests.harness import Server


@contextmanager
def chromium() -> Iterator[Browser]:
    on_path = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("GYMDECK_CHROMIUM") or on_path
        )


def signed_in(browser: Browser, server: Server, path: str) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(120_000)
    page.goto(f"{server.url}{path}#token={server.token}")
    return page
