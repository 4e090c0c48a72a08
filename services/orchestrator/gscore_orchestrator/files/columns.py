"""The fields of question and answer files, and the headings that people give them."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache


class Column(StrEnum):
    CATEGORY = "category"
    SUBJECT = "subject"
    TYPE = "type"
    ID = "id"
    QUESTION = "question"
    LENGTH = "length"
    PROMPT = "prompt"
    REFERENCE = "reference"
    FINAL_ANSWER = "final_answer"
    KEY_POINTS = "key_points"
    TAGS = "tags"
    ANSWER = "answer"
    ANSWER_STATUS = "answer_status"
    SAMPLE = "sample"
    MODEL = "model"
    HUMAN_SCORE = "human_score"

    @property
    def chinese(self) -> str:
        return _CHINESE[self]

    @property
    def label(self) -> str:
        return f"{self} ({self.chinese})"


# The first seven, and 回答, are CG-Eval's own names.
_CHINESE = {
    Column.CATEGORY: "大科目类别",
    Column.SUBJECT: "子科目名称",
    Column.TYPE: "题目类型",
    Column.ID: "题目编号",
    Column.QUESTION: "题目文本",
    Column.LENGTH: "题目答案的汉字长度",
    Column.PROMPT: "题目prompt",
    Column.REFERENCE: "参考答案",
    Column.FINAL_ANSWER: "参考最终答案",
    Column.KEY_POINTS: "得分要点",
    Column.TAGS: "标签",
    Column.ANSWER: "回答",
    Column.ANSWER_STATUS: "回答状态",
    Column.SAMPLE: "采样序号",
    Column.MODEL: "模型",
    Column.HUMAN_SCORE: "人工评分",
}
# Read where the field's own name is absent.
_USUAL = {
    Column.ID: "question_id qid 编号 题号",
    Column.QUESTION: "problem query 问题 题目 题干",
    Column.REFERENCE: "references reference_answer gold gold_answer target ground_truth expected "
    "expected_answer expected_output ideal solution 标准答案 正确答案",
    Column.ANSWER: "prediction predictions pred predict predicted predicted_answer output model_output "
    "response model_response model_answer completion generation generated generated_text generated_answer "
    "reply hypothesis 模型输出 模型回答 模型答案 模型回复 输出 回复 预测 预测结果 生成结果",
    Column.ANSWER_STATUS: "finish_reason",
}
# Data sets use these for the right answer, and evaluations for the model's.
_TWO_FACED = ("answer", "答案", "output")

JOINING = frozenset({Column.SUBJECT, Column.TYPE, Column.ID, Column.QUESTION})
OF_ANSWERS = frozenset({Column.ANSWER, Column.ANSWER_STATUS, Column.SAMPLE, Column.MODEL, Column.HUMAN_SCORE})
OF_QUESTIONS = frozenset(Column) - JOINING - OF_ANSWERS
LISTS = frozenset({Column.REFERENCE, Column.KEY_POINTS, Column.TAGS})

_LONGEST_HEADING = 200


def folded(heading: object) -> str:
    """Ignores case, width, spaces, underscores and hyphens."""
    return _folded(str(heading)[:_LONGEST_HEADING])


@lru_cache(maxsize=1024)
def _folded(heading: str) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]", "", unicodedata.normalize("NFKC", heading)).lower()


_BY_NAME = {folded(name): column for column in Column for name in (column.value, column.chinese)}
_BY_USUAL_HEADING = {folded(name): column for column, names in _USUAL.items() for name in names.split()}


def column_named(heading: object) -> Column | None:
    return _BY_NAME.get(folded(heading))


def column_usually_headed(heading: object) -> Column | None:
    return _BY_USUAL_HEADING.get(folded(heading))


def is_two_faced(heading: object) -> bool:
    return folded(heading) in _TWO_FACED


def reference_number(heading: object) -> int | None:
    """2 for reference_2, 参考答案2 or 标准答案 2."""
    match = re.fullmatch(r"(\D+)(\d{1,4})", folded(heading))
    is_reference = match and Column.REFERENCE in (column_named(match[1]), column_usually_headed(match[1]))
    return int(match[2]) if match and is_reference else None
