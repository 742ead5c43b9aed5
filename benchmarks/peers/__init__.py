"""Gymdeck beside Stable-Baselines3, SBX, RLtools and a plain script."""
