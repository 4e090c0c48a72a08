import shutil

import pytest

from gscore_embedding.settings import EmbeddingSettings


@pytest.fixture
def settings_for(tiny_model, tmp_path):
    def build(model=tiny_model, **options):
        defaults = {"cache_dir": tmp_path / "cache", "embedding_device": "cpu"}
        return EmbeddingSettings(embedding_model=str(model), **defaults | options)

    return build


@pytest.fixture
def copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "tiny")
