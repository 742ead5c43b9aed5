"""Runs side by side: groups, statistics, the verdict and the curves."""
