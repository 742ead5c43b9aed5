"""The way to one server: its address and token, requests, sockets, and their errors."""

import ipaddress
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from pydantic import BaseModel, ValidationError
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import ClientConnection, connect

from gymdeck import discovery, limits
from gymdeck.errors import GymdeckError
from gymdeck.messages.base import ErrorBody
from gymdeck.values import given


class Connection:
    def __init__(self, url: str | None, token: str | None) -> None:
        self.url, token = discovery.locate(url, token)
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._direct = is_loopback(httpx.URL(self.url).host)
        self._http = httpx.Client(
            base_url=self.url,
            headers=self._headers,
            trust_env=not self._direct,
            # Loading the certificates takes longer than most calls.
            verify=self.url.startswith("https:"),
            # An evaluation or a video takes as long as its episodes do.
            timeout=httpx.Timeout(None, connect=10),
        )

    def close(self) -> None:
        self._http.close()

    def request(self, method: str, path: str, body: object = None, **query: Any) -> bytes:
        content = None if body is None else json.dumps(body, default=_plain)
        headers = {"Content-Type": "application/json"} if content else None
        with self.stream(
            method, path, params=given(**query), content=content, headers=headers
        ) as response:
            return response.read()

    @contextmanager
    def stream(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        """A successful answer, whose body is still to be read."""
        try:
            with self._http.stream(method, path, **options) as response:
                if not response.is_success:
                    raise self._refusal(response.status_code, response.read())
                yield response
        except httpx.TransportError as error:
            raise self._unreachable(error) from None

    @contextmanager
    def socket(self, path: str, **query: Any) -> Iterator[ClientConnection]:
        address = httpx.URL(self.url.replace("http", "ws", 1) + path, params=given(**query))
        try:
            with connect(
                str(address),
                additional_headers=self._headers,
                proxy=None if self._direct else True,
                compression=None,
                max_size=limits.SOCKET_MESSAGE_BYTES,
                # A reader that takes its time leaves pongs unread, and that is no fault.
                ping_timeout=None,
                close_timeout=0.2,
            ) as socket:
                yield socket
        except InvalidStatus as error:
            raise self._refusal(error.response.status_code, bytes(error.response.body)) from None
        except ConnectionClosed as error:
            # The server closes with 4000 plus an HTTP status when it refuses.
            if error.rcvd and error.rcvd.code >= 4400:
                raise GymdeckError(error.rcvd.reason, error.rcvd.code - 4000) from None
            if error.rcvd and error.rcvd.code == CloseCode.TRY_AGAIN_LATER:
                raise GymdeckError(error.rcvd.reason, httpx.codes.SERVICE_UNAVAILABLE) from None
            raise self._unreachable(error) from None
        except (OSError, WebSocketException) as error:
            raise self._unreachable(error) from None

    def _unreachable(self, cause: Exception) -> GymdeckError:
        return GymdeckError(f"No server answers at {self.url} ({cause}). {discovery.START_ONE}")

    def _refusal(self, status: int, content: bytes) -> GymdeckError:
        if status == httpx.codes.UNAUTHORIZED:
            return GymdeckError(
                f"{self.url} needs its token. Give it with --token or GYMDECK_TOKEN: it is the "
                "end of the link that `gymdeck serve` printed.",
                status,
            )
        try:
            body = ErrorBody.model_validate_json(content)
        except ValidationError:
            reason = httpx.codes.get_reason_phrase(status)
            return GymdeckError(f"{self.url} answered {status} {reason}.", status)
        return GymdeckError(body.detail, status, body.problems)


def _plain(value: Any) -> Any:
    """Messages, paths, and NumPy's and torch's numbers and arrays, as JSON values."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_unset=True)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if not hasattr(value, "tolist"):
        raise TypeError(f"A request can only hold JSON values, not a {type(value).__name__}.")
    return value.tolist()


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
