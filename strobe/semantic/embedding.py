"""`Embedding`: a text and its vector, equal to another when they mean much the same."""

import math
import re
from struct import Struct
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from strobe._core import SimilarValue
from strobe.errors import StrobeError
from strobe.llm.checks import checked_text
from strobe.semantic import fingerprints, vector_math
from strobe.semantic.arrays import Floats
from strobe.semantic.shelves import Shelf, likely_nearest, shelve
from strobe.semantic.vector_math import kernels

# The threshold; the dimensions; the bytes of the model's name. Then come the vector, that name and the text.
HEADER = Struct("<dII")
# What an embedding holds besides its vector and text, with its place on a shelf.
OVERHEAD_BYTES = 512
# A search pays a unit of fuel for so many dimensions of each row, and at least so much for a row.
DIMENSIONS_FOR_FUEL, LEAST_ROW_COST = 96, 4
# Two embeddings of one text by one model reach this cosine. They need not be identical: rounding depends on the batch.
SAME_VECTOR = 0.999
# A model's fingerprint, if it has one, follows its name.
MARKED_NAME = re.compile(rf"(.*)\0([0-9a-f]{{{2 * fingerprints.LAYOUT.size}}})", re.DOTALL)


class Space(NamedTuple):
    """What a vector was made by."""

    model: str
    dimensions: int
    fingerprint: str

    def is_comparable(self, other: "Space") -> bool:
        return self == other or (self[:2] == other[:2] and fingerprints.agree(self.fingerprint, other.fingerprint))


class EmbeddingError(StrobeError, ValueError):
    """A vector is unfit, or two cannot be compared."""


class Embedding(SimilarValue):
    """
    Two are equal, and so unify, when their cosine reaches both their thresholds. That is not transitive, so they have
    no hash. Comparing those of different models is an `EmbeddingError`.
    """

    __slots__ = ("_space", "_square", "_text", "_threshold", "_vector")

    def __init__(self, text: str, vector: ArrayLike, *, model: str, threshold: float, _fingerprint: str = "") -> None:
        self._text, self._threshold = checked_text("text", text), vector_math.checked_threshold(threshold)
        floats = vector_math.as_floats(vector)
        if floats.ndim != 1 or not 1 <= len(floats) <= vector_math.MOST_DIMENSIONS:
            most = f"{vector_math.MOST_DIMENSIONS:,}"
            raise EmbeddingError(f"the vector of {text!r:.60} must be 1 to {most} numbers, not of shape {floats.shape}")
        self._space = Space(checked_text("model", model), len(floats), _fingerprint)
        # On bytes, so that nobody can make it writable: forks and caches share it.
        self._vector: Floats = np.frombuffer(floats.tobytes(), np.float32)
        self._square = kernels.dot(self._vector, self._vector)
        if flaw := vector_math.flaw(self._square):
            raise EmbeddingError(f"the vector of {text!r:.60} {flaw}")
        # Four bytes a dimension, and up to two for its sketch.
        self._words = math.ceil((OVERHEAD_BYTES + 6 * len(floats) + text.__sizeof__() + len(model + _fingerprint)) / 8)
        self._row_cost = max(LEAST_ROW_COST, len(floats) // DIMENSIONS_FOR_FUEL)

    @property
    def text(self) -> str:
        return self._text

    @property
    def vector(self) -> Floats:
        return self._vector

    @property
    def model(self) -> str:
        return self._space.model

    @property
    def threshold(self) -> float:
        return self._threshold

    @property
    def space(self) -> Space:
        return self._space

    @property
    def square(self) -> float:
        """The vector's product with itself."""
        return self._square

    @property
    def size(self) -> int:
        """The bytes that holding it is taken to cost."""
        return 8 * self._words

    def exact_pattern(self) -> "Embedding":
        """Returns a value that unifies with this text's embedding by this model, and with no other that is similar."""
        return _ExactPattern(
            self._text, self._vector, model=self.model, threshold=SAME_VECTOR, _fingerprint=self._space.fingerprint
        )

    def similarity(self, other: "Embedding") -> float:
        """The cosine, exactly as `==` and `VectorIndex` compute it."""
        if not isinstance(other, Embedding):
            raise TypeError(f"expected an Embedding, not {type(other).__name__}")
        if not self._space.is_comparable(other.space):
            ours, theirs = (f"{space.model} ({space.dimensions} dimensions)" for space in (self._space, other.space))
            theirs = "another model of that name" if ours == theirs else theirs
            raise EmbeddingError(f"text embedded by {ours} cannot be compared with text embedded by {theirs}")
        return kernels.cosine(self._vector, self._square, other.vector, other.square)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Embedding) or isinstance(other, _ExactPattern):
            return NotImplemented
        return self.similarity(other) >= max(self._threshold, other.threshold)

    __hash__ = None  # type: ignore[assignment]

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Embedding of {self._text!r} by {self.model}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_bytes, (self._to_bytes(),)

    def _indexed(self, shelves: dict[Space, Shelf] | None, number: int) -> dict[Space, Shelf]:
        shelves = shelves or {}
        return {**shelves, self._space: shelve(shelves.get(self._space), self._vector, self._square, number)}

    def _search(self, shelves: dict[Space, Shelf] | None) -> list[int]:
        """Returns the rows that may be equal, and all of other models, so that they raise as they would unindexed."""
        numbers: list[int] = []
        for space, shelf in (shelves or {}).items():
            is_comparable = space.is_comparable(self._space)
            numbers += shelf.near(self._vector, self._square, self._threshold) if is_comparable else shelf.all()
        return numbers

    def _nearest(self, shelves: dict[Space, Shelf], count: int, eligible: bytearray) -> tuple[list[int], float]:
        """Returns eligible rows that include the nearest, and a cosine that the rest are below. See also `_search`."""
        ours = [shelf for space, shelf in shelves.items() if space.is_comparable(self._space)]
        others = [shelf for space, shelf in shelves.items() if not space.is_comparable(self._space)]
        numbers, floor = likely_nearest(ours, self._vector, self._square, count, np.frombuffer(eligible, np.bool_))
        return numbers + [number for shelf in others for number in shelf.all() if eligible[number]], floor

    def _to_bytes(self) -> bytes:
        name = f"{self.model}\0{self._space.fingerprint}" if self._space.fingerprint else self.model
        model, text = (each.encode(errors="surrogatepass") for each in (name, self._text))
        header = HEADER.pack(self._threshold, len(self._vector), len(model))
        return header + self._vector.astype("<f4").tobytes() + model + text

    @classmethod
    def _from_bytes(cls, data: bytes) -> Self:
        """Reads an embedding from a snapshot's bytes, for the core. Raises ValueError if they are damaged."""
        if len(data) < HEADER.size:
            raise ValueError("an embedding is cut short")
        threshold, dimensions, model_size = HEADER.unpack_from(data)
        model_at = HEADER.size + 4 * dimensions
        if (text_at := model_at + model_size) > len(data):
            raise ValueError("an embedding is cut short")
        model, text = (each.decode(errors="surrogatepass") for each in (data[model_at:text_at], data[text_at:]))
        model, fingerprint = marked.groups() if (marked := MARKED_NAME.fullmatch(model)) else (model, "")
        vector = np.frombuffer(data[HEADER.size : model_at], "<f4")
        return cls(text, vector, model=model, threshold=threshold, _fingerprint=fingerprint)


class _ExactPattern(Embedding):
    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Embedding):
            return NotImplemented
        return (
            self.text == other.text and self.space.is_comparable(other.space) and self.similarity(other) >= SAME_VECTOR
        )
