"""Finds a local model's files, in a folder or on the Hugging Face hub, when its first text arrives."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from strobe.extras import require_extra
from strobe.llm.endpoint import ModelError
from strobe.llm.forks import LockPerProcess, forks_delayed
from strobe.semantic.arrays import Floats
from strobe.semantic.recipe import OPTIONS, AbsentFile, read_recipe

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
        self._place, self._loading = os.fspath(place), LockPerProcess()
        self.is_on_hub = isinstance(place, str) and not (os.path.isdir(place) or place.startswith((".", "/", "~")))
        self._folder = None if self.is_on_hub else Path(place).expanduser().resolve()
        self.name = self._place if self._folder is None else self._folder.name
        self._encoder: Encoder | None = None

    def __call__(self, texts: list[str]) -> Floats:
        with forks_delayed():
            with self._loading.here():
                self._encoder = self._encoder or self._load()
            return self._encoder.encode(texts)

    def _load(self) -> "Encoder":
        from strobe.semantic.encoder import Encoder

        try:
            return Encoder(read_recipe(self.file))
        except Exception as error:  # the hub, the tokenizer and the reader of weights share no narrower class
            reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise ModelError(f"the model {self._place} cannot be loaded: {reason}") from error

    def file(self, name: str) -> Path:
        """Returns the path of one of the model's files, or raises AbsentFile if the model is known to have none."""
        if self._folder is None:
            path = _from_hub(self._place, name)
        elif self._folder.is_dir():
            path = self._folder / name
        else:
            raise FileNotFoundError("there is no such folder")
        if path is None or not path.exists():
            raise AbsentFile(f"it has no {name}")
        return path


def _from_hub(model: str, name: str) -> Path | None:
    """Returns the file's path, or None if the model has no such file. The hub is asked only if its cache cannot say."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, RemoteEntryNotFoundError

    if model in KNOWN and name == OPTIONS:  # theirs sets nothing
        return None
    revision = KNOWN[model].revision if model in KNOWN else None
    if (cached := try_to_load_from_cache(model, name, revision=revision)) is not None:
        return Path(cached) if isinstance(cached, str) else None
    try:
        return Path(hf_hub_download(model, name, revision=revision))
    except RemoteEntryNotFoundError:
        return None
    except LocalEntryNotFoundError as error:
        # A mirror of the hub answers with a bare 404.
        if (
            name == OPTIONS
            and isinstance(cause := error.__cause__, HfHubHTTPError)
            and cause.response.status_code == 404
        ):
            return None
        raise
