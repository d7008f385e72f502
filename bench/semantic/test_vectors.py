"""Exact search by cosine on one thread, against faiss's flat index, whose answers it must match."""

from contextlib import contextmanager
from importlib.metadata import version

import faiss
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from bench.report import duration
from bench.timing import timed
from strobe.semantic import VectorIndex

COUNT, DIMENSIONS, TOPICS, BATCH = 100_000, 384, 1_000, 64
K, THRESHOLD = 10, 0.5
# faiss adds in float32, so it may place a vector that is this near to the last place on its other side.
TOLERANCE = 1e-5


@pytest.fixture(scope="module")
def indexes(peer):
    """Vectors around topics, as sentences are. The threshold cuts through the query's own topic."""
    random = np.random.default_rng(0)
    topics = random.standard_normal((TOPICS, DIMENSIONS), np.float32)
    vectors = random.standard_normal((COUNT + BATCH, DIMENSIONS), np.float32)
    vectors += topics[random.integers(TOPICS, size=len(vectors))]
    faiss.normalize_L2(vectors)
    ours, flat = VectorIndex(DIMENSIONS), faiss.IndexFlatIP(DIMENSIONS)
    ours.add(vectors[:COUNT])
    flat.add(vectors[:COUNT])
    peer("faiss-cpu", version("faiss-cpu"))
    with threadpool_limits(1):
        yield ours, flat, vectors[COUNT:]


@contextmanager
def faiss_using_blas(uses):
    usual = faiss.cvar.distance_compute_blas_threshold
    faiss.cvar.distance_compute_blas_threshold = 1 if uses else 2**30
    yield
    faiss.cvar.distance_compute_blas_threshold = usual


def ask_faiss(flat, queries, options, blas):
    with faiss_using_blas(blas):
        if "k" in options:
            return flat.search(queries, K)[::-1]
        ends, scores, ids = flat.range_search(queries, THRESHOLD)
    cuts = ends[1:-1].astype(int)
    return np.split(ids, cuts), np.split(scores, cuts)


def matches(expected, options):
    def check(found):
        for ids, scores, their_ids, their_scores in zip(*found, *expected, strict=True):
            ours, theirs = dict(zip(ids, scores, strict=True)), dict(zip(their_ids, their_scores, strict=True))
            last_place = options.get("threshold", min(their_scores, default=0))
            for row in ours.keys() | theirs.keys():
                assert abs(ours.get(row, last_place) - theirs.get(row, last_place)) < TOLERANCE

    return check


@pytest.mark.parametrize(("size", "target"), [(1, 2.5), (BATCH, 0.8)], ids=["one", "batch"])
@pytest.mark.parametrize("options", [{"k": K}, {"threshold": THRESHOLD}], ids=["top", "threshold"])
def test_vectors(race, figure, indexes, options, size, target):
    index, flat, queries = indexes
    queries = queries[:size]
    expected = ask_faiss(flat, queries, options, blas=True)
    assert sum(map(len, expected[0])) >= size
    check = matches(expected, options)
    check(index.search(queries, **options))  # and compiles the kernels

    # faiss has a direct scan and one by BLAS. It is given the better.
    rivals = [timed(lambda blas=blas: ask_faiss(flat, queries, options, blas), check) for blas in (False, True)]
    rounds = (10, 50) if size == 1 else (3, 9)
    ours, *theirs = race(lambda: index.search(queries, **options), *rivals, rounds=rounds, check=check)
    kind = f"top {K}" if "k" in options else "threshold search"
    name = f"Exact {kind} of {COUNT:,} × {DIMENSIONS}, {'one query' if size == 1 else f'batch of {size}'}"
    detail = f"{duration(ours)}; faiss flat {duration(min(theirs))}"
    figure(f"{name}, speed over faiss's", min(theirs) / ours, "×", detail, at_least=target)
