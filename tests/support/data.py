"""The public data sets, which are not part of the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
SMALL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CHINESE_BERT = "google-bert/bert-base-chinese"


def public_data(name):
    """The path of a data file; the test is skipped without it."""
    path = Path(os.environ.get("GSCORE_TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"{name} is not in the repository; point GSCORE_TEST_DATA at the public data")
    return path
