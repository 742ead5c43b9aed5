"""Importing this does the slow part of starting a job, and computes nothing."""

import gc
import signal
from contextlib import suppress
from importlib import import_module

from gymdeck_worker.jobs.run import run_job

__all__ = ["run_job"]

for _name in (
    "gymnasium.envs.classic_control",
    "gymnasium.envs.toy_text",
    "pygame",
    "pygame.gfxdraw",
    "gymnasium.envs.box2d",
    # Autograd imports this on its first call.
    "torch.fx.experimental.symbolic_shapes",
):
    with suppress(Exception):
        import_module(_name)

# pygame turns a segmentation fault into an abort, which would misname the cause of a crash.
signal.signal(signal.SIGSEGV, signal.SIG_DFL)
# The collector would otherwise walk these modules in every job, and copy their pages.
gc.freeze()
