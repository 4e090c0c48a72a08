"""What a caller may see. Every reply about a question set or an evaluation is built here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from google.protobuf.timestamp_pb2 import Timestamp

from gscore import signature
from gscore.auth import Caller
from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.records import Question, Status
from gscore_orchestrator.server.storage.rows import State, StoredEvaluation, StoredSet

# A score of a hidden set is shown only if it is the mean of at least this many questions.
FEWEST_QUESTIONS = 2
# So many real answers hide each other, however much padding lies between them.
_MANY_ATTEMPTS = 10
# The last digits of a mean could carry the scores of many questions.
_DECIMALS = 4
_LENGTH_STEP = 20


@dataclass(frozen=True)
class View:
    caller: Caller
    question_set: StoredSet

    @property
    def sees_references(self) -> bool:
        return self.caller.admin or not self.question_set.hidden

    def controls(self, evaluation: StoredEvaluation) -> bool:
        return self.caller.admin or evaluation.owner == self.caller.id

    def sees(self, evaluation: StoredEvaluation) -> bool:
        return self.controls(evaluation) or (evaluation.published and evaluation.state == State.DONE)

    def sees_files(self, evaluation: StoredEvaluation) -> bool:
        return self.sees_references and self.controls(evaluation)

    def signature(self, whole: str) -> str:
        if self.sees_references or not whole:
            return whole
        # Guesses at the references could be tested against their hash, without any quota.
        parts = signature.parts(whole) | {"questions": f"hidden-{self.question_set.id[:12]}"}
        return "|".join(f"{name}:{value}" for name, value in parts.items())

    def scores(self, stored: bytes) -> pb.ModelScores:
        scores = pb.ModelScores.FromString(stored)
        if self.sees_references:
            scores.ClearField("withheld")
        else:
            _withhold(scores)
        return scores

    def evaluation(
        self,
        stored: StoredEvaluation,
        scores: Sequence[bytes] = (),
        files: Sequence[str] = (),
        *,
        brief: bool = False,
    ) -> pb.Evaluation:
        # A cause may quote a reference, a prompt or an address.
        vague = "the work failed; an admin can see why" if stored.state == State.FAILED else ""
        return pb.Evaluation(
            id=stored.id,
            question_set=self.question_set.name,
            kind=stored.kind,
            owner=stored.owner,
            models=stored.models,
            state=stored.state,
            done=stored.done,
            total=stored.total,
            published=stored.published,
            error=stored.error if self.caller.admin else vague,
            created_at=timestamp(stored.created_at),
            finished_at=timestamp(stored.finished_at) if stored.finished_at else None,
            signature=self.signature(stored.signature),
            outcome=_outcome(stored, scores),
            scores=() if brief else map(self.scores, scores),
            rescored_from=stored.rescored_from or "",
            files=files if self.sees_files(stored) else (),
        )


def _outcome(stored: StoredEvaluation, scores: Sequence[bytes]) -> str:
    counts = [pb.ModelScores.FromString(each).counts for each in scores]
    lacking = {Status(status).is_incomplete for each in counts for status in each if each[status]}
    if True not in lacking:
        return stored.state
    return "incomplete" if False in lacking else "unanswered"


def described_set(stored: StoredSet) -> pb.QuestionSet:
    return pb.QuestionSet(
        name=stored.name,
        hidden=stored.hidden,
        questions=stored.questions,
        subjects=stored.subjects,
        references=stored.referenced,
        created_at=timestamp(stored.created_at),
    )


def timestamp(seconds: float) -> Timestamp:
    return Timestamp(seconds=int(seconds))


def with_rough_length(question: Question) -> Question:
    """The question as a hidden set asks it: a length that would be the reference's own is rounded."""
    if question.length is not None or not question.type.is_text or not question.reference:
        return question
    return replace(question, length=max(1, round(len(question.reference) / _LENGTH_STEP)) * _LENGTH_STEP)


def _withhold(scores: pb.ModelScores) -> None:
    breakdown = [*scores.categories, *scores.subjects]
    blank = scores.empty + sum(scores.counts.get(status, 0) for status in Status if not status.is_answered)
    if 2 * blank > sum(scores.counts.values()) or _is_telling([scores.overall]):
        scores.withheld = "all"
    elif 2 * sum(each.questions for each in scores.subjects if _is_padded([each])) > scores.overall.questions:
        scores.withheld = "breakdown"

    if scores.withheld:
        withheld = [scores.overall, *breakdown] if scores.withheld == "all" else breakdown
        # Beside a mean of mostly known scores, an interval is a second equation for the rest.
        scores.overall.ClearField("low")
        scores.overall.ClearField("high")
    else:
        categories = _too_telling(scores.categories)
        withheld = list(categories)
        for category in scores.categories:
            subjects = [subject for subject in scores.subjects if subject.category == category.name]
            withheld += subjects if category in categories else _too_telling(subjects)
    for group in (scores.overall, *breakdown):
        group.ClearField("attempts")
        for field, value in group.ListFields():
            if isinstance(value, float):
                setattr(group, field.name, round(value, _DECIMALS))
    for group in withheld:
        group.CopyFrom(pb.GroupScore(name=group.name, category=group.category, questions=group.questions))


def _too_telling(siblings: Sequence[pb.GroupScore]) -> list[pb.GroupScore]:
    """The groups that tell too much, and enough others that their parent's mean does not give them away."""
    withheld = [group for group in siblings if _is_telling([group])]
    for group in sorted(siblings, key=lambda each: each.questions):
        if _is_telling(withheld) and _attempts([group]) and group not in withheld:
            withheld.append(group)
    return withheld


def _is_telling(groups: Sequence[pb.GroupScore]) -> bool:
    """Whether the mean and interval of these together would give away single questions' scores."""
    return 0 < _attempts(groups) < FEWEST_QUESTIONS or _is_padded(groups)


def _is_padded(groups: Sequence[pb.GroupScore]) -> bool:
    """A few real answers among blanks and filler, whose scores the submitter knows."""
    return 0 < _attempts(groups) < min(_MANY_ATTEMPTS, sum(each.questions for each in groups) / 2)


def _attempts(groups: Sequence[pb.GroupScore]) -> int:
    return sum(each.attempts if each.HasField("attempts") else each.questions for each in groups)
