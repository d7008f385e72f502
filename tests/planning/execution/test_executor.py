"""Carrying plans out through functions, through other agents, and from Scheme."""

import asyncio

import pytest

import strobe
from strobe.planning import (
    Atom,
    ByContractNet,
    ByRequest,
    ContinuousPlanner,
    ModelError,
    NoPlan,
    StepFailed,
    execute,
    execute_async,
    parse,
    solve,
)
from tests.planning.classical_models import BLOCKS, ENDLESS, ROADS, SUSSMAN, TRIP, atoms

PROBLEM = parse(ROADS, TRIP)
DIRECT = list(atoms("go a b, go b c, go c d, go d e"))
DETOUR = list(atoms("go a b, go b x, go x y, go y d, go d e"))


def test_a_function_for_each_action():
    calls = []
    record = execute(PROBLEM, {"GO": lambda here, there: calls.append(here + there)})
    assert (calls, record.done, record.failed, record.changes) == (["ab", "bc", "cd", "de"], DIRECT, [], [])
    with pytest.raises(ModelError, match="no function is given for the action go"):
        execute(PROBLEM, {})


@pytest.mark.parametrize("make", [lambda problem: problem, ContinuousPlanner])
def test_a_step_that_keeps_failing_is_avoided(make):
    def perform(step):
        if step == DIRECT[1]:
            raise StepFailed("the bridge is up")

    record = execute(make(PROBLEM), perform, attempts=3)
    assert (record.done, record.failed) == (DETOUR, [(DIRECT[1], "the bridge is up")] * 3)


def test_a_step_that_fails_once_is_tried_again():
    results = iter([True, False, True, False, True, True])
    assert execute(PROBLEM, lambda step: next(results)).done == DIRECT


def test_a_step_that_silently_does_nothing_has_failed():
    path = ["a"]

    def go(_, there):
        if there != "c":
            path.append(there)

    record = execute(PROBLEM, {"go": go}, lambda: {("at", place): place == path[-1] for place in "abcdexy"} | {
        ("seen", place): place in path[1:] for place in "abcdexy"})  # fmt: skip
    assert (record.done, record.failed) == (DETOUR, [(DIRECT[1], "it changed nothing")] * 2)


def test_no_way_round_names_what_failed():
    with pytest.raises(NoPlan, match=r"without \(go d e\)"):
        execute(PROBLEM, lambda step: step != DIRECT[-1])


def test_other_errors_are_not_failures():
    with pytest.raises(ZeroDivisionError):
        execute(PROBLEM, lambda step: 1 / 0)


def test_a_world_that_undoes_everything_ends_in_an_error():
    seen = iter(range(100))
    with pytest.raises(strobe.LimitError, match="after 20 steps"):
        execute(PROBLEM, print, lambda: PROBLEM.init | {Atom("seen", "xy"[next(seen) % 2])}, max_steps=20)


HIERARCHY = (
    """(define (domain chores) (:task tidy) (:action sweep) (:action mop)
         (:method by-hand :task (tidy) :ordered-subtasks (and (sweep) (mop))))""",
    "(define (problem p) (:htn :subtasks (tidy)))",
)
TOSSING = (
    "(define (domain coins) (:action toss :effect (oneof (heads) (and))))",
    "(define (problem p) (:goal (heads)))",
)


def test_a_plan_alone_is_followed_without_repair():
    tree, tossing = solve(parse(*HIERARCHY)), solve(parse(*TOSSING))
    assert execute(tree, lambda step: None).done == list(atoms("sweep, mop"))
    with pytest.raises(StepFailed, match=r"step 2, \(mop\): it failed"):
        execute(tree, lambda step: step.name != "mop")
    sights = iter([[], [], ["(heads)"]])
    assert execute(tossing, lambda step: None, sights.__next__).done == [Atom("toss")] * 3
    with pytest.raises(ValueError, match="needs a function that perceives"):
        execute(tossing, lambda step: None)


def test_coroutines():
    async def perform(step):
        await asyncio.sleep(0)
        if step == DIRECT[1]:
            raise StepFailed("no")

    assert asyncio.run(execute_async(PROBLEM, perform)).done == DETOUR
    with pytest.raises(TypeError, match="execute_async"):
        execute(PROBLEM, perform)


@pytest.fixture(params=["plain", "async"])
def run(request):
    return execute if request.param == "plain" else lambda *given: asyncio.run(execute_async(*given))


def test_by_request(run):
    society = strobe.Society(clock=strobe.VirtualClock())
    society.agent(
        "driver",
        """(define (on-request m)
             (if (equal? (message-content m) '(go b c)) (reply m 'failure 'flooded) (reply m 'inform 'done)))""",
    )
    record = run(PROBLEM, ByRequest(society, "boss", "driver"))
    assert (record.done, record.failed[0]) == (DETOUR, (DIRECT[1], "driver: failed flooded"))
    assert record.changes[0].dropped == tuple(DIRECT[1:3])


def test_silence_is_a_failure():
    society = strobe.Society(clock=strobe.VirtualClock())
    society.agent("driver", handler=lambda message: message.reply("inform", "done"))
    society.agent("sleeper", handler=lambda message: None)
    perform = ByRequest(society, "boss", lambda step: "sleeper" if "c" in step else "driver", deadline=5)
    assert execute(PROBLEM, perform).failed == [(DIRECT[1], "sleeper: silent")] * 2


def test_names_reach_an_agent_as_symbols():
    society, heard = strobe.Society(), []
    society.agent("driver", handler=lambda message: heard.append(message.value) or message.reply("inform", "done"))
    words = ["go", "1", "#t", 'a|"b', ",@x", "."]
    ByRequest(society, "boss", "driver")(Atom(*words))
    assert heard == [list(map(strobe.Symbol, words))]


def test_by_contract_net(run):
    society, drove = strobe.Society(clock=strobe.VirtualClock()), []

    def bidder(name, price, fails_at):
        def handle(message):
            if message.performative == "cfp":
                return message.reply("propose", price)
            if message.performative == "accept-proposal" and message.content != fails_at:
                drove.append(name)
                return message.reply("inform", "done")
            return message.reply("failure", "stalled") if message.performative == "accept-proposal" else None

        society.agent(name, handler=handle)
        return name

    bidders = [bidder("dear", "9", None), bidder("cheap", "1/2", "(go b c)"), bidder("vague", "(some", None)]
    record = run(PROBLEM, ByContractNet(society, "boss", bidders))
    assert (record.done, drove) == (DIRECT, ["cheap", "dear", "cheap", "cheap"])


@pytest.fixture
def env():
    environment = strobe.Environment()
    environment.eval(f"(define domain '{ROADS}) (define problem '{TRIP})")
    return environment


def written(env, source):
    return env.eval(f"(call-with-output-string (lambda (port) (write {source} port)))")


def test_find_plan(env):
    env.eval("(define plan (find-plan domain problem))")
    assert written(env, "(cdr (assq 'steps plan))") == "((go a b) (go b c) (go c d) (go d e))"
    assert written(env, "(map (lambda (key) (assq key plan)) '(kind cost))") == "((kind . partial-order) (cost . 4))"
    assert written(env, "(cadr (assq 'links plan))") == "((producer . 0) (condition at a) (consumer . 1))"
    assert env.call("find-plan", BLOCKS, SUSSMAN, "plan-space") == env.call("find-plan", BLOCKS, SUSSMAN)
    assert env.call("find-plan", ROADS, TRIP.replace("(road d e)", "")) is False


def test_find_plan_of_other_kinds(env):
    env["texts"] = [list(HIERARCHY), list(TOSSING)]
    tree = "((node . 2) (task tidy) (method . by-hand) (children 0 1))"
    assert written(env, "(cadr (assq 'decompositions (apply find-plan (car texts))))") == tree
    assert written(env, "(caadr (assq 'nodes (apply find-plan (cadr texts))))") == "(step toss)"


def test_repair_plan(env):
    env.eval("(define steps '((go a b) (go b c) (go c d) (go d e))) (define roads (cddr (assq ':init (cddr problem))))")
    assert written(env, "(repair-plan domain problem steps (cons '(at x) roads))") == "((go x y) (go y d) (go d e))"
    assert env.eval("(repair-plan domain problem steps (cons '(at x) roads) '(go x y))") is False


def test_execute_plan(env):
    env.eval("(define tries 0) (define (perform step) (set! tries (+ tries 1)) (not (memq 'c step)))")
    assert written(env, "(execute-plan domain problem perform)") == f"({' '.join(map(str, DETOUR))})"
    assert (env["tries"], env.eval("(execute-plan domain problem (lambda (step) #f))")) == (7, False)
    assert env.eval("(execute-plan domain problem perform (lambda () '((at e))))") == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("(find-plan domain '(define (problem p) (:goal (at mars))))", "the object mars is not declared"),
        ('(find-plan domain \'(define (problem p) (:goal (at "a) (at b"))))', "a name is one word"),
        ("(find-plan domain (list car))", "PDDL is made of names"),
        ("(find-plan domain problem 'quickly)", "the one option is"),
        ("(find-plan domain problem 'critic)", "sharing is for hierarchical problems"),
        ("(repair-plan domain problem '((go a e)) '())", "cannot be done"),
        ("(execute-plan domain problem 3)", "expected a procedure"),
    ],
)
def test_a_guest_can_catch_a_fault(env, call, message):
    assert message in env.eval(f"(guard (e (#t (error-object-message e))) {call})")


@pytest.mark.parametrize(
    ("limits", "error"),
    [
        (strobe.Limits(fuel=3_000_000), strobe.OutOfFuel),
        (strobe.Limits(fuel=None, memory=2 << 20), strobe.OutOfMemory),
        (strobe.Limits(fuel=None, seconds=0.05), strobe.LimitError),
    ],
)
def test_the_limits_of_the_turn_hold_and_cannot_be_caught(env, limits, error):
    env["endless"] = list(ENDLESS)
    with pytest.raises(error):
        env.eval("(define marked #t) (guard (e (#t 'caught)) (apply find-plan endless))", limits=limits)
    assert "marked" not in env


def test_many_small_plans_add_up(env):
    calls = []
    env["count!"] = lambda: calls.append(None)
    with pytest.raises(strobe.OutOfFuel):
        env.eval("(let loop () (find-plan domain problem) (count!) (loop))", limits=strobe.Limits(fuel=3_000_000))
    assert 2 < len(calls) < 40


def test_an_agent_plans_asks_and_repairs_in_scheme():
    society = strobe.Society()
    society.agent("driver", '(define (go from to) (if (eq? to \'c) (error "flooded") to))')
    source = f"""
        (define domain '{ROADS}) (define problem '{TRIP})
        (define (travel)
          (define plan (cdr (assq 'steps (find-plan domain problem))))
          (define roads (cddr (assq ':init (cddr problem))))
          (let next ((steps plan) (path '(a)))
            (cond ((null? steps) (reverse path))
                  ((guard (e (#t #f)) (ask 'driver 'order `(apply go ',(cdar steps))))
                   => (lambda (place) (next (cdr steps) (cons place path))))
                  (else (next (repair-plan domain problem plan (cons `(at ,(car path)) roads) (car steps)) path)))))"""
    society.agent("boss", source, reach=["driver"])
    assert society.ask(strobe.Message.call("travel", sender="ann", receiver="boss")).content == "(a b x y d e)"


def test_planning_survives_a_snapshot(env):
    restored = strobe.Environment.restore(env.snapshot())
    assert restored.eval("(length (cdr (assq 'steps (find-plan domain problem))))") == 4
