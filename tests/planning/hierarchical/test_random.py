"""The planner and the checker against brute force, on small random hierarchies."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations, pairwise, permutations, product

import pytest

from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan, NoPlan
from strobe.planning.hierarchical import Decomposition, HierarchicalPlan
from strobe.planning.hierarchical._progression import Interleaving
from strobe.planning.hierarchical.hierarchy import Hierarchy
from strobe.planning.hierarchical.relaxed_composition import heuristic_attempts
from strobe.planning.model.formulas import TRUE, And, Atom, Exists, Forall, Not, Or, Parameter, When, substitute
from strobe.planning.model.problems import Action, Domain, Method, Network, Problem
from strobe.planning.model.semantics import bindings, holds, successors
from strobe.planning.solving import read_plan, solve, validate

OBJECTS = {"a": ("small",), "b": ("thing",)}
PREDICATES = {"p": 0, "q": 0, "r": 1, "s": 2, "fixed": 1}
SEEDS = range(150)


def random_problem(seed, *, ordered, recursive):
    rng = random.Random(seed)

    def variables(count):
        return tuple(Parameter(f"?v{at}", (rng.choice(["thing"] * 5 + ["small"]),)) for at in range(count))

    def atom(name, arity, scope):
        return Atom(name, *rng.choices([*(each.name for each in scope)] * 3 + [*OBJECTS], k=arity))

    def literal(scope, names):
        name = rng.choice(names)
        fact = atom(name, PREDICATES.get(name, 2), scope)
        return fact if rng.random() < 0.6 else Not(fact)

    def condition(scope):
        roll, inner = rng.random(), Parameter("?w", ("thing",))
        if roll < 0.1:
            return Or((condition(scope), Not(And((condition(scope), condition(scope))))))
        if roll < 0.17:
            return rng.choice([Exists, Forall])((inner,), condition((*scope, inner)))
        return literal(scope, [*PREDICATES, "="])

    def effect(scope):
        roll, inner = rng.random(), Parameter("?w", ("thing",))
        if roll < 0.1:
            return When(condition(scope), effect(scope))
        return Forall((inner,), effect((*scope, inner))) if roll < 0.15 else literal(scope, "pqrs")

    def network(names, count, scope):
        subtasks = tuple(atom(name, len(signatures[name]), scope) for name in rng.choices(names, k=count))
        order = rng.sample(range(count), count)
        pairs = pairwise(order) if ordered else [pair for pair in combinations(order, 2) if rng.random() < 0.3]
        return Network(subtasks, tuple(pairs), scope)

    signatures = {name: variables(rng.randint(0, 2)) for name in ("a0", "a1", "a2", "t0", "t1", "t2")}
    actions, methods, names = [], [], list(signatures)
    for name, scope in list(signatures.items())[:3]:
        needs = [condition(scope) for _ in range(rng.randint(0, 1))]
        effects = [effect(scope) for _ in range(rng.randint(1, 2))]
        if rng.random() < 0.3:  # it can be done once, which is what calls for sharing
            needs, effects = [*needs, Not(Atom(f"did-{name}"))], [*effects, Atom(f"did-{name}")]
        actions.append(Action(name, scope, And(tuple(needs)), And(tuple(effects))))
    for place, name in list(enumerate(names))[3:]:
        for number in range(rng.randint(1, 2 + recursive)):
            scope = variables(rng.randint(0, 2))
            body = network(
                names if recursive and number else names[: min(place, 4)], rng.choice([0, 1, 1, 2, 2]), scope
            )
            guard = condition(scope) if rng.random() < 0.4 else TRUE
            methods.append(Method(f"{name}-m{number}", atom(name, len(signatures[name]), scope), body, guard))
    facts = [Atom(name, *terms) for name, arity in PREDICATES.items() for terms in product(OBJECTS, repeat=arity)]
    tasks = {name: signatures[name] for name in names[3:]}
    return Problem(
        "random",
        Domain("random", actions, {"small": ("thing",)}, OBJECTS, tasks=tasks, methods=methods),
        init=frozenset([Atom("fixed", "a"), *(fact for fact in facts if rng.random() < 0.5)]),
        goal=And(tuple(condition(()) for _ in range(rng.randint(0, 1)))),
        network=network(names[2:], 2, variables(rng.randint(0, 1))),
    )


def ground_methods(problem):
    """For each task, its (precondition, subtasks, orderings, name). The problem's own network is that of `(top)`."""
    signatures = {"top": (), **problem.domain.tasks, **{each.name: each.parameters for each in problem.domain.actions}}
    found = defaultdict(list)
    for method in [*problem.domain.methods, Method("top", Atom("top"), problem.network)]:
        for binding in bindings(problem, method.network.parameters, {}):
            task, *subtasks = tasks = [each.bind(binding) for each in (method.task, *method.network.subtasks)]
            pairs = [pair for each in tasks for pair in zip(each.arguments, signatures[each.name], strict=True)]
            if all(name in problem.objects_of(parameter.types) for name, parameter in pairs):
                found[task].append(
                    (substitute(method.precondition, binding), subtasks, method.network.orderings, method.name)
                )
    return found


def after(problem, step, state):
    try:
        return successors(problem, step, state)
    except InvalidPlan:
        return []


def solvable_in_line(problem):
    """By the least relation between tasks, starts and ends, so recursion does not matter."""
    methods, ends = ground_methods(problem), {(Atom("top"), problem.init): set()}

    def ends_of(task, state):
        return after(problem, task, state) if task.name[0] == "a" else ends.setdefault((task, state), set())

    size = None
    while size != (size := len(ends) + sum(map(len, ends.values()))):
        for task, start in list(ends):
            for guard, subtasks, orderings, _ in methods[task]:
                states = {start} if holds(problem, guard, start, {}) else set()
                for place in (
                    [orderings[0][0], *(second for _, second in orderings)] if orderings else range(len(subtasks))
                ):
                    states = {end for state in states for end in ends_of(subtasks[place], state)}
                ends[task, start] |= states
    return any(holds(problem, problem.goal, state, {}) for state in ends[Atom("top"), problem.init])


def solvable(problem, sharing, deepest=3):
    """By every interleaving of every tree so deep. An entry is a path, its task and the paths that it awaits."""
    methods = ground_methods(problem)
    pending, seen = [(problem.init, frozenset([((), Atom("top"), frozenset())]))], set()
    while pending:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        state, tasks = node
        if not tasks and holds(problem, problem.goal, state, {}):
            return True
        free = sorted(
            each for each in tasks if not any(other[0][: len(path)] == path for path in each[2] for other in tasks)
        )
        for entry in free:
            path, task, _ = entry
            for guard, subtasks, orderings, _ in methods[task] if len(path) < deepest else ():
                if holds(problem, guard, state, {}):
                    children = {
                        ((*path, at), subtask, frozenset((*path, one) for one, two in orderings if two == at))
                        for at, subtask in enumerate(subtasks)
                    }
                    pending.append((state, tasks - {entry} | children))
        for size in range(1, len(free) + 1 if sharing else 2):
            for group in combinations([each for each in free if each[1].name[0] == "a"], size):
                if len({each[1] for each in group}) == 1 and len({each[0][:-1] for each in group}) == size:
                    pending += [(end, tasks.difference(group)) for end in after(problem, group[0][1], state)]
    return False


def outcome(problem, fuel=None, **options):
    try:
        plan = solve(problem, Budget(fuel=fuel), **options)
    except NoPlan:
        return False
    validate(problem, plan, sharing="sharing" in options)
    for text in (plan.to_text(), plan.to_json()):
        assert read_plan(problem, text).to_text() == plan.to_text()
    return True


def test_totally_ordered_hierarchies_are_decided_even_with_recursion():
    answers = Counter()
    for seed in SEEDS:
        problem = random_problem(seed, ordered=True, recursive=True)
        expected = solvable_in_line(problem)
        assert outcome(problem) == outcome(problem, priorities={"fixed": 2}) == expected, seed
        answers[expected] += 1
    assert min(answers[True], answers[False]) > len(SEEDS) / 5


def test_partially_ordered_hierarchies_with_and_without_sharing():
    answers = Counter()
    for seed in SEEDS:
        problem = random_problem(seed, ordered=False, recursive=False)
        alone, shared = solvable(problem, False), solvable(problem, True)
        assert outcome(problem) == outcome(problem, priorities={"fixed": 3}) == alone, seed
        assert outcome(problem, sharing="choice") == outcome(problem, sharing="critic") == shared, seed
        answers[alone, shared] += 1
    assert set(answers) == {(False, False), (False, True), (True, True)}


@pytest.mark.parametrize("options", [{}, {"sharing": "choice"}, {"sharing": "critic"}])
def test_with_recursion_and_partial_order_a_shallow_plan_is_never_missed(options):
    found = 0
    for seed in SEEDS[::3]:
        problem = random_problem(seed, ordered=False, recursive=True)
        if solvable(problem, bool(options), deepest=2):
            assert outcome(problem, 200_000_000, **options), seed
            found += 1
    assert found > 5


@pytest.mark.parametrize("interleaving", [Interleaving.LOOSE, Interleaving.SHARING])
def test_the_search_with_an_estimate_loses_no_plan(interleaving):
    for seed in SEEDS:
        problem, sharing = random_problem(seed, ordered=False, recursive=False), interleaving == Interleaving.SHARING
        plan = next(
            filter(None, heuristic_attempts(Hierarchy(problem, Budget()), [Interleaving.WHOLE_TASKS, interleaving])),
            None,
        )
        assert (plan is not None) == solvable(problem, sharing), seed
        if plan is not None:
            validate(problem, plan, sharing=sharing)


def is_valid(problem, plan):
    """Gives every node a span of moments, trying each ground method and each moment for its precondition."""
    methods, states = ground_methods(problem), [problem.init]
    for step in plan.steps:
        if not (following := after(problem, step, states[-1])):
            return False
        states += following

    def spans(node):
        if node is not None and node < len(plan.steps):
            return {(node, node + 1)}
        task, name, listed = (Atom("top"), "top", plan.roots) if node is None else plan.decomposition(node)
        found = set()
        for children in permutations(listed):
            for guard, subtasks, orderings, method in methods[task]:
                if (method, subtasks) == (name, [plan.task(child) for child in children]):
                    moments = [moment for moment, state in enumerate(states) if holds(problem, guard, state, {})]
                    for moment, *parts in product(moments, *map(spans, children)):
                        if all(moment <= start for start, _ in parts) and all(
                            parts[i][1] <= parts[j][0] for i, j in orderings
                        ):
                            found.add((moment, max([moment, *(end for _, end in parts)])))
        return found

    return holds(problem, problem.goal, states[-1], {}) and bool(spans(None))


def spoiled(plan, rng):
    """The plan with its steps in another order, or one word changed."""
    count = len(plan.steps)
    places = rng.sample(range(count), count) if rng.random() < 0.6 else list(range(count))
    steps = [step for _, step in sorted(zip(places, plan.steps, strict=True))]

    def moved(nodes):
        return tuple(places[node] if node < count else node for node in nodes)

    parts = [part._replace(children=moved(part.children)) for part in plan.decompositions]
    if steps and rng.random() < 0.2:
        step = steps[at := rng.randrange(count)]
        steps[at] = Atom(step.name, *rng.choices("ab", k=len(step.arguments)))
    if parts and rng.random() < 0.3:
        task, _, children = parts[at := rng.randrange(len(parts))]
        method = f"{task.name}-m{rng.randrange(2)}"
        parts[at] = type(parts[at])(Atom(task.name, *rng.choices("ab", k=len(task.arguments))), method, children)
    return replace(plan, steps=tuple(steps), decompositions=tuple(parts), roots=moved(plan.roots))


def test_the_checker_on_spoiled_plans():
    verdicts = Counter()
    for seed in SEEDS:
        problem, rng = random_problem(seed, ordered=seed % 3 == 0, recursive=False), random.Random(seed)
        try:
            plan = solve(problem, sharing="choice")
        except NoPlan:
            continue
        for wrong in {spoiled(plan, rng) for _ in range(10)}:
            try:
                validate(problem, wrong, sharing=True)
            except InvalidPlan:
                assert not is_valid(problem, wrong), seed
                verdicts["refused"] += 1
            else:
                assert is_valid(problem, wrong), seed
                verdicts["accepted"] += 1
    assert min(verdicts["refused"], verdicts["accepted"]) > 30


def tree_of_equal_tasks(rng):
    """A problem and a plan whose children are shuffled. Few tasks have steps, and most methods share their names."""
    on, steps, parts, methods = Atom("on"), [], [], []
    flip = Action("flip", effect=When(on, ~on) & When(~on, on))

    def grow(depth):
        """A random network, and a child for each subtask: a step's number, or the complement of a part's."""
        tasks, children = [], []
        for _ in range(rng.choice([[2, 3, 4], [0, 0, 1, 2, 3], [0]][depth])):
            if rng.random() < 0.35:
                tasks.append(Atom("flip"))
                children.append(len(steps))
                steps.append(tasks[-1])
            else:
                network, below = grow(depth + 1)
                tasks.append(Atom("task", rng.choice("aab")))
                methods.append(Method(rng.choice("mnopqr"), tasks[-1], network, rng.choice([on, ~on, TRUE])))
                children.append(~len(parts))
                parts.append((tasks[-1], methods[-1].name, below))
        places = range(len(tasks))
        pairs = pairwise(places) if rng.random() < 0.6 else [p for p in combinations(places, 2) if rng.random() < 0.5]
        lifted = [task.bind({"a": "?x", "b": "?y"}) if rng.random() < 0.5 else task for task in tasks]
        return Network(tuple(lifted), tuple(pairs), (Parameter("?x"), Parameter("?y"))), children

    def shuffled(children):
        return tuple(child if child >= 0 else len(steps) + ~child for child in rng.sample(children, len(children)))

    network, roots = grow(0)
    domain = Domain(
        "equal", [flip], {"small": ("thing",)}, OBJECTS, tasks={"task": (Parameter("?x"),)}, methods=methods
    )
    decompositions = tuple(Decomposition(task, name, shuffled(children)) for task, name, children in parts)
    return Problem("equal", domain, network=network), HierarchicalPlan(tuple(steps), decompositions, shuffled(roots))


def test_a_plan_is_valid_if_any_pairing_of_children_with_subtasks_is():
    verdicts = Counter()
    for seed in range(400):
        problem, plan = tree_of_equal_tasks(random.Random(seed))
        try:
            validate(problem, plan)
        except InvalidPlan:
            assert not is_valid(problem, plan), seed
            verdicts["refused"] += 1
        else:
            assert is_valid(problem, plan), seed
            verdicts["accepted"] += 1
    assert min(verdicts["refused"], verdicts["accepted"]) > 100
