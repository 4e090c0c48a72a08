"""Problems are data, shown in the reader's language with the file's own headings."""

import pickle
import re
import string
import tomllib
from importlib.resources import files

import pytest

from gscore_orchestrator.files.columns import Column
from gscore_orchestrator.problems import FileProblemsError
from gscore_orchestrator.settings import Language
from tests.orchestrator.files.files import load, save

QUESTIONS = "type,id,question\nterm,001,甲\nterm,002,乙\nterm,003,丙\n"


def refused(tmp_path, questions, *answers):
    with pytest.raises(FileProblemsError) as error:
        load(save(tmp_path / "题.csv", questions), *(save(tmp_path / "答.csv", each) for each in answers))
    return error.value


def test_names_the_files_own_headings(tmp_path):
    error = refused(tmp_path, "题目类型,编号,问题\n名词解释,,甲\n名词解释,1,乙\n名词解释,1,丙\n")
    assert [(each.file, each.row, each.code) for each in error.problems] == [
        ("题.csv", 2, "empty"),
        ("题.csv", 4, "same_key"),
    ]
    chinese = pickle.loads(pickle.dumps(error)).describe(Language.ZH)
    assert "题.csv 第 2 行：“编号”为空" in chinese
    assert "与 题.csv 第 3 行重复" in chinese
    assert not re.search("[a-z]", chinese.replace(".csv", ""))
    assert "row 2: the 编号 is empty" in str(error)


@pytest.mark.parametrize(
    ("answers", "english", "chinese"),
    [
        (
            "题目编号,回答\n1,答\n2,答\n",
            "dropped the ids' leading zeros ('001' became '1')",
            "去掉了编号开头的 0",
        ),
        ("题目编号,回答\n7,答\n8,答\n9,答\n", "meant for another set", "为另一个题集准备的"),
    ],
)
def test_names_the_likely_cause(tmp_path, answers, english, chinese):
    error = refused(tmp_path, QUESTIONS, answers)
    assert english in error.describe(Language.EN)
    assert chinese in error.describe(Language.ZH)


def test_a_cell_stays_text_in_a_message(tmp_path):
    assert "'{id}{0.__class__}'" in str(refused(tmp_path, QUESTIONS, "id,answer\n{id}{0.__class__},答\n"))


def test_both_languages_of_a_phrase_take_the_same_values():
    phrases = tomllib.loads((files("gscore_orchestrator") / "problems.toml").read_text(encoding="utf-8"))
    for code, texts in phrases.items():
        english, chinese = (
            {name for _, name, _, _ in string.Formatter().parse(texts[lang])} - {None, *Column}
            for lang in ("en", "zh")
        )
        assert chinese <= english, code
