"""A seeded, randomly initialised Chinese BERT, built without the network."""

import string
from pathlib import Path

SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_ALPHANUMERIC = string.ascii_lowercase + string.digits
VOCABULARY = [
    *SPECIAL_TOKENS,
    *_ALPHANUMERIC,
    *(f"##{character}" for character in _ALPHANUMERIC),
    *string.punctuation,
    *"，。、；：？！“”‘’（）《》【】—…",
    *map(chr, range(0x4E00, 0x9FA6)),
]
TINY_SHAPE = {
    "vocab_size": len(VOCABULARY),
    "hidden_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 64,
    "max_position_embeddings": 128,
}


def build_tiny_model(folder, seed=0, **shape) -> Path:
    """Writes the model into `folder` and returns it. `shape` overrides fields of BertConfig.

    Like the default model, it has no pooling configuration, and its tokeniser reports no maximum length
    and has truncation at 64 tokens saved in it. Texts that share characters come out similar.
    """
    # Imported here, so that a test run that needs no model does not wait for torch.
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    folder = Path(folder)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = transformers.BertModel(transformers.BertConfig(**TINY_SHAPE | shape))
    with torch.no_grad():
        # At full size, what all texts have in common would put every cosine near 1.
        model.embeddings.position_embeddings.weight *= 0.2
        model.embeddings.token_type_embeddings.weight *= 0.2
    model.save_pretrained(folder)

    tokeniser = transformers.BertTokenizer(vocab={token: index for index, token in enumerate(VOCABULARY)})
    tokeniser.save_pretrained(folder)
    tokeniser.backend_tokenizer.enable_truncation(64)
    tokeniser.backend_tokenizer.save(str(folder / "tokenizer.json"))
    return folder
