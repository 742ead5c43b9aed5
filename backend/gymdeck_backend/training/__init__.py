"""The life of a run: launch, queue, attempts, stop and resume."""
