"""Reads the model-written cases in cases/*.txt. Each line starts with a sign:

    ?  a question; alone, none
    =  the reference's final answer
    +  a final answer that a teacher accepts
    -  one that a teacher does not
    +> a whole reply, and not just its final answer; likewise ->

⏎ stands for a line break.
"""

from pathlib import Path

from gscore_mathparse.judgement import SolutionPair

FOLDER = Path(__file__).parent / "cases"


def read_cases(path):
    """Yields the line number, the pair and whether it is right."""
    question = reference = ""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        sign, _, text = line.replace("⏎", "\n").partition(" ")
        if sign == "?":
            question = text
        elif sign == "=":
            reference = text
        elif sign in ("+", "-", "+>", "->"):
            answer = text if sign.endswith(">") else f"解：略。\n最终答案：{text}"
            yield number, SolutionPair(answer, reference, question=question), sign.startswith("+")
        else:
            assert sign in ("", "#"), f"{path.name}:{number} starts with no known sign"
