"""Planning that a guest could once get for little or no fuel. bench/planning/test_fuel.py looks for more."""

import pytest

from strobe import Environment, Limits, OutOfFuel, OutOfTime
from strobe.planning import Budget, ModelError, parse, solve

VARIABLES = " ".join(f"?v{number}" for number in range(40))
# The grounder sees that most of the variables do not matter, and a checker tries all 2 ** 40 cases.
IDLE = f"(forall ({VARIABLES}) (= ?v0 ?v0))"
COUNTING = f"(define (domain d) (:action go :precondition {IDLE} :effect (increase (f) 1)))"
COUNT = "(define (problem p) (:objects a b) (:init (= (f) 0)) (:goal (> (f) 0)))"


def guest(domain, problem, fuel):
    env = Environment(limits=Limits(fuel=fuel))
    env["domain"], env["problem"] = domain, problem
    return env


def test_checking_a_quantifier_is_charged():
    with pytest.raises(OutOfFuel):
        guest(COUNTING, COUNT, 3_000_000).eval("(find-plan domain problem)")
    with pytest.raises(OutOfTime):
        solve(parse(COUNTING, COUNT), Budget(seconds=0.02))


def test_a_comparison_is_worked_out_once_however_often_it_reads_a_fluent():
    domain = "(define (domain d) (:action go :effect (increase (f) 1)))"
    env = guest(domain, COUNT.replace("(> (f) 0)", f"(> (+ {'(f)' * 300}) 800)"), 20_000_000)
    assert env.eval("(length (cdr (assq 'steps (find-plan domain problem))))") == 3


@pytest.mark.parametrize(
    ("fact", "message"), [("(p" + " a" * 101 + ")", "at most 100 arguments"), (f"({'p' * 1001})", "1,000 characters")]
)
def test_the_size_of_an_atom_is_bounded(fact, message):
    with pytest.raises(ModelError, match=message):
        parse("(define (domain d))", f"(define (problem p) (:objects a) (:goal {fact}))")


def test_the_variables_of_a_proof_s_call_are_charged():
    env = Environment()
    env["host"] = lambda *_: True
    variables = ", ".join(f"_V{number}" for number in range(500))
    assert env.eval(f'(prolog-holds? "_ = [{variables}], host([{variables.replace("_V", "v")}])")')
    atoms = env.usage.fuel
    assert env.eval(f'(prolog-holds? "host([{variables}])")')
    assert env.usage.fuel > atoms + 500 * 150
