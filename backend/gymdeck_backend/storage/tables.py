"""The database's tables. `migrations/` makes them."""

from datetime import datetime
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from sqlalchemy import JSON, Dialect, ForeignKey, String, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from gymdeck.messages.base import Message
from gymdeck.messages.catalog import Catalog
from gymdeck.messages.jobs import Branch
from gymdeck.messages.runs import LogLine, Moment, Parent, Snapshot, Status
from gymdeck.messages.spec import RunSpec

Model = TypeVar("Model", bound=BaseModel)


class Packed(TypeDecorator[Model], Generic[Model]):
    """A Pydantic model, stored as JSON."""

    impl = String
    cache_ok = True

    def __init__(self, model: type[Model]) -> None:
        super().__init__()
        self.model = model

    def process_bind_param(self, value: Model | None, dialect: Dialect) -> str | None:
        return None if value is None else value.model_dump_json()

    def process_result_value(self, value: Any, dialect: Dialect) -> Model | None:
        return None if value is None else self.model.model_validate_json(value)

    def compare_values(self, x: Any, y: Any) -> bool:
        """Python finds `1` and `true` equal, and an environment may not."""
        return x is y


class Checkpoint(Message):
    """The files that training goes on from, and how much had been recorded by then."""

    now: Moment = Moment()
    files: list[str] = []
    series: dict[str, int] = {}
    last_log_line: int = 0
    latest_snapshot: int | None = None
    best_snapshot: int | None = None
    recent_return: float | None = None
    solved: Moment | None = None
    branch: Branch | None = None


class Table(DeclarativeBase):
    pass


def _run_key(primary_key: bool = True) -> Mapped[str]:
    key = ForeignKey("runs.id", ondelete="CASCADE")
    return mapped_column(key, primary_key=primary_key, index=not primary_key)


class RunRow(Table):
    __tablename__ = "runs"

    id: Mapped[str] = mapped_column(primary_key=True)
    # What lists filter and sort by stands first, since SQLite reads a row from its start.
    status: Mapped[Status] = mapped_column(String, index=True)
    created_at: Mapped[datetime] = mapped_column(index=True)
    name: Mapped[str]
    env: Mapped[str]
    algorithm: Mapped[str]
    tags: Mapped[list[str]] = mapped_column(JSON)
    search_text: Mapped[str]
    steps: Mapped[int] = mapped_column(default=0)
    episodes: Mapped[int] = mapped_column(default=0)
    seconds: Mapped[float] = mapped_column(default=0.0)
    score: Mapped[float | None]
    final_score: Mapped[float | None]

    spec: Mapped[RunSpec] = mapped_column(Packed(RunSpec))
    activity: Mapped[str | None]
    steps_per_second: Mapped[float | None]
    recent_return: Mapped[float | None]
    solved: Mapped[Moment | None] = mapped_column(Packed(Moment))
    best_snapshot: Mapped[int | None]
    latest_snapshot: Mapped[int | None]
    error: Mapped[str | None]
    traceback: Mapped[str | None]
    versions: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    sources: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    parent: Mapped[Parent | None] = mapped_column(Packed(Parent))
    disk_bytes: Mapped[int] = mapped_column(default=0)

    queued_at: Mapped[datetime]
    attempt_starts: Mapped[list[int]] = mapped_column(JSON, default=list)
    """For each attempt so far, how many episodes it kept from those before."""
    acknowledged: Mapped[int] = mapped_column(default=0)
    stopping: Mapped[bool] = mapped_column(default=False)
    crashes: Mapped[int] = mapped_column(default=0)
    """Of its own job, in a row, with no newer checkpoint between them."""
    lost_workers: Mapped[int] = mapped_column(default=0, server_default="0")
    """In a row. The checkpoint that a job saves as its worker goes does not break the row."""
    checkpoint: Mapped[Checkpoint] = mapped_column(Packed(Checkpoint), default=Checkpoint())

    @property
    def attempt(self) -> int:
        return len(self.attempt_starts)

    def still_valid(self, attempt: int, episodes: int) -> int:
        """How many of the first `episodes`, as they were in that attempt, still stand."""
        return min([episodes, *self.attempt_starts[attempt:]])

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def now(self) -> Moment:
        return Moment(step=self.steps, episode=self.episodes, seconds=self.seconds)

    @now.setter
    def now(self, moment: Moment) -> None:
        self.steps, self.episodes, self.seconds = moment.step, moment.episode, moment.seconds


class SeriesRow(Table):
    __tablename__ = "series"

    run: Mapped[str] = _run_key()
    key: Mapped[str] = mapped_column(primary_key=True)
    length: Mapped[int]
    newest: Mapped[float | None]


class ChunkRow(Table):
    __tablename__ = "chunks"

    run: Mapped[str] = _run_key()
    key: Mapped[str] = mapped_column(primary_key=True)
    stop: Mapped[int] = mapped_column(primary_key=True)
    """The series' length up to and including this chunk."""
    data: Mapped[bytes]


class SnapshotRow(Table):
    __tablename__ = "snapshots"

    run: Mapped[str] = _run_key()
    id: Mapped[int] = mapped_column(primary_key=True)
    snapshot: Mapped[Snapshot] = mapped_column(Packed(Snapshot))


class LogRow(Table):
    __tablename__ = "log"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    run: Mapped[str] = _run_key(primary_key=False)
    line: Mapped[LogLine] = mapped_column(Packed(LogLine))
    permanent: Mapped[bool] = mapped_column(default=False)
    """It stays when the run goes back to a checkpoint."""


class CatalogRow(Table):
    __tablename__ = "catalogs"

    worker: Mapped[str] = mapped_column(primary_key=True)
    catalog: Mapped[Catalog] = mapped_column(Packed(Catalog))
