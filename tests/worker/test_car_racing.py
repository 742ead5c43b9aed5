"""Skipping what nobody sees leaves CarRacing as Gymnasium has it."""

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import RepeatAction

from gymdeck_worker.environments.car_racing import RepeatUnseen
from gymdeck_worker.environments.recipe import Recipe

REPEAT = {"name": "action_repeat", "frames": 4}


def test_frames_rewards_and_the_end_are_gymnasiums_own():
    # The limit falls inside a repeat, and the episode covers the opening zoom, a spin and grass.
    kwargs = {"max_episode_steps": 198}
    ours = Recipe("CarRacing-v3", kwargs, [REPEAT]).make()
    theirs = RepeatAction(gymnasium.make("CarRacing-v3", **kwargs), 4)
    assert isinstance(ours, RepeatUnseen)
    np.testing.assert_equal(ours.reset(seed=3), theirs.reset(seed=3))
    for step in range(50):
        action = np.array([0.5 * (step > 25), 0.8, 0], np.float32)
        np.testing.assert_equal(outcome := ours.step(action), theirs.step(action))
    assert outcome[3]


@pytest.mark.parametrize(
    "wrappers",
    [[{"name": "grey"}, REPEAT], [REPEAT | {"brightest": True}], [REPEAT, REPEAT]],
)
def test_every_frame_is_drawn_for_a_wrapper_that_looks_at_it(wrappers):
    env = Recipe("CarRacing-v3", {}, wrappers).make()
    env.reset(seed=0)
    assert not isinstance(env, RepeatUnseen)
    assert env.observation_space.contains(env.step(np.zeros(3, np.float32))[0])
