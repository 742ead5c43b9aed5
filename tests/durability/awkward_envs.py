"""Environments that make trouble for the processes around them."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete


class Awkward(gymnasium.Env):
    """From its third step on. It writes the ids of the processes concerned to `report`."""

    observation_space = Box(-1, 1, (1,), np.float32)
    action_space = Discrete(2)

    def __init__(self, habit, report=""):
        self.habit, self.report, self.steps = habit, Path(report), 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.steps += 1
        if self.steps == 3:
            getattr(self, self.habit)()
        return np.zeros(1, np.float32), 1.0, False, False, {}

    def misspell(self):
        raise RuntimeError("No file caf\udce9.csv")

    def gossip(self):
        print(dict(os.environ), sys.argv, "\0")

    def hold_the_interpreter(self):
        simulator = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        self.report.write_text(f"{os.getpid()} {simulator.pid}")
        ctypes.PyDLL(None).sleep(600)

    def dawdle_if_told(self):
        if self.report.exists():
            time.sleep(600)


gymnasium.register("Awkward-v0", Awkward, max_episode_steps=10)
gymnasium.register("LongAwkward-v0", Awkward, max_episode_steps=10_000)
