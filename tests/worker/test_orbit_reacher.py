import warnings

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from gymdeck_worker.environments.orbit_reacher import OrbitReacher

UPPER, LOWER, GOAL, HAND, SPEED = slice(0, 13), slice(13, 26), slice(26, 29), slice(29, 32), 32
UP = np.array([0, 1, 0])


def play(env, seed, policy, steps=1000):
    observations, rewards = [env.reset(seed=seed)[0]], []
    for _ in range(steps):
        observation, reward, terminated, truncated, _ = env.step(policy(observations[-1]))
        assert not terminated and not truncated
        observations.append(observation)
        rewards.append(reward)
    return np.array(observations), np.array(rewards)


def random_policy(seed):
    random = np.random.default_rng(seed)
    return lambda _: random.uniform(-1, 1, 4).astype(np.float32)


def follow_the_goal(observation):
    """Carries the arm's weight, and pulls elbow and hand to their places with damped springs."""
    upper, lower, hand = observation[UPPER], observation[LOWER], observation[HAND]
    elbow, elbow_velocity = upper[:3] * 7 / 4, upper[10:] * 7 / 4
    forearm, forearm_velocity = hand - elbow, 2 * (lower[10:] - elbow_velocity)
    outward = observation[GOAL] * [1, 0, 1] / 8
    spin = UP * np.radians(observation[SPEED]) / 0.02
    elbow_place, forearm_place = 4.6 * outward - 5.3 * UP, 5.2 * outward + 3 * UP

    def acceleration(place, position, velocity):
        wanted = np.cross(spin, place)
        return 12 * (place - position) + 6 * (wanted - velocity) + np.cross(spin, wanted)

    at_elbow = acceleration(elbow_place, elbow, elbow_velocity)
    at_hand = acceleration(forearm_place, forearm, forearm_velocity)
    on_upper, on_lower = at_elbow * 4 / 7 + 9.81 * UP, at_elbow + at_hand / 2 + 9.81 * UP
    lower_torque = np.cross(forearm / 2, on_lower) + np.cross(forearm, at_hand) * 2.7 / 36
    upper_torque = np.cross(upper[:3], on_upper) + np.cross(elbow, on_lower)
    # There is no torque about y, but one about a link's own axis costs little and stands in for it.
    action = []
    for torque, link in [(upper_torque, elbow), (lower_torque, forearm)]:
        action += list((torque - link * torque[1] * link[1] / (link[1] ** 2 + 4))[[0, 2]])
    return np.array(action) / 150


def test_it_passes_gymnasiums_checker():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*not having a spec")
        check_env(OrbitReacher(render_mode="rgb_array"))


def test_the_arm_hangs_at_rest_while_the_goal_circles():
    observations, rewards = play(OrbitReacher(), 0, lambda _: np.zeros(4), steps=50)
    rest = [1, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    assert observations[-1, :26] == pytest.approx([0, -4, 0, *rest, 0, -10, 0, *rest], abs=1e-6)
    assert observations[-1, HAND] == pytest.approx([0, -13, 0], abs=1e-6)
    x, y, z = observations[:, GOAL].T
    assert np.hypot(x, z) == pytest.approx(8) and y == pytest.approx(-1)
    turned = np.degrees(np.diff(np.unwrap(np.arctan2(x, z))))
    assert turned == pytest.approx(4 * observations[0, SPEED], abs=1e-3)
    assert not rewards.any()


@pytest.mark.parametrize(("index", "axis", "sign"), [(0, 2, -1), (1, 0, 1), (2, 2, -1), (3, 0, 1)])
def test_a_torque_holds_its_own_link_out_against_gravity(index, axis, sign):
    # A torque's balance is a pendulum's mean position: 9.81 × (4 + 7) × sine on the upper link,
    # and 9.81 × 3 × sine on the lower.
    action = np.eye(4)[index] * 0.02
    observations, _ = play(OrbitReacher(), 0, lambda _: action)
    elbow = observations[:, axis].mean() * 7 / 4
    sines = [elbow / 7, (observations[:, HAND][:, axis].mean() - elbow) / 6]
    expected = [3 / (9.81 * 11), 0] if index < 2 else [0, 3 / (9.81 * 3)]
    assert sines == pytest.approx(sign * np.array(expected), abs=0.002)


def test_a_random_policy_scores_under_2():
    env = OrbitReacher()
    assert np.mean([play(env, seed, random_policy(seed))[1].sum() for seed in range(20)]) < 2


def test_a_scripted_controller_scores_over_30():
    scores = [play(OrbitReacher(), seed, follow_the_goal)[1].sum() for seed in range(5)]
    assert 30 < min(scores) <= max(scores) <= 40


@pytest.mark.parametrize(
    "policy",
    [
        lambda _: np.array([np.inf, -1e30, 5, -np.inf]),
        lambda observation: np.sign(observation[[7, 9, 20, 22]] + 1e-3),
        lambda observation: np.sign(observation[[20, 7, 9, 21]] + 1e-3),
        random_policy(0),
    ],
    ids=["beyond the bounds", "pumping energy in", "crosswise", "random"],
)
def test_no_actions_break_the_physics(policy):
    env = OrbitReacher()
    observations, _ = play(env, 0, policy)
    assert all(map(env.observation_space.contains, observations))
    assert np.linalg.norm(observations[:, [[7, 8, 9], [20, 21, 22]]], axis=2).max() < 7.001
    assert np.linalg.norm(observations[:, :3], axis=1) == pytest.approx(4, abs=1e-4)


def test_an_action_with_a_nan_is_an_error():
    env = OrbitReacher()
    env.reset(seed=0)
    with pytest.raises(ValueError, match="NaN"):
        env.step(np.array([0, np.nan, 0, 0]))


def test_a_used_and_rendered_instance_repeats_a_fresh_one():
    used = OrbitReacher(render_mode="rgb_array")
    play(used, 1, random_policy(1), steps=123)
    used.render()
    again, fresh = (play(env, 2, random_policy(2), steps=300) for env in (used, OrbitReacher()))
    assert np.array_equal(again[0], fresh[0]) and np.array_equal(again[1], fresh[1])


def test_the_goal_turns_green_when_the_hand_is_in_it():
    def green_pixels(policy):
        env = OrbitReacher(render_mode="rgb_array")
        play(env, 0, policy, steps=60)
        picture = env.render()
        assert picture.shape == (360, 480, 3) and picture.dtype == np.uint8
        red, green, blue = picture.astype(int).T
        return ((green > red + 30) & (green > blue + 10)).sum()

    assert green_pixels(follow_the_goal) > 200
    assert green_pixels(lambda _: np.zeros(4)) == 0
