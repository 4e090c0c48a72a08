"""Rounds of asking, each reply's address and reasoning, and the true status of misread replies."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_WHOLE = ("", "null", "stop", "normal", "end_turn", "stop_sequence", "eos", "eos_token", "end", "complete")
_FILTERED = ("safety", "recitation", "prohibited_content", "blocklist", "spii")
# An answer that is really empty takes an end token, and perhaps a line break.
_TOKENS_OF_NOTHING = 2


def upgrade() -> None:
    _add_round_to_models()
    op.add_column("replies", sa.Column("round", sa.Integer, nullable=False, server_default="0"))
    op.add_column("replies", sa.Column("base_url", sa.Text, nullable=False, server_default=""))
    op.add_column("replies", sa.Column("sample", sa.Integer, nullable=False, server_default="0"))
    op.add_column("replies", sa.Column("reasoning", sa.Text, nullable=False, server_default=""))
    op.execute(
        "UPDATE replies SET base_url = COALESCE((SELECT base_url FROM asked_models "
        "WHERE asked_models.run_id = replies.run_id AND asked_models.model = replies.model), '')"
    )
    _correct_statuses()


def _add_round_to_models() -> None:
    """SQLite cannot change a primary key in place."""
    op.execute("CREATE TABLE asked_models_0002 AS SELECT * FROM asked_models")
    op.drop_table("asked_models")
    op.create_table(
        "asked_models",
        sa.Column("run_id", sa.Text, primary_key=True),
        sa.Column("model", sa.Text, primary_key=True),
        sa.Column("round", sa.Integer, primary_key=True, server_default="0"),
        sa.Column("base_url", sa.Text, nullable=False),
        sa.Column("generation", sa.JSON, nullable=False),
    )
    columns = "run_id, model, base_url, generation"
    op.execute(f"INSERT INTO asked_models ({columns}) SELECT {columns} FROM asked_models_0002")
    op.drop_table("asked_models_0002")


def _correct_statuses() -> None:
    """The texts stay. A reply that becomes `failed` is asked again."""
    replies = sa.table("replies", *map(sa.column, ("status", "finish_reason", "completion_tokens", "text")))
    ending = sa.func.lower(replies.c.finish_reason, type_=sa.Text)
    is_blank = sa.func.ltrim(replies.c.text, " \t\r\n") == ""
    wrote_something = sa.func.coalesce(replies.c.completion_tokens > _TOKENS_OF_NOTHING, sa.true())
    status = sa.case(
        (ending.startswith("content_filter") | ending.in_(_FILTERED), "refused"),
        (ending == "repetition", "truncated"),
        (ending.not_in(_WHOLE) | (is_blank & wrote_something), "failed"),
        else_="scored",
    )
    op.get_bind().execute(sa.update(replies).where(replies.c.status == "scored").values(status=status))
