"""A judge model's replies, callers' use of it, and who pays for an evaluation's."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "judgements",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("scope", sa.Text, nullable=False, index=True),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "judge_calls",
        sa.Column("caller", sa.Text, primary_key=True),
        sa.Column("day", sa.Integer, primary_key=True),
        sa.Column("calls", sa.Integer, nullable=False),
    )
    op.add_column("evaluations", sa.Column("judge_payer", sa.Text, nullable=False, server_default=""))
