import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from gymdeck import Client
from gymdeck.cli import main
from tests.backend.scripted import TOKEN, Backend, ScriptedWorker
from tests.harness import wait_for


@pytest.fixture
def backend(tmp_path):
    backend = Backend(tmp_path)
    yield backend
    backend.stop()
    backend.http.close()


def test_the_queue_is_reordered_by_mouse_keyboard_and_command(page, backend):
    url = f"http://127.0.0.1:{backend.port}"
    ScriptedWorker(backend, gpus=2).train(name="<b>training</b>")
    ids = {name: backend.launch(name=name) for name in "ABCD"}
    page.goto(f"{url}/workers#token={TOKEN}")
    card = page.get_by_role("region", name="Worker lab")
    for text in ("1 of 1", "2 GPUs", "<b>training</b>"):
        expect(card).to_contain_text(text)
    queue = page.get_by_role("region", name="Queue")
    rows = queue.get_by_role("listitem")
    expect(rows.first).to_contain_text("Waiting for a free slot")

    def expect_order(names):
        expect(queue.get_by_role("link")).to_have_text(list(names))
        wait_for(lambda: "".join(run.name for run in client.queue().runs) == names)

    with Client(url, TOKEN) as client:
        rows.nth(0).drag_to(rows.nth(2))
        expect_order("BCAD")
        queue.get_by_role("button", name="Move down: B").focus()
        for _ in range(4):
            page.keyboard.press("Enter")
        expect_order("CADB")
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Enter")
        expect_order("CABD")
        queue.get_by_role("button", name="Move to the front: D").click()
        expect_order("DCAB")
        # Clicks that all arrive before the list is drawn again.
        for name, order in (("Move down: D", "CADB"), ("Move up: D", "DCAB")):
            queue.get_by_role("button", name=name).evaluate("it => { it.click(); it.click() }")
            expect_order(order)

        place = ["--server", url, "--token", TOKEN]
        assert CliRunner().invoke(main, ["move", ids["B"], "2", *place]).exit_code == 0
        expect_order("DBCA")
        listed = CliRunner().invoke(main, ["queue", *place]).stdout.splitlines()[1:]
        assert [line.split()[2] for line in listed] == list("DBCA")
        assert "1 of 1" in CliRunner().invoke(main, ["workers", *place]).stdout

        page.context.clear_cookies()
        page.goto("about:blank")
        page.goto(client.watch_link().replace("/#", "/workers#"))
        expect(rows).to_have_count(4)
        expect(queue.get_by_role("button")).to_have_count(0)
