"""Models that have one default name are told apart, and each is recognised again."""

import asyncio
import json
import zlib

import numpy as np
import pytest

from strobe import Environment, EvalError
from strobe.logic import Knowledge
from strobe.semantic import Embedder, Embedding, EmbeddingError, local
from strobe.semantic.fingerprints import PROBE, fingerprint_of

ANOTHER = "cannot be compared with text embedded by another model of that name"


def model(seed=0, drift=0.0, **options):
    """An embedder of a lambda, whose vectors are moved by about `drift` times their length."""

    def vector(text):
        own, moved = np.random.default_rng([seed, zlib.crc32(text.encode())]).normal(size=(2, 384))
        return own + drift * moved

    return Embedder(lambda texts: [vector(text) for text in texts], threshold=0.5, **options)


def restored(embedder):
    kb = Knowledge()
    kb.add_facts("note", [(embedder.embed(f"note {number}"), number) for number in range(40)])
    return Knowledge(Environment.restore(kb.environment.snapshot()))


@pytest.mark.parametrize("seed", range(20))
def test_rounding_is_the_same_model_and_further_training_is_another(seed):
    tea = model(seed).embed("tea")
    assert tea == asyncio.run(model(seed, drift=0.04).embed_async("tea"))
    for other in model(seed, drift=0.3), model(seed + 1):
        with pytest.raises(EmbeddingError, match=ANOTHER):
            tea.similarity(other.embed("tea"))


def test_stored_facts_match_their_own_model_and_refuse_another():
    kb, own, other = restored(model()), model(drift=0.01).embed("note 7"), model(1).embed("note 7")
    kb.add_facts("note", [(own, 40)])
    assert kb.first("findall(_N, note(E, _N), All)", E=own) == {"All": [7, 40]}
    with pytest.raises(EvalError, match=ANOTHER):
        kb.holds("note(E, _)", E=other)
    assert kb.retract_facts("note", [(other, 7)]) == 0
    assert kb.retract_facts("note", [(own, 7)]) == 1


def test_an_embedding_without_a_fingerprint_goes_by_its_name():
    assert restored(model(name="<lambda>")).first("note(E, N)", E=model().embed("note 7")) == {"N": 7}
    tea = model().embed("tea")
    assert Embedding("tea", tea.vector, model=tea.model, threshold=0.5) == tea


def test_two_folders_of_one_name(english, tmp_path):
    source = local.LocalModel("sentence-transformers/all-MiniLM-L6-v2").file("config.json").parent

    def tea(parent, mode):
        folder = tmp_path / parent / "final"
        (folder / "1_Pooling").mkdir(parents=True)
        (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode": mode}))
        for file in filter(lambda file: file.is_file(), source.iterdir()):
            (folder / file.name).symlink_to(file)
        return Embedder(folder, threshold=0.5).embed("tea")

    assert tea("first", "mean") == tea("moved", "mean")
    with pytest.raises(EmbeddingError, match=ANOTHER):
        tea("second", "mean").similarity(tea("third", "cls"))


@pytest.mark.parametrize(("name", "probes"), [(None, [[PROBE]]), ("named", [])])
def test_only_a_model_without_a_name_is_probed_and_only_once(name, probes):
    calls = []
    embedder = Embedder(lambda texts: calls.append(texts) or [[texts != [PROBE], 0]], threshold=0.5, name=name)
    assert embedder.embed("a") == embedder.embed("b")
    assert calls == [*probes, ["a"], ["b"]]


def test_what_saved_fingerprints_depend_on():
    assert zlib.crc32(PROBE.encode()) == 2498330153
    assert fingerprint_of(np.array([3, *[0] * 16, -4], np.float32)) == "cd3866ba" + "0000" * 14
