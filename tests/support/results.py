"""Results made by hand, for what comes after scoring."""

from contextlib import contextmanager

from gscore.records import Score
from gscore_orchestrator.marksheet import TEXT_PARTS, Result, Row
from gscore_orchestrator.outputs.folder import write_result
from gscore_orchestrator.records import Answer, Question, QuestionType, Status
from gscore_orchestrator.settings import Language
from gscore_orchestrator.sheet import AnswerSheet

SIGNATURE = "gscore:1|embedding:tiny@abc|aggregation:mean|questions:123"


def make_questions(sizes, kind=QuestionType.TERM):
    """`sizes` gives the number of questions of each "category/subject"."""
    groups = [name.split("/") for name, size in sizes.items() for _ in range(size)]
    return [
        Question(
            category=category, subject=subject, type=kind, id=f"q{at}", text=f"问题{at}", reference="参考文字"
        )
        for at, (category, subject) in enumerate(groups)
    ]


@contextmanager
def make_result(questions, scores, answer=lambda model, position: Answer("回答文字"), signature=SIGNATURE):
    """`scores` has a list a model. An entry is a Gscore, None for no reference, or an unanswered Status."""
    with AnswerSheet(scores) as sheet:
        rows = {model: list(map(_row, questions, own)) for model, own in scores.items()}
        for model, own in rows.items():
            for position, (question, row) in enumerate(zip(questions, own, strict=True)):
                if row.status is not Status.MISSING:
                    given = answer(model, position) if row.status.is_answered else Answer("", row.status)
                    sheet.put(model, question.key, given)
        yield Result(signature, "cpu", "float32", questions, rows, sheet)


def make_folder(folder, questions, scores, lang=Language.EN, run=None, **options):
    with make_result(questions, scores, **options) as result:
        write_result(result, folder, lang, run)
    return folder


def _row(question, score):
    if score is None:
        return Row(Status.NO_REFERENCE, Score())
    if isinstance(score, Status):
        return Row(score, Score(gscore=0.0))
    score = float(score)
    if question.type.is_text:
        return Row(Status.SCORED, Score(gscore=score, **dict.fromkeys(TEXT_PARTS, score)))
    right = score == 1
    verdict = {"accuracy": float(right), "exact": right, "equivalent": right, "followed_format": True}
    reason = "same_text" if right else "different_value"
    return Row(Status.SCORED, Score(gscore=score, step_chrf=0.0, extracted="42", reason=reason, **verdict))
