"""Question sets, evaluations, their scores and their files."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "question_sets",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("hidden", sa.Boolean, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("file_name", sa.Text, nullable=False),
        sa.Column("questions", sa.Integer, nullable=False),
        sa.Column("subjects", sa.Integer, nullable=False),
        sa.Column("referenced", sa.Integer, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "evaluations",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("set_id", sa.Text, sa.ForeignKey("question_sets.id", ondelete="CASCADE"), nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("retry_key", sa.Text),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("models", sa.JSON, nullable=False),
        sa.Column("window_aggregation", sa.Text, nullable=False),
        sa.Column("math_match", sa.Text, nullable=False),
        sa.Column("published", sa.Boolean, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("done", sa.Integer, nullable=False),
        sa.Column("total", sa.Integer, nullable=False),
        sa.Column("error", sa.Text, nullable=False),
        sa.Column("signature", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("finished_at", sa.Double),
        sa.Column("performer", sa.Text),
        sa.Column("lease_until", sa.Double),
        sa.Column("crashes", sa.Integer, nullable=False),
        sa.Index("evaluations_by_retry_key", "set_id", "owner", "retry_key", unique=True),
        sa.Index("evaluations_by_state", "state", "kind"),
    )
    op.create_table(
        "model_scores",
        sa.Column(
            "evaluation_id", sa.Text, sa.ForeignKey("evaluations.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("model", sa.Text, primary_key=True),
        sa.Column("complete", sa.Boolean, nullable=False),
        sa.Column("scores", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "file_pieces",
        sa.Column("set_id", sa.Text, sa.ForeignKey("question_sets.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("folder", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
