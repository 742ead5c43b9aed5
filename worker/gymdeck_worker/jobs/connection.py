"""How the worker and its jobs reach the backend."""

import ssl
from dataclasses import dataclass, field
from typing import Any

import httpx
from pydantic import TypeAdapter

from gymdeck import limits
from gymdeck.messages.insight import Advance
from gymdeck.messages.jobs import Directive, Policy, ToJob, unpack
from gymdeck.messages.viewers import Control

_TO_JOB: TypeAdapter[ToJob] = TypeAdapter(ToJob)


@dataclass(frozen=True)
class Server:
    url: str
    token: str = field(repr=False)

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def http(self, timeout: float) -> httpx.Client:
        """It trusts the system's certificates, as the sockets do."""
        verify = self.url.startswith("https:") and ssl.create_default_context()
        return httpx.Client(
            base_url=self.url, headers=self.headers, timeout=timeout, trust_env=False, verify=verify
        )

    def socket(self, path: str) -> dict[str, Any]:
        """The arguments for either of websockets' `connect` functions."""
        return {
            "uri": "ws" + self.url.removeprefix("http").rstrip("/") + path,
            "additional_headers": self.headers,
            "compression": None,
            "max_size": limits.SOCKET_MESSAGE_BYTES,
            "proxy": None,
            # A busy or sleeping machine is not a broken connection.
            "ping_timeout": None,
            "close_timeout": 1,
        }


def read(data: str | bytes) -> tuple[Policy | Control | Advance | Directive, bytes]:
    assert isinstance(data, bytes)
    header, payload = unpack(data)
    return _TO_JOB.validate_json(header), payload
