"""Runs a sentence-transformers model of the BERT kind in NumPy, from the files that its makers publish.

The table of words, which is most of a multilingual model, stays on disk and is read a row at a time. The tokens of a
batch lie end to end in one matrix, so no work goes into padding.
"""

import json
import math
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from safetensors import safe_open

from strobe.semantic.kernels import kernel
from strobe.semantic.vector_math import Floats

MODULES = {"Transformer", "Pooling", "Normalize"}
UNSUPPORTED = "only plain BERT with mean or CLS pooling runs locally; give a url or a function instead"
WORDS = "embeddings.word_embeddings.weight"
# The tokenizer reads all of a text before it drops the end, so a huge one is cut first.
CHARACTERS_A_TOKEN = 100
# Abramowitz and Stegun, 7.1.28: erf(x) is 1 - p(x) ** -16, to within 3e-7. The coefficients of p, highest first.
ERF = (0.0000430638, 0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784, 1.0)


class Encoder:
    def __init__(self, file: Callable[[str], Path]) -> None:
        def settings(name: str) -> Any:
            return json.loads(file(name).read_bytes())

        config = settings("config.json")
        kind = config["model_type"], config.get("hidden_act"), config.get("position_embedding_type", "absolute")
        if kind != ("bert", "gelu", "absolute"):
            raise ValueError(UNSUPPORTED)
        modules = {module["type"].rpartition(".")[2] for module in settings("modules.json")}
        pooling = {key for key, on in settings("1_Pooling/config.json").items() if key.startswith("pooling") and on}
        self._takes_mean = pooling == {"pooling_mode_mean_tokens"}
        if modules - MODULES or not (self._takes_mean or pooling == {"pooling_mode_cls_token"}):
            raise ValueError(UNSUPPORTED)
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]

        sentences = settings("sentence_bert_config.json")
        self._most_tokens = min(sentences["max_seq_length"], config["max_position_embeddings"])
        self._lowers = sentences.get("do_lower_case", False)
        self._tokenizer = _tokenizer(file("tokenizer.json"), self._most_tokens)

        tensors: Any = safe_open(file("model.safetensors"), "numpy")
        self._words = tensors.get_slice(WORDS)
        names = set(tensors.keys()) - {WORDS}
        self._weights = {name: tensors.get_tensor(name).astype(np.float32, copy=False) for name in names}

    def encode(self, texts: list[str]) -> Floats:
        tokens = [self._tokenizer.encode(self._cleaned(text)).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda at: len(tokens[at]))
        lengths = np.array([len(tokens[at]) for at in order])
        starts = lengths.cumsum() - lengths
        state = np.concatenate([self._words[token : token + 1] for at in order for token in tokens[at]], dtype="f4")
        state += self._weights["embeddings.position_embeddings.weight"][np.arange(len(state)) - starts.repeat(lengths)]
        state += self._weights["embeddings.token_type_embeddings.weight"][0]
        state = self._normalised("embeddings", state)
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._linear(f"{layer}.attention.output.dense", self._attend(layer, state, lengths.tolist()))
            state = self._normalised(f"{layer}.attention.output", state + attended)
            inner = self._linear(f"{layer}.intermediate.dense", state)
            _gelu(inner.reshape(-1))
            state = self._normalised(f"{layer}.output", state + self._linear(f"{layer}.output.dense", inner))
        pooled = np.add.reduceat(state, starts) if self._takes_mean else state[starts]
        vectors: Floats = (pooled / np.linalg.norm(pooled, axis=1, keepdims=True))[np.argsort(order)]
        return vectors

    def _cleaned(self, text: str) -> str:
        text = text.strip()[: CHARACTERS_A_TOKEN * self._most_tokens].encode(errors="replace").decode()
        return text.lower() if self._lowers else text

    def _linear(self, name: str, state: Floats) -> Floats:
        result: Floats = state @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _normalised(self, name: str, state: Floats) -> Floats:
        state -= state.mean(axis=1, keepdims=True)
        state /= np.sqrt(np.square(state).mean(axis=1, keepdims=True) + self._epsilon)
        state *= self._weights[f"{name}.LayerNorm.weight"]
        state += self._weights[f"{name}.LayerNorm.bias"]
        return state

    def _attend(self, layer: str, state: Floats, lengths: list[int]) -> Floats:
        """Texts of one length are neighbours, and attend as one stack."""
        parts = [self._linear(f"{layer}.attention.self.{name}", state) for name in ("query", "key", "value")]
        result, start, size = np.empty_like(state), 0, state.shape[1] // self._heads
        for length, group in groupby(lengths):
            stop = start + length * len(list(group))
            query, key, value = (
                part[start:stop].reshape(-1, length, self._heads, size).swapaxes(1, 2) for part in parts
            )
            scores = query @ key.swapaxes(2, 3) / math.sqrt(size)
            weights = np.exp(scores - scores.max(axis=3, keepdims=True))
            mixed = weights @ value / weights.sum(axis=3, keepdims=True)
            result[start:stop], start = mixed.swapaxes(1, 2).reshape(stop - start, -1), stop
        return result


def _tokenizer(file: Path, most_tokens: int) -> Any:
    """One that truncates and does not pad. Many libraries hold `tokenizers` below 1.0, where it is set up otherwise."""
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(most_tokens)
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    return tokenizer


@kernel
def _gelu(values: Floats) -> None:
    """In place. NumPy has no erf, and the C library's takes longer than the layer's products."""
    for at in range(len(values)):
        distance, series = abs(values[at]) / math.sqrt(2), 0.0
        for coefficient in ERF:
            series = series * distance + coefficient
        tail = 0.5 / series**16
        values[at] *= 1 - tail if values[at] > 0 else tail
