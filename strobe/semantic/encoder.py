"""Runs a sentence-transformers model of the BERT kind in NumPy, from the files that its makers publish.

The table of words, which is most of a multilingual model, stays on disk and is read a row at a time. The tokens of a
batch lie end to end in one matrix, so no work goes into padding.
"""

import math
from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from strobe.semantic.arrays import Floats
from strobe.semantic.kernels import kernel
from strobe.semantic.recipe import Recipe

WORDS = "embeddings.word_embeddings.weight"
# The tokenizer reads all of a text before it drops the end, so a huge one is cut first.
CHARACTERS_A_TOKEN = 100
# Abramowitz and Stegun, 7.1.28: erf(x) is 1 - p(x) ** -16, to within 3e-7. The coefficients of p, highest first.
ERF = (0.0000430638, 0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784, 1.0)
# Each turns the rows of a text's tokens into one vector, given their places in the text, which count from 1.
POOLERS: dict[str, Callable[[Floats, Floats], Any]] = {
    "cls": lambda rows, _: rows[0],
    "max": lambda rows, _: rows.max(axis=0),
    "mean": lambda rows, _: rows.mean(axis=0),
    "mean_sqrt_len_tokens": lambda rows, _: rows.sum(axis=0) / math.sqrt(len(rows)),
    "weightedmean": lambda rows, places: places @ rows / places.sum(),
    "lasttoken": lambda rows, _: rows[-1],
}


class Encoder:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._tokenizer = Tokenizer.from_file(str(recipe.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(recipe.most_tokens)
        # Pooling leaves out this many tokens: the opening mark and the prompt.
        self._unpooled = len(self.tokens("")) - 1 if recipe.prompt and not recipe.pools_prompt else 0

        tensors: Any = safe_open(recipe.weights, "numpy")
        self._words = tensors.get_slice(WORDS)
        names = set(tensors.keys()) - {WORDS}
        self._weights = {name: tensors.get_tensor(name).astype(np.float32, copy=False) for name in names}

    def tokens(self, text: str) -> list[int]:
        """Returns the tokens that the model reads of the text, after its prompt and between its marks."""
        text = (self._recipe.prompt + text).strip()[: CHARACTERS_A_TOKEN * self._recipe.most_tokens]
        text = text.encode(errors="replace").decode()
        return list(self._tokenizer.encode(text.lower() if self._recipe.lowers else text).ids)

    def encode(self, texts: list[str]) -> Floats:
        tokens = [self.tokens(text) for text in texts]
        order = sorted(range(len(texts)), key=lambda at: len(tokens[at]))
        lengths = np.array([len(tokens[at]) for at in order])
        starts = lengths.cumsum() - lengths
        state = np.concatenate([self._words[token : token + 1] for at in order for token in tokens[at]], dtype="f4")
        state += self._weights["embeddings.position_embeddings.weight"][np.arange(len(state)) - starts.repeat(lengths)]
        state += self._weights["embeddings.token_type_embeddings.weight"][0]
        state = self._normalised("embeddings", state)
        for layer in (f"encoder.layer.{number}" for number in range(self._recipe.layers)):
            attended = self._linear(f"{layer}.attention.output.dense", self._attend(layer, state, lengths.tolist()))
            state = self._normalised(f"{layer}.attention.output", state + attended)
            inner = self._linear(f"{layer}.intermediate.dense", state)
            _gelu(inner.reshape(-1))
            state = self._normalised(f"{layer}.output", state + self._linear(f"{layer}.output.dense", inner))
        pooled = np.stack([self._pooled(rows) for rows in np.split(state, starts[1:])])
        vectors: Floats = (pooled / np.linalg.norm(pooled, axis=1, keepdims=True))[np.argsort(order)]
        return vectors

    def _pooled(self, rows: Floats) -> Floats:
        first = min(self._unpooled, len(rows) - 1)
        places = np.arange(first + 1, len(rows) + 1, dtype=np.float32)
        joined = np.concatenate([POOLERS[mode](rows[first:], places) for mode in self._recipe.pooling])
        return joined[: self._recipe.dimensions]

    def _linear(self, name: str, state: Floats) -> Floats:
        result: Floats = state @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _normalised(self, name: str, state: Floats) -> Floats:
        state -= state.mean(axis=1, keepdims=True)
        state /= np.sqrt(np.square(state).mean(axis=1, keepdims=True) + self._recipe.epsilon)
        state *= self._weights[f"{name}.LayerNorm.weight"]
        state += self._weights[f"{name}.LayerNorm.bias"]
        return state

    def _attend(self, layer: str, state: Floats, lengths: list[int]) -> Floats:
        """Texts of one length are neighbours, and attend as one stack."""
        parts = [self._linear(f"{layer}.attention.self.{name}", state) for name in ("query", "key", "value")]
        result, start, size = np.empty_like(state), 0, state.shape[1] // self._recipe.heads
        for length, group in groupby(lengths):
            stop = start + length * len(list(group))
            query, key, value = (
                part[start:stop].reshape(-1, length, self._recipe.heads, size).swapaxes(1, 2) for part in parts
            )
            scores = query @ key.swapaxes(2, 3) / math.sqrt(size)
            weights = np.exp(scores - scores.max(axis=3, keepdims=True))
            mixed = weights @ value / weights.sum(axis=3, keepdims=True)
            result[start:stop], start = mixed.swapaxes(1, 2).reshape(stop - start, -1), stop
        return result


@kernel
def _gelu(values: Floats) -> None:
    """Applies GELU in place. NumPy has no erf, and the C library's takes longer than the layer's products."""
    for at in range(len(values)):
        distance, series = abs(values[at]) / math.sqrt(2), 0.0
        for coefficient in ERF:
            series = series * distance + coefficient
        tail = 0.5 / series**16
        values[at] *= 1 - tail if values[at] > 0 else tail
