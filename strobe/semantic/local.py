"""Finds a local model's files, in a folder or on the Hugging Face hub, when its first text arrives."""

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from strobe.extras import require_extra
from strobe.llm.endpoint import ModelError
from strobe.semantic.vector_math import Floats

if TYPE_CHECKING:
    from strobe.semantic.encoder import Encoder


class Known(NamedTuple):
    threshold: float
    revision: str  # so that saved vectors stay comparable with new ones


DEFAULT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
KNOWN = {
    DEFAULT: Known(0.4, "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"),
    "sentence-transformers/all-MiniLM-L6-v2": Known(0.35, "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"),
}


class LocalModel:
    def __init__(self, place: str | os.PathLike[str]) -> None:
        require_extra("semantic", "a local model", "huggingface_hub", "safetensors", "tokenizers")
        self._place, self._loading = os.fspath(place), threading.Lock()
        on_hub = isinstance(place, str) and not (os.path.isdir(place) or place.startswith((".", "/", "~")))
        self._folder = None if on_hub else Path(place).expanduser().resolve()
        self.name = self._place if self._folder is None else self._folder.name
        self._encoder: Encoder | None = None

    def __call__(self, texts: list[str]) -> Floats:
        with self._loading:
            self._encoder = self._encoder or self._load()
        return self._encoder.encode(texts)

    def _load(self) -> "Encoder":
        from strobe.semantic.encoder import Encoder

        try:
            return Encoder(self._file)
        except Exception as error:  # the hub, the tokenizer and the reader of weights share no narrower class
            reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise ModelError(f"the model {self._place} cannot be loaded: {reason}") from error

    def _file(self, name: str) -> Path:
        """The hub is asked only for a file that is not in its cache."""
        if self._folder is not None:
            if not self._folder.is_dir():
                raise FileNotFoundError("there is no such folder")
            return self._folder / name
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        revision = KNOWN[self._place].revision if self._place in KNOWN else None
        cached = try_to_load_from_cache(self._place, name, revision=revision)
        return Path(cached if isinstance(cached, str) else hf_hub_download(self._place, name, revision=revision))
