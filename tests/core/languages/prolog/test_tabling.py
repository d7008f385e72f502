"""Tabled programs against their least fixed point."""

import random
from itertools import product

import pytest

import strobe

NODES = range(7)
RELATIONS = "pqrs"


def least_fixed_point(edges, rules):
    known = {"edge": edges} | {name: set() for name in RELATIONS}
    while True:
        before = sum(map(len, known.values()))
        for head, first, second in rules:
            if second is None:
                known[head] |= {(y, x) for x, y in known[first]}
            else:
                known[head] |= {(x, z) for (x, y), (w, z) in product(known[first], known[second]) if y == w}
        if sum(map(len, known.values())) == before:
            return known


@pytest.mark.parametrize("seed", range(40))
def test_mutual_recursion_of_any_shape(kb, seed):
    choose = random.Random(seed).choice
    edges = {(choose(NODES), choose(NODES)) for _ in range(7)}
    names = [*RELATIONS, "edge", "edge"]
    rules = [(choose(RELATIONS), choose(names), choose([*names, None, None])) for _ in range(10)]
    kb.add_facts("edge", sorted(edges))
    kb.consult(":- table p/2, q/2, r/2, s/2.")
    for head, first, second in rules:
        kb.consult(f"{head}(X, Z) :- " + (f"{first}(X, Y), {second}(Y, Z)." if second else f"{first}(Z, X)."))
    known = least_fixed_point(edges, rules)
    for name in RELATIONS:
        assert sorted((row["X"], row["Y"]) for row in kb.solutions(f"{name}(X, Y)")) == sorted(known[name])
        assert sorted(row["Y"] for row in kb.solutions(f"{name}(0, Y)")) == sorted(y for x, y in known[name] if x == 0)
        assert kb.holds(f"{name}(1, 2)") == ((1, 2) in known[name])
    one_query = "member(N, [p, q, r, s]), between(0, 6, X), findall(_Y, call(N, X, _Y), _Ys), msort(_Ys, Ys)"
    for row in kb.first(f"findall([N, X, Ys], ({one_query}), Rows)")["Rows"]:
        assert row[2] == sorted(y for x, y in known[str(row[0])] if x == row[1])


def test_a_long_chain_stays_within_the_default_limits(kb):
    kb.add_facts("edge", [(node, node + 1) for node in range(5000)])
    kb.consult(":- table path/2. path(X, Y) :- path(X, Z), edge(Z, Y). path(X, Y) :- edge(X, Y).")
    assert kb.first("aggregate_all(count, path(0, _), N)") == {"N": 5000}


def test_a_loop_reuses_the_tables_of_its_earlier_calls(kb):
    kb.consult(":- table sum/2. sum(0, 0). sum(N, S) :- N > 0, M is N - 1, sum(M, R), S is R + N.")
    assert kb.holds("forall(between(1, 3000, N), (sum(N, S), S =:= N * (N + 1) / 2))")


def test_no_table_outlasts_its_turn(kb):
    kb.consult(":- table rate/1. rate(R) :- nb_getval(rate, R). :- nb_setval(rate, 1).")
    query = kb.solutions("repeat, rate(R)")
    assert next(query) == {"R": 1}
    kb.holds("nb_setval(rate, 2)")
    assert next(query) == {"R": 2}


def test_a_proof_is_saved_between_tabled_calls(kb):
    kb.environment.eval("(define (pause) (suspend 0))")
    kb.consult(":- table p/1. p(X) :- q(X). q(1). q(2).")
    kb.first("p(A), pause, assertz(q(3)), findall(_X, p(_X), L), A > 1")
    restored = strobe.Environment.restore(kb.environment.snapshot())
    restored.resume(True)
    assert restored.resume(True) == {"A": 2, "L": [1, 2, 3]}
