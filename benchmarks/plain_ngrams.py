"""The n-gram scores from plain jieba and sacrebleu: the benchmarks' baseline and the tests' oracle."""

import logging
import tempfile
from collections import Counter
from itertools import pairwise

import jieba
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF


class PlainNgrams:
    def __init__(self) -> None:
        jieba.setLogLevel(logging.WARNING)
        self._jieba = jieba.Tokenizer()
        with tempfile.TemporaryDirectory() as self._jieba.tmp_dir:
            self._jieba.initialize()
        self._bleu = BLEU(tokenize="none", smooth_method="exp", effective_order=True)
        self._chrf = CHRF()

    def words(self, text: str) -> str:
        return " ".join(word for word in self._jieba.cut(text) if word.strip())

    def bleu4(self, answer: str, reference: str) -> float:
        return self._bleu.sentence_score(answer, [reference]).score / 100

    def chrf(self, answer: str, reference: str) -> float:
        return self._chrf.sentence_score(answer, [reference]).score / 100

    def scores(self, answer: str, reference: str) -> tuple[float, float, float]:
        """BLEU-4, ROUGE-2 and chrF."""
        words = self.words(answer), self.words(reference)
        return self.bleu4(*words), _rouge2(*map(str.split, words)), self.chrf(answer, reference)


def _rouge2(answer: list[str], reference: list[str]) -> float:
    ours, theirs = Counter(pairwise(answer)), Counter(pairwise(reference))
    if not ours and not theirs:
        return float(bool(answer) and answer == reference)
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())
