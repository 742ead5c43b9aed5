"""Trains the presets, and holds each to its target."""
