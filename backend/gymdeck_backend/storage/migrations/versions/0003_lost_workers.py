"""How many workers a run has lost in a row."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("runs", sa.Column("lost_workers", sa.Integer, nullable=False, server_default="0"))
