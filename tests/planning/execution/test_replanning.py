"""Repair while a hierarchical or an uncertain problem is carried out."""

import random

import pytest

import strobe
from strobe.planning import Atom, Budget, ModelError, NoPlan, execute, parse
from strobe.planning.model.semantics import holds, successors
from tests.planning.classical_models import BLOCKS, SUSSMAN, atoms


def texts(domain, problem):
    return f"(define (domain d) {domain})", f"(define (problem p) {problem})"


CHORES = texts(
    """(:task day) (:task tidy) (:task dry) (:task air)
       (:method usual :task (day) :ordered-subtasks (and (air) (pay) (tidy) (rest)))
       (:method aired :task (air) :precondition (not (paid)) :subtasks ())
       (:method by-hand :task (tidy) :ordered-subtasks (and (sweep) (mop) (dry)))
       (:method by-machine :task (tidy) :ordered-subtasks (and (fetch) (plug) (scrub) (empty)))
       (:method in-the-sun :task (dry) :precondition (sunny) :subtasks (wait))
       (:method with-a-cloth :task (dry) :ordered-subtasks (and (wipe) (wring)))
       (:action pay :effect (paid)) (:action sweep :effect (swept)) (:action mop) (:action wait) (:action wipe)
       (:action wring) (:action fetch) (:action plug) (:action scrub) (:action empty) (:action rest)""",
    "(:htn :subtasks (day)) (:init (sunny))",
)
DAY = parse(*CHORES)


def names(record):
    return " ".join(step.name for step in record.done)


@pytest.mark.parametrize(
    ("broken", "done"),
    [
        ("", "pay sweep mop wait rest"),
        ("wait", "pay sweep mop wipe wring rest"),
        ("mop", "pay sweep fetch plug scrub empty rest"),
        ("wait wring", "pay sweep mop wipe fetch plug scrub empty rest"),
    ],
)
def test_the_smallest_task_that_has_another_way_is_done_again(broken, done):
    record = execute(DAY, lambda step: step.name not in broken.split())
    assert (names(record), len(record.changes)) == (done, len(broken.split()))


def test_a_percept_that_spoils_a_method():
    done = []
    record = execute(DAY, done.append, lambda: {"(sunny)": len(done) < 2})
    assert names(record) == "pay sweep mop wipe wring rest"
    assert [str(change) for change in record.changes] == [
        "unexpectedly (not (sunny)): add (wipe) (wring), drop (wait), keep 2 steps"
    ]


def test_a_step_of_a_tree_that_does_nothing_has_failed():
    record = execute(DAY, lambda step: None, lambda: {"(swept)": False})
    assert names(record) == "pay fetch plug scrub empty rest"
    assert record.failed == [(Atom("sweep"), "it changed nothing")] * 2


def test_no_way_to_finish_the_tree():
    with pytest.raises(NoPlan, match=r"for what is left without \(rest\)"):
        execute(DAY, lambda step: step.name != "rest")
    with pytest.raises(ModelError, match="the object mars is not declared"):
        execute(DAY, print, lambda: ["(visited mars)"])


def test_a_repair_may_interleave_unordered_tasks():
    problem = parse(
        *texts(
            """(:task one) (:task two) (:method m :task (one) :ordered-subtasks (and (begin) (use)))
               (:method n :task (two) :ordered-subtasks (and (supply) (finish)))
               (:action begin :effect (begun)) (:action use :precondition (stock) :effect (used))
               (:action supply :precondition (begun) :effect (stock)) (:action finish :precondition (used))""",
            "(:htn :subtasks (and (one) (two))) (:init (stock))",
        )
    )
    done = []
    assert names(execute(problem, done.append, lambda: {"(stock)": len(done) != 1})) == "begin supply use finish"


ROUTES = """(:action go :parameters (?from ?to) :precondition (and (at ?from) (road ?from ?to) (not (shut ?to)))
              :effect (and (not (at ?from)) (at ?to) (when (not (key)) {})))"""
MAP = "(:objects a b c d e z) (:goal (and (at z) {})) (:init (at a) {} {})"
ROADS = " ".join(f"(road {x} {y}) (road {y} {x})" for x, y in ("ab", "bc", "bd", "be", "cz", "dz", "ez"))
LOOK = "(:action look :parameters (?from ?to) :precondition (and (at ?from) (road ?from ?to)) :observe (shut ?to))"
UNCERTAIN = {
    "fully-observable": texts(ROUTES.format("(oneof (key) (and))"), MAP.format("(key)", ROADS, "")),
    "sensorless": texts(ROUTES.format("(key)"), MAP.format("(key)", ROADS, "(unknown (key))")),
    "partially-observable": texts(
        ROUTES.format("(key)") + LOOK, MAP.format("", ROADS, "(oneof (shut c) (shut d) (shut e))")
    ),
}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", UNCERTAIN)
def test_the_goal_is_reached_although_a_road_fails(kind, seed):
    problem, chance = parse(*UNCERTAIN[kind]), random.Random(seed)
    assert problem.kind == kind
    world, broken = [problem.init | set(problem.uncertain_atoms[seed % 3 :][:1])], []

    def perform(step):
        after = chance.choice(successors(problem, step, world[-1]))  # raises if the step cannot be done
        if step.name == "go" and step[2] == "z" and broken in ([], [step]):
            broken[:] = [step]
            return False
        return world.append(after)

    record = execute(problem, perform, lambda: world[-1])
    assert holds(problem, problem.goal, world[-1], {})
    assert ([step for step, _ in record.failed], len(record.changes)) == (broken * 2, 1)
    assert broken[0] in record.changes[0].dropped


def test_a_policy_is_made_again_in_a_state_that_it_did_not_foresee():
    problem = parse(*UNCERTAIN["fully-observable"])
    sights = iter([{}, {"(key)": True, "(at b)": False, "(at e)": True}, {}])
    assert execute(problem, lambda step: None, sights.__next__).done == list(atoms("go a b, go e z"))


def test_what_cannot_be_repaired_or_begun():
    for model in UNCERTAIN.values():
        with pytest.raises(NoPlan, match=r"without \(go a b\)"):
            execute(parse(*model), lambda step: False, dict)
    with pytest.raises(ModelError, match="needs a function that perceives"):
        execute(parse(*UNCERTAIN["partially-observable"]), print)
    with pytest.raises(strobe.OutOfFuel):
        execute(DAY, print, budget=Budget(fuel=100))


def test_from_scheme():
    env = strobe.Environment()
    env["texts"] = list(CHORES)
    done = env.eval("(map car (execute-plan (car texts) (cadr texts) (lambda (step) (not (equal? step '(wait))))))")
    assert " ".join(map(str, done)) == "pay sweep mop wipe wring rest"


def test_the_time_that_steps_take_is_not_charged_to_a_repair(monkeypatch):
    done = []
    monkeypatch.setattr("strobe.planning.budget.monotonic", lambda: 60.0 * len(done))
    record = execute(DAY, done.append, lambda: {"(sunny)": len(done) < 2}, budget=Budget(seconds=1))
    assert names(record) == "pay sweep mop wipe wring rest"


@pytest.mark.parametrize("problem", [DAY, parse(BLOCKS, SUSSMAN)], ids=["hierarchical", "classical"])
def test_a_run_gives_its_memory_back_to_the_budget(problem):
    budget = Budget()
    assert execute(problem, lambda step: None, budget=budget).done
    assert budget.held == 0


def test_a_repair_keeps_the_order_of_the_method_in_use_and_not_of_its_namesake():
    problem = parse(
        *texts(
            """(:task job)
               (:method m :task (job) :precondition (never) :subtasks (and (x (begin)) (y (paint)) (z (sand)))
                 :ordering (and (< x y) (< y z)))
               (:method m :task (job) :subtasks (and (x (begin)) (y (paint)) (z (sand)))
                 :ordering (and (< x z) (< z y)))
               (:action begin) (:action paint) (:action sand)""",
            "(:htn :subtasks (job)) (:init (sunny))",
        )
    )
    done = []
    assert names(execute(problem, done.append, lambda: {"(sunny)": not done})) == "begin sand paint"
