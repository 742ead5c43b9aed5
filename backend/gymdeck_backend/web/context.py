"""What a route is given besides its arguments."""

from collections.abc import Coroutine
from typing import Annotated, Any, NoReturn, TypeVar

from fastapi import Depends, Request
from starlette.requests import HTTPConnection

from gymdeck_backend.concurrency import first_of
from gymdeck_backend.errors import ApiError
from gymdeck_backend.services import Services

T = TypeVar("T")


async def _services(connection: HTTPConnection) -> Services:
    services: Services = connection.state.services
    return services


Backend = Annotated[Services, Depends(_services)]


async def while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Cancels `work`, and so ends its jobs, when the caller goes away."""

    async def departure() -> NoReturn:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        raise ApiError("The caller has gone.")

    return await first_of(work, departure())
