"""The outputs of other evaluation tools, in the shapes that their sources write."""

import io
import json
import zipfile

import pytest

from gscore.errors import InvalidInputError
from gscore_orchestrator.records import Status
from tests.orchestrator.files.files import load, save
from tests.support.data import public_data

QUESTIONS = [
    {
        "id": f"q{number}",
        "type": "arithmetic",
        "question": f"{number}+{number}=",
        "reference": str(2 * number),
    }
    for number in range(4)
]
ENDINGS = ["stop", "max_tokens", "content_filter", None]
STATUSES = [Status.SCORED, Status.TRUNCATED, Status.REFUSED, Status.FAILED]


def asked(number):
    return [{"role": "system", "content": "请计算"}, {"role": "user", "content": f"{number}+{number}="}]


def reply(text):
    blocks = [{"type": "reasoning", "reasoning": "想"}, {"type": "text", "text": text}]
    return {"role": "assistant", "content": blocks}


def output(number):
    choices = [{"message": reply("答"), "stop_reason": ENDINGS[number]}] if ENDINGS[number] else []
    return {"model": "m", "choices": choices, "error": None if choices else "timeout"}


def read(tmp_path, content, questions=QUESTIONS):
    """The model, question, sample, text and status of each answer."""
    if isinstance(content, list):
        content = "".join(f"{json.dumps(row)}\n" for row in content)
    path = save(tmp_path / "file", content)
    _, answers = load(questions or path, path, kind="arithmetic")
    return [
        (model, key.id, each.sample, each.text, each.status) for (model, key, *_), each in answers.items()
    ]


def inspect_log(status="success"):
    samples = [
        {
            "id": 4 - number,
            "epoch": epoch,
            "input": asked(number),
            "target": ["1", "2"],
            "output": output(number),
        }
        for epoch in (1, 2)
        for number in range(4)
    ]
    return {"version": 2, "status": status, "eval": {"model": "api/m"}, "samples": samples}


def as_eval(log):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for sample in log.pop("samples"):
            archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
        archive.writestr("header.json", json.dumps(log))
    return content.getvalue()


@pytest.mark.parametrize("writer", [json.dumps, as_eval])
def test_inspect(tmp_path, writer):
    assert read(tmp_path, writer(inspect_log())) == [
        ("api/m", f"q{number}", sample, "答" if ENDINGS[number] else "", STATUSES[number])
        for number in range(4)
        for sample in (0, 1)
    ]
    with pytest.raises(InvalidInputError, match="'cancelled', so it may lack questions"):
        read(tmp_path, writer(inspect_log("cancelled")), questions=None)


def test_evalscope_with_repeats(tmp_path):
    rows = [
        {"index": row, "model": "m", "model_output": output(row // 2), "messages": asked(row // 2)}
        for row in range(8)
    ]
    assert [(each[2], each[4]) for each in read(tmp_path, rows)] == [
        (sample, status) for status in STATUSES for sample in (0, 1)
    ]
    reviews = [
        {
            "index": row,
            "target": ["0"],
            "messages": asked(0),
            "sample_score": {"score": {"prediction": str(row)}, "group_id": 0},
        }
        for row in range(2)
    ]
    assert [each[1:4] for each in read(tmp_path, reviews, questions=None)] == [("0", 0, "0"), ("0", 1, "1")]


def test_opencompass_prompts_with_examples(tmp_path):
    rows = {
        str(number): {"origin_prompt": f"例：3+3=6\n问：{number}+{number}=\n答：", "prediction": ["甲", "乙"]}
        for number in range(4)
    }
    expected = [(f"q{number}", sample, text) for number in range(4) for sample, text in enumerate("甲乙")]
    assert [each[1:4] for each in read(tmp_path, json.dumps(rows, indent=4))] == expected
    rows["1"]["origin_prompt"] = "别的题"
    with pytest.raises(InvalidInputError, match="row 2: no question has the text '别的题'"):
        read(tmp_path, json.dumps(rows))


def test_lm_eval_with_two_filters(tmp_path):
    rows = [
        {
            "doc_id": number,
            "doc": {"question": f"{number}+{number}=", "answer": "对"},
            "resps": [["原文"]],
            "filtered_resps": ["抽取"],
            "filter": name,
        }
        for name in ("strict-match", "flexible-extract")
        for number in range(4)
    ]
    assert [each[3] for each in read(tmp_path, rows)] == ["原文"] * 4
    with pytest.raises(InvalidInputError, match="is a list or an object"):
        read(tmp_path, [row | {"resps": [[["-1.5", "False"]]]} for row in rows])


def test_lm_eval_with_several_targets():
    targets = ["\\frac{1}{2}", "it's\n0.5"]
    rows = [{"doc_id": 0, "doc": {"question": "1÷2="}, "resps": [["0.5"]], "target": str(targets)}]
    assert list(load(rows, rows, kind="solve")[0][0].references) == targets


def test_a_finish_reason_is_a_status(tmp_path):
    rows = [
        {"id": f"q{number}", "response": "答", "finish_reason": ENDINGS[number] or "error"}
        for number in range(4)
    ]
    assert [each[4] for each in read(tmp_path, rows)] == STATUSES


def test_openai_batch(tmp_path):
    def row(number, body):
        response = body and {"status_code": 200, "body": {"model": "m", **body}}
        return {
            "id": "batch_req",
            "custom_id": f"q{number}",
            "response": response,
            "error": None if body else {"code": "batch_expired"},
        }

    def chat(ending, **message):
        return {"choices": [{"message": {"role": "assistant", **message}, "finish_reason": ending}]}

    answer = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "答"}]}
    rows = [
        row(3, None),
        row(0, {"status": "completed", "output": [{"type": "reasoning"}, answer]}),
        row(1, chat("length", content="半")),
        row(2, chat("stop", content=None, refusal="不行")),
    ]
    assert [(each[0], *each[3:]) for each in read(tmp_path, rows)] == list(
        zip("mmmm", ["答", "半", "", ""], STATUSES, strict=True)
    )


def test_chat_messages(tmp_path):
    rows = [
        {"messages": [*asked(3), reply("例"), *asked(0), reply("答")]},
        {"messages": [*asked(3), reply("例"), *asked(1)]},
    ]
    assert read(tmp_path, rows) == [
        ("file", "q0", 0, "答", Status.SCORED),
        ("file", "q1", 0, "", Status.FAILED),
    ]
    assert read(tmp_path, [{"messages": asked(2), "response": "四"}])[0][1:4] == ("q2", 0, "四")
    with pytest.raises(InvalidInputError, match="ambiguous"):
        read(tmp_path, [rows[0] | {"prediction": "另一个"}])


OPTIONS = {
    "gold-in-answer.jsonl": ["reference=answer", "answer=prediction"],
    "column-per-model.xlsx": ["answer=qwen"],
}


def test_every_public_sample_gives_the_plain_forms_rows():
    folder = public_data("other-tools")
    questions, plain = load(folder / "questions.jsonl", folder / "answers.jsonl")
    for path in sorted(set(folder.iterdir()) - {folder / "questions.jsonl"}):
        _, answers = load(
            folder / "questions.jsonl", path, columns=OPTIONS.get(path.name, [""])[-1:], kind="short_answer"
        )
        if path.stem == "inspect":
            assert [key for _, key, *_ in answers] == [each.key for each in questions for _ in range(2)]
        else:
            assert [(key, each) for (_, key), each in answers.items()] == [
                (key, each) for (_, key), each in plain.items()
            ], path
