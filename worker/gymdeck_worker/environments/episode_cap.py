"""Where to cut an evaluated episode, in an environment that may never end one."""

import math
import time
from contextlib import suppress
from itertools import islice

from gymdeck_worker.environments.arena import Arena

NO_TIME_LIMIT = (
    "Gymnasium knows of no time limit for this environment. If its episodes can go on for ever, "
    "add the time_limit wrapper."
)
_LEAST = 2000
_TRIAL_STEPS = 20_000
_TRIAL_SECONDS = 3


def episode_cap(arena: Arena) -> int:
    """Many environments end their episodes by themselves, after far more steps than an endless
    one should cost. So the cap is ten times the length of a random episode, if that ends."""
    deadline = time.monotonic() + _TRIAL_SECONDS
    # An environment that raises is reported by its run, with the step and a traceback.
    with suppress(Exception, SystemExit):
        for outcome in islice(arena.play_at_random(0), _TRIAL_STEPS):
            if outcome.result:
                return max(_LEAST, 1000 * math.ceil(outcome.result.length / 100))
            if time.monotonic() > deadline:
                break
    return _LEAST
