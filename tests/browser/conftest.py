import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MILLISECONDS = 60_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)


# Not per session: while Playwright is open, no other test can start an event loop in this thread.
@pytest.fixture(scope="module")
def browser():
    on_path = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("GYMDECK_CHROMIUM") or on_path
        )


@pytest.fixture
def console_errors():
    return []


@pytest.fixture
def page(browser, console_errors):
    """Fails its test if a script throws, or the page turns to another host than its own."""
    context = browser.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MILLISECONDS)
    page = context.new_page()
    addresses, exceptions = [], []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("websocket", lambda socket: addresses.append(socket.url))
    page.on("pageerror", lambda error: exceptions.append(error))
    page.on("console", lambda line: line.type == "error" and console_errors.append(line.text))
    yield page
    own = urlsplit(page.url).netloc
    context.close()
    assert exceptions == []
    assert {urlsplit(each).netloc for each in addresses} - {own, ""} == set()


@pytest.fixture
def visit(page, request):
    """Opens a path by its sign-in link, on the shared server unless another is given."""

    def visit(path, server=None):
        server = server or request.getfixturevalue("server")
        page.goto(f"{server.url}{path}#token={server.token}")

    return visit
