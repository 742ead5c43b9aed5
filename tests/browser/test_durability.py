from playwright.sync_api import expect

from tests.durability.runs import finished, small


def test_a_run_is_forked_exported_and_imported(server, page, visit, tmp_path):
    parent = finished(server.client, server.client.launch(**small("dqn", name="<i>Trunk</i>")))
    visit(f"/runs/{parent.id}")
    expect(page.get_by_text("kB on disk")).to_be_visible()
    page.get_by_role("button", name="Fork", exact=True).click()
    dialog = page.get_by_role("dialog")
    copies = dialog.get_by_role("group", name="Copies setting").get_by_role("textbox")
    copies.fill("3")
    dialog.get_by_role("button", name="Fork").click()
    expect(dialog.get_by_text("Fork from a snapshot to change it")).to_be_in_viewport()
    dialog.get_by_label("Begin with").select_option("2")
    dialog.get_by_role("button", name="Fork").click()

    expect(page.get_by_role("heading", name="<i>Trunk</i> (fork)")).to_be_visible()
    expect(page.get_by_role("link", name="<i>Trunk</i>")).to_be_visible()
    child = finished(server.client, page.url)
    assert (child.parent.snapshot, child.spec.params["copies"]) == (2, 3)
    # The parent's curve goes on past the branch point, and the fork's begins there.
    page.wait_for_function(
        """([branch, end]) => {
            const traces = document.querySelector(".js-plotly-plot")?.data ?? [];
            const [parent, own] = ["Parent", "Mean"].map((name) =>
                traces.find((trace) => trace.name.startsWith(name))?.x ?? []);
            return parent.at(-1) === end && own[0] <= branch && own[1] > branch;
        }""",
        arg=[child.parent.at.step, server.client.episodes(parent)[-1].step],
    )

    page.get_by_role("button", name="More actions").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Export the whole run").click()
    download.value.save_as(tmp_path / "run.zip")
    page.get_by_role("link", name="Runs", exact=True).click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import").click()
    chooser.value.set_files(tmp_path / "run.zip")
    page.wait_for_url("**/runs/*")
    assert server.client.run(page.url).id != child.id
    assert server.client.episodes(page.url) == server.client.episodes(child)


def test_the_watch_only_link_shows_curve_and_video_and_no_actions(server, page, visit):
    run = finished(server.client, server.client.launch(**small("q-learning", steps=300)))
    visit(f"/runs/{run.id}")
    page.get_by_role("button", name="More actions").click()
    page.get_by_role("menuitem", name="Share a watch-only link").click()
    link = page.get_by_role("group", name="Watch-only link").inner_text()
    assert server.token not in link

    page.context.clear_cookies()
    page.goto("about:blank")
    with page.expect_websocket(lambda socket: "/play" in socket.url) as player:
        page.goto(link)
    player.value.wait_for_event("framereceived", lambda data: isinstance(data, bytes))
    expect(
        page.get_by_role("region", name="Learning curve").locator(".scatterlayer")
    ).to_be_visible()
    for action in ("Extend", "Fork", "Run again", "Rename and tag"):
        expect(page.get_by_role("button", name=action)).to_have_count(0)
