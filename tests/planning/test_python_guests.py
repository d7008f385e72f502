"""Planning from guest Python."""

import asyncio

import pytest

import strobe

DOMAIN = """(define (domain roads) (:predicates (at ?p) (road ?a ?b))
  (:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b)) :effect (and (at ?b) (not (at ?a)))))"""
PROBLEM = """(define (problem trip) (:domain roads) (:objects a b c d)
  (:init (at a) (road a b) (road b c) (road d c)) (:goal (at c)))"""
STEPS = [("go", "a", "b"), ("go", "b", "c")]


@pytest.fixture
def env():
    env = strobe.Environment(language="python")
    env["domain"], env["problem"] = DOMAIN, PROBLEM
    env.eval("from strobe.planning import *")
    return env


@pytest.fixture(params=["plain", "async"])
def run(request, env):
    return env.eval if request.param == "plain" else lambda source: asyncio.run(env.eval_async(source))


def test_find_plan(run):
    plan = run("find_plan(domain, problem)")
    assert (plan["steps"], plan["cost"], next(iter(plan))) == (STEPS, 2, "kind")
    assert run("find_plan(domain, problem, 'plan-space')['steps']") == STEPS
    assert run("find_plan(domain, problem.replace('(at c)', '(at d)'))") is None


def test_repair_plan(run):
    assert run(f"repair_plan(domain, problem, {STEPS}, [('at', 'd'), ('road', 'd', 'c')])") == [("go", "d", "c")]
    assert run(f"repair_plan(domain, problem, {STEPS}, [('at', 'd'), ('road', 'd', 'c')], [('go', 'd', 'c')])") is None


def test_execute_plan(run):
    assert run("done = []\nexecute_plan(domain, problem, done.append), done") == (STEPS, STEPS)
    assert run("execute_plan(domain, problem, lambda step: False)") is None
    assert run("execute_plan(domain, problem, print, lambda: [('at', 'c')])") == []


def test_errors_and_limits(env):
    with pytest.raises(strobe.EvalError, match="find_plan: "):
        env.eval("find_plan('(define', problem)")
    with pytest.raises(strobe.EvalError, match="TypeError: a step or a fact"):
        env.eval("repair_plan(domain, problem, ['go'], [])")
    with pytest.raises(strobe.OutOfFuel):
        env.eval("try: find_plan(domain, problem)\nexcept BaseException: pass", limits=strobe.Limits(fuel=35_000))
