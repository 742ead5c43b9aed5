"""Experiments, sweeps and saved presets."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _link(name: str, table: str, on_delete: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.String, sa.ForeignKey(f"{table}.id", ondelete=on_delete), **options)


def upgrade() -> None:
    op.create_table(
        "experiments",
        sa.Column("id", sa.String, primary_key=True),
        _required("name", sa.String),
        _required("created_at", sa.DateTime),
        _required("seeds", sa.Integer),
        _required("seeds_at_launch", sa.Integer),
        _required("design", sa.String),
        _required("played", sa.String),
    )
    op.create_table(
        "experiment_runs",
        _link("run", "runs", "CASCADE", primary_key=True),
        _link("experiment", "experiments", "CASCADE", nullable=False, index=True),
        _required("variant", sa.Integer),
        _required("turn", sa.Integer),
    )
    op.create_table(
        "sweeps",
        sa.Column("id", sa.String, primary_key=True),
        _required("name", sa.String),
        _required("created_at", sa.DateTime),
        _required("search", sa.String),
        _required("stopped", sa.Boolean),
        _required("searched", sa.Boolean),
        _required("leaders", sa.JSON),
        _link("final", "experiments", "SET NULL"),
    )
    op.create_table(
        "trials",
        _link("sweep", "sweeps", "CASCADE", primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        _link("run", "runs", "SET NULL", index=True),
        _required("state", sa.String),
        _required("params", sa.JSON),
        sa.Column("value", sa.Double),
        sa.Column("solve_steps", sa.Double),
        _required("evaluations", sa.JSON),
        sa.Column("error", sa.String),
    )
    op.create_table(
        "presets",
        sa.Column("id", sa.String, primary_key=True),
        _required("description", sa.String),
        _required("spec", sa.String),
    )
