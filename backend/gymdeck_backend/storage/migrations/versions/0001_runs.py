"""Runs, what they record, and the workers' catalogs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _run(primary_key: bool = True) -> sa.Column[Any]:
    key = sa.ForeignKey("runs.id", ondelete="CASCADE")
    return sa.Column(
        "run", sa.String, key, primary_key=primary_key, index=not primary_key, nullable=False
    )


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("status", sa.String, nullable=False, index=True),
        sa.Column("created_at", sa.DateTime, nullable=False, index=True),
        _required("name", sa.String),
        _required("env", sa.String),
        _required("algorithm", sa.String),
        _required("tags", sa.JSON),
        _required("search_text", sa.String),
        _required("steps", sa.Integer),
        _required("episodes", sa.Integer),
        _required("seconds", sa.Double),
        sa.Column("score", sa.Double),
        sa.Column("final_score", sa.Double),
        _required("spec", sa.String),
        sa.Column("activity", sa.String),
        sa.Column("steps_per_second", sa.Double),
        sa.Column("recent_return", sa.Double),
        sa.Column("solved", sa.String),
        sa.Column("best_snapshot", sa.Integer),
        sa.Column("latest_snapshot", sa.Integer),
        sa.Column("error", sa.String),
        sa.Column("traceback", sa.String),
        _required("versions", sa.JSON),
        _required("sources", sa.JSON),
        sa.Column("parent", sa.String),
        _required("disk_bytes", sa.Integer),
        _required("queued_at", sa.DateTime),
        _required("attempt_starts", sa.JSON),
        _required("acknowledged", sa.Integer),
        _required("stopping", sa.Boolean),
        _required("crashes", sa.Integer),
        _required("checkpoint", sa.String),
    )
    op.create_table(
        "series",
        _run(),
        sa.Column("key", sa.String, primary_key=True),
        _required("length", sa.Integer),
        sa.Column("newest", sa.Double),
    )
    op.create_table(
        "chunks",
        _run(),
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("stop", sa.Integer, primary_key=True),
        _required("data", sa.LargeBinary),
    )
    op.create_table(
        "snapshots",
        _run(),
        sa.Column("id", sa.Integer, primary_key=True),
        _required("snapshot", sa.String),
    )
    op.create_table(
        "log",
        sa.Column("id", sa.Integer, primary_key=True),
        _run(primary_key=False),
        _required("line", sa.String),
        _required("permanent", sa.Boolean),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "catalogs",
        sa.Column("worker", sa.String, primary_key=True),
        _required("catalog", sa.String),
    )
