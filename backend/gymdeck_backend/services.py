"""The backend's parts, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gymdeck_backend.settings import Settings


class Services:
    pass


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[Services]:
    yield Services()
