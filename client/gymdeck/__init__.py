"""The Python client of Gymdeck, and the messages that client, backend and worker share."""

__version__ = "0.1.0"
