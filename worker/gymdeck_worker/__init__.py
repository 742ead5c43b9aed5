"""Gymdeck's worker: algorithms, environments, the training loop and the player."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gymdeck_worker.snapshots import TrainedPolicy


def load_policy(path: str | PathLike[str]) -> "TrainedPolicy":
    """Open a downloaded snapshot. It needs no server."""
    # Imported late, so that the worker's own process never loads torch.
    from pathlib import Path

    from gymdeck_worker.snapshots import TrainedPolicy

    return TrainedPolicy.from_bytes(Path(path).read_bytes())
