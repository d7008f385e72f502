"""Prolog's clauses, settings and unfinished proofs in snapshots."""

import pytest

from strobe import Environment, Suspended, Symbol
from strobe.logic import Knowledge
from tests.hardening.fuzz.snapshots import CLAUSES


@pytest.fixture
def base():
    environment = Environment()
    environment.eval("(define (wait x) (suspend x))")
    Knowledge(environment).consult(CLAUSES)
    return environment


def column(environment, goal):
    return Knowledge(environment).first(f"findall(X, ({goal}), Found)")["Found"]


def test_clauses_operators_and_flags_travel(base, travel):
    environment = base.fork()
    changes = "retract(stock(cake, _)), asserta(stock(jam, 9)), assertz(new(1)), set_prolog_flag(double_quotes, codes)"
    assert Knowledge(environment).holds(changes)
    restored = travel(environment, base)
    assert column(restored, "ann likes X") == [Symbol("tea"), Symbol("jam"), "pie"]
    assert Knowledge(restored).holds('new(1), "a" = [97], phrase(greeting, [hello, world]), clause(_ likes _, (_, _))')
    assert column(base, "ann likes X") == [Symbol("tea"), Symbol("cake"), "pie"]


def test_a_difference_holds_only_the_clauses_that_changed(base):
    Knowledge(base).holds("forall(between(1, 5000, N), assertz(stock(N, N)))")
    environment = base.fork()
    Knowledge(environment).holds("retract(stock(2500, _)), assertz(stock(new, 1))")
    assert len(environment.snapshot(base=base)) < 1000


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("stock(_, N), A is wait(N), X is A + N", [12, 11.5, 10]),
        ("member(N, [1, 2]), ( N > 1 -> X is wait(N) ; X = N )", [1, 10]),
        ("catch((between(1, 2, N), A is wait(N), N > 1, throw(ball(A))), ball(X), true)", [10]),
        ("retract(stock(_, X)), _ is wait(X), \\+ stock(_, X)", [2, 1.5, 0]),
        ("clause(stock(_, X), true), assertz(stock(more, 5)), _ is wait(X)", [2, 1.5, 0]),
        ("( member(X, [1, 2]) *-> _ is wait(X) ; X = none )", [1, 2]),
        ("setof(N-A, K^(stock(K, N), A is wait(N)), [X-_|_])", [0]),
        ("freeze(Y, X is wait(Y) + Y), member(Y, [1, 2]), X > 11", [12]),
        ("assertz((p(1, A) :- A > 10, !)), freeze(Y, (member(N, [0, 1, 2]), X is wait(0) + N)), p(Y, X)", [11]),
        ("dif(X, Y), Y is wait(0), member(X, [9, 10]), _ is wait(0)", [9]),
        ("ins([X, Y], ..(0, 6)), #=(X + Y, Z), Z is wait(0), indomain(X), _ is wait(0), #>(Y, 4)", [4, 5]),
        (
            "T = f(0), member(N, [1, 2]), arg(1, T, Old), setarg(1, T, N), _ is wait(0), T = f(New), X = [Old, New]",
            [[0, 1], [0, 2]],
        ),
        (
            "functor(T, f, 40), ( between(1, 40, N), nb_setarg(N, T, N), N mod 20 =:= 0, _ is wait(0), fail ; true ),"
            " T =.. [_|L], sum_list(L, X)",
            [820],
        ),
    ],
)
def test_a_suspended_proof_goes_on_after_every_journey(base, travel, goal, expected):
    environment = base.fork()
    result = Knowledge(environment).first(f"findall(X, ({goal}), Found)")
    assert isinstance(result, Suspended)
    while isinstance(result, Suspended):
        environment = travel(environment, base)
        result = environment.resume(10)
    assert result["Found"] == expected
