"""A module's private predicates stay its own when their names are wanted elsewhere."""

import pytest

from strobe.logic import Knowledge

LIBRARY = """
:- module(a, [go/2, apply_to/2]).
:- meta_predicate apply_to(1, ?).
:- dynamic seen/1.
:- table path/1.
go(direct, X) :- help(X).
go(closure, X) :- maplist(help, [X]).
go(variable, X) :- Goal = (true, help(X)), Goal.
go(passed, X) :- pass(help, X).
go(lambda, X) :- maplist([Y]>>help(Y), [X]).
go(bag, X) :- Goal = Y^(help(Z), Y = 1), setof(Z, Goal, [X]).
go(grammar, X) :- Body = ([], word(X)), phrase(Body, []).
go(database, X) :- Fact = seen(a), assertz(Fact), retract(seen(X)).
go(table, X) :- path(X).
go(rule, X) :- rule(X).
apply_to(Goal, X) :- call(Goal, X).
pass(Goal, X) :- call(Goal, X).
help(a).
word(a) --> [].
path(X) :- path(X) ; help(X).
rule(X) => X = a.
"""
OWN = "help(b). word(b) --> []. :- dynamic seen/1. seen(b). path(b). rule(X) => X = b. pass(_, b)."
WAYS = ["direct", "closure", "variable", "passed", "lambda", "bag", "grammar", "database", "table", "rule"]


@pytest.mark.parametrize(
    "program",
    [
        ":- use_module(a). {own} {mine}",
        "{own} :- use_module(a). {mine}",
        ":- module(b, [mine/1]). :- use_module(a). {own} {mine}",
        ":- module(b, [mine/1]). {mine} {own} :- use_module(a).",
    ],
)
def test_each_module_calls_its_own(trusted, tmp_path, program):
    (tmp_path / "a.pl").write_text(LIBRARY)
    mine = "mine(X) :- help(X) ; phrase(word(X), []) ; seen(X) ; path(X) ; rule(X) ; apply_to(help, X)."
    trusted.consult(program.format(own=OWN, mine=mine))
    fork = Knowledge(trusted.environment.fork())
    for kb in (trusted, fork):
        assert [(str(row["Way"]), str(row["X"])) for row in kb.solutions("go(Way, X)")] == [(way, "a") for way in WAYS]
        assert kb.holds("findall(X, mine(X), [b, b, b, b, b, b]), findall(X, a:help(X), [a])")


def test_a_loaded_module_does_not_replace_the_library(trusted, tmp_path):
    (tmp_path / "a.pl").write_text(":- module(a, [go/1]). go(X) :- last([1], X). last(_, own).")
    trusted.consult(":- use_module(a, [go/1 as run]).")
    assert trusted.holds("run(own), last([1], 1)")


def test_functions_on_dicts(trusted, tmp_path):
    (tmp_path / "point.pl").write_text("""
        :- module(point, []).
        P.scaled(F) := point{x: X} :- X is P.x * F.
        P.size() := Size :- Size is abs(P.x).""")
    trusted.consult(":- use_module(point). go(X) :- P = point{x: -2}, X = P.scaled(3).size().")
    assert trusted.first("go(X)") == {"X": 6}


def test_a_renamed_predicate_is_changed_from_outside(trusted, tmp_path):
    (tmp_path / "m.pl").write_text(":- module(m, [all/1]). :- dynamic p/1, on/0. all(L) :- findall(X, p(X), L).")
    trusted.consult(":- use_module(m). p(mine). on :- fail.")
    assert trusted.holds("assertz(m:p(1)), asserta(m:(p(X) :- X = 0)), assertz((m:p(2) :- true)), all([0, 1, 2])")
    assert trusted.holds("clause(m:p(2), true), retract(m:p(1)), all([0, 2]), retractall(m:p(_)), all([])")
    assert trusted.holds("assertz(m:p(7)), assertz(m:(first(X) :- p(X), !)), findall(Y, first(Y), [7])")
    assert trusted.holds("assertz(m:on), m:on, \\+ on, findall(X, p(X), [mine])")


@pytest.mark.parametrize(
    ("declaration", "kept"), [("", "[3]"), (":- multifile p/1.", "[1, 2, 3]"), (":- dynamic p/1.", "[1, 2, 3]")]
)
def test_the_later_of_two_files_defines_a_predicate(trusted, tmp_path, declaration, kept):
    (tmp_path / "a.pl").write_text(f"{declaration} p(1). q. p(2).")
    (tmp_path / "b.pl").write_text(":- consult(a). p(3).")
    assert trusted.holds(f"consult(b), q, findall(X, p(X), {kept})")
    trusted.consult("p(4).", file="c.pl")
    assert trusted.holds(f"append({kept}, [4], L), findall(X, p(X), L)")


def test_with_yall_a_lambda_has_its_own_parameters(kb):
    kb.consult(""":- use_module(library(yall)).
        go(X, N, L, Last) :- maplist([X, Y]>>(Y is X + N), X, L), call(Last/[Last]>>true, 7).""")
    assert kb.first("go([1, 2], 10, L, Last)") == {"L": [11, 12], "Last": 7}
