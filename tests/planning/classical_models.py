"""Small classical problems for the tests, and an exhaustive search to compare the planners with."""

from collections import deque
from dataclasses import replace
from itertools import permutations, product

from strobe.planning import (
    Action,
    And,
    Atom,
    Domain,
    Exists,
    Forall,
    InvalidPlan,
    Not,
    Or,
    Problem,
    SequentialPlan,
    When,
    parameters,
    parse,
    validate,
)
from strobe.planning.model.semantics import holds, successors

BLOCKS = """
(define (domain blocks)
  (:predicates (on ?x ?y) (table ?x) (clear ?x))
  (:action stack :parameters (?x ?y)
    :precondition (and (table ?x) (clear ?x) (clear ?y) (not (= ?x ?y)))
    :effect (and (on ?x ?y) (not (table ?x)) (not (clear ?y))))
  (:action unstack :parameters (?x ?y)
    :precondition (and (on ?x ?y) (clear ?x))
    :effect (and (table ?x) (clear ?y) (not (on ?x ?y)))))
"""
SUSSMAN = """
(define (problem sussman) (:domain blocks) (:objects a b c)
  (:init (on c a) (table a) (table b) (clear c) (clear b))
  (:goal (and (on a b) (on b c))))
"""
ROADS = """
(define (domain roads)
  (:predicates (at ?place) (road ?from ?to) (seen ?place))
  (:action go :parameters (?from ?to)
    :precondition (and (at ?from) (road ?from ?to))
    :effect (and (at ?to) (seen ?to) (not (at ?from)))))
"""
TRIP = """
(define (problem trip) (:domain roads) (:objects a b c d e x y)
  (:init (at a) (road a b) (road b c) (road c d) (road d e) (road b x) (road x y) (road y d))
  (:goal (at e)))
"""
# One pigeon too many, which no planner here finds out before it has tried every way.
ENDLESS = (
    """(define (domain loft) (:types pigeon hole) (:predicates (housed ?p) (taken ?h))
         (:action house :parameters (?p - pigeon ?h - hole)
           :precondition (not (or (housed ?p) (taken ?h))) :effect (and (housed ?p) (taken ?h))))""",
    f"""(define (problem crowded) (:goal (forall (?p - pigeon) (housed ?p)))
          (:objects {" ".join(f"p{n} - pigeon h{n} - hole" for n in range(20))} extra - pigeon))""",
)


def atoms(text):
    return tuple(Atom(*words.split()) for words in text.split(",") if words.strip())


def towers(count, random):
    names = [f"b{number}" for number in range(count)]

    def arrangement():
        facts, tops = [], []
        for name in random.sample(names, count):
            if tops and random.random() < 0.7:
                facts.append(Atom("on", name, tops.pop(random.randrange(len(tops)))))
            else:
                facts.append(Atom("table", name))
            tops.append(name)
        return facts + [Atom("clear", name) for name in tops]

    goal = And(tuple(fact for fact in arrangement() if fact.name == "on"))
    objects = dict.fromkeys(names, ("object",))
    return replace(parse(BLOCKS, SUSSMAN), objects=objects, init=frozenset(arrangement()), goal=goal)


ARITIES = {"p": 0, "q": 0, "r": 1, "s": 1, "fixed": 1, "near": 2}
OBJECTS = {"a": ("small",), "b": ("thing",)}
FACTS = [Atom(name, *words) for name, arity in ARITIES.items() for words in product(OBJECTS, repeat=arity)]


def random_condition(random, names=(), depth=2):
    roll = random.random()
    if roll < 0.5 or not depth:
        name, arity = random.choice([*ARITIES.items(), ("=", 2), ("r", 1), ("s", 1), ("p", 0)])
        atom = Atom(name, *random.choices([*names, *names, *OBJECTS], k=arity))
        return atom if random.random() < 0.7 else Not(atom)
    if roll < 0.8:
        parts = tuple(random_condition(random, names, depth - 1) for _ in range(2))
        return random.choice([And, And, Or])(parts)
    if roll < 0.86:
        return Not(random_condition(random, names, depth - 1))
    bound = parameters(**{random.choice("xz"): random.choice(["thing", "small"])})
    return random.choice([Exists, Forall])(bound, random_condition(random, (*names, bound[0].name), depth - 1))


def random_effect(random, names, depth=2):
    roll = random.random()
    if roll < 0.65 or not depth:
        name = random.choice("pqrrss")
        atom = Atom(name, *random.choices([*names, *names, *OBJECTS], k=ARITIES[name]))
        return atom if random.random() < 0.6 else Not(atom)
    if roll < 0.9:
        return When(random_condition(random, names, 1), random_effect(random, names, depth - 1))
    return Forall(parameters(z="thing"), random_effect(random, (*names, "?z"), depth - 1))


def random_problem(random):
    """Any mixture of what ADL has, over two objects."""
    actions = []
    for number in range(5):
        variables = parameters(**{name: random.choice(["thing", "thing", "small"]) for name in "xy"[: number % 3]})
        names = [variable.name for variable in variables]
        effect = And(tuple(random_effect(random, names) for _ in range(random.randint(1, 3))))
        actions.append(Action(f"act{number}", variables, random_condition(random, names), effect, (number % 3,)))
    domain = Domain("random", actions, types={"small": ("thing",)}, constants=OBJECTS)
    problem = Problem("random", domain, init=frozenset(random.sample(FACTS, 5)), uses_costs=random.random() < 0.3)
    state = problem.init
    for _ in range(12):
        state = random.choice([state, *(after for _, after in moves(problem, state))])
    changed = [fact if fact in state else Not(fact) for fact in sorted(state ^ problem.init)]
    return replace(problem, goal=And((*changed, *[random_condition(random)] * random.randrange(2))))


def moves(problem, state):
    for action in problem.domain.actions:
        for words in product(*(problem.objects_of(variable.types) for variable in action.parameters)):
            if holds(problem, action.precondition, state, action.binding(step := Atom(action.name, *words))):
                yield step, successors(problem, step, state)[0]


def shortest(problem, avoided=()):
    """The length of the shortest plan, or None."""
    lengths, queue = {problem.init: 0}, deque([problem.init])
    while queue:
        if holds(problem, problem.goal, state := queue.popleft(), {}):
            return lengths[state]
        for step, after in moves(problem, state):
            if after not in lengths and step not in avoided:
                lengths[after] = lengths[state] + 1
                queue.append(after)
    return None


def works(problem, steps):
    try:
        validate(problem, SequentialPlan(tuple(steps)))
    except InvalidPlan:
        return False
    return True


def linearisations(plan):
    for order in permutations(range(1, len(plan.steps) + 1)):
        if all(order.index(first) < order.index(second) for first, second in plan.orderings):
            yield [plan.steps[number - 1] for number in order]
