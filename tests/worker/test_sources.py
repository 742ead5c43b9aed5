"""Users' own code, through a real server."""

import textwrap
from contextlib import closing
from itertools import islice

import pytest

from gymdeck import GymdeckError
from tests.harness import ROOT, Server, wait_for

WALK = """
import random

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete


class Walk(gymnasium.Env):
    '''Walks at random.'''

    observation_space, action_space = Box(-99, 99, (1,)), Discrete(2)

    def __init__(self, pay=1, ledger=None):
        self.pay, self.ledger = pay, ledger
        self.note("opened")

    def reset(self, seed=None):
        self.steps = 0
        return [0.0], {}

    def step(self, action):
        self.steps += 1
        info = {"is_success": self.steps > 3, "steps": np.int64(self.steps), "word": "hello"}
        return [np.random.rand()], np.array([self.pay]), random.random() < 0.3, False, info

    def close(self):
        self.note("closed")

    def note(self, event):
        if self.ledger:
            with open(self.ledger, "a") as file:
                print(event, file=file)
"""
FILES = {
    "walk.py": WALK,
    "my-factories.py": """
        import gymnasium

        def short_pole(limit=20):
            return gymnasium.make("CartPole-v1", max_episode_steps=limit)
        """,
    "oddities.py": """
        import gymnasium, pygame
        from walk import Walk

        class Chatty(Walk):
            def step(self, action):
                print("x" * 999)
                return super().step(action)

        class Texty(Walk):
            metadata = {"render_modes": ["ansi"]}

            def render(self):
                return f"step {self.steps}"

        class Windowed(Walk):
            def render(self, mode="human"):
                pygame.display.set_mode((45, 31)).fill((0, 0, 50 * self.steps % 255))

        class Jammed(Walk):
            def step(self, action):
                raise OSError("jammed")

        class FourValues(Walk):
            def step(self, action):
                return [0.0], 0, True, {}

        class Forgetful(Walk):
            def reset(self, seed=None):
                super().reset()
                return [np.random.default_rng().random()], {}

        import numpy as np
        """,
    "old.py": """
        class Old:
            def reset(self): ...
            def step(self, action): ...
        """,
    "needs_gym.py": "import gym",
    "typo.py": "def broken(:",
    "crash.py": "import ctypes; ctypes.string_at(0)",
    "edited.py": WALK.replace("Walk(", "Edited("),
    "site/plugged_in.py": WALK.replace("Walk(", "PluggedIn(")
    + "from gymdeck_worker.presets import register_presets\n"
    + "register_presets(__file__.replace('.py', '.toml'))\n",
    "site/plugged_in.toml": "[quick]\nenv = 'PluggedIn'\nalgorithm = 'a2c'\nsteps = 64",
    "site/plugged_in-1.dist-info/METADATA": "Name: plugged-in\nVersion: 1",
    "site/plugged_in-1.dist-info/entry_points.txt": "[gymdeck]\nwalks = plugged_in",
}
QUICK = {"steps": 200, "seed": 0, "evaluation": {"every": 100, "episodes": 4, "test_episodes": 4}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my code")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return folder


@pytest.fixture(scope="module")
def server(folder):
    sources = [name for name in FILES if "/" not in name and "factories" not in name]
    sources += ["my-factories.py:short_pole", "missing.py", *(ROOT / "examples").glob("*.py")]
    imports = (part for source in sources for part in ("--import", source))
    with Server(*imports, cwd=folder, env={"PYTHONPATH": str(folder / "site")}) as server:
        wait_for(lambda: len(server.client.sources()) == len(sources) + 1)
        yield server


def finished(server, env, algorithm="a2c", **request):
    run = server.client.wait(server.client.launch(env, algorithm, **QUICK | request))
    assert run.status == "finished", run.traceback
    return run


def first_frames(server, run):
    with closing(server.client.frames(run, seed=0)) as frames:
        return list(islice(frames, 2))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("old.py", "old Gym API. Subclass gymnasium.Env"),
        ("needs_gym.py", "It imports gym."),
        ("typo.py", "SyntaxError"),
        ("crash.py", "SIGSEGV"),
        ("missing.py", "There is no file"),
    ],
)
def test_a_broken_import_says_why(server, source, words):
    assert words in {each.id: each.error for each in server.client.sources()}[source]


def test_an_unregistered_class_that_draws_from_global_generators_repeats(server):
    listed = {env.id: env for env in server.client.envs()}["Walk"]
    assert (listed.description, listed.observations) == (
        "Walks at random.",
        "1 number from -99 to 99",
    )
    runs = [finished(server, "walk", evaluation={"every": every}) for every in (50, 200)]
    once, again = (
        [(each.step, each.return_) for each in server.client.episodes(run)] for run in runs
    )
    assert once == again != []
    assert list(runs[0].sources) == ["walk.py"]
    assert "no time limit" in server.client.log(runs[0])[0].text


def test_numbers_in_info_are_charted(server):
    run = finished(server, "Walk")
    keys = {key for key in server.client.keys(run) if key.startswith("info/")}
    assert keys == {"info/is_success", "info/steps"}
    lengths = [episode.length for episode in server.client.episodes(run)]
    rate = sum(length > 3 for length in lengths) / len(lengths)
    assert server.client.series(run, "info/is_success").mean[-1] == pytest.approx(rate)


def test_evaluation_can_use_other_settings(server):
    run = finished(server, "Walk", eval_env_kwargs={"pay": 0})
    assert run.score == server.client.evaluate(run).mean == 0
    assert run.recent_return > 1


def test_a_factory_trains_and_has_video(server):
    run = finished(server, "short_pole", env_kwargs={"limit": 7}, processes=2)
    assert run.spec.evaluation.max_steps == run.score == 7
    assert first_frames(server, run)[0][1].startswith(b"\xff\xd8")


def test_an_entry_point_brings_an_environment_and_a_preset(server):
    run = server.client.wait(server.client.launch(preset="quick"))
    assert (run.status, run.spec.env, run.steps) == ("finished", "PluggedIn", 64)


def test_without_pictures_the_player_shows_text_or_numbers(server):
    frame, jpeg = first_frames(server, finished(server, "Texty"))[1]
    assert (frame.text, jpeg) == (f"step {frame.step}", None)
    run = finished(server, "Walk")
    frame, jpeg = first_frames(server, run)[1]
    assert (len(frame.observation), len(frame.action), frame.reward, jpeg) == (1, 1, 1, None)
    assert "rgb_array" in frame.why_no_image
    assert server.http.get(f"/api/runs/{run.id}/video.mp4").status_code == 422


def test_what_is_drawn_into_a_window_of_odd_size_becomes_the_video(server):
    run = finished(server, "Windowed")
    assert first_frames(server, run)[0][0].image
    assert b"ftyp" in server.http.get(f"/api/runs/{run.id}/video.mp4?snapshot=&seed=").content[:12]


def test_printing_goes_to_the_log_up_to_a_limit(server):
    run = finished(server, "Chatty", steps=1000)
    printed = "".join(line.text for line in server.client.log(run) if line.kind == "output")
    assert 190_000 < len(printed) < 201_000
    assert printed.endswith("is not kept.]")


@pytest.mark.parametrize("env", ["Walk", "Jammed"])
def test_every_environment_is_closed(server, tmp_path, env):
    ledger = tmp_path / "ledger"
    run = server.client.launch(env, "a2c", **QUICK, env_kwargs={"ledger": str(ledger)})
    run = server.client.wait(run)
    if env == "Walk":
        first_frames(server, run)
        server.client.evaluate(run)
    else:
        assert run.error == "At step 1: OSError: jammed"
        assert "oddities.py" in run.traceback.splitlines()[1]
    wait_for(lambda: 8 < (text := ledger.read_text()).count("opened") == text.count("closed"))


def test_a_misspelt_argument_is_named(server):
    with pytest.raises(GymdeckError, match=r"env_kwargs\.pai: .* Did you mean 'pay'"):
        server.client.launch("Walk", "ppo", env_kwargs={"pai": 2})


def test_check_finds_what_is_wrong(server):
    def faults(env):
        return {
            each.topic: each.text
            for each in server.client.check(env).findings
            if each.level != "ok"
        }

    assert faults("Thermostat-v0") == {}
    assert faults("Walk").keys() == {"Time limit", "Rendering"}
    assert "self.np_random" in faults("Forgetful")["Seeding"]
    assert "did not return five values" in faults("FourValues")["Playing at random"]
    assert server.client.check("Walk").fit.algorithms["reinforce"] is None


def test_an_edit_needs_no_restart_and_old_runs_tell_of_it(server, folder):
    before = finished(server, "Edited")
    (folder / "edited.py").write_text(FILES["edited.py"].replace("pay=1", "pay=0"))
    after = finished(server, "Edited")
    assert before.score > after.score == 0
    assert before.sources != after.sources
    wait_for(lambda: server.client.run(before).changed_sources == ["edited.py"])
    assert server.client.run(after).changed_sources == []

    (folder / "edited.py").write_text(FILES["edited.py"].replace("Discrete(2)", "Discrete(3)"))
    with pytest.raises(GymdeckError, match="spaces have changed"):
        server.client.evaluate(before)


def test_the_example_environment_is_learned(server):
    run = finished(server, "Thermostat-v0", "ppo", steps=60_000, evaluation={"every": 4096})
    assert run.solved
    assert first_frames(server, run)[0][0].image


def test_the_example_algorithm_learns_and_goes_on_exactly(server):
    whole = finished(server, "CartPole-v1", "reinforce", steps=8000, goal=None, evaluation={})
    assert whole.score > 100
    part = server.client.wait(server.client.launch(**whole.spec.model_dump() | {"steps": 1234}))
    server.client.wait(server.client.resume(part, steps=8000))
    once, again = ([each.length for each in server.client.episodes(run)] for run in (whole, part))
    assert once == again
