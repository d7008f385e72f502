"""`VectorIndex` against brute force in float64."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from strobe.semantic import VectorIndex

SHAPES = {
    "spread": lambda random, shape: random.standard_normal(shape),
    "closer than a sketch can tell": lambda random, shape: 1 + 1e-3 * random.standard_normal(shape),
    "heavy-tailed": lambda random, shape: random.standard_cauchy(shape),
    "of every length": lambda random, shape: random.normal(size=shape) * 10 ** random.uniform(-30, 30, (shape[0], 1)),
    "with the largest codes": lambda random, shape: random.choice([1.0, -1.0], shape, p=[0.99, 0.01]),
}


def index_of(vectors):
    index = VectorIndex(len(vectors[0]))
    index.add(vectors)
    return index


def brute_force(vectors, query):
    vectors, query = vectors.astype(float), query.astype(float)
    return vectors @ query / np.linalg.norm(vectors, axis=1) / np.linalg.norm(query)


@pytest.mark.parametrize("dimensions", [1, 3, 33, 384, 3000])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_kind_of_search_is_exact(shape, dimensions):
    random = np.random.default_rng(dimensions)
    vectors, queries = np.split(SHAPES[shape](random, (508, dimensions)).astype(np.float32), [501])
    index = VectorIndex(dimensions)
    for part in np.split(vectors, [1, 2, 70, 300]):
        index.add(part)
    batch_ids, batch_scores = index.search(queries, k=10)
    for at, query in enumerate(queries):
        ids, scores = index.search(query, threshold=-1)
        assert sorted(ids) == list(range(501))
        assert scores == pytest.approx(brute_force(vectors, query)[ids], abs=1e-12)
        ranking = list(zip(-scores, ids, strict=True))
        assert ranking == sorted(ranking)
        assert (batch_ids[at].tolist(), batch_scores[at].tolist()) == (ids[:10].tolist(), scores[:10].tolist())
        assert index.search(query, k=37)[0].tolist() == ids[:37].tolist()
        for threshold in (scores[20], min(1, np.nextafter(scores[20], 2))):
            expected = ids[scores >= threshold].tolist()
            assert index.search(query, threshold=threshold)[0].tolist() == expected
            assert index.search(queries, threshold=threshold)[0][at].tolist() == expected
            assert index.search(query, k=30, threshold=threshold)[0].tolist() == expected[:30]


def test_a_vector_scores_exactly_one_with_itself_and_ties_go_to_the_lower_id():
    vector = np.random.default_rng(1).standard_normal(384)
    index = index_of([-vector, *[vector] * 200])
    assert [found.tolist() for found in index.search(vector, k=3)] == [[1, 2, 3], [1.0, 1.0, 1.0]]
    assert len(index.search(vector, threshold=1)[0]) == 200


def test_ids_count_from_zero_and_the_vectors_are_copied():
    index, rows = VectorIndex(2), np.array([[1, 0], [0, 1]], np.float32)
    assert (index.add(rows), index.add([1, 1]), index.add([]), len(index)) == (range(2), range(2, 3), range(3, 3), 3)
    rows[:] = -1
    assert index.search([1, 0])[0].tolist() == [0, 2, 1]
    assert pickle.loads(pickle.dumps(index)).search([0, 1])[0].tolist() == [1, 2, 0]


def test_the_layout_of_an_array_does_not_matter():
    vectors = np.random.default_rng(2).standard_normal((50, 16)).astype(np.float32)
    expected = index_of(vectors).search(vectors[7])[0].tolist()
    for given in (
        np.asfortranarray(vectors),
        vectors.repeat(2, axis=1)[:, ::2],
        vectors.astype(">f8"),
        vectors.tolist(),
    ):
        assert index_of(given).search(given[7])[0].tolist() == expected


def test_sizes_at_the_edges():
    empty, index = VectorIndex(2), index_of([[1, 0], [0, 1]])
    assert empty.search([1, 0])[0].shape == empty.search([1, 0], threshold=0)[0].shape == (0,)
    assert index.search([1, 0], k=0)[0].shape == (0,)
    assert index.search([1, 0], k=10**30)[0].tolist() == [0, 1]
    assert index.search(np.empty((0, 2)), k=1)[0].shape == (0, 1)
    assert index.search([[1, 0], [0, 1]] * 300, k=1)[0].ravel().tolist() == [0, 1] * 300


@pytest.mark.parametrize(
    ("row", "message"),
    [([0, 0], "is zero"), ([np.nan, 1], "holds NaN"), ([np.inf, 1], "too large"), ([1e300, 1], "too large")],
)
def test_an_unfit_vector_is_named_and_none_is_added(row, message):
    index = index_of([[1, 0]])
    with pytest.raises(ValueError, match=f"vector 1 .*{message}"):
        index.add([[1, 1], row])
    with pytest.raises(ValueError, match=f"the query .*{message}"):
        index.search(row)
    assert len(index) == 1


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda index: index.add([[1, 2, 3]]), ValueError, "2 dimensions, not 3"),
        (lambda index: index.search([1, 2, 3, 4]), ValueError, "2 dimensions, not 4"),
        (lambda index: index.search([]), ValueError, "2 dimensions, not 0"),
        (lambda index: index.add([[1, 2], [3]]), ValueError, "same number of dimensions"),
        (lambda index: index.add(np.ones((1, 1, 2))), ValueError, "shape"),
        (lambda index: index.search(5), ValueError, "shape"),
        (lambda index: index.search("text"), TypeError, "real numbers"),
        (lambda index: index.add([1j, 1]), TypeError, "real numbers"),
        (lambda index: index.search([1, 0], k=-1), ValueError, "k must be at least 0"),
        (lambda index: index.search([1, 0], 0.4), TypeError, "k must be an integer"),
        (lambda index: index.search([1, 0], threshold=np.nan), ValueError, "from -1 to 1"),
        (lambda index: VectorIndex(0), ValueError, "at least 1"),
        (lambda index: VectorIndex(10**6), ValueError, "at most 65,536"),
    ],
)
def test_bad_arguments(action, error, message):
    with pytest.raises(error, match=message):
        action(index_of([[1, 0]]))


def test_threads_add_and_search_at_once():
    vectors, index = np.random.default_rng(3).standard_normal((400, 64)), VectorIndex(64)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda vector: (index.add(vector)[0], index.search(vector, k=1)[0][0]), vectors))
    assert sorted(found) == [(row, row) for row in range(400)]


def test_numba_loads_with_the_first_vector_and_a_second_process_compiles_nothing():
    program = """
import sys
from strobe.semantic import Embedder, VectorIndex
index, embedder = VectorIndex(2), Embedder()
assert not {"numba", "openai", "huggingface_hub", "pydantic_monty"} & sys.modules.keys()
index.add([1, 0]), index.search([1, 0])
stats = sys.modules["strobe.semantic.kernels"].keep_best.stats
assert stats.cache_hits and not stats.cache_misses
"""
    index_of([[1, 0]]).search([1, 0])
    subprocess.run([sys.executable, "-c", program], check=True)
