"""math-verify at its best: handed the final answer alone, with its Chinese punctuation cleaned up."""

import logging
import re
import unicodedata

from math_verify import parse, verify

from gscore_mathparse.judgement import SolutionPair

logging.getLogger("math_verify").setLevel(logging.CRITICAL)

_MARKER = re.compile("最终答案|【答案】")


def math_verify_accepts(pair: SolutionPair) -> bool:
    return bool(verify(parse(_cleaned(pair.final_answer)), parse(_cleaned(_MARKER.split(pair.answer)[-1]))))


def _cleaned(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("或", ",").strip(":*。. \n")
    return text if re.search(r"\$|\\\[|\\\(", text) else f"${text}$"
