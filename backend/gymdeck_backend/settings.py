"""What a backend is started with."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    data: Path
    token: str = field(repr=False)
    host: str = "127.0.0.1"
    port: int = 8420
    allowed_hosts: frozenset[str] = frozenset()
    """Further names that the server is reached by, such as a reverse proxy's."""

    @classmethod
    def from_environment(cls) -> "Settings":
        names = os.environ.get("GYMDECK_ALLOWED_HOSTS", "").lower().replace(",", " ").split()
        return cls(
            data=Path(os.environ["GYMDECK_DATA"]).resolve(),
            token=os.environ["GYMDECK_TOKEN"].strip(),
            host=os.environ["GYMDECK_HOST"],
            port=int(os.environ["GYMDECK_PORT"]),
            allowed_hosts=frozenset(names),
        )
