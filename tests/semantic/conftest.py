"""The real embedding models, and a scripted endpoint."""

import os

import pytest
from huggingface_hub.errors import LocalEntryNotFoundError

from strobe.llm import ModelError
from strobe.semantic import Embedder
from tests.llm.server import server  # noqa: F401


def downloaded(embedder):
    try:
        embedder.embed("tea")
    except ModelError as error:
        if isinstance(error.__cause__, LocalEntryNotFoundError):
            pytest.skip("the model is not in the cache, and the Hugging Face hub cannot be reached")
        raise
    return embedder


def require_large_models():
    if not os.getenv("STROBE_LARGE_MODELS"):
        pytest.skip("set STROBE_LARGE_MODELS=1 to download the default model and an ONNX export, about 570 MB")


@pytest.fixture(scope="session")
def multilingual():
    """The real default model."""
    require_large_models()
    return downloaded(Embedder())


@pytest.fixture(scope="session")
def english():
    """The small model, which the first run downloads."""
    return downloaded(Embedder("sentence-transformers/all-MiniLM-L6-v2"))
