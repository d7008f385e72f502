"""Tuples and dicts unify and compare by what they hold."""

import random
from datetime import date
from itertools import product

import pytest

from strobe import Environment, Symbol
from strobe.logic import Knowledge, Term

LONG = (0,) * 200  # more than a hash reads
EQUAL = [
    ({}, {}),
    ({"a": 1, "b": [2, {"c": None}]}, {"b": [2, {"c": None}], "a": 1}),
    (({"a": Term("f", "x")}, b"x"), ({"a": Term("f", "x")}, b"x")),
    ({(*LONG, n): n for n in range(5)}, {(*LONG, n): n for n in reversed(range(5))}),
]
UNEQUAL = [
    ({"a": 1}, {"a": 2}),
    ({"a": 1}, {"b": 1}),
    ({"a": 1}, {"a": 1, "b": 1}),
    ({"a": 1}, {"a": 1.0}),
    ({"a": 1, "b": 2}, {"a": 2, "b": 1}),
    ({"a": Term("f", 1)}, {"a": Term("g", 1)}),
    ({"a": Term("f", 1, [])}, {"a": [1]}),
    ({}, ()),
    ({"a": 1}, "a"),
]


@pytest.fixture
def kb():
    return Knowledge()


@pytest.mark.parametrize(
    "goal",
    [
        "A = B",
        "f([A]) == f([B])",
        "A =@= B",
        "sort([A, B], [_])",
        "memberchk(A, [B])",
        "list_to_assoc([A-1], _T), get_assoc(B, _T, 1)",
        "findall(_X, distinct(_X, member(_X, [A, B])), [_])",
        "bagof(_V, member(_K-_V, [A-1, B-2]), [1, 2])",
        "assertz((rule(A, _X) :- _X = 1)), rule(B, _), retract((rule(B, _) :- _))",
    ],
)
def test_equal_ones_are_one_constant(kb, goal):
    found = [kb.fork().holds(goal, A=left, B=right) for left, right in EQUAL + UNEQUAL]
    assert found == [True] * len(EQUAL) + [False] * len(UNEQUAL)


@pytest.mark.parametrize("count", [3, 100])
def test_an_index_finds_them_before_and_after_a_restore(kb, count):
    kb.add_facts("page", [({"n": n, "m": 0}, Term("at", ({"n": n},)), n) for n in range(count)])
    kb.consult(":- table known/2. known(D, N) :- page(D, _, N) ; known(D, N).")
    for each in kb, Knowledge(Environment.restore(kb.environment.snapshot())):
        assert list(each.solutions("page(D, _, N)", D={"m": 0, "n": 2})) == [{"N": 2}]
        assert list(each.solutions("page(_, at(T), N)", T=({"n": 2},))) == [{"N": 2}]
        assert list(each.solutions("known(D, N)", D={"m": 0, "n": 2})) == [{"N": 2}]


def test_tabling_ends_though_each_answer_is_a_new_dict(kb):
    kb.environment["turned"] = lambda state: {"n": (state["n"] + 1) % 5}
    kb.consult(":- table reaches/2. reaches(A, A). reaches(A, C) :- reaches(A, B), C is turned(B).")
    assert sorted(each["To"]["n"] for each in kb.solutions("reaches(From, To)", From={"n": 0})) == [0, 1, 2, 3, 4]


def test_python_objects_inside_unify_if_they_are_equal(kb):
    def days(*numbers):
        return {date(2027, 1, number): (date(2027, 2, number),) for number in numbers}

    assert kb.holds("A = B", A=days(1, 2, 3), B=days(3, 1, 2))
    assert not kb.holds("A = B", A=days(1, 2, 3), B=days(1, 2, 4))
    assert not kb.holds("A = B", A=(date(2027, 1, 1),), B=(date(2027, 1, 2),))


def test_the_order_is_total(kb):
    rows = [{"a": a, "b": (*LONG, b)} for a, b in product([1, "x", {}, {"c": 1}], [1, 2, [3], Symbol("y")])]
    orders = []
    for seed in range(5):
        shuffled = rows + [dict(reversed(row.items())) for row in rows]
        random.Random(seed).shuffle(shuffled)
        orders.append(kb.first("sort(Rows, Sorted)", Rows=shuffled)["Sorted"])
    assert len(orders[0]) == len(rows)
    assert orders == orders[:1] * 5


def test_tables_that_hold_themselves_or_have_changed(kb):
    kb.environment.eval("""
        (define (knot tail) (let ((t (make-hash-table))) (hash-table-set! t 'self (vector t tail)) t))
        (define tail (list 1))
        (define goals '("A = B" "A == B" "findall(X, distinct(X, member(X, [A, B])), [_])"))
        (define (same? a b) (map (lambda (goal) (prolog-holds? goal `((A . ,a) (B . ,b)))) goals))""")
    kb.environment.eval("(set-car! tail 2)")
    assert kb.environment.eval("(same? (knot tail) (knot '(2)))") == [True] * 3
    assert kb.environment.eval("(same? (knot tail) (knot '(1)))") == [False] * 3
