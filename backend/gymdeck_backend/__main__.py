"""The backend's process, as `gymdeck serve` starts it."""

import errno
import gc
import logging
import socket
import sys
from contextlib import suppress
from typing import NoReturn

import uvicorn
from alembic.util import CommandError
from filelock import FileLock, Timeout
from sqlalchemy.exc import DatabaseError

from gymdeck import lifetime, limits
from gymdeck_backend.app import create_app
from gymdeck_backend.settings import Settings
from gymdeck_backend.storage.database import FILE, Database


def _refuse(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(lifetime.REFUSED_EXIT)


def _lock(settings: Settings) -> FileLock:
    lock = FileLock(settings.data / "server.lock")
    try:
        settings.data.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0.5)  # a backend that was just killed may not have let go yet
    except Timeout:
        _refuse(f"Another Gymdeck server is using {settings.data}. Stop it, or choose --data DIR.")
    except OSError as error:
        _refuse(f"Cannot write to {settings.data}: {error.strerror}. Choose another --data DIR.")
    return lock


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            _refuse(f"Port {settings.port} is taken. Choose another with --port.")
        _refuse(f"Cannot listen: {error.strerror}. Check --host and --port.")
    # Connections inherit this. Without it, a small message may wait 40 ms for the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _check_database(settings: Settings) -> None:
    path = settings.data / FILE
    try:
        Database(path).close()
    except CommandError:
        _refuse(f"{path} is from a newer Gymdeck. Upgrade, or choose another --data DIR.")
    except DatabaseError as error:
        _refuse(
            f"Cannot open {path}: {error.orig}. If the disk is full, make room. If the file is "
            "damaged, restore a backup or choose another --data DIR."
        )


def create_server(settings: Settings) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(settings),
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=limits.SOCKET_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        ws_ping_timeout=120,  # a job inside a long native call cannot answer a ping
        timeout_keep_alive=120,  # past the client's 5 s, or a stall would drop a request unread
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def main() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    settings = Settings.from_environment()
    with _lock(settings), _listen(settings) as listener:
        _check_database(settings)
        server = create_server(settings)
        lifetime.when_parent_asks(lambda: setattr(server, "should_exit", True))
        # A full collection over the imported modules would hold a request up for 85 ms.
        gc.freeze()
        with suppress(KeyboardInterrupt):
            server.run([listener])


if __name__ == "__main__":
    main()
