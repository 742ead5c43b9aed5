import re

import pytest
from playwright.sync_api import expect

from tests.browser.audit import audit
from tests.browser.test_main_path import expect_changing_frames

BRIEF = {"every": 512, "episodes": 1, "test_episodes": 1, "max_steps": 20}
MOST_TABS = 100
SHOWS_FOCUS = """(element) => getComputedStyle(element).boxShadow !== "none" ||
    [element, element.nextElementSibling, element.parentElement].some(
        (each) => each && getComputedStyle(each).outlineStyle !== "none")"""


@pytest.fixture(scope="module")
def pole(server):
    request = {"seed": 1, "steps": 1024, "evaluation": BRIEF, "goal": None, "tags": ["audited"]}
    return server.client.wait(server.client.launch("CartPole-v1", "ppo", **request))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def audit_opened(page, opener, role):
    opener.click()
    audit(page, page.get_by_role(role))
    page.keyboard.press("Escape")
    expect(page.get_by_role(role)).to_be_hidden()


def tab_to(page, target, key="Tab"):
    expect(target).to_be_enabled()
    for _ in range(MOST_TABS):
        if target.evaluate("(element) => element === document.activeElement"):
            assert target.evaluate(SHOWS_FOCUS)
            return
        page.keyboard.press(key)
    raise AssertionError(f"{key} never reached {target}.")


def enter(page, target, key="Tab"):
    tab_to(page, target, key)
    page.keyboard.press("Enter")


def test_the_audit_finds_faint_text_and_a_page_that_is_too_wide(page):
    page.set_content("<p style='color: #ccc; width: 500px'>Faint</p>")
    with pytest.raises(AssertionError, match="color-contrast"):
        audit(page, page.locator("p"))
    page.set_content("<p style='width: 500px'>Wide</p>")
    with pytest.raises(AssertionError, match="pixels wide"):
        audit(page, page.locator("p"))


def test_signing_in_and_dead_ends_pass_the_audit(server, page, visit):
    page.goto(server.url)
    page.get_by_label("Token or link").fill("wrong")
    audit(page)
    page.route("**/api/health", lambda route: route.abort())
    visit("/nowhere")
    expect(page).to_have_title("There is no such page · Gymdeck")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    audit(page)


def test_live_runs_the_list_and_the_queue_pass_the_audit(server, pole, page, visit):
    slow = {"max_steps_per_second": 1, "tags": ["audited"]}
    runs = [server.client.launch("Constant-v0", "q-learning", **slow) for _ in range(4)]
    try:
        visit("/?tag=audited")
        expect(page.get_by_role("region", name="Training now")).to_be_visible()
        page.get_by_label(f"Select {pole.name}").check()
        audit(page)
        audit_opened(page, button(page, "Delete"), "dialog")
        page.get_by_role("link", name="Workers").click()
        expect(page.get_by_role("region", name="Queue").get_by_role("link")).to_have_count(2)
        audit(page)
    finally:
        for run in reversed(runs):
            server.client.delete(run)


def test_the_launch_form_passes_the_audit(page, visit):
    visit("/launch")
    page.get_by_label("Search environments").fill("pole")
    audit(page)
    page.get_by_role("button", name="CartPole-v1").first.click()
    page.get_by_role("button", name="All parameters").click()
    page.get_by_role("textbox", name="gamma").fill("2")
    expect(page.get_by_role("complementary")).to_contain_text("less than")
    audit(page)
    page.get_by_role("button", name="Reset all").click()
    page.get_by_role("button", name="All parameters").click()
    for mode, sign in [("Experiment", "Seeds for each"), ("Sweep", "gamma low")]:
        page.get_by_text(mode, exact=True).click()
        expect(page.get_by_label(sign)).to_be_visible()
        audit(page)


def test_a_run_with_its_dialogs_and_tools_passes_the_audit(pole, page, visit):
    visit(f"/runs/{pole.id}")
    expect(page.get_by_role("img", name="Return over training")).to_be_visible()
    player = page.get_by_role("region", name="Player")
    button(player, "Pause").click()
    audit(page)
    audit_opened(page, button(page, "More actions"), "menu")
    for name in ("Fork", "Rename and tag", "Share a watch-only link"):
        audit_opened(page, button(page, name), "dialog")
    panel = page.get_by_role("tabpanel")
    for tab, sign in {
        "Inspect": "What it expects",
        "Map": "In the marked cell",
        "Side by side": "Return so far",
        "Take control": "Press a key",
        "Stress": "Change its world",
        "Evaluations": "Test a snapshot",
        "Spec": "Repeat it from code",
    }.items():
        page.get_by_role("tab", name=tab, exact=True).click()
        expect(panel).to_contain_text(sign)
        audit(page, panel)


def test_a_sweep_its_final_and_the_report_pass_the_audit(server, page, visit, tmp_path):
    start = {"env": "Constant-v0", "algorithm": "q-learning", "steps": 50, "evaluation": BRIEF}
    sweep = server.client.launch_sweep(start=start, trials=1, seeds=2)
    visit(f"/sweeps/{sweep.id}")
    expect(page.get_by_text("Finished", exact=True)).to_be_visible()
    expect(page.get_by_role("table", name="Results")).to_be_visible()
    audit(page)
    page.get_by_role("link", name="See the final's curves").click()
    expect(page.get_by_role("region", name="Verdict")).to_be_visible()
    audit(page)
    final = server.client.experiment(page.url)
    page.get_by_role("link", name="Experiments").click()
    expect(page.get_by_role("link", name=sweep.name).first).to_be_visible()
    audit(page)

    server.client.save_results(final, "report.html", tmp_path / "report.html")
    with page.context.browser.new_page() as report:
        report.goto((tmp_path / "report.html").as_uri())
        audit(report)


def test_a_run_is_launched_watched_and_played_by_keyboard_alone(server, page, visit):
    visit("/workers")
    enter(page, page.get_by_role("link", name="Launch"))
    expect(page).to_have_title("New run · Gymdeck")
    expect(page.get_by_role("main")).to_be_focused()
    tab_to(page, page.get_by_label("Search environments"))
    page.keyboard.type("cartpole-v1")
    enter(page, page.get_by_role("button", name="CartPole-v1").first)
    tab_to(page, page.get_by_label("Budget", exact=True))
    page.keyboard.type("1024")
    enter(page, button(page, "Launch"))
    expect(page.get_by_role("group", name="Status")).to_contain_text("Finished")
    assert server.client.run(page.url).spec.steps == 1024
    expect_changing_frames(page)

    player = page.get_by_role("region", name="Player")
    enter(page, button(player, "Pause"))
    expect(button(player, "Play")).to_be_focused()
    chart = page.get_by_role("img", name="Return over training")
    expect(chart.locator(".nsewdrag")).to_be_visible()
    tab_to(page, chart)
    page.keyboard.press("+")
    expect(page).to_have_url(re.compile("zoom="))
    page.keyboard.press("0")
    expect(page).not_to_have_url(re.compile("zoom="))

    tab_to(page, page.get_by_role("tab", name="Diagnostics"))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_role("tabpanel", name="Inspect")).to_be_focused()
    # The open tool leaves the arrow keys to the tabs while one of them has the focus.
    tab_to(page, page.get_by_role("tab", name="Inspect"), "Shift+Tab")
    for key in ["ArrowRight"] * 3 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_text("Press a key to begin")).to_be_visible()
    expect(page.get_by_role("tabpanel", name="Take control")).to_be_focused()
    page.keyboard.down("ArrowLeft")
    expect(page.get_by_text("for you")).to_be_visible()


def test_a_dialog_leaves_the_header_in_place_and_returns_the_focus(pole, page, visit):
    visit(f"/runs/{pole.id}")
    more = button(page, "More actions")
    expect(more).to_be_visible()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(button(page, "Rename and tag")).to_be_focused()

    enter(page, more)
    enter(page, page.get_by_role("menuitem", name="Delete"), "ArrowDown")
    dialog = page.get_by_role("dialog", name="Delete 1 run?")
    expect(dialog.locator(":focus")).to_have_count(1)
    page.evaluate("scrollTo(0, 300)")
    expect(page.get_by_role("navigation")).to_be_in_viewport()
    enter(page, button(dialog, "Cancel"))
    expect(more).to_be_focused()
