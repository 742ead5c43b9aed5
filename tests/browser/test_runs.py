import re

import pytest
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture
def endless_run(server):
    run = server.client.launch(
        "CartPole-v1", "ppo", steps=10**7, stop_when_solved=False, max_steps_per_second=200
    )
    yield run
    server.http.delete(f"/api/runs/{run.id}")


def test_a_failed_run_shows_its_traceback(server, page, visit):
    run = server.client.launch("Raises-v0", "ppo")
    visit(f"/runs/{run.id}")
    expect(page.get_by_role("group", name="Status")).to_contain_text("Failed")
    expect(page.get_by_role("group", name="Traceback", exact=True)).to_contain_text("faulty_envs")
    expect(page.get_by_role("alert").first).to_contain_text(server.client.run(run).error)


def test_a_run_is_stopped_resumed_renamed_tagged_and_deleted(server, endless_run, page, visit):
    visit(f"/runs/{endless_run.id}")
    status = page.get_by_role("group", name="Status")
    expect(status).to_contain_text("Running")
    page.get_by_role("button", name="Stop").click()
    expect(status).to_contain_text("Stopped")
    page.get_by_role("button", name="Resume").click()
    expect(status).to_contain_text("Running")

    page.get_by_role("button", name="Rename and tag").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill(HOSTILE)
    dialog.get_by_label("Tags").fill("<b>bold</b>")
    dialog.get_by_label("Tags").press("Enter")
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    expect(page.get_by_title("<b>bold</b>")).to_have_text("<b>bold</b>")
    saved = server.client.run(endless_run)
    assert (saved.name, saved.tags) == (HOSTILE, ["<b>bold</b>"])

    page.get_by_role("button", name="More actions").click()
    page.get_by_role("menuitem", name="Delete").click()
    expect(dialog).to_contain_text(HOSTILE)
    assert page.locator("img[src=x]").count() == 0
    dialog.get_by_role("button", name="Delete").click()
    expect(page).to_have_url(f"{server.url}/")
    assert server.http.get(f"/api/runs/{endless_run.id}").status_code == 404


def test_the_table_acts_on_the_runs_that_a_search_found(server, endless_run, page, visit):
    server.http.patch(f"/api/runs/{endless_run.id}", json={"name": f"needle {HOSTILE}"})
    spared = server.client.launch("CartPole-v1", "ppo", steps=10, name="haystack")
    visit("/")
    expect(page.get_by_role("region", name="Training now")).to_contain_text(HOSTILE)
    page.get_by_label("Search runs").fill("needle")
    expect(page).to_have_url(re.compile("search=needle"))
    page.reload()
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text(HOSTILE)

    page.get_by_label("Select all on this page").check()
    actions = page.get_by_role("toolbar", name="Selected runs")
    actions.get_by_role("button", name="Stop").click()
    expect(rows).to_contain_text("Stopped")
    actions.get_by_role("button", name="Tag").click()
    page.get_by_role("dialog").get_by_label("Tags").fill("found")
    page.get_by_role("button", name="Add tags").click()
    expect(rows).to_contain_text("found")
    actions.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No run matches")).to_be_visible()
    assert server.client.run(spared).tags == []


def test_a_browser_without_the_token_is_asked_for_it(server, page):
    page.goto(f"{server.url}/launch")
    field = page.get_by_label("Token or link")
    field.fill("wrong")
    field.press("Enter")
    refusal = server.http.post("/api/session", json={"token": "wrong"}).json()["detail"]
    expect(field).to_have_accessible_description(refusal.replace("`", ""))
    field.fill(f" {server.link} ")
    field.press("Enter")
    expect(page.get_by_role("heading", name="New run")).to_be_visible()
