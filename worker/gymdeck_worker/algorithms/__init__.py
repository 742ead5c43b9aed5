"""The built-in algorithms. Importing one adds it to `ALGORITHMS`, in the catalog's order."""

from importlib import import_module

from gymdeck_worker.learning.agent import ALGORITHMS

__all__ = ["ALGORITHMS"]

for _name in ("ppo", "dqn", "sac", "td3", "a2c", "es", "q_learning", "graph", "graph_simple"):
    import_module(f"{__name__}.{_name}")
