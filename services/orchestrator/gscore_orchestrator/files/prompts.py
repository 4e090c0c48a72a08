"""The prompts sent to models.

The five templates are CG-Eval's protocol (Zeng et al., arXiv 2308.04823; Besteasy AI Research and
LanguageX AI Lab, CC BY-NC-SA 4.0), and are kept verbatim.
"""

from gscore_orchestrator.records import Question, QuestionType

_TEMPLATES = {
    QuestionType.TERM: "以下是{subject}科目的术语：{question}，请解释其含义{length_clause}。",
    QuestionType.SHORT_ANSWER: "以下是{subject}科目的问题，请解答{length_clause}。\n{question}",
    QuestionType.ARITHMETIC: (
        "以下是{subject}科目的问题，请进行计算并给出阿拉伯数字结果。"
        "请直接返回数值结果，不需要任何的汉字解释。\n{question}"
    ),
    QuestionType.WORD_PROBLEM: (
        "以下是{subject}科目的问题，请以“解：”开始给出解题过程，并在解题过程的最后换行，"
        "在最后一行以“最终答案：”开头，按顺序给出数值及其单位，采用英文逗号分割，"
        "例如“最终答案：1元,1次,1公顷,1人”。\n{question}"
    ),
    QuestionType.SOLVE: (
        "以下是{subject}科目的问题，请使用latex语法给出解题过程，并在解题过程的最后换行，"
        "在最后一行以“最终答案：”开头，根据不同的题目类型按照latex语法给出数值、表达式、导数、积分、方程的根。"
        "导数根据题目表述采用latex语法按照y'或者f'(x)表示。"
        "如果方程的一个未知数有多个解，答案采用形如“x=1或x=-3”的方式表示。"
        "如果方程有多个未知数，答案采用形如“x=1,y=-3,z=5”的方式表示，用英文逗号分隔。"
        "以下为需要解答的题目：\n{question}"
    ),
}
_LENGTH_CLAUSES = {
    QuestionType.TERM: "，把回复控制在{}个汉字左右",
    QuestionType.SHORT_ANSWER: "并把回复控制在{}个汉字左右",
}


def prompt_for(question: Question) -> str:
    """The file's own prompt, or else the template of the question's type."""
    if question.prompt:
        return question.prompt
    length = question.asked_length
    return _TEMPLATES[question.type].format(
        subject=question.subject_as_written or question.subject,
        question=question.text,
        length_clause="" if length is None else _LENGTH_CLAUSES.get(question.type, "").format(length),
    )
