import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_main_path import wait_until

CANVAS = "(region) => region.querySelector('canvas').toDataURL()"


@pytest.fixture(scope="module")
def pole(server):
    evaluation = {"every": 1024, "episodes": 2, "test_episodes": 2, "max_steps": 60}
    run = server.client.launch("CartPole-v1", "ppo", seed=1, steps=4096, evaluation=evaluation)
    return server.client.wait(run)


@pytest.fixture(scope="module")
def lake(server):
    firm = {"is_slippery": False}
    request = {"preset": "defaults", "seed": 1, "steps": 8000, "env_kwargs": firm}
    run = server.client.launch("FrozenLake-v1", "q-learning", **request)
    return server.client.wait(run)


def point(locator, share):
    box = locator.bounding_box()
    return box["x"] + box["width"] * share, box["y"] + box["height"] / 2


def test_the_curve_and_the_timeline_travel_to_a_snapshot(server, pole, page, visit):
    visit(f"/runs/{pole.id}")
    player = page.get_by_role("region", name="Player")
    # A click finds its snapshot once these have arrived, and the axis has grown to hold them.
    expect(player.get_by_label("Training timeline")).to_be_enabled()
    expect(page.get_by_role("region", name="Learning curve").locator(".point")).to_have_count(4)
    for share, step in [(0.75, 3072), (0.25, 1024)]:
        page.mouse.click(*point(page.locator(".nsewdrag").first, share))
        expect(player).to_contain_text(f"after {step:,} steps")
    assert "snapshot=1" in page.url

    timeline = player.get_by_label("Training timeline")
    page.mouse.move(*point(timeline, 0.7))
    page.mouse.down()
    page.mouse.move(*point(timeline, 0.1), steps=5)
    page.mouse.up()
    expect(player).to_contain_text("after 0 steps")

    page.get_by_role("tab", name="Side by side").click()
    expect(page.get_by_role("timer", name="Position")).to_be_visible()
    expect(page.get_by_label("Recording")).to_be_hidden()
    page.get_by_label("Step of the episode").press("End")
    for lane, snapshot in enumerate([0, 1, "best"], 1):
        score = server.client.evaluate(pole, episodes=1, snapshot=snapshot).mean
        shown = page.get_by_role("region", name=f"Lane {lane}").get_by_role("status")
        expect(shown).to_have_text(f"{score:.0f}")


def test_an_episode_is_scrubbed_back_and_forth(server, pole, page, visit, console_errors):
    steps = server.client.inspect(pole, seed=3).steps
    last = len(steps) - 1
    visit(f"/runs/{pole.id}?tab=inspect&seed=3")
    position = page.get_by_role("timer", name="Position")
    screen = page.get_by_role("region", name="Episode")
    scrubber = page.get_by_label("Step of the episode")
    expect(position).to_contain_text(f"/ {last}")
    page.mouse.move(*point(scrubber, 0.5))
    page.mouse.down()
    page.mouse.move(*point(scrubber, 1.1), steps=5)
    expect(position).to_have_text(f"{last} / {last}")
    expect(page.get_by_role("region", name="What it gets")).to_contain_text(f"so far {last}")
    at_the_end = screen.evaluate(CANVAS)
    page.mouse.move(*point(scrubber, -0.1), steps=5)
    page.mouse.up()
    expect(position).to_have_text(f"0 / {last}")
    wait_until(page, lambda: screen.evaluate(CANVAS) != at_the_end)

    scrubber.blur()
    for key in ["ArrowRight"] * 3 + ["ArrowLeft"]:
        page.keyboard.press(key)
    expect(position).to_have_text(f"2 / {last}")
    expect(page.get_by_role("region", name="What it sees")).to_contain_text("pole angle")
    does = page.get_by_role("region", name="What it does")
    expect(does).to_contain_text(f"push left{steps[2].scores[0]:.1%}")
    assert console_errors == []


def test_a_person_crosses_the_lake_by_keyboard(lake, page, visit):
    visit(f"/runs/{lake.id}?tab=map")
    expect(page.get_by_role("img", name="Policy map")).to_contain_text("★")
    page.get_by_role("tab", name="Take control").click()
    expect(page.get_by_role("group", name="Keys")).to_contain_text("↓down")
    for step, way in enumerate(["Down", "Down", "Right", "Right", "Down", "Right"], 1):
        page.keyboard.press(f"Arrow{way}")
        expect(page.get_by_role("timer", name="Your step")).to_have_text(f"Step {step}")
    expect(page.get_by_text("A draw: 1 for you, 1 for the agent")).to_be_visible()


def test_a_held_key_overrides_the_agent(server, pole, page, visit):
    score = server.client.evaluate(pole, episodes=1).mean
    visit(f"/runs/{pole.id}?tab=drive&mode=nudge")
    page.get_by_role("combobox", name="Speed", exact=True).select_option("2")
    expect(page.get_by_text("Press space")).to_be_visible()
    page.keyboard.press("Space")
    expect(page.get_by_text(f"A draw: {score:.0f} for you")).to_be_visible()
    page.keyboard.press("r")
    expect(page.get_by_text("Press space")).to_be_visible()
    page.keyboard.down("ArrowLeft")
    expect(page.get_by_text("The agent wins")).to_be_visible()


def test_stress_shows_the_spread_of_returns(lake, page, visit):
    visit(f"/runs/{lake.id}?tab=stress")
    page.get_by_role("button", name="Slippery ice").click()
    page.get_by_role("button", name="Play and measure").click()
    spread = page.get_by_role("status", name="Spread of returns")
    expect(spread).to_contain_text(re.compile(r"As trainedMean 1,.*is_slippery = trueMean 0"))


def test_a_diagnosis_forks_with_its_fix(server, page, visit):
    sick = server.client.launch(
        "MountainCar-v0",
        "q-learning",
        preset="defaults",
        seed=1,
        steps=5000,
        evaluation={"episodes": 1, "test_episodes": 1},
    )
    visit(f"/runs/{server.client.wait(sick).id}")
    finding = page.get_by_role("region", name="The agent has never been rewarded")
    finding.get_by_role("button", name="Fork with this fix").click()
    wait_until(page, lambda: sick.id not in page.url)
    fork = server.client.wait(page.url.rpartition("/")[2])
    assert max(episode.return_ for episode in server.client.episodes(fork)) > -200
