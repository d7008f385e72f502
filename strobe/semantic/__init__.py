"""Text that unifies by meaning, the models that embed it, and exact search among vectors. See docs/semantic.md."""

from strobe.extras import require_extra as _require_extra

_require_extra("semantic", "strobe.semantic", "numpy", "numba")

# ruff: noqa: E402
from strobe.semantic.embedder import Embedder
from strobe.semantic.embedding import Embedding, EmbeddingError
from strobe.semantic.index import VectorIndex

__all__ = ["Embedder", "Embedding", "EmbeddingError", "VectorIndex"]
