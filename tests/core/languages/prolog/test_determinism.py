"""Whether a goal leaves a choice point depends on its clauses, and not on the state of their index."""

import pytest

from strobe import Environment, Symbol
from strobe.logic import Knowledge

PROGRAM = """
:- dynamic t/2, deep/1, sign/2.
t(a, 1). t(a, 2). t(b, 1).
deep(f(1)). deep(f(2)).
sign(N, plus) :- N > 0.
sign(_, other).
sign(N, _) :- N < 0.
twice(0) :- !.
twice(N) :- t(a, 1), M is N - 1, twice(M).
"""
# Each goal, and whether its first solution is known to be its last.
GOALS = {
    "t(a, 1)": True,
    "t(a, _)": False,
    "t(_, 1)": False,
    "t(_X, 2), _X == a": True,
    "deep(f(1))": True,
    "deep(f(_))": False,
    "sign(1, plus)": True,
    "sign(1, _)": False,
    "clause(t(a, 1), true)": True,
    "catch(t(a, 1), _, true)": True,
    "catch(t(a, _), _, true)": False,
    "t(a, _), t(a, 1)": False,
    "( t(a, 1) ; true )": False,
    "twice(1000)": True,
}
# These change the index, and add no clause that matches a goal.
CHANGES = [
    "true",
    "asserta(t(c, 3)), asserta(sign(0, zero))",
    "forall(between(10, 50, _N), (assertz(t(c, _N)), assertz(deep(g(_N))), assertz(sign(_N, large))))",
]


def verdicts(environment):
    kb = Knowledge(environment)
    return {goal: kb.first(f"call_det(({goal}), Last)")["Last"] == Symbol("true") for goal in GOALS}


@pytest.fixture
def base():
    environment = Environment()
    Knowledge(environment).consult(PROGRAM)
    return environment


@pytest.mark.parametrize("change", CHANGES)
def test_neither_a_restore_nor_another_forks_write_can_be_seen(base, change):
    writer = base.fork()
    assert verdicts(base) == GOALS
    assert Knowledge(writer).holds(change)
    assert verdicts(base) == verdicts(writer) == verdicts(Environment.restore(writer.snapshot())) == GOALS


def test_looking_at_a_choice_point_changes_no_binding_and_loses_no_solution(base):
    goal = """findall(X-Y-Z-Last, (
        put_attr(V, m, 0), Term = f(0),
        call_det((t(X, Y), put_attr(V, m, Y), setarg(1, Term, X), deep(f(1)), Z = Y), Last),
        get_attr(V, m, Y), Term == f(X)), _All), _All == [a-1-1-false, a-2-2-false, b-1-1-true]"""
    assert Knowledge(base).holds(goal)
