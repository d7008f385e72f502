"""A clause's body may be of any length and shape."""

import pytest

import strobe

COUNT = 6_000  # more than there are registers, or levels of recursion in the core


def joined(separator, part):
    return separator.join(part.format(n=n, next=n + 1) for n in range(COUNT))


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        (f"p(X{COUNT}) :- X0 = 0, {joined(', ', 'succ(X{n}, X{next})')}.", [COUNT]),
        (f"p(X{COUNT}) :- X0 = 0, {joined(', ', '( succ(X{n}, Y{n}) -> X{next} = Y{n} ; fail )')}.", [COUNT]),
        (f"p(X) :- {joined(' ; ', 'succ({n}, Y{n}), X = Y{n}')}.", list(range(1, COUNT + 1))),
        (f"p(X) :- ( {joined(' ; ', 'succ({n}, Y), Y > 5000 -> Z = Y')} ), X = Z.", [5001]),
        (f"p(X) :- {'(' * COUNT}X = 1{joined('', ', true)')}.", [1]),
        (f"p(X) :- {'(' * COUNT}fail{joined('', ' ; X = {n})')}.", list(range(COUNT))),
        (
            f"p(X) :- length(L, {COUNT}), phrase(q, L), last(L, X). r(N) --> [N]. q --> {joined(', ', 'r({n})')}.",
            [COUNT - 1],
        ),
    ],
    ids=["goals", "conditions", "branches", "else-if", "left goals", "left branches", "grammar"],
)
def test_a_long_body(kb, clause, expected):
    kb.consult(clause)
    assert kb.first("findall(_X, p(_X), L)") == {"L": expected}
    assert kb.first("findall(_X, ( clause(p(_X), _Body), call(_Body) ), L)") == {"L": expected}


def test_a_proof_is_saved_where_registers_have_been_reused(kb):
    steps = ", ".join(f"succ(X{n}, X{n + 1})" for n in range(100))
    kb.consult(
        f"p(A, Z) :- X0 = A, ( B = 1 ; B = 2 ), {steps}, scheme_call(suspend, [X100], C), C = B, Z is A + X100 + B."
    )
    assert kb.first("p(5, Z)").value == 105
    restored = strobe.Environment.restore(kb.environment.snapshot())
    assert restored.resume(0).value == 105
    assert restored.resume(2) == {"Z": 112}
