"""What paired tests need and find, a submission's cost, and waiting answers in the layout of texts.gscore."""

import io
import json
import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_PIECES = sa.table("file_pieces", *map(sa.column, ("set_id", "folder", "name", "number", "data")))
_PIECE_BYTES = 2**20


def upgrade() -> None:
    op.add_column(
        "question_sets", sa.Column("numbered", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("evaluations", sa.Column("cost", sa.Integer))
    op.create_table(
        "question_means",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("evaluation_id", "model", "score")),
        sa.Column("means", sa.LargeBinary, nullable=False),
        _of_result("evaluation_id", "model"),
    )
    op.create_table(
        "paired_tests",
        *(
            sa.Column(name, sa.Text, primary_key=True)
            for name in ("new_id", "new_model", "base_id", "base_model", "test")
        ),
        sa.Column("finding", sa.JSON, nullable=False),
        _of_result("new_id", "new_model"),
        _of_result("base_id", "base_model"),
        sa.Index("paired_tests_by_base", "base_id", "base_model"),
    )
    connection = op.get_bind()
    waiting = (
        "SELECT set_id, id FROM evaluations WHERE kind = 'submission' AND state IN ('queued', 'running')"
    )
    for set_id, evaluation_id in connection.execute(sa.text(waiting)).all():
        _rewrite_answers(connection, set_id, f"{evaluation_id}/input")


def _of_result(*columns: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        columns, ["model_scores.evaluation_id", "model_scores.model"], ondelete="CASCADE"
    )


def _rewrite_answers(connection: sa.Connection, set_id: str, folder: str) -> None:
    """The old file stays, for a Job of the last release that is still at work."""

    def lines(folder: str, name: str) -> list[Any]:
        query = sa.select(_PIECES.c.data).filter_by(set_id=set_id, folder=folder, name=name)
        pieces = connection.scalars(query.order_by(_PIECES.c.number))
        return list(map(json.loads, io.BytesIO(b"".join(map(zlib.decompress, pieces)))))

    questions = [each | {"answers": {}} for each in lines("", "questions.v1.jsonl")]
    for model, position, text, human_score, *_ in lines(folder, "answers.v1.jsonl"):
        questions[position]["answers"][model] = {"text": text, "human_score": human_score}
    data = "".join(f"{json.dumps(each)}\n" for each in questions).encode()
    pieces = [data[start : start + _PIECE_BYTES] for start in range(0, len(data), _PIECE_BYTES)]
    for number, piece in enumerate([*pieces, b""]):
        place = {"set_id": set_id, "folder": folder, "name": "texts.gscore", "number": number}
        connection.execute(_PIECES.insert().values(**place, data=zlib.compress(piece, 1)))
