"""The three kinds of embedder: the real MiniLM, a scripted endpoint and functions."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import httpx2
import numpy as np
import pytest
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from strobe.llm import ModelError
from strobe.semantic import Embedder, EmbeddingError, local
from tests.llm.server import answers
from tests.semantic.conftest import require_large_models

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


def test_the_default_model_matches_across_languages(multilingual):
    facts = multilingual.embed_many(ARTICLE)
    assert [fact == multilingual.embed("Parlez-moi de la capitale de la France") for fact in facts] == [
        True,
        True,
        False,
    ]
    assert [fact == multilingual.embed("Wo steht der Eiffelturm?") for fact in facts[1:]] == [True, False]
    assert multilingual.embed("My cat likes fish.") not in facts


def test_the_encoder_computes_what_the_models_onnx_export_does(english):
    require_large_models()
    onnxruntime = pytest.importorskip("onnxruntime")
    from huggingface_hub import hf_hub_download

    texts = ["", "Tea.", "Milk.", "Where is the station, please?", "naïve 東京 🙂", "word " * 400, *ARTICLE]
    ours = english.embed_many(texts)
    export = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    session, lengths = onnxruntime.InferenceSession(export, providers=["CPUExecutionProvider"]), []
    for text, embedding in zip(texts, ours, strict=True):
        ids = np.array([english._source._encoder.tokens(text)], np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})
        mean = states[0][0].mean(axis=0)
        assert embedding.vector == pytest.approx(mean / np.linalg.norm(mean), abs=1e-5)
        lengths.append(ids.size)
    assert (min(lengths), max(lengths)) == (2, 256)


@pytest.mark.parametrize("model", ["english", "multilingual"])
def test_odd_texts_and_the_end_of_a_long_one(model, request):
    embedder = request.getfixturevalue(model)
    empty, broken, long, longer = embedder.embed_many(["", "half \ud800\0", "tea " * 300, "tea " * 10**6 + "war"])
    assert (empty.vector.shape, broken.text) == ((384,), "half \ud800\0")
    assert long.similarity(longer) == pytest.approx(1)


def test_a_cached_model_opens_no_connection(english):
    program = f"""
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(event)
sys.addaudithook(refuse)
from strobe.semantic import Embedder
Embedder({ENGLISH!r}).embed("tea")
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_model_in_a_folder(english, tmp_path):
    expected = english.embed("tea")
    source = local.LocalModel(ENGLISH).file("config.json").parent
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


@pytest.fixture
def saved(english, tmp_path_factory):
    """Gives an embedder of the English model, with some of its files written anew."""
    source = local.LocalModel(ENGLISH).file("config.json").parent

    def saved(written):
        folder = tmp_path_factory.mktemp("model")
        (folder / "1_Pooling").mkdir()
        for name, content in written.items():
            (folder / name).write_text(json.dumps(content))
        for name in ("modules", "config", "sentence_bert_config", "tokenizer", "1_Pooling/config"):
            if f"{name}.json" not in written:
                (folder / f"{name}.json").symlink_to(source / f"{name}.json")
        (folder / "model.safetensors").symlink_to(source / "model.safetensors")
        return Embedder(folder, name=ENGLISH)

    return saved


PROMPTED = {"config_sentence_transformers.json": {"prompts": {"q": "query: "}, "default_prompt_name": "q"}}


def test_the_layout_of_sentence_transformers_5_4(english, saved):
    embedder = saved(
        {
            "1_Pooling/config.json": {"embedding_dimension": 384, "pooling_mode": "mean", "include_prompt": True},
            "sentence_bert_config.json": {"transformer_task": "feature-extraction"},
            "tokenizer_config.json": {"model_max_length": 5},
        }
    )
    assert embedder.embed("one two three four").vector == pytest.approx(english.embed("one two three").vector, abs=1e-6)


def test_a_default_prompt_and_fewer_dimensions(english, saved):
    expected = english.embed("query: tea").vector
    assert saved(PROMPTED).embed("tea").vector == pytest.approx(expected, abs=1e-6)
    short = saved({"config_sentence_transformers.json": {"truncate_dim": 64}}).embed("query: tea").vector
    assert short == pytest.approx(expected[:64] / np.linalg.norm(expected[:64]), abs=1e-6)


# The first numbers of the unit vector that sentence-transformers 6.3.0 gives for "Hello world".
@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("mean", [0.017808, 0.056049, 0.000226]),
        ("cls", [-0.019684, 0.035333, 0.043507]),
        ("max", [0.029657, 0.042346, 0.044275]),
        ("mean_sqrt_len_tokens", [0.017808, 0.056049, 0.000226]),
        ("weightedmean", [0.023318, 0.058185, -0.004821]),
        ("lasttoken", [0.041201, 0.058831, -0.007733]),
        (["cls", "mean"], [-0.016403, 0.029444, 0.036255]),
    ],
)
def test_pooling_that_leaves_out_the_prompt(saved, mode, expected):
    embedder = saved({**PROMPTED, "1_Pooling/config.json": {"pooling_mode": mode, "include_prompt": False}})
    assert embedder.embed_many(["Hello world", "Tea"])[0].vector[:3] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"1_Pooling/config.json": {"pooling_mode": "median"}}, "not the pooling median"),
        ({"modules.json": [{"type": "a.Transformer"}, {"type": "a.Pooling"}, {"type": "a.Dense"}]}, "Dense"),
        ({"sentence_bert_config.json": {"processing_kwargs": {"text": {"truncation": False}}}}, "truncation"),
        ({"config_sentence_transformers.json": {"prompts": {}, "default_prompt_name": "q"}}, "lacks 'q'"),
    ],
)
def test_a_model_that_would_be_computed_wrongly_is_refused(saved, written, message):
    with pytest.raises(ModelError, match=message):
        saved(written).embed("tea")


@pytest.mark.parametrize("status", [404, 503, None])
def test_a_default_prompt_that_cannot_be_fetched_is_not_taken_for_absent(english, monkeypatch, status):
    source = local.LocalModel(ENGLISH).file("config.json").parent

    def download(model, name, revision):
        if name != "config_sentence_transformers.json":
            return source / name
        response = httpx2.Response(status or 200, request=httpx2.Request("HEAD", "http://127.0.0.1/"))
        cause = HfHubHTTPError("refused", response=response) if status else ConnectionError()
        raise LocalEntryNotFoundError("the hub cannot be reached") from cause

    expected, embedder = english.embed("tea"), Embedder("some/model", name=ENGLISH)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    if status == 404:
        assert embedder.embed("tea").similarity(expected) == pytest.approx(1)
    else:
        with pytest.raises(ModelError, match="cannot be reached"):
            embedder.embed("tea")


def test_a_model_that_is_not_known_needs_a_threshold(server):
    for model, options in [(by_length([]), {}), ("some/model", {}), ("m", {"url": server.url})]:
        with pytest.raises(ValueError, match="give threshold="):
            Embedder(model, **options)


def test_texts_go_in_batches_and_each_only_once():
    calls = []
    embedder = Embedder(by_length(calls), threshold=0.9, name="lengths", batch=2)
    first = embedder.embed_many(iter(["a", "bb", "a", "ccc"]))
    second = asyncio.run(embedder.embed_many_async(["ccc", "dddd"]))
    assert [item.vector[0] for item in first + second] == [1, 2, 1, 3, 3, 4]
    assert calls == [["a", "bb"], ["ccc"], ["dddd"]]
    assert (second[0] is first[3], embedder.embed_many([])) == (True, [])


def test_the_cache_keeps_the_most_recently_used_that_fit():
    calls = []
    size = Embedder(by_length([]), threshold=0.9, name="lengths").embed("a").size
    embedder = Embedder(by_length(calls), threshold=0.9, name="lengths", cache=2 * size)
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
    embedder = Embedder(lambda texts: script.pop(0), threshold=0.5, name="script")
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


def with_limit(characters, status, message):
    def answer(handler):
        texts = handler.body["input"]
        if max(map(len, texts)) > characters:
            return answers(status, {"error": {"message": message}})(handler)
        return handler.send(200, {"data": [{"embedding": [len(text), 1]} for text in texts]})

    return answer


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "This model's maximum context length is 8192 tokens, however you requested 20000 tokens"),
        (400, "the input length exceeds the context length"),
        (413, ""),
        (422, "`inputs` must have less than 512 tokens"),
        (500, "input is too large to process. increase the physical batch size"),
    ],
)
def test_a_long_text_is_cut_and_spares_its_batch(server, status, message):
    server.otherwise = with_limit(1000, status, message)
    embedder, long = Embedder("nomic", url=server.url, threshold=0.6, retries=0), "tea " * 10_000
    short, cut, full, last = embedder.embed_many(["a", long, "b" * 1000, "cc"])
    assert [each.vector[0] for each in (short, full, last)] == [1, 1000, 2]
    assert (cut.text, 875 <= cut.vector[0] <= 1000) == (long, True)


@pytest.mark.parametrize(
    ("characters", "status", "message", "requests"),
    [(50, 400, "no such model", 1), (50, 500, "context deadline exceeded", 1), (0, 413, "too large", 3)],
)
def test_no_text_is_cut_for_another_fault(server, characters, status, message, requests):
    server.otherwise = with_limit(characters, status, message)
    with pytest.raises(ModelError, match=message):
        Embedder("nomic", url=server.url, threshold=0.6, retries=0).embed_many(["a" * 100, "b"])
    assert len(server.requests) == requests
