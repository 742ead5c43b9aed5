"""SQLite, off the event loop: one thread writes, a few read."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, create_engine, event
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from gymdeck_backend.errors import StorageFailed

T = TypeVar("T")
FILE = "gymdeck.sqlite"
READERS = 4


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)), pool_size=READERS + 1
        )
        event.listen(self._engine, "connect", _configure)
        self._writer = ThreadPoolExecutor(1, "writer")
        self._readers = ThreadPoolExecutor(READERS, "reader")
        self._transact(_migrate, "PRAGMA synchronous=FULL", "BEGIN IMMEDIATE")

    async def read(self, work: Callable[[Session], T]) -> T:
        """All that `work` reads is from one moment."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._readers, self._transact, work, "BEGIN")

    async def write(self, work: Callable[[Session], T], *, durable: bool = True) -> T:
        """One transaction. If it is not `durable`, a power cut may undo it until one that is."""
        flushing = f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}"
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._writer, self._transact, work, flushing, "BEGIN IMMEDIATE"
            )
        except OperationalError as error:
            raise StorageFailed(self._path.parent, str(error.orig)) from error

    def close(self) -> None:
        self._readers.shutdown(cancel_futures=True)
        self._writer.shutdown()
        self._engine.dispose()

    def _transact(self, work: Callable[[Session], T], *opening: str) -> T:
        with Session(self._engine, expire_on_commit=False) as session, session.begin():
            for statement in opening:
                session.connection().exec_driver_sql(statement)
            return work(session)


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # Left to itself, the driver begins no transaction for reads, nor for changes of the schema.
    connection.isolation_level = None
    for setting in (
        "page_size=16384",
        "auto_vacuum=FULL",
        "journal_mode=WAL",
        "journal_size_limit=33554432",
        "foreign_keys=ON",
    ):
        connection.execute(f"PRAGMA {setting}")


def _migrate(session: Session) -> None:
    config = Config(attributes={"connection": session.connection()})
    config.set_main_option("script_location", "gymdeck_backend.storage:migrations")
    command.upgrade(config, "head")
