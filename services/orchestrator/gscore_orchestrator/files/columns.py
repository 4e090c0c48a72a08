"""The columns of question and answer files, under either name."""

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
    ANSWER = "answer"
    ANSWER_STATUS = "answer_status"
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
    Column.ANSWER: "回答",
    Column.ANSWER_STATUS: "回答状态",
    Column.MODEL: "模型",
    Column.HUMAN_SCORE: "人工评分",
}
_LONGEST_HEADING = 60


def _folded(heading: str) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]", "", unicodedata.normalize("NFKC", heading)).lower()


_BY_HEADING = {_folded(name): column for column in Column for name in (column.value, column.chinese)}


_OUTPUT_HEADINGS = frozenset(
    [
        "prediction",
        "predictions",
        "pred",
        "predict",
        "predicted",
        "predictedanswer",
        "output",
        "modeloutput",
        "response",
        "modelresponse",
        "modelanswer",
        "completion",
        "generation",
        "generated",
        "generatedtext",
        "generatedanswer",
        "reply",
        "hypothesis",
        "模型输出",
        "模型回答",
        "模型答案",
        "模型回复",
        "输出",
        "回复",
        "预测",
        "预测结果",
        "生成结果",
    ]
)


def usually_holds_output(heading: str) -> bool:
    return _folded(heading[:_LONGEST_HEADING]) in _OUTPUT_HEADINGS


@lru_cache(maxsize=256)
def _lookup(heading: str) -> Column | None:
    return _BY_HEADING.get(_folded(heading))


def column_named(heading: str) -> Column | None:
    """Ignores case, width, spaces, underscores and hyphens."""
    return _lookup(heading) if len(heading) <= _LONGEST_HEADING else None
