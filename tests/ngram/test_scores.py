"""The core, against plain jieba and sacrebleu."""

import marshal
import tempfile
from collections import Counter

import jieba.finalseg
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gscore_ngram.counts import count_characters
from gscore_ngram.coverage import numerals
from gscore_ngram.pairs import PairScores, TextPair
from gscore_ngram.viterbi import viterbi
from gscore_ngram.words import Segmenter

PIECES = [
    *"电阻是的了导体，。 \n\u3000\x1c\x00ab1.%-+#&_😀𠀀鿿",
    "电流",
    "作用",
    "\r\n",
    "3.14",
    "C++",
    "犇鱻",
]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(max_size=12)


@settings(max_examples=300)
@given(texts)
@example("导体" * 100)
def test_words_are_jiebas(scorer, plain, text):
    assert scorer.segmenter.words(text) == plain.words(text)


@settings(max_examples=200)
@given(st.lists(st.tuples(texts, texts), max_size=5))
@example([("电", "电"), ("电", "阻"), ("电阻", "电阻是"), ("", ""), ("电", ""), (" ", " ")])
def test_scores_are_sacrebleus_whatever_shares_the_batch(scorer, plain, pairs):
    for pair, scores in zip(pairs, scorer.score([TextPair(*pair) for pair in pairs]), strict=True):
        parts = scores.bleu4, scores.rouge2, scores.chrf
        assert parts == pytest.approx(plain.scores(*pair), abs=1e-12)
        assert all(0 <= part <= 1 for part in parts)


@given(st.text("ab", max_size=200), st.text("abc", max_size=200))
def test_repeated_ngrams_are_clipped(answer, reference):
    def ngrams(text, order):
        return Counter(text[start : start + order] for start in range(len(text) - order + 1))

    expected = [(ngrams(answer, order) & ngrams(reference, order)).total() for order in range(1, 7)]
    assert count_characters([answer], [reference], 6).matched.tolist() == [expected]


@given(texts.filter(str.strip))
def test_a_text_scores_1_against_itself(scorer, text):
    assert scorer.score([TextPair(text, text)]) == [PairScores(1, 1, 1, 1)]


@pytest.mark.parametrize("answer", ["", " \n"])
@pytest.mark.parametrize("reference", ["", " \n", "电", "电阻的单位"])
def test_an_empty_answer_scores_0(scorer, answer, reference):
    assert scorer.score([TextPair(answer, reference)]) == [PairScores(0, 0, 0, 0)]


@settings(max_examples=300)
@given(
    st.text("的了是王小明犇鱻丂丄", min_size=1, max_size=30)
    | st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x9FD5), min_size=1, max_size=30)
)
def test_viterbi_is_jiebas_to_the_last_bit(text):
    model = "BMES", jieba.finalseg.start_P, jieba.finalseg.trans_P, jieba.finalseg.emit_P
    assert viterbi(text, *model) == jieba.finalseg.viterbi(text, *model)


def test_a_jieba_cache_in_the_temp_folder_is_ignored(tmp_path, monkeypatch):
    (tmp_path / "jieba.cache").write_bytes(marshal.dumps(({"电": 1, "电阻": 0, "电阻是导体": 9}, 10)))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert Segmenter().words("电阻是导体") == "电阻 是 导体"
    assert [path.name for path in tmp_path.iterdir()] == ["jieba.cache"]


def test_what_one_scope_has_sent_saves_another_no_work(scorer, monkeypatch):
    work = []
    for owner, name in ((jieba.Tokenizer, "get_DAG"), (numerals, "value_of")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, real=real: work.append(args) or real(*args))
    secret = [TextPair("", "保险柜的密码是73914")]
    counts = []
    for scope in ("set:1", "set:1", "caller:a"):
        scorer.score(secret, scope)
        counts.append(len(work))
    assert counts == [2, 2, 4]


def test_the_dictionary_is_what_jieba_itself_reads():
    tokenizer = jieba.Tokenizer()
    assert Segmenter().frequencies == tokenizer.gen_pfdict(tokenizer.get_dict_file())[0]
