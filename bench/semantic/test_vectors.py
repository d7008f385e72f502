"""Exact search by cosine on one thread, against faiss's flat index, whose answers it must match."""

from contextlib import contextmanager
from importlib.metadata import version

import faiss
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from bench.report import duration
from bench.timing import timed
from strobe import Environment, Limits
from strobe.logic import Knowledge
from strobe.semantic import Embedding, VectorIndex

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


OWNERS = 10


def embedding(vector):
    return Embedding("", vector, model="topics", threshold=THRESHOLD)


@pytest.fixture(scope="module")
def facts(indexes):
    _, flat, _ = indexes
    knowledge = Knowledge(Environment(limits=Limits(fuel=None, memory=None)))
    vectors = flat.reconstruct_n(0, COUNT)
    knowledge.add_facts("doc", [(embedding(vector), row % OWNERS, row) for row, vector in enumerate(vectors)])
    return knowledge.fork()


@pytest.mark.parametrize(("owner", "target"), [("_", 1.5), ("3", 0.5)], ids=["all", "one owner's"])
def test_nearest_facts(race, figure, indexes, facts, owner, target):
    """A whole turn of Prolog, against a bare search. faiss is handed the owner's rows as a ready bitmap."""
    _, flat, queries = indexes
    bitmap = np.packbits(np.arange(COUNT) % OWNERS == 3, bitorder="little")
    chosen = None if owner == "_" else faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bitmap))
    query = embedding(queries[0])

    def ask_theirs():
        return flat.search(queries[:1], K, params=chosen)[::-1]

    def ask_ours():
        ranking = facts.nearest(f"doc(Query, {owner}, Row)", Query=query, k=K)
        return [[solution["Row"] for solution, _ in ranking]], [[score for _, score in ranking]]

    check = matches(ask_theirs(), {"k": K})
    check(ask_ours())  # and compiles the kernels
    ours, theirs = race(ask_ours, timed(ask_theirs, check), rounds=(10, 50), check=check)
    among = "" if owner == "_" else f", among one in {OWNERS}"
    detail = f"{duration(ours)}; faiss flat {duration(theirs)}"
    name = f"The {K} nearest of {COUNT:,} Prolog facts{among}, speed over faiss's"
    figure(name, theirs / ours, "×", detail, at_least=target)
