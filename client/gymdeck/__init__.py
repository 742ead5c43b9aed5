"""The Python client of Gymdeck, and the messages that client, backend and worker share."""

from typing import TYPE_CHECKING

from gymdeck.errors import GymdeckError

if TYPE_CHECKING:
    from gymdeck.client import Client

__version__ = "0.1.0"
__all__ = ["Client", "GymdeckError", "__version__"]


def __getattr__(name: str) -> "type[Client]":
    # Imported on first use, so that `gymdeck --help` and job processes do not load httpx.
    if name == "Client":
        from gymdeck.client import Client

        return Client
    raise AttributeError(f"module 'gymdeck' has no attribute {name!r}")
