"""A judge for the fake API: each clause of the reference is a key point, stated if the answer holds it."""

import json
import re

from tests.support.fake_api import reply


def material(request):
    """The texts in one of the judge's prompts."""
    return json.JSONDecoder().raw_decode(request.prompt[request.prompt.index('{\n "question"') :])[0]


def is_judging(request):
    return '{\n "question"' in request.prompt


def is_marking(request):
    return is_judging(request) and "answer" in material(request)


def as_reply(value):
    return reply(json.dumps(value, ensure_ascii=False))


def judge(request):
    texts = material(request)
    if "answer" not in texts:
        clauses = re.findall("[^，。]+", texts["reference"])
        return as_reply({"points": [{"point": clause, "marks": 2} for clause in clauses]})
    clauses = [point.partition("（")[0] for point in texts["key_points"]]
    return as_reply({"points": [_verdict(clause, texts["answer"]) for clause in clauses]})


def _verdict(clause, answer):
    if f"并非{clause}" in answer:
        return {"verdict": "contradicted", "quote": f"并非{clause}", "reason": "说反了"}
    if clause in answer:
        return {"verdict": "stated", "quote": clause, "reason": "答出"}
    return {"verdict": "missing", "quote": "", "reason": "未提及"}
