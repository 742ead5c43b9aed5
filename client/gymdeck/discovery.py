"""How clients find the servers that this user runs on this machine, and their tokens.

`gymdeck serve` holds a lock, and leaves a record beside it. The system releases the lock however
the process ends, so a record that was left behind never sends a token to the port's next owner.
"""

import json
import os
import re
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import platformdirs
from filelock import FileLock, Timeout

from gymdeck.errors import GymdeckError

DEFAULT_PORT = 8420
START_ONE = "Start one with `gymdeck serve`, or name one with GYMDECK_SERVER and GYMDECK_TOKEN."
STARTUP_SECONDS = 30
_TOKEN = re.compile("[!-~]*")


@dataclass(frozen=True)
class LocalServer:
    url: str
    token: str
    data: str


def default_data_folder() -> Path:
    return platformdirs.user_data_path("gymdeck", appauthor=False)


def stored_token(data: Path) -> str:
    """The data folder's token, generated on first use."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = data / "token"
    with FileLock(data / "token.lock"):
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
        if not (token := text.strip()):
            _write_privately(path, (token := secrets.token_hex(24)) + "\n")
    if not _TOKEN.fullmatch(token):
        raise GymdeckError(
            f"{path} should hold one word of ASCII letters, digits and punctuation. "
            "Save it in UTF-8, or delete it to get a new token.",
            401,
        )
    return token


@contextmanager
def claim(server: LocalServer) -> Iterator[Callable[[], None]]:
    """Reserve the server's address, and give the call that announces it once it answers.

    Raises `filelock.Timeout` if another `gymdeck serve` has the address.
    """
    _records().mkdir(mode=0o700, parents=True, exist_ok=True)
    record = _records() / f"{urlsplit(server.url).netloc.replace(':', '_')}.json"
    with FileLock(record.with_suffix(".lock"), timeout=0.5):
        record.unlink(missing_ok=True)
        try:
            yield lambda: _write_privately(record, json.dumps(asdict(server)))
        finally:
            record.unlink(missing_ok=True)


def locate(url: str | None, token: str | None) -> tuple[str, str]:
    """Complete an address and a token from the variables, and then from the local servers."""
    url = (url or os.environ.get("GYMDECK_SERVER", "")).strip()
    token = (token or os.environ.get("GYMDECK_TOKEN", "")).strip()
    if url:
        url, linked_token = _read_address(url)
        token = linked_token or token
    if not (url and token) and (server := _find(url)):
        # Its own spelling of the address: `localhost` may also lead to someone else's ::1.
        url, token = server.url, token or server.token
    if not url and not token:
        raise GymdeckError(f"No Gymdeck server is running. {START_ONE}")
    port = os.environ.get("GYMDECK_PORT", "").strip() or DEFAULT_PORT
    return url or _read_address(f"127.0.0.1:{port}")[0], checked_token(token)


def checked_token(token: str) -> str:
    if not _TOKEN.fullmatch(token):
        raise GymdeckError("A token can only hold ASCII letters, digits and punctuation.", 401)
    return token


def _read_address(text: str) -> tuple[str, str]:
    """The address as people write it, and the token if it is a whole sign-in link."""
    with suppress(ValueError):
        parts = urlsplit(text if "://" in text else f"http://{text}")
        valid = parts.hostname and parts.port != 0 and not re.search(r"[\x00-\x20]", text)
        if valid and parts.scheme in ("http", "https"):
            token = unquote(parts.fragment.partition("token=")[2])
            # A watch-only link may open on a run's page.
            path = re.sub(r"/runs/\w+$", "", parts.path.rstrip("/")) if token else parts.path
            return f"{parts.scheme}://{parts.netloc}{path.rstrip('/')}", token
    shown = text.partition("#")[0]
    raise GymdeckError(f"{shown!r} is not a server's address, such as http://127.0.0.1:8420.")


def _find(url: str) -> LocalServer | None:
    """The running server at `url`, or else the one that the user most likely means.

    `GYMDECK_PORT` and `GYMDECK_DATA` choose among several. Then the default port wins, and then
    the newest.
    """
    servers = _running()
    if url:
        return next((each for each in servers if _address(each.url) == _address(url)), None)
    if port := os.environ.get("GYMDECK_PORT", "").strip():
        servers = [each for each in servers if str(urlsplit(each.url).port) == port]
    if data := os.environ.get("GYMDECK_DATA"):
        servers = [each for each in servers if Path(each.data) == Path(data).expanduser().resolve()]
    return min(servers, key=lambda each: urlsplit(each.url).port != DEFAULT_PORT, default=None)


def _running() -> list[LocalServer]:
    """Newest first. Waits for those that are still starting."""
    found = []
    deadline = time.monotonic() + STARTUP_SECONDS
    for lock in _records().glob("*.lock"):
        record = lock.with_suffix(".json")
        while _is_held(lock, record) and time.monotonic() < deadline:
            with suppress(FileNotFoundError):
                found.append(
                    (record.stat().st_mtime, LocalServer(**json.loads(record.read_bytes())))
                )
                break
            time.sleep(0.05)
    return [server for _, server in sorted(found, key=lambda pair: -pair[0])]


def _is_held(lock: Path, record: Path) -> bool:
    try:
        # Clients take turns, or one would mistake another's look for a running server.
        with FileLock(_records() / "turn"), FileLock(lock, blocking=False):
            record.unlink(missing_ok=True)
    except Timeout:
        return True
    return False


def _address(url: str) -> str:
    return url.lower().replace("://localhost:", "://127.0.0.1:", 1)


def _records() -> Path:
    return platformdirs.user_state_path("gymdeck", appauthor=False) / "servers"


def _write_privately(path: Path, text: str) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent)  # Has mode 0600.
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
    Path(draft).replace(path)
