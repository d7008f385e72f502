"""The three kinds of embedder: the real MiniLM, a scripted endpoint and functions."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from strobe.llm import ModelError
from strobe.semantic import Embedder, EmbeddingError, local
from tests.llm.server import answers

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
ARTICLE = [
    "La capitale de la France est Paris.",
    "La Tour Eiffel est située à Paris.",
    "Londres est la capitale du Royaume-Uni.",
]


def by_length(calls):
    def lengths(texts):
        calls.append(texts)
        return [[len(text), 1] for text in texts]

    return lengths


def test_the_default_model_matches_across_languages(minilm):
    facts = minilm.embed_many(ARTICLE)
    assert [fact == minilm.embed("Parlez-moi de la capitale de la France") for fact in facts] == [True, True, False]
    assert [fact == minilm.embed("Wo steht der Eiffelturm?") for fact in facts[1:]] == [True, False]
    assert minilm.embed("My cat likes fish.") not in facts


def test_the_encoder_computes_what_the_models_onnx_export_does(english):
    onnxruntime = pytest.importorskip("onnxruntime")
    from huggingface_hub import hf_hub_download

    texts = ["", "Tea.", "Milk.", "Where is the station, please?", "naïve 東京 🙂", "word " * 400, *ARTICLE]
    ours = english.embed_many(texts)
    export = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    session, lengths = onnxruntime.InferenceSession(export, providers=["CPUExecutionProvider"]), []
    for text, embedding in zip(texts, ours, strict=True):
        ids = np.array([english._source._encoder._tokenizer.encode(text).ids], np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})
        mean = states[0][0].mean(axis=0)
        assert embedding.vector == pytest.approx(mean / np.linalg.norm(mean), abs=1e-5)
        lengths.append(ids.size)
    assert (min(lengths), max(lengths)) == (2, 256)


def test_odd_texts_and_the_end_of_a_long_one(minilm):
    empty, broken, long, longer = minilm.embed_many(["", "half \ud800\0", "tea " * 200, "tea " * 10**6 + "war"])
    assert (empty.vector.shape, broken.text) == ((384,), "half \ud800\0")
    assert long.similarity(longer) == pytest.approx(1)


def test_a_cached_model_opens_no_connection(minilm):
    program = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(event)
sys.addaudithook(refuse)
from strobe.semantic import Embedder
Embedder().embed("tea")
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_model_in_a_folder(english, tmp_path):
    expected = english.embed("tea")
    source = local.LocalModel(ENGLISH)._file("config.json").parent
    assert Embedder(source, name=ENGLISH).embed("tea").similarity(expected) == pytest.approx(1)

    for file in source.iterdir():
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / "config.json").unlink()
    with pytest.raises(ModelError, match=r"cannot be loaded: .*config\.json"):
        Embedder(tmp_path, threshold=0.5).embed("tea")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "mpnet", "hidden_act": "gelu"}))
    with pytest.raises(ModelError, match="only plain BERT"):
        Embedder(tmp_path, threshold=0.5).embed("tea")
    with pytest.raises(ModelError, match="no such folder"):
        Embedder(Path("absent"), threshold=0.5).embed("tea")


def test_a_model_that_is_not_known_needs_a_threshold(server):
    for model, options in [(by_length([]), {}), ("some/model", {}), ("m", {"url": server.url})]:
        with pytest.raises(ValueError, match="give threshold="):
            Embedder(model, **options)


def test_texts_go_in_batches_and_each_only_once():
    calls = []
    embedder = Embedder(by_length(calls), threshold=0.9, batch=2)
    first = embedder.embed_many(iter(["a", "bb", "a", "ccc"]))
    second = asyncio.run(embedder.embed_many_async(["ccc", "dddd"]))
    assert [item.vector[0] for item in first + second] == [1, 2, 1, 3, 3, 4]
    assert calls == [["a", "bb"], ["ccc"], ["dddd"]]
    assert (second[0] is first[3], embedder.embed_many([])) == (True, [])


def test_the_cache_keeps_the_most_recently_used_that_fit():
    calls = []
    size = 8 * Embedder(by_length([]), threshold=0.9).embed("a")._words
    embedder = Embedder(by_length(calls), threshold=0.9, cache=2 * size)
    for text in "abacab":
        embedder.embed(text)
    assert calls == [["a"], ["b"], ["c"], ["b"]]
    assert [item.text for item in embedder.embed_many(list("vwxyz"))] == list("vwxyz")


def test_a_function_may_be_a_coroutine_or_a_generator():
    async def later(texts):
        await asyncio.sleep(0)
        return ([len(text), 1] for text in texts)

    embedder = Embedder(later, threshold=0.9)
    assert (embedder.embed("a").vector[0], asyncio.run(embedder.embed_async("bb")).vector[0]) == (1, 2)


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ([[1, 0]], "a vector for each of 2 texts"),
        ([1, 0], "a vector for each of 2 texts"),
        ([[1, 0], [1]], "same number of dimensions"),
        (None, "real numbers"),
        ([[1, 0], [0, 0]], "the vector of 'b' is zero"),
        ([[1, 0], [np.nan, 0]], "the vector of 'b' holds NaN"),
        ([[1, 0, 0]] * 2, "gave 3 dimensions, and earlier 2"),
    ],
)
def test_unfit_vectors_are_refused_and_not_cached(vectors, message):
    script = [[[1, 1]], vectors, [[3, 4]]]
    embedder = Embedder(lambda texts: script.pop(0), threshold=0.5)
    embedder.embed("first")
    with pytest.raises(EmbeddingError, match=message):
        embedder.embed_many(["a", "b"])
    assert embedder.embed("a").vector.tolist() == [3, 4]


def test_one_text_is_not_taken_for_a_list_of_letters():
    with pytest.raises(TypeError, match="embed takes one"):
        Embedder().embed_many("tea")


def test_an_endpoint(server):
    rows = [{"index": 1, "embedding": [0, 1]}, {"index": 0, "embedding": [1, 0]}]
    server.will(answers(503, {}), answers(200, {"data": rows}), answers(200, {"data": rows[1:]}))
    embedder = Embedder("nomic", url=server.url, threshold=0.6)
    assert [item.vector.tolist() for item in embedder.embed_many(["a", "b"])] == [[1, 0], [0, 1]]
    assert asyncio.run(embedder.embed_async("c")) == embedder.embed("a")
    asked = server.requests[1]
    assert (asked.path, asked.body["model"], asked.body["input"]) == ("/v1/embeddings", "nomic", ["a", "b"])


@pytest.mark.parametrize("body", [{}, [], {"data": []}, {"data": [5]}, {"data": None}, {"data": [{"index": 0}]}])
def test_an_endpoint_that_gives_no_vector_is_named(server, body):
    server.will(answers(200, body))
    with pytest.raises(ModelError, match=f"{server.url} did not give a vector"):
        Embedder("nomic", url=server.url, threshold=0.6).embed("a")
