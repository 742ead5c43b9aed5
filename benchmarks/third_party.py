"""Trains, evaluates, plays and films environments from other people's packages.

    pip install ale-py minigrid highway-env flappy-bird-gymnasium gym-simplegrid gymnasium-2048 \\
        gym-anytrading
    python -m benchmarks.third_party [MODULE]...
"""

import sys
from contextlib import closing
from itertools import islice
from typing import Any

from gymdeck import GymdeckError
from tests.harness import Server

ATARI = [
    {"name": "action_repeat", "frames": 4, "brightest": True},
    {"name": "grey"},
    {"name": "resize", "height": 84, "width": 84},
    {"name": "frame_stack", "frames": 4},
    {"name": "reward_shaping", "clip": 1},
]
CASES: dict[str, dict[str, Any]] = {
    "ale_py": {
        "env": "ALE/Pong-v5",
        "algorithm": "dqn",
        "steps": 3000,
        "env_kwargs": {"frameskip": 1},
        "wrappers": ATARI,
    },
    "minigrid": {"env": "MiniGrid-Empty-5x5-v0", "algorithm": "ppo", "steps": 20_000},
    "highway_env": {"env": "highway-fast-v0", "algorithm": "dqn", "steps": 1200},
    "flappy_bird_gymnasium": {
        "env": "FlappyBird-v0",
        "algorithm": "ppo",
        "steps": 30_000,
        "env_kwargs": {"use_lidar": False},
    },
    "gym_simplegrid": {"env": "SimpleGrid-4x4-v0", "algorithm": "q-learning", "steps": 20_000},
    "gymnasium_2048": {
        "env": "gymnasium_2048/TwentyFortyEight-v0",
        "algorithm": "ppo",
        "steps": 10_000,
    },
    "gym_anytrading": {"env": "stocks-v0", "algorithm": "a2c", "steps": 10_000},
}


def try_out(server: Server, request: dict[str, Any]) -> str:
    client = server.client
    check = client.check(
        request["env"],
        **{key: request[key] for key in ("env_kwargs", "wrappers") if key in request},
    )
    run = client.wait(
        client.launch(seed=0, evaluation={"episodes": 2, "test_episodes": 5}, **request)
    )
    if run.status != "finished":
        return f"{run.status}: {run.traceback}"
    with closing(client.frames(run, seed=0)) as stream:
        frames = list(islice(stream, 5))
    shown = f"{len({jpeg for _, jpeg in frames if jpeg})} different pictures in 5 frames"
    video = server.http.get(f"/api/runs/{run.id}/video.mp4")
    film = f"{len(video.content) // 1000} kB of MP4" if video.is_success else video.json()["detail"]
    warnings = "".join(
        f"\n    {each.topic}: {each.text}" for each in check.findings if each.level != "ok"
    )
    scores = f"score {run.score:.4g} (at random {check.random_score}) after {run.steps:,} steps"
    return f"{scores}; {shown}; {film}{warnings}"


def main() -> None:
    modules = sys.argv[1:] or list(CASES)
    with Server(*(part for module in modules for part in ("--import", module))) as server:
        for module in modules:
            try:
                outcome = try_out(server, CASES[module])
            except GymdeckError as error:
                outcome = f"refused: {error}"
            print(f"{module}, {CASES[module]['env']}: {outcome}", flush=True)
        for source in server.client.sources():
            if source.error:
                print(source.id, source.traceback)


if __name__ == "__main__":
    main()
