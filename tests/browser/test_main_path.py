import re

from playwright.sync_api import expect

LAST_X = "() => document.querySelector('.js-plotly-plot')?.data?.[0].x.at(-1) ?? 0"
PICTURE = "() => document.querySelector('canvas:not([hidden])')?.toDataURL()"


def wait_until(page, condition):
    """`wait_for_function` needs eval, which the page's content security policy forbids."""
    for _ in range(600):
        if condition():
            return
        page.wait_for_timeout(100)
    raise AssertionError("The page never met the condition.")


def expect_changing_frames(page):
    pictures = set()

    def three_pictures():
        pictures.add(page.evaluate(PICTURE))
        return len(pictures - {None}) >= 3

    wait_until(page, three_pictures)


def test_one_click_leads_from_an_empty_dashboard_to_a_trained_agent(
    start_server, page, visit, console_errors
):
    server = start_server("--slots", "1")
    visit("/", server)
    expect(page.get_by_role("heading", name="Watch an agent learn.")).to_be_visible()
    assert "token" not in page.url

    # On a busy machine the run could finish before it has been looked at. So another takes the
    # only slot just ahead of it, and leaves once the pace has been lowered.
    def take_the_slot(route):
        server.client.launch("CartPole-v1", "ppo", max_steps_per_second=1, name="ahead")
        route.continue_()

    page.route(f"{server.url}/api/runs", take_the_slot, times=1)
    page.get_by_role("button", name="CartPole-v1").first.click()
    expect(page.get_by_role("group", name="Status")).to_contain_text("Queued")
    run, ahead = server.client.runs().runs
    assert page.url == f"{server.url}/runs/{run.id}"
    assert run.spec.max_steps_per_second
    page.get_by_role("button", name="Paced").click()
    page.get_by_label("Most steps per second").fill("5e1")
    page.get_by_role("button", name="Set pace").click()
    wait_until(page, lambda: server.client.run(run).spec.max_steps_per_second == 50)
    expect(page.get_by_role("dialog")).to_be_hidden()
    server.http.delete(f"/api/runs/{ahead.id}")

    wait_until(page, lambda: page.evaluate(LAST_X))
    reached = page.evaluate(LAST_X)
    wait_until(page, lambda: page.evaluate(LAST_X) > reached)
    expect(page.get_by_role("radio", name="Live")).to_be_checked()
    expect_changing_frames(page)

    page.get_by_role("button", name="Paced").click()
    page.get_by_role("button", name="Full speed").click()
    expect(page.get_by_role("group", name="Status")).to_contain_text("Finished")
    expect(page.get_by_role("group", name="Score")).to_be_visible()
    last_step = server.http.get(f"/api/runs/{run.id}/series").json()["x"][-1]
    wait_until(page, lambda: page.evaluate(LAST_X) == last_step)

    player = page.get_by_role("region", name="Player")
    expect(player.get_by_role("radio", name="Best")).to_be_checked()
    expect_changing_frames(page)
    player.get_by_role("button", name="Pause").click()
    player.get_by_role("button", name="Play").click()
    with page.expect_websocket(lambda socket: socket.url.endswith("snapshot=best&seed=42")):
        player.get_by_label("Seed").fill("42")
    player.get_by_label("Playback speed").select_option("2")
    expect_changing_frames(page)
    player.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="MP4").click()
    assert download.value.path().read_bytes()[4:8] == b"ftyp"
    assert console_errors == []


def test_a_zoom_asks_again_and_survives_new_data(server, page, visit):
    run = server.client.launch(
        "CartPole-v1", "ppo", steps=10**7, stop_when_solved=False, max_steps_per_second=300
    )
    try:
        visit(f"/runs/{run.id}")
        wait_until(page, lambda: page.evaluate(LAST_X))
        expect(page.locator(".nsewdrag").first).to_be_visible()
        box = page.get_by_role("img", name="Return over training").bounding_box()
        middle = box["y"] + box["height"] / 2
        page.mouse.move(box["x"] + box["width"] * 0.3, middle)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * 0.6, middle, steps=4)
        with page.expect_response(re.compile(r"series\?.*start=")):
            page.mouse.up()
        x_range = "() => document.querySelector('.js-plotly-plot').layout.xaxis.range"
        page.wait_for_url(re.compile("zoom="))
        zoomed = [float(edge) for edge in re.search("zoom=([^&]+)", page.url)[1].split("_")]
        wait_until(page, lambda: page.evaluate(x_range) == zoomed)
        episodes = server.client.run(run).episodes
        wait_until(page, lambda: server.client.run(run).episodes > episodes + 5)
        with page.expect_response(re.compile(r"series\?.*start=")):
            pass
        assert page.evaluate(x_range) == zoomed
        page.get_by_role("button", name="Reset zoom").click()
        wait_until(page, lambda: page.evaluate(x_range)[1] > zoomed[1])
    finally:
        server.http.delete(f"/api/runs/{run.id}")
