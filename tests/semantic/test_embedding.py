"""The value that unifies by meaning, its bytes, and the shelves that index it."""

import copy
import struct
import tracemalloc

import numpy as np
import pytest

from strobe.semantic import Embedding, EmbeddingError, VectorIndex


def embedding(vector, threshold=0.5, model="test", text="text"):
    return Embedding(text, vector, model=model, threshold=threshold)


def shelved(items, shelves=None, first=0):
    for number, item in enumerate(items, first):
        shelves = item._indexed(shelves, number)
    return shelves


def test_equality_is_by_meaning_symmetric_and_not_transitive():
    east, north_east, north = embedding([1, 0]), embedding([1, 1]), embedding([0, 1])
    assert (east == north_east, north_east == north, east == north, east != north) == (True, True, False, True)
    strict = embedding([1, 1], threshold=0.9)
    assert (east == strict, strict == east, east == "text") == (False, False, False)
    with pytest.raises(TypeError):
        hash(east)


def test_equality_the_index_and_a_shelf_agree_to_the_last_bit_of_the_threshold():
    vectors = np.random.default_rng(0).standard_normal((200, 384)).astype(np.float32)
    index, facts = VectorIndex(384), [embedding(vector, threshold=-1) for vector in vectors]
    index.add(vectors)
    shelves = shelved(facts)
    for row in range(1, 40):
        score = facts[0].similarity(facts[row])
        for threshold, passes in ((score, True), (np.nextafter(score, 1), False)):
            query = embedding(vectors[0], threshold)
            equal = [number for number, fact in enumerate(facts) if fact == query]
            assert (row in equal) is passes
            assert sorted(index.search(vectors[0], threshold=threshold)[0]) == equal
            assert set(equal) <= set(query._search(shelves))


@pytest.mark.parametrize("other", [{"vector": [1, 0], "model": "other"}, {"vector": [1, 0, 0]}])
def test_different_models_cannot_be_compared(other):
    with pytest.raises(EmbeddingError, match=r"by test \(2 dimensions\) cannot be compared with"):
        _ = embedding([1, 0]) == embedding(**other)
    assert embedding([1, 0])._search(shelved([embedding(**other), embedding([0, 1])])) == [0]


@pytest.mark.parametrize(
    ("vector", "message"), [([0, 0], "is zero"), ([np.nan], "holds NaN"), ([], "must be 1 to"), ([[1]], "must be 1 to")]
)
def test_an_unfit_vector_names_its_text(vector, message):
    with pytest.raises(EmbeddingError, match=f"the vector of 'tea' {message}"):
        embedding(vector, text="tea")


def test_it_cannot_be_changed():
    vector = np.ones(2, np.float32)
    item = embedding(vector)
    vector[0] = 5
    with pytest.raises(ValueError, match="WRITEABLE"):
        item.vector.flags.writeable = True
    with pytest.raises(AttributeError):
        item.text = "other"
    assert item.vector.tolist() == [1, 1]


def test_its_bytes_are_those_of_format_1():
    data = bytes.fromhex("000000000000e03f 02000000 01000000 0000803f 000000c0") + "mthé".encode()
    for item in (Embedding._from_bytes(data), copy.deepcopy(embedding([1, -2], model="m", text="thé"))):
        assert (item.text, item.vector.tolist(), item.model, item.threshold) == ("thé", [1, -2], "m", 0.5)
        assert item._to_bytes() == data


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "cut short"),
        (struct.pack("<dIIf", 0.5, 2**32 - 1, 0, 1), "cut short"),
        (struct.pack("<dIIf", 0.5, 1, 1, 1), "cut short"),
        (struct.pack("<dII", 0.5, 0, 0), "must be 1 to"),
        (struct.pack("<dIIf", np.nan, 1, 0, 1), "from -1 to 1"),
        (struct.pack("<dIIf", 0.5, 1, 0, np.nan), "NaN"),
        (struct.pack("<dIIf", 0.5, 1, 0, 1) + b"\xff", "utf-8"),
    ],
)
def test_damaged_bytes_are_refused(data, message):
    with pytest.raises(ValueError, match=message):
        Embedding._from_bytes(data)


def test_every_shelf_of_a_tree_of_forks_keeps_exactly_its_own():
    random = np.random.default_rng(1)
    axes = [embedding(vector) for vector in np.eye(8)]
    versions, number = [(None, [])], -2000
    for _ in range(150):
        shelves, facts = versions[random.integers(len(versions))]
        for axis in random.integers(8, size=random.choice([1, 2, 15, 16, 70])):
            number += 1
            shelves, facts = axes[axis]._indexed(shelves, number), [*facts, (axis, number)]
        versions.append((shelves, facts))
    for shelves, facts in versions:
        for axis, query in enumerate(axes):
            assert sorted(query._search(shelves)) == [number for own, number in facts if own == axis]


@pytest.mark.parametrize("inherited", [4096, 5000])
def test_a_fork_copies_no_index_and_scans_no_other_forks_rows(inherited):
    item = embedding(np.ones(384))
    base = shelved([item] * inherited)
    shelved([item] * 100, base, inherited)
    item._search(base)
    tracemalloc.start()
    forks = [item._indexed(base, -fork) for fork in range(1, 201)]
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held / len(forks) < 8 * item._words
    (shelf,) = forks[-1].values()
    assert sum(rows for _, rows in shelf.chain()) == inherited + 1


def test_aborted_turns_do_not_splinter_a_shelf():
    item, shelves = embedding([1, 0]), None
    for number in range(1600):
        item._indexed(shelves, -1)
        shelves = item._indexed(shelves, number)
    (shelf,) = shelves.values()
    assert sorted(item._search(shelves)) == list(range(1600))
    assert len(list(shelf.chain())) <= 100
