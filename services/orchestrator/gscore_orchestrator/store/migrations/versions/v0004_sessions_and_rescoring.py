"""Browser sessions, rescorings, and the number of empty answers in each stored submission."""

import io
import json
import zlib
from collections import Counter

import sqlalchemy as sa
from alembic import op

from gscore.v1.evaluation_pb2 import ModelScores

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("key_digest", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("sealed_token", sa.Text, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
    op.add_column("evaluations", sa.Column("rescored_from", sa.Text))
    connection = op.get_bind()
    done = sa.text("SELECT set_id, id FROM evaluations WHERE kind = 'submission' AND state = 'done'")
    for set_id, evaluation_id in connection.execute(done).all():
        _count_empty_answers(connection, set_id, evaluation_id)


def _count_empty_answers(connection: sa.Connection, set_id: str, evaluation_id: str) -> None:
    pieces = connection.scalars(
        sa.text("SELECT data FROM file_pieces WHERE set_id = :set_id AND folder = :folder ORDER BY number"),
        {"set_id": set_id, "folder": f"{evaluation_id}/input"},
    )
    answers = map(json.loads, io.BytesIO(b"".join(map(zlib.decompress, pieces))))
    row = "evaluation_id = :id AND model = :model"
    for model, empty in Counter(model for model, _, text, *_ in answers if not text.strip()).items():
        which = {"id": evaluation_id, "model": model}
        stored = connection.scalar(sa.text(f"SELECT scores FROM model_scores WHERE {row}"), which)
        scores = ModelScores.FromString(stored)
        scores.empty = empty
        update = sa.text(f"UPDATE model_scores SET scores = :scores WHERE {row}")
        connection.execute(update, which | {"scores": scores.SerializeToString()})
