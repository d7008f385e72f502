"""`Embedder`: turns texts into `Embedding`s, in batches and through a cache, whatever computes the vectors."""

import asyncio
import inspect
import os
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from typing import Any

from strobe.errors import EvalError
from strobe.llm.calls import Call, Service, block_on, served
from strobe.llm.checks import checked_count, checked_text, guest_text
from strobe.llm.endpoint import Endpoint
from strobe.llm.forks import LockPerProcess
from strobe.semantic import local, vector_math
from strobe.semantic.arrays import Floats
from strobe.semantic.embedding import Embedding, EmbeddingError
from strobe.semantic.fingerprints import PROBE, fingerprint_of
from strobe.semantic.remote import RemoteModel

# A turn is charged for embeddings only once it has them all.
MOST_TEXTS_FROM_A_GUEST = 10_000

# From a list of texts to their vectors, or to an awaitable of them.
Source = Callable[[list[str]], Any]


class Embedder(Service):
    """
    `model` is a local model's folder or name on the Hugging Face hub, the name of a model at an OpenAI-compatible
    `url`, or a function from a list of texts to their vectors. `threshold` is needed unless Strobe knows the model.

    `name` is what embeddings are saved and compared under. Without one, a function or a folder is also recognised by
    its vector for a fixed text. `batch` counts texts, and `cache` bytes.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Source | None = None,
        *,
        threshold: float | None = None,
        name: str | None = None,
        batch: int = 64,
        cache: int = 32 << 20,
        url: str | None = None,
        api_key: str | None = None,
        timeout: float = 60,
        retries: int = 2,
    ) -> None:
        self._source: Source
        if url is not None:
            own_name, is_named = checked_text("with a url, model", model), True
            self._source = partial(served, RemoteModel(Endpoint(url, api_key, timeout, retries), own_name).vectors)
        elif callable(model):
            own_name, self._source = getattr(model, "__name__", type(model).__name__), model
            is_named = False
        else:
            self._source = source = local.LocalModel(local.DEFAULT if model is None else model)
            own_name, is_named = source.name, source.is_on_hub
        self._name = own_name if name is None else checked_text("name", name)
        # Many models are called `encode` or `final`, so such a name needs a fingerprint. It is None until it is taken.
        self._fingerprint = "" if is_named or name is not None else None
        if threshold is None and self._name not in local.KNOWN:
            raise ValueError(f"a threshold belongs to its model, so give threshold= for {self._name}")
        self._threshold = vector_math.checked_threshold(
            local.KNOWN[self._name].threshold if threshold is None else threshold
        )
        self._batch, self._cache = checked_count("batch", batch, 1), _Cache(checked_count("cache", cache))
        self._dimensions: int | None = None

    @property
    def threshold(self) -> float:
        return self._threshold

    def __repr__(self) -> str:
        return f"<Embedder {self._name} at {self._threshold:g}>"

    def embed(self, text: str) -> Embedding:
        return self.embed_many([text])[0]

    async def embed_async(self, text: str) -> Embedding:
        return (await self.embed_many_async([text]))[0]

    def embed_many(self, texts: Iterable[str]) -> list[Embedding]:
        return self._embed_within(_checked_texts(texts), None)

    async def embed_many_async(self, texts: Iterable[str]) -> list[Embedding]:
        texts = _checked_texts(texts)
        found = self._cache.find(texts)
        for batch in self._batches(texts, found):
            vectors = await asyncio.to_thread(self._source, batch)
            found |= self._accept(batch, await vectors if inspect.isawaitable(vectors) else vectors)
        return [found[text] for text in texts]

    def grants(self) -> dict[str, Callable[..., Any]]:
        return {"embed": self._embed_for_guest, "Vectordb": self._embed_for_guest, "similarity": _similarity_for_guest}

    def _embed_for_guest(self, given: object) -> Any:
        items = given if isinstance(given, list) else [given]
        if len(items) > MOST_TEXTS_FROM_A_GUEST:
            raise EvalError(f"at most {MOST_TEXTS_FROM_A_GUEST:,} texts go in one call, not {len(items):,}")
        texts = [guest_text("what is embedded", item) for item in items]

        def shaped(embeddings: list[Embedding]) -> object:
            return embeddings if isinstance(given, list) else embeddings[0]

        async def wait() -> object:
            return shaped(await self.embed_many_async(texts))

        found = self._cache.find(texts)
        if all(text in found for text in texts):  # so the turn need not park
            return shaped([found[text] for text in texts])
        return Call(lambda seconds: shaped(self._embed_within(texts, seconds)), wait)

    def _embed_within(self, texts: list[str], seconds: float | None) -> list[Embedding]:
        found, start = self._cache.find(texts), time.monotonic()
        for batch in self._batches(texts, found):
            left = None if seconds is None else seconds - (time.monotonic() - start)
            if left is not None and left <= 0:
                raise TimeoutError
            vectors = self._source(batch)
            found |= self._accept(batch, block_on(_result(vectors), left) if inspect.isawaitable(vectors) else vectors)
        return [found[text] for text in texts]

    def _batches(self, texts: list[str], found: dict[str, Embedding]) -> Iterator[list[str]]:
        missing = [text for text in dict.fromkeys(texts) if text not in found]
        if missing and self._fingerprint is None:
            yield _Probe([PROBE])
        for start in range(0, len(missing), self._batch):
            yield missing[start : start + self._batch]

    def _checked_rows(self, texts: list[str], vectors: Any) -> Floats:
        try:
            rows = vector_math.as_floats(list(vectors) if isinstance(vectors, Iterator) else vectors)
        except (TypeError, ValueError) as error:
            raise EmbeddingError(f"{self._name} gave unfit vectors: {error}") from None
        if rows.ndim != 2 or len(rows) != len(texts):
            raise EmbeddingError(f"{self._name} must give a vector for each of {len(texts)} texts, not {rows.shape}")
        if self._dimensions not in (None, rows.shape[1]):
            raise EmbeddingError(f"{self._name} gave {rows.shape[1]} dimensions, and earlier {self._dimensions}")
        return rows

    def _accept(self, texts: list[str], vectors: Any) -> dict[str, Embedding]:
        rows = self._checked_rows(texts, vectors)
        if isinstance(texts, _Probe):
            self._fingerprint = fingerprint_of(rows[0])
            return {}
        made = [
            Embedding(text, row, model=self._name, threshold=self._threshold, _fingerprint=self._fingerprint or "")
            for text, row in zip(texts, rows, strict=True)
        ]
        self._dimensions = rows.shape[1]
        return {embedding.text: self._cache.keep(embedding) for embedding in made}


class _Probe(list[str]):
    """The batch that gives a model's fingerprint."""


class _Cache:
    """The most recently used embeddings that fit in so many bytes."""

    def __init__(self, size: int) -> None:
        self._room, self._lock = size, LockPerProcess()
        self._kept: OrderedDict[str, Embedding] = OrderedDict()

    def find(self, texts: list[str]) -> dict[str, Embedding]:
        with self._lock.here():
            found = {text: self._kept[text] for text in texts if text in self._kept}
            for text in found:
                self._kept.move_to_end(text)
        return found

    def keep(self, embedding: Embedding) -> Embedding:
        """Stores the embedding and returns it, or returns the one of that text that another thread stored first."""
        with self._lock.here():
            if (kept := self._kept.get(embedding.text)) is not None:
                return kept
            self._kept[embedding.text] = embedding
            self._room -= embedding.size
            while self._room < 0 and self._kept:
                self._room += self._kept.popitem(last=False)[1].size
        return embedding


def _checked_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("expected a list of texts, not one; embed takes one")
    return [checked_text("a text", text) for text in texts]


def _similarity_for_guest(left: object, right: object) -> float:
    if not (isinstance(left, Embedding) and isinstance(right, Embedding)):
        raise EvalError("expected two embedded texts")
    return left.similarity(right)


async def _result(pending: Awaitable[Any]) -> Any:
    return await pending
