"""Size limits that every service and client shares."""

from collections.abc import Iterable, Sized

from gscore.errors import InvalidInputError

MAX_TEXT_CHARS = 500_000
MAX_BATCH_ITEMS = 1_000
MAX_REFERENCES = 20
MAX_SAMPLES = 1_024
MAX_ITEM_CHARS = 3_000_000
# Room for a full batch and then the largest item.
MAX_MESSAGE_BYTES = 16 * 2**20
MAX_CALLS = 2_000
RECEIVE_SECONDS = 60


def check_batch(items: Sized) -> None:
    if len(items) > MAX_BATCH_ITEMS:
        raise InvalidInputError(f"the batch has {len(items):,} items; the limit is {MAX_BATCH_ITEMS:,}")


def check_texts(texts: Iterable[str]) -> None:
    for text in texts:
        if len(text) > MAX_TEXT_CHARS:
            raise InvalidInputError(f"a text has {len(text):,} characters; the limit is {MAX_TEXT_CHARS:,}")
