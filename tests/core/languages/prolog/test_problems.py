"""A kept problem changes by the constraints that succeed, and by nothing else, at a cost that follows the change."""

import itertools
import random

import pytest

from strobe import Environment, EvalError, Limits, Message, Society, Suspended, Symbol
from strobe.logic import Knowledge

NAMES = "ABCD"
PATTERN = "[_A, _B, _C, _D|_]"
PROGRAM = """
:- use_module(library(clpfd)).
:- constrain(p, [A, B, C, D|_], [A, B, C, D] ins 0..4).
spin(0) :- !.
spin(N) :- member(_, [a, b]), M is N - 1, spin(M), !.
shape(f(a)).
"""
# Each constraint, and what it means. Some make variables and attributes of their own.
CONSTRAINTS = {
    "_{0} #>= {n}": "{0} >= {n}",
    "_{0} #\\= _{1}": "{0} != {1}",
    "_{0} + _{1} #> {n}": "{0} + {1} > {n}",
    "_{0} = _{1}": "{0} == {1}",
    "spin(9), _S #= _{0} * _{1}, _S #\\= {n}": "{0} * {1} != {n}",
    "spin(9), _{0} #= {n} #<==> _T, _{1} #>= _T": "{1} >= ({0} == {n})",
    "dif(_{0}, {n})": "{0} != {n}",
    "spin(9), freeze(_{0}, _T = _{0}), freeze(_T, _T =\\= {n})": "{0} != {n}",
    "( _{0} #> 9 ; _{1} #=< 3 ; _{1} = 0 )": "{1} <= 3",
}
# Ways to use one, and whether the problem then has it.
USES = {
    "constrain(p, {0}, ({1}))": True,
    "constrain(p, {0}, ({1})), fail": True,
    "constrain(p, {0}, ({1})), _A = 0, _B = 0, _C = 0, _D = 0": True,
    "constrain(p, {0}, ({1}, _ is same(1), b_setval(seen, _A))), \\+ nb_current(seen, _)": True,
    "constrain(p, {0}, ({1}, constrain(other, _, true)))": True,
    "b_setval(seen, _X), constrain(p, {0}, ({1}, b_getval(seen, _A))), var(_X), _X = 0": True,
    "constrain(p, {0}, ({1}, _ is same(1), fail))": False,
    "constrain(p, {0}, ({1}, constrain(other, _, true), fail))": False,
    "catch(constrain(p, {0}, ({1}, throw(no))), no, true)": False,
    "constrained(p, {0}), {1}": False,
}


@pytest.fixture
def base():
    environment = Environment()
    environment.eval("(define (wait x) (suspend x)) (define (same x) x)")
    Knowledge(environment).consult(PROGRAM)
    return environment


def solutions(environment):
    goal = f"findall([_A, _B, _C, _D], (constrained(p, {PATTERN}), label([_A, _B, _C, _D])), All)"
    return [tuple(each) for each in Knowledge(environment).first(goal)["All"]]


def meeting(condition, candidates=None):
    candidates = itertools.product(range(5), repeat=4) if candidates is None else candidates
    test = eval(f"lambda {', '.join(NAMES)}: {condition}")
    return [each for each in candidates if test(*each)]


def random_steps(chance, expected):
    """Gives goals, each with the solutions that the problem has after it."""
    for _ in range(8):
        (constraint, meaning), (use, keeps) = chance.choice([*CONSTRAINTS.items()]), chance.choice([*USES.items()])
        names, number = chance.sample(NAMES, 2), chance.randrange(4)
        if narrowed := meeting(meaning.format(*names, n=number), expected):
            expected = narrowed if keeps else expected
            yield use.format(PATTERN, constraint.format(*names, n=number)), expected


@pytest.mark.parametrize("seed", range(12))
def test_a_problem_has_just_the_constraints_that_were_kept(base, seed):
    chance, environment = random.Random(seed), base.fork()
    for goal, expected in random_steps(chance, meeting("True")):
        Knowledge(environment).holds(goal)
        if chance.random() < 0.3:
            environment = Environment.restore(environment.snapshot(base=base), base=base)
        assert solutions(environment) == expected, goal
    assert solutions(base) == meeting("True")


@pytest.mark.parametrize("seed", range(12, 24))
def test_so_it_has_within_one_query(base, seed):
    goals, expected = zip(*random_steps(random.Random(seed), meeting("True")), strict=True)
    assert Knowledge(base).holds(", ".join(f"( \\+ ( {goal} ) -> true ; true )" for goal in goals))
    assert solutions(base) == expected[-1]


def test_a_variable_from_a_long_query_is_unbound_again_in_a_short_one(base):
    kb = Knowledge(base)
    assert kb.holds("spin(50), constrain(late, _X, (spin(50), _X = f(_)))")
    assert not kb.holds("constrain(late, f(1), fail)")
    assert kb.holds("constrain(late, f(_X), var(_X))")


def test_an_error_that_scheme_catches_leaves_the_problem_as_it_was(base):
    assert base.eval(f"""(guard (e (#t 1)) (prolog-holds? "constrain(p, {PATTERN}, (_A #> 2, throw(no)))"))""") == 1
    assert solutions(base) == meeting("True")


def test_a_goal_that_waits_changes_nothing_until_it_ends(base):
    environment = base.fork()
    goal = f"constrain(p, {PATTERN}, (_A #> _B, _C = 1, member(_D, [0, 1]), _D =:= wait(0)))"
    result = Knowledge(environment).first(goal)
    while isinstance(result, Suspended):
        assert solutions(environment) == meeting("True")
        environment = Environment.restore(environment.snapshot(base=base), base=base)
        result = environment.resume(1)
    assert solutions(environment) == meeting("A > B and C == 1 and D == 1")


def test_a_goal_that_waited_while_the_problem_changed_is_refused(base):
    kb = Knowledge(base)
    assert isinstance(kb.first(f"constrain(p, {PATTERN}, (_A #> 2, _ is wait(0)))"), Suspended)
    assert kb.holds(f"constrain(p, {PATTERN}, _A #< 2)")
    with pytest.raises(EvalError, match="no permission to modify problem p"):
        base.resume(0)
    assert solutions(base) == meeting("A < 2")


def test_a_goal_cannot_change_its_own_problem_another_way(base):
    with pytest.raises(EvalError, match="no permission to modify problem p"):
        Knowledge(base).holds("constrain(p, _, constrain(p, _, true))")


def test_changing_a_problems_term_leaves_the_fact_that_it_came_from(base):
    kb = Knowledge(base)
    assert kb.holds("constrain(s, _X, shape(_X))")
    assert kb.holds("constrain(s, _X, setarg(1, _X, b))")
    assert kb.first("constrained(s, f(Kept)), shape(f(Fact))") == {"Kept": Symbol("b"), "Fact": Symbol("a")}


def test_a_problem_shares_nothing_with_a_global_variable(base):
    kb = Knowledge(base)
    assert kb.holds("nb_setval(open, f(_, a)), constrain(g, _X, nb_getval(open, _X)), constrain(g, f(1, _), true)")
    assert kb.holds("constrain(h, _, nb_getval(open, f(2, _)))")
    assert kb.holds("nb_getval(open, _X), _X = f(_Y, _), var(_Y), nb_setarg(2, _X, b)")
    assert kb.holds("constrained(g, _X), _X == f(1, a)")


def test_a_query_goes_on_as_before_when_a_goal_has_thrown(base):
    kb = Knowledge(base)
    assert kb.first("nb_setval(open, f(_)), catch(constrain(g, _, throw(no)), no, true), nb_getval(open, f(1))") == {}
    assert kb.holds("nb_getval(open, f(_X)), var(_X)")


def test_a_problem_does_not_grow_with_the_turns_that_narrow_it(base):
    def size_after(bounds):
        for bound in bounds:
            assert Knowledge(base).holds(f"constrain(long, [_A, _Free|_], _A #> {bound})")
        return len(base.snapshot())

    assert size_after(range(1000, 1005)) + 20 > size_after(range(1005, 1100))


def test_a_goal_is_in_its_callers_module_and_within_its_bounds(base):
    kb = Knowledge(base)
    kb.consult(":- module(inner, [keep/0]).\nshape(own).\nkeep :- constrain(s, X, shape(X)).")
    assert kb.holds("keep, constrained(s, _X), _X == own")
    assert kb.holds("call_with_inference_limit(constrain(p, _, spin(500)), 50, _R), _R == inference_limit_exceeded")


def test_a_turn_costs_the_same_in_a_problem_of_any_size(base):
    def cost(size):
        Knowledge(base).holds(f"constrain({size}, _Vs, (length(_Vs, {size}), _Vs ins 0..9999, all_different(_Vs)))")
        environment = base.fork()
        assert Knowledge(environment).holds(f"constrain({size}, [_A|_], _A #> 5)", limits=Limits(fuel=20_000))
        return len(environment.snapshot(base=base))

    assert cost(2000) < cost(10) + 50


def test_a_stored_problem_goes_on_after_a_restart(tmp_path):
    def say(performative, content):
        with Society(store=tmp_path / "store.db") as society:
            society.agent("solver", knowledge=PROGRAM)
            message = Message(performative, sender="a", receiver="solver", content=content, language="prolog")
            return society.ask(message).performative

    steps = {"_A #> _B + 2": "ack", "_B #> 1": "failure", "_B #> 0": "ack", "_A #< 4": "failure", "_A == 4": "ack"}
    assert {step: say("assertion", f":- constrain(p, {PATTERN}, {step}).") for step in steps} == steps
