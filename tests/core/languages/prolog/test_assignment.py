"""Changing terms keeps the guarantees. cases/assignment.pl has what the predicates mean."""

import pytest

from strobe import EvalError, Limits
from strobe.logic import Term


def test_a_change_to_a_global_variables_term_commits_forks_and_rolls_back(kb):
    kb.holds("nb_setval(total, count(0))")
    bump = "nb_getval(total, _T), arg(1, _T, _N), _M is _N + 1, nb_setarg(1, _T, _M)"
    assert kb.holds(bump)
    other = kb.fork()
    assert other.holds(bump)
    with pytest.raises(EvalError):
        kb.holds(f"{bump}, throw(no)")
    assert [each.first("nb_getval(total, T)")["T"] for each in (kb, other)] == [Term("count", 1), Term("count", 2)]


@pytest.mark.parametrize("ask", ["holds", "first"])
def test_what_backtracking_would_undo_does_not_outlast_its_query(kb, ask):
    kb.holds("nb_setval(pair, f(_, a))")
    assert getattr(kb, ask)("nb_getval(pair, _T), _T = f(1, _), setarg(2, _T, b)") in (True, {})
    assert kb.holds("nb_getval(pair, T), T =@= f(_, a)")


def test_every_reader_sees_a_change_that_was_made_in_a_later_turn(kb):
    kb.consult("first([X|_], X). inside(f(X, _), X). same(X, X). :- dynamic(seen/1).")
    goal = """_T = f(0, 0), _L = [0], _E = 0 + 1, _G = same(0, _), between(1, 3, N),
              setarg(1, _T, N), setarg(1, _L, N), setarg(1, _E, N), setarg(1, _G, N), between(1, 2, _),
              inside(_T, A), first(_L, B), _T =.. [_, C, _], D is _E - 1, _G, arg(2, _G, E), _T == f(N, 0),
              same(_T, f(F, _)), term_to_atom(_T-_L, _Text), term_to_atom(f(G, _)-[H], _Text),
              copy_term(_L, [I]), msort(_L, [J])"""
    assert [set(solution.values()) for solution in kb.solutions(goal)] == [{1}, {1}, {2}, {2}, {3}, {3}]


def test_a_constraint_sees_a_change_to_a_list_of_an_earlier_turn(kb):
    kb.consult(":- use_module(library(clpfd)). :- nb_setval(list, [1, 2, 3]).")
    goal = "nb_getval(list, _L), setarg(1, _L, 5), setarg(2, _L, [X]), all_different(_L), X in 1..5, indomain(X)"
    assert [solution["X"] for solution in kb.solutions(goal)] == [1, 2, 3, 4]


def test_a_query_that_shares_the_programs_terms_may_not_change_one(kb):
    kb.consult("counter(count(0)).")
    with pytest.raises(EvalError, match="permission"):
        kb.holds("counter(C), atom_concat(nb_set, arg, Name), call(Name, 1, C, 5)")
    assert kb.first("counter(C)") == {"C": Term("count", 0)}


@pytest.mark.heavy("which terms count as new depends on the collector")
@pytest.mark.parametrize(
    "change", ["setarg(1, T, N)", "nb_setarg(1, T, g(N))", "arg(2, T, V), put_attr(V, a, N)", "setarg(1, g(N), T)"]
)
@pytest.mark.parametrize("context", ["{}", "( {} -> true ; true )"])
def test_a_loop_that_changes_one_place_runs_in_constant_space(kb, change, context):
    kb.consult(f"loop(0, _) :- !. loop(N, T) :- {context.format(change)}, M is N - 1, loop(M, T).")
    assert kb.holds("loop(100000, f(0, _))", limits=Limits(memory=256 << 10))
