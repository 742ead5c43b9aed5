"""The environments that are in the catalog without an import, and what Gymnasium omits of them."""

from importlib.util import find_spec
from typing import NamedTuple

import gymnasium

gymnasium.register(
    "gymdeck/OrbitReacher-v0",
    "gymdeck_worker.environments.orbit_reacher:OrbitReacher",
    max_episode_steps=1000,
    reward_threshold=30,
)


class Family(NamedTuple):
    title: str
    envs: dict[str, str]
    module: str = "gymnasium"
    extra: str = ""

    def missing(self) -> str | None:
        if find_spec(self.module):
            return None
        return f'Install Gymdeck\'s "{self.extra}" extra to use it, then restart the worker.'


FAMILIES = [
    Family(
        "Classic control",
        {
            "CartPole-v1": "Push a cart left or right to keep a pole upright.",
            "Pendulum-v1": "Swing a pendulum up with a weak motor, and hold it there.",
            "Acrobot-v1": "Pump a two-link chain until its tip swings above the line.",
            "MountainCar-v0": "Rock an underpowered car to and fro until it climbs the hill.",
            "MountainCarContinuous-v0": "Climb the hill with a throttle, on little fuel.",
        },
    ),
    Family(
        "Grid worlds and cards",
        {
            "FrozenLake-v1": "Cross slippery ice to the flag without falling into a hole.",
            "FrozenLake8x8-v1": "Cross a larger frozen lake, where rewards are far rarer.",
            "Taxi-v4": "Fetch a passenger and drop them at the right stop.",
            "CliffWalking-v1": "Take the shortest path along a cliff without stepping off.",
            "CliffWalkingSlippery-v1": "Walk along the cliff on ground that slides.",
            "Blackjack-v1": "Draw or stick to beat the dealer without passing 21.",
        },
    ),
    Family(
        "Box2D",
        {
            "LunarLander-v3": "Fire three engines to land softly between the flags.",
            "LunarLanderContinuous-v3": "Land between the flags with throttled engines.",
            "BipedalWalker-v3": "Drive four joints to walk over rough ground.",
            "BipedalWalkerHardcore-v3": "Walk over stumps, stairs and pits.",
            "CarRacing-v3": "Race around a random track, seeing only pixels.",
        },
        "Box2D",
        "box2d",
    ),
    Family(
        "MuJoCo",
        {
            "gymdeck/OrbitReacher-v0": "Keep the hand of a two-joint arm inside a circling ball.",
            "InvertedPendulum-v5": "Balance a pole on a cart with a continuous force.",
            "InvertedDoublePendulum-v5": "Balance two poles, one on top of the other.",
            "Reacher-v5": "Bring the tip of a flat two-joint arm to a target.",
            "Pusher-v5": "Push a puck to its goal with a seven-joint arm.",
            "Hopper-v5": "Hop forward on one leg without falling.",
            "Walker2d-v5": "Run forward on two legs without falling.",
            "HalfCheetah-v5": "Gallop as fast as a flat, two-legged cat can.",
            "Swimmer-v5": "Wriggle three links forward through a thick fluid.",
            "Ant-v5": "Run forward on four legs in three dimensions.",
            "Humanoid-v5": "Walk a human figure forward with 17 joints.",
            "HumanoidStandup-v5": "Get a human figure up from the floor.",
        },
        "mujoco",
        "mujoco",
    ),
]

BUILT_IN = frozenset(env for family in FAMILIES for env in family.envs)

# These keep their physics world across resets, so an episode depends on the ones before it.
REMEMBER_EPISODES = frozenset({"BipedalWalker-v3", "BipedalWalkerHardcore-v3", "CarRacing-v3"})

# Gymnasium gives the first two no threshold. Its 8 for Taxi lies above the optimum of 7.93, and its
# 0 for Pusher above every return.
_GOALS = {"Pendulum-v1": -200.0, "CliffWalking-v1": -13.0, "Taxi-v4": 7.5, "Pusher-v5": None}


def goal_of(env: str) -> float | None:
    return _GOALS.get(env, gymnasium.spec(env).reward_threshold)
