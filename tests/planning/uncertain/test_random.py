"""The planners and the checker against brute force over explicit states, on small random problems."""

import random
from collections import Counter
from itertools import combinations

import pytest

from strobe.planning.errors import InvalidPlan, ModelError, NoPlan
from strobe.planning.model.formulas import And, Atom, Exists, Forall, Not, OneOf, Or, Parameter, When
from strobe.planning.model.problems import Action, Domain, Problem
from strobe.planning.model.semantics import holds, successors
from strobe.planning.plans.sequential import SequentialPlan
from strobe.planning.solving import read_plan, solve, validate
from strobe.planning.uncertain import Branch, ConditionalPlan, Node, contingent, sensorless

ATOMS = [Atom("p"), Atom("q"), Atom("r"), Atom("s", "a"), Atom("s", "b")]
ANY = (Parameter("?x"),)


def literal(rng, atoms=ATOMS):
    atom = rng.choice(atoms)
    return atom if rng.random() < 0.6 else Not(atom)


def condition(rng, sizes):
    def part():
        roll = rng.random()
        if roll < 0.05:
            return rng.choice([Exists, Forall])(ANY, literal(rng, [Atom("s", "?x")]))
        return Or((literal(rng), literal(rng))) if roll < 0.2 else literal(rng)

    return And(tuple(part() for _ in range(rng.choice(sizes))))


def effect(rng, chancy, depth=0, atoms=ATOMS):
    def part():
        roll = rng.random() + depth * 0.3
        if roll < 0.4 and chancy:
            return OneOf(tuple(effect(rng, chancy, depth + 1, atoms) for _ in range(rng.choice([2, 2, 3]))))
        if roll < 0.6:
            return When(condition(rng, [1, 1, 2]), effect(rng, chancy, depth + 1, atoms))
        if roll < 0.66:
            return Forall(ANY, effect(rng, chancy, depth + 1, [Atom("s", "?x")]))
        return literal(rng, atoms)

    return And(tuple(part() for _ in range(rng.choice([0, 1, 1, 2] if depth else [1, 2]))))


def random_problem(rng, kind, chancy):
    actions = []
    for number in range(rng.randint(3, 6)):
        seen = rng.sample(ATOMS, rng.choice([0, 0, 1, 2])) if kind == "partially-observable" else ()
        does = And() if seen and rng.random() < 0.4 else effect(rng, chancy)
        actions.append(Action(f"act{number}", (), condition(rng, [0, 0, 1, 2]), does, observes=tuple(seen)))
    unknown = [] if kind == "fully-observable" else rng.sample(ATOMS, rng.randint(1, 4))
    constraints = [
        rng.choice([OneOf, Or])(tuple(literal(rng, unknown) for _ in range(rng.randint(2, 3))))
        for _ in range(rng.choice([0, 1, 2]) if unknown else 0)
    ]
    init = frozenset(atom for atom in ATOMS if atom not in unknown and rng.random() < 0.4)
    objects = {"a": ("object",), "b": ("object",)}
    goal = condition(rng, [1, 2, 3])
    return Problem("random", Domain("random", actions), objects, init, goal, tuple(unknown), tuple(constraints))


def random_maze(rng, kind, chancy):
    """Its plans are longer: they go from place to place, and use things up on the way."""
    names, things = ("abcdef", ATOMS[:3]) if kind == "fully-observable" else ("abcd", ATOMS[:1])
    places = [Atom("at", name) for name in names]

    def go(here):
        there = rng.choice(places)
        return And((Not(here), there, *(literal(rng, things) for _ in range(rng.choice([0, 0, 1])))))

    def attempt(here):
        return OneOf((go(here), go(here))) if chancy and rng.random() < 0.5 else go(here)

    actions = []
    for number in range(rng.randint(9, 14) if kind == "fully-observable" else rng.randint(3, 5)):
        needs = [literal(rng, things) for _ in range(rng.choice([0, 0, 1]))]
        if kind == "fully-observable":
            needs.append(here := rng.choice(places[:-1]))
            does = attempt(here)
        else:
            does = And(tuple(When(here, attempt(here)) for here in rng.sample(places, rng.randint(1, 3))))
        seen = rng.sample(places + things, rng.randint(0, 2)) if kind == "partially-observable" else ()
        actions.append(Action(f"act{number}", (), And(tuple(needs)), does, observes=tuple(seen)))
    start = rng.sample(places[:-1], 1 if kind == "fully-observable" else rng.randint(2, 3))
    init = frozenset([*start[: len(start) == 1], *things[:2]])
    constraints = (OneOf(tuple(start)),) if len(start) > 1 else ()
    objects = dict.fromkeys(names, ("object",))
    return Problem("maze", Domain("maze", actions), objects, init, places[-1], (), constraints)


def starts(problem):
    atoms = problem.uncertain_atoms
    states = (problem.init.union(some) for size in range(len(atoms) + 1) for some in combinations(atoms, size))
    return frozenset(state for state in states if holds(problem, And(problem.constraints), state, {}))


def survivors(edges, ends):
    """The vertices with a path to one of the ends."""
    found = set(ends)
    while more := {
        vertex for vertex, targets in edges.items() if vertex not in found and not found.isdisjoint(targets)
    }:
        found |= more
    return found


def has_plan(problem):
    """Strikes out beliefs, until in each state of those left the goal can come to be known without leaving them."""
    results = {}

    def moves_of(belief):
        for action in problem.domain.actions:
            if all(holds(problem, action.precondition, state, {}) for state in belief):
                for state in belief:
                    if (action.name, state) not in results:
                        results[action.name, state] = successors(problem, Atom(action.name), state)
                after = {each for state in belief for each in results[action.name, state]}
                seen = frozenset().union(*after) if problem.kind == "fully-observable" else action.observes
                parts = {one: frozenset(two for two in after if (one ^ two).isdisjoint(seen)) for one in after}
                yield {state: {(parts[each], each) for each in results[action.name, state]} for state in belief}

    moves, goals, pending = {}, set(), [starts(problem)]
    while pending:
        if (belief := pending.pop()) not in moves:
            if all(holds(problem, problem.goal, state, {}) for state in belief):
                goals.add(belief)
            moves[belief] = [] if belief in goals else list(moves_of(belief))
            pending += {part for move in moves[belief] for pairs in move.values() for part, _ in pairs}
    alive = set(moves)
    while True:
        edges = {(belief, state): set() for belief in alive for state in belief}
        for belief in alive:
            for move in moves[belief]:
                if all(part in alive for pairs in move.values() for part, _ in pairs):
                    for state, pairs in move.items():
                        edges[belief, state] |= pairs
        hopeful = survivors(edges, [pair for pair in edges if pair[0] in goals])
        if not (lost := {belief for belief, _ in edges.keys() - hopeful}):
            return starts(problem) in alive
        alive -= lost


def works(problem, plan):
    if isinstance(plan, SequentialPlan):
        targets = [*range(2, len(plan.steps) + 1), None]
        plan = ConditionalPlan([Node(step, [Branch((), to)]) for step, to in zip(plan.steps, targets, strict=False)])
    edges, pending = {}, [(1 if plan.nodes else None, state) for state in starts(problem)]
    while pending:
        if (place := pending.pop()) not in edges:
            number, state = place
            try:
                after = [] if number is None else successors(problem, plan.nodes[number - 1].step, state)
                edges[place] = [(plan.after(number, each.__contains__), each) for each in after]
            except InvalidPlan:
                return False
            pending += edges[place]
    ends = [(number, state) for number, state in edges if number is None and holds(problem, problem.goal, state, {})]
    return survivors(edges, ends) == edges.keys()


def mutated(rng, problem, plan):
    step = Atom(rng.choice(problem.domain.actions).name)
    if isinstance(plan, SequentialPlan):
        steps, at = list(plan.steps), rng.randint(0, len(plan.steps))
        steps[at : at + rng.randint(0, 1)] = [step] * rng.randint(0, 1)
        return SequentialPlan(tuple(steps))
    nodes = list(plan.nodes) or [Node(step, (Branch((), None),))]
    at = rng.randrange(len(nodes))
    branches, target = list(nodes[at].branches), rng.choice([None, *range(1, len(nodes) + 1)])
    visible = problem.domain.actions_by_name[nodes[at].step.name].observes
    visible = ATOMS if problem.kind == "fully-observable" else visible
    which, roll = rng.randrange(len(branches)), rng.random()
    if roll < 0.3 and visible:
        branches.insert(which, Branch(((rng.choice(visible), rng.random() < 0.5),), target))
    elif roll < 0.5:
        del branches[which]
    else:
        branches[which] = branches[which]._replace(target=target)
    nodes[at] = nodes[at]._replace(branches=tuple(branches))
    return ConditionalPlan(tuple(nodes))


def is_valid(problem, plan):
    try:
        validate(problem, plan)
    except InvalidPlan:
        return False
    return True


def compare(make, kind, chancy, seeds):
    met = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        problem = make(rng, kind, chancy)
        if problem.kind != kind:
            continue
        if not starts(problem):
            with pytest.raises(ModelError, match="no initial state"):
                solve(problem)
            continue
        try:
            plan = solve(problem)
        except NoPlan:
            assert not has_plan(problem), seed
            met["no plan"] += 1
            continue
        assert works(problem, plan), seed
        assert is_valid(problem, plan), seed
        assert read_plan(problem, plan.to_text()) == plan == read_plan(problem, plan.to_json()), seed
        met["plan"] += 1
        for _ in range(3):
            other = mutated(rng, problem, plan)
            verdict = works(problem, other)
            assert is_valid(problem, other) == verdict, seed
            met[f"mutant {verdict}"] += 1
    return met


@pytest.mark.parametrize(
    ("kind", "chancy"),
    [
        ("fully-observable", True),
        ("sensorless", False),
        ("sensorless", True),
        ("partially-observable", False),
        ("partially-observable", True),
    ],
)
@pytest.mark.parametrize("make", [random_problem, random_maze])
def test_plans_verdicts_and_refusals_agree_with_brute_force(make, kind, chancy):
    met = compare(make, kind, chancy, range(150))
    assert min(met[each] for each in ("plan", "no plan", "mutant True", "mutant False")) >= 5


@pytest.mark.parametrize("chancy", [False, True])
def test_the_searches_that_suit_large_sensorless_problems_agree_too(monkeypatch, chancy):
    monkeypatch.setattr(sensorless, "HEAD_START", -200_000)
    for make in (random_problem, random_maze):
        assert compare(make, "sensorless", chancy, range(150, 250))["plan"] >= 5


def test_so_do_weak_plans_that_stop_as_soon_as_they_have_learnt_something(monkeypatch):
    monkeypatch.setattr(contingent, "FEW_SAMPLES", 1)
    assert compare(random_maze, "partially-observable", False, range(150, 300))["plan"] >= 5
