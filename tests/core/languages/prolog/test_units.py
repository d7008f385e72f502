"""Blocks of tests in a program. Where SWI-Prolog is installed, it must judge each test the same."""

import shutil
import subprocess

import pytest

import strobe

PASSING = [
    "test(t).",
    "test(t, X == 1) :- X = 1.",
    "test(t, [true(X =:= 2), nondet]) :- member(X, [2.0, 3]).",
    "test(t, all(X == [1, 2])) :- member(X, [1, 2]).",
    "test(t, set(X == [1, 2])) :- member(X, [2, 1, 2]).",
    "test(t, fail) :- fail.",
    "test(t, [false]) :- fail.",
    "test(t, throws(oops(_))) :- throw(oops(1)).",
    "test(t, error(type_error(_, _))) :- _ is a + 1.",
    "test(t, [forall(member(X-Y, [1-2, 2-4])), Z == Y]) :- Z is 2 * X.",
    "test(t, [setup(X = 1), cleanup(X == 1)]) :- X == 1.",
    "test(t, blocked(later)) :- fail.",
    "test(t, fixme(later)) :- fail.",
    "test(t, condition(fail)) :- fail.",
    "test(t, X == f(b)) :- X = f(a), setarg(1, X, b).",
]
FAILING = [
    "test(t) :- fail.",
    "test(t) :- throw(oops).",
    "test(t) :- missing.",
    "test(t) :- assertion(1 == 2).",
    "test(t, X == 1) :- member(X, [2, 1]).",
    "test(t, all(X == [1, 2])) :- member(X, [2, 1]).",
    "test(t, set(X == [1, 2])) :- member(X, [1]).",
    "test(t, fail) :- true.",
    "test(t, throws(oops)) :- true.",
    "test(t, throws(oops(1))) :- throw(oops(_)).",
    "test(t, forall(member(X, [1, 2]))) :- X == 1.",
    "test(t, condition(true)) :- fail.",
]


def units(tests):
    return "".join(f":- begin_tests(u{n}).\n{test}\n:- end_tests(u{n}).\n" for n, test in enumerate(tests))


@pytest.mark.parametrize("test", PASSING + FAILING)
def test_a_test_is_judged(kb, output, test):
    kb.consult(units([test]))
    assert kb.holds("run_tests") == (test in PASSING)
    assert ("error: test u0:t: " in output.getvalue()) == (test in FAILING)


@pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")
def test_swi_prolog_judges_alike(tmp_path):
    (tmp_path / "units.pl").write_text(units(PASSING + FAILING))
    goal = ", ".join(f"( run_tests(u{n}) -> write(p) ; write(f) )" for n in range(len(PASSING + FAILING)))
    judged = subprocess.run(
        ["swipl", "-q", "-g", goal, "-t", "halt", "units.pl"], cwd=tmp_path, capture_output=True, timeout=60
    )
    assert judged.stdout.decode() == "p" * len(PASSING) + "f" * len(FAILING)


def test_order_selection_and_report(kb, output):
    kb.consult("""
        :- begin_tests(a, [setup(write('<')), cleanup(write('>'))]).
        test(one, [setup(write('(')), cleanup(write(')'))]) :- write(1).
        test(two, [cleanup(write(')')), X == 3]) :- X = 2.
        :- end_tests(a).
        :- begin_tests(b, [blocked('no time')]).
        test(three).
        :- end_tests(b).""")
    assert kb.holds("run_tests(a:one)")
    assert not kb.holds("run_tests")
    assert output.getvalue() == (
        "<(1)>% tests: 1 passed\n"
        "<(1)error: test a:two: wrong answer: 2==3\n)>% b is blocked: no time\n% tests: 1 blocked, 1 failed, 1 passed\n"
    )
    with pytest.raises(strobe.EvalError, match="unknown unit test c"):
        kb.holds("run_tests(c)")


def test_each_unit_has_its_own_helpers(kb, output):
    kb.consult("""
        sample(user). test(outside).
        :- begin_tests(a).
        test(t, all(X == [a])) :- twice(X).
        twice(X) :- sample(X).
        sample(a). last(_, own).
        :- end_tests(a).
        :- begin_tests(b).
        :- dynamic sample/1.
        test(t, [setup(assertz(sample(b))), all(X == [b-2])]) :- maplist(sample, [S]), last([1, 2], L), X = S-L.
        :- end_tests(b).
        twice(user).""")
    assert kb.holds("run_tests"), output.getvalue()
    assert kb.holds("findall(X, ( sample(X) ; twice(X) ; test(X) ), [user, user, outside])")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [(":- begin_tests(a). test(t, sometimes).", "sometimes"), (":- begin_tests(a). :- end_tests(b).", "test unit b")],
)
def test_a_malformed_block(kb, text, complaint):
    with pytest.raises(strobe.EvalError, match=complaint):
        kb.consult(text)
