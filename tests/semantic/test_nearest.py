"""`nearest/3` and `Knowledge.nearest`, against sorting every fact by its cosine."""

import asyncio
import random

import numpy as np
import pytest

from strobe import Environment, EvalError, Limits, OutOfFuel
from strobe.logic import Knowledge, Term, Variable
from strobe.semantic import Embedding


def embedding(vector, model="m"):
    return Embedding("text", vector, model=model, threshold=0.9)


def documents(count, first=0, dimensions=12):
    """Rows of an embedding, a number, an owner and a compound tag. Some vectors repeat, so there are ties."""
    vectors = np.random.default_rng(first).standard_normal((count, dimensions))
    vectors[::7] = vectors[0]
    return [(embedding(vector), n, f"owner {n % 3}", Term("tag", n % 50, n)) for n, vector in enumerate(vectors, first)]


def knowledge(rows):
    kb = Knowledge()
    kb.consult(":- dynamic(doc/4).")
    kb.add_facts("doc", rows)
    return kb


def expected(rows, query, k):
    return sorted(((row[1], row[0].similarity(query)) for row in rows), key=lambda pair: -pair[1])[:k]


def found(kb, query, k, goal="doc(Q, N, _, _)", **more):
    return [(solution["N"], score) for solution, score in kb.nearest(goal, Q=query, k=k, **more)]


QUERY = embedding(np.arange(12) - 5.0)
ROWS = documents(600)


@pytest.fixture(scope="module")
def base():
    return knowledge(ROWS)


@pytest.mark.parametrize("count", [0, 1, 15, 17, 600])
@pytest.mark.parametrize("k", [0, 1, 5, 100, 10**30])
def test_it_gives_the_best_first_whatever_the_threshold_and_ties_in_clause_order(count, k):
    kb = knowledge(ROWS[:count])
    for query in (QUERY, ROWS[0][0]):
        assert found(kb, query, k) == expected(ROWS[:count], query, k)


def test_vectors_that_the_sketches_cannot_tell_apart():
    vectors = 1 + np.random.default_rng(0).standard_normal((300, 12)) / 1e4
    rows = [(embedding(vector), n, "", "") for n, vector in enumerate(vectors)]
    assert found(knowledge(rows), QUERY, 3) == expected(rows, QUERY, 3)


@pytest.mark.parametrize(
    ("goal", "keeps"),
    [
        ('doc(Q, N, "owner 1", _)', lambda n: n % 3 == 1),
        ("doc(Q, N, _, tag(7, _))", lambda n: n % 50 == 7),
        ('doc(Q, N, "owner 2", tag(8, _))', lambda n: n % 150 == 8),
        ("doc(Q, N, _, tag(N, _))", lambda n: n < 50),
        ("doc(Q, N, _, tag(9, 59))", lambda n: n == 59),
        ("doc(Q, N, nobody, _)", lambda n: False),
    ],
)
def test_other_arguments_choose_the_facts_before_they_are_ranked(base, goal, keeps):
    assert found(base, QUERY, 5, goal) == expected([row for row in ROWS if keeps(row[1])], QUERY, 5)


def test_a_constraint_on_an_argument_chooses_them_too(base):
    goal = "freeze(N, N mod 40 =:= 3), nearest(4, doc(Q, N, _, _), S)"
    assert [(row["N"], row["S"]) for row in base.solutions(goal, Q=QUERY)] == expected(ROWS[3::40], QUERY, 4)


def test_from_prolog_a_term_and_asyncio(base):
    best = expected(ROWS, QUERY, 3)
    assert [(row["N"], row["S"]) for row in base.solutions("nearest(3, doc(Q, N, _, _), S)", Q=QUERY)] == best
    goal = Term("doc", QUERY, Variable("N"), Variable("_A"), Variable("_B"))
    assert base.nearest(goal, k=3) == [({"N": n}, score) for n, score in best]
    assert asyncio.run(base.nearest_async(goal, k=3)) == base.nearest(goal)[:3]


def test_rules_and_facts_of_other_kinds_take_part(base):
    kb = base.fork()
    kb.consult("even(N, E) :- doc(E, N, _, _), N mod 2 =:= 0.  doc(none, -1, _, _).")
    assert found(kb, QUERY, 4, "even(N, Q)") == expected(ROWS[::2], QUERY, 4)
    assert found(kb, QUERY, 4) == expected(ROWS, QUERY, 4)
    kb.holds("assertz((doc(E, -2, a, b) :- fail)), assertz((doc(E, -3, a, _) :- true))", E=QUERY)
    assert [n for n, _ in found(kb, QUERY, 2)] == [-3, expected(ROWS, QUERY, 1)[0][0]]
    kb = base.fork()
    kb.holds("assertz((doc(X, -4, a, b) :- X = E))", E=QUERY)
    assert found(kb, QUERY, 1) == [(-4, 1)]


def test_it_sees_the_facts_that_there_were_at_its_call(base):
    goal = "findall(N, (nearest(4, doc(Q, N, _, _), _), retractall(doc(_, _, _, _))), All)"
    assert base.fork().first(goal, Q=QUERY)["All"] == [n for n, _ in expected(ROWS, QUERY, 4)]


def test_forks_retraction_rollback_and_snapshots():
    chance = random.Random(0)
    versions = [(knowledge(ROWS[:40]), ROWS[:40])]
    for step in range(1, 120):
        kb, rows = chance.choice(versions[-4:])
        kb, new = kb.fork(), documents(chance.randint(1, 30), 1000 * step)
        match chance.randrange(5):
            case 0:
                kb.add_facts("doc", new)
                rows = rows + new
            case 1:
                kb.holds("asserta(doc(E, N, a, b))", E=QUERY, N=step)
                rows = [(QUERY, step), *rows]
            case 2:
                gone = [n for n, _ in expected(rows, QUERY, chance.randint(1, 12))]
                kb.holds("forall(member(N, Gone), retractall(doc(_, N, _, _)))", Gone=gone)
                rows = [row for row in rows if row[1] not in gone]
            case 3:
                with pytest.raises(EvalError):
                    kb.holds("retract(doc(_, _, _, _)), assertz(doc(E, 0, a, b)), throw(x) ; throw(y)", E=QUERY)
            case 4:
                kb = Knowledge(Environment.restore(kb.environment.snapshot()))
        versions.append((kb, rows))
    for kb, rows in versions:
        assert found(kb, QUERY, 6) == expected(rows, QUERY, 6)


def test_the_index_saves_fuel_and_is_charged():
    kb = knowledge(documents(5000))
    kb.consult("unindexed(E, N) :- doc(E, N, _, _).")

    def fuel(goal):
        found(kb, QUERY, 3, goal)
        return kb.environment.usage.fuel

    assert 20 * fuel("doc(Q, N, _, tag(9, 59))") < fuel("doc(Q, N, _, _)") < fuel("unindexed(Q, N)") / 10
    with pytest.raises(OutOfFuel):
        found(kb, QUERY, 3, limits=Limits(fuel=15_000))


@pytest.mark.parametrize(
    ("goal", "problem"),
    [
        ("nearest(_, doc(Q, _, _, _), _)", "not sufficiently instantiated"),
        ("nearest(-1, doc(Q, _, _, _), _)", "nonneg"),
        ("nearest(1, _, Q)", "not sufficiently instantiated"),
        ('nearest(1, doc("tea", f(Q), _, _), _)', "must be an embedding"),
        ("nearest(1, absent(Q), _)", "absent/1"),
    ],
)
def test_a_bad_call(base, goal, problem):
    with pytest.raises(EvalError, match=problem):
        base.holds(goal, Q=QUERY)


def test_a_fact_of_another_model_is_an_error_unless_it_is_left_out(base):
    kb = base.fork()
    kb.add_facts("doc", [(embedding([1, 2], "other"), -1, "owner 0", "")])
    with pytest.raises(EvalError, match="cannot be compared"):
        found(kb, QUERY, 1)
    assert found(kb, QUERY, 1, 'doc(Q, N, "owner 1", _)') == expected(ROWS[1::3], QUERY, 1)
