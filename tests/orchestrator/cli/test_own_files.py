"""--column, --type and --lang, through the commands and Python."""

import json
import re
import shlex

import pandas as pd
import pytest

import gscore as library
from tests.support.processes import gscore

ROWS = [
    {"问题": "六乘七是多少", "answer": "42", "prediction": "42"},
    {"问题": "11+1=", "answer": "12", "prediction": "13"},
]


def test_the_printed_options_score_the_file(tmp_path, metric_services):
    file = tmp_path / "m.json"
    file.write_text(json.dumps(ROWS))
    refused = gscore("check", file, "--type", "arithmetic", "--lang", "zh", env=metric_services)
    assert refused.returncode == 2
    assert "有歧义" in refused.stderr
    options = shlex.split(re.search("--column.*", refused.stderr)[0])
    result = gscore(
        "score", file, "--type", "arithmetic", *options, "--out", tmp_path / "out", env=metric_services
    )
    assert result.returncode == 0, result.stderr
    assert json.loads((tmp_path / "out/summary.json").read_text())["models"]["m"]["gscore"] == 0.5


def test_problems_follow_the_locale(tmp_path):
    result = gscore("check", tmp_path / "absent.csv", env={"LANGUAGE": "zh_CN"})
    assert "文件不存在" in result.stderr


def test_python_takes_and_suggests_arguments():
    with library.Scorer() as scorer:
        with pytest.raises(library.InvalidInputError) as error:
            library.score(pd.DataFrame(ROWS), scorer=scorer)
        assert "type='short_answer'" in str(error.value)
        assert "columns={'reference': 'answer', 'answer': 'prediction'}" in str(error.value)
        columns = {"reference": "answer", "answer": "prediction"}
        result = library.score(pd.DataFrame(ROWS), columns=columns, type="arithmetic", scorer=scorer)
    assert [(row["model"], row["id"], row["gscore"]) for row in result.rows] == [
        ("model", "0", 1),
        ("model", "1", 0),
    ]
