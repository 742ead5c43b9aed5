import re

from playwright.sync_api import expect

# It imports a sibling, reads a file beside it, prints, opens a window, takes no render_mode and
# has no time limit.
CORRIDOR = """
import gymnasium
import numpy as np
import pygame
from corridor_rules import PRIZE

LENGTH = int(open(__file__.replace(".py", ".txt")).read())


class Corridor(gymnasium.Env):
    def __init__(self):
        self.observation_space = gymnasium.spaces.Box(0, 100, (2,))
        self.action_space = gymnasium.spaces.Discrete(2)
        pygame.display.set_mode((64, 64))
        print("<b>built</b>", pygame.display.get_driver())

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.state = np.zeros(2)
        return self.state, {}

    def step(self, action):
        self.state += [action, 1]
        won = self.state[0] >= LENGTH
        return self.state, PRIZE * won, won or self.state[1] > 9, False, {"is_success": won}


gymnasium.register("Corridor-v0", Corridor)
"""


def test_an_untidy_file_goes_from_a_broken_import_to_playback(start_server, tmp_path, page, visit):
    (tmp_path / "corridor.py").write_text(CORRIDOR)
    (tmp_path / "corridor.txt").write_text("4")
    rules = tmp_path / "corridor_rules.py"
    rules.write_text("PRIZE = 1 / 0\n")
    server = start_server("--slots", "1", "--import", tmp_path / "corridor.py")
    visit("/launch", server)
    traceback = page.get_by_role("group", name="Traceback")
    expect(traceback).to_contain_text("ZeroDivisionError")

    rules.write_text("PRIZE = 1\n")
    page.get_by_role("button", name="Corridor-v0").click()
    expect(traceback).to_be_hidden()
    page.get_by_role("button", name=re.compile("^PPO")).click()
    expect(page.get_by_role("complementary")).to_contain_text("time limit")
    page.get_by_label("Budget", exact=True).fill("2,000")
    page.get_by_role("button", name="Launch").click()
    status = page.get_by_role("group", name="Status")
    expect(status).to_contain_text("Finished")
    expect(page.get_by_role("region", name="Player")).to_contain_text("observation 1")
    expect(page.get_by_role("img", name="Success rate")).to_be_visible()
    page.get_by_role("tab", name="Log").click()
    expect(page.get_by_role("log")).to_contain_text(re.compile("<b>built</b> (offscreen|dummy)"))

    rules.write_text("PRIZE = 20\n")
    expect(page.get_by_role("alert", name="The code has changed")).to_contain_text(rules.name)
    page.get_by_role("button", name="Extend").click()
    page.get_by_role("button", name="Resume with the new code").click()
    expect(page.get_by_role("group", name="Steps")).to_contain_text("of 4,000")
    expect(status).to_contain_text("Finished")
