"""
Checks a sensorless or conditional plan exactly, with no help from the planners.

A sequence is run once on all starts together, with each atom as a function of the start and of the world's choices.

For a conditional plan it finds every state in which each node can be reached. In all of them the step must be possible,
and wherever the plan stops the goal must hold. If there are loops, each of those states must also have a way to a stop.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from heapq import heappop, heappush
from typing import NamedTuple

from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan
from strobe.planning.model.formulas import And, Atom, Binding, Formula, conjuncts, substitute
from strobe.planning.model.problems import Action, Problem
from strobe.planning.model.semantics import cost_of, resolve
from strobe.planning.plans.plan import Plan
from strobe.planning.plans.sequential import SequentialPlan
from strobe.planning.uncertain.plan import ConditionalPlan
from strobe.planning.uncertain.state_sets import Change, States, StateSets

SHOWN_ATOMS = 8


class Passage(NamedTuple):
    """What a node does to the states that reach it. Each exit has the states after the step that take it."""

    change: Change
    exits: list[tuple[int, int | None]]


def check_uncertain(problem: Problem, plan: Plan, budget: Budget) -> None:
    with budget.scope():
        if isinstance(plan, SequentialPlan):
            _check_sequence(StateSets(problem, budget), plan.steps)
        elif isinstance(plan, ConditionalPlan):
            _Checker(problem, plan, budget).check()
        else:
            raise InvalidPlan(f"a {plan.kind} plan is not for a {problem.kind} problem")


def _check_sequence(sets: StateSets, steps: Sequence[Atom]) -> None:
    problem, diagrams, start = sets.problem, sets.diagrams, sets.start()
    # Once constrained, the functions map every assignment to a possible start, so all assignments can be checked alike.
    values = {atom: diagrams.constrain(sets.value(atom, start), start.diagram) for atom in start.varying}

    def view(atom: Atom) -> int:
        return values[atom] if atom in values else sets.value(atom, start)

    def require(formula: Formula, binding: Binding, subject: str) -> None:
        for part in conjuncts(formula):
            if (holds := sets.truth(part, view, binding)) != 1:
                atoms = sets.example(start, holds ^ 1)
                raise InvalidPlan(f"{subject} {substitute(part, binding)}, which {_verdict(holds, 'at first ', atoms)}")

    for number, step in enumerate(steps, 1):
        sets.budget.status = f"checking step {number:,} of {len(steps):,}"
        with _at_step(number):
            action, binding = resolve(problem, step)
            cost_of(problem, step)
            require(action.precondition, binding, f"{step} needs")
        values.update(sets.change(action.effect, view, binding, number).values)
    require(problem.goal, {}, "at the end the goal needs")


@contextmanager
def _at_step(number: int) -> Iterator[None]:
    try:
        yield
    except InvalidPlan as fault:
        raise InvalidPlan(f"step {number}: {fault.message}") from None


def _verdict(sometimes: object, time: str, atoms: list[Atom]) -> str:
    return f"may not hold{_instance(atoms, time)}" if sometimes else "does not hold"


def _instance(atoms: list[Atom], time: str = "") -> str:
    listed = " ".join(map(str, atoms[:SHOWN_ATOMS])) + " ..." * (len(atoms) > SHOWN_ATOMS)
    return f", as when {time}{listed}" if atoms else ""


class _Checker:
    def __init__(self, problem: Problem, plan: ConditionalPlan, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        self.nodes = dict(enumerate(plan.nodes, 1))
        self.actions = {number: self.resolve(number) for number in self.nodes}
        self.sets = StateSets(problem, budget)
        self.diagrams = self.sets.diagrams
        self.reached: dict[int, States] = {}
        self.passages: dict[int, Passage] = {}

    def resolve(self, number: int) -> tuple[Action, Binding]:
        step, branches = self.nodes[number]
        self.budget.spend(500)
        with _at_step(number):
            action, binding = resolve(self.problem, step)
            cost_of(self.problem, step)
            observed = {atom.bind(binding) for atom in action.observes}
            for test, target in branches:
                if target is not None and target not in self.nodes:
                    raise InvalidPlan(f"there is no step {target} to go to")
                for atom, _ in test:
                    if self.problem.kind != "fully-observable" and atom not in observed:
                        raise InvalidPlan(f"it tests {atom}, which {step} does not observe")
        return action, binding

    def check(self) -> None:
        start = self.sets.start()
        if not self.nodes:
            self.require(self.problem.goal, start, {}, "there are no steps, and the goal needs")
            return
        order = self.finishing_order()
        self.reached[1] = start
        _settle(order[::-1], [1], self.advance)
        places = {number: place for place, number in enumerate(order)}
        edges = [(number, to) for number, passage in self.passages.items() for _, to in passage.exits if to]
        if any(places[target] >= places[number] for number, target in edges):
            self.check_loops(order, edges)

    def finishing_order(self) -> list[int]:
        """Returns the reachable nodes in postorder: each after those that it leads to, except along a loop."""
        order, seen, path = [], {1}, [(1, iter(self.nodes[1].branches))]
        while path:
            target = next((to for _, to in path[-1][1] if to is not None and to not in seen), None)
            if target is None:
                order.append(path.pop()[0])
            else:
                seen.add(target)
                path.append((target, iter(self.nodes[target].branches)))
        return order

    def advance(self, number: int) -> list[int]:
        """Carries the states at a node along its branches, and returns the nodes that gain any."""
        sets, (step, branches), (action, binding) = self.sets, self.nodes[number], self.actions[number]
        self.budget.status = f"checking: {len(self.reached):,} of {len(self.nodes):,} steps reached"
        before = self.reached[number]
        self.require(action.precondition, before, binding, f"step {number}: {step} needs")
        change = sets.change(action.effect, sets.view(before), binding)
        after = sets.image(before, change)
        if number not in self.passages:
            self.budget.hold(1_000 + 60 * (len(after.flipped) + len(after.varying) + len(change.values)))
        passage = self.passages[number] = Passage(change, [])
        grown, left = [], 1
        for test, target in branches:
            passes = sets.truth(And(tuple(atom if value else ~atom for atom, value in test)), sets.view(after), {})
            taken, left = self.diagrams.both(left, passes), self.diagrams.both(left, passes ^ 1)
            if not self.diagrams.both(after.diagram, taken):
                continue
            passage.exits.append((taken, target))
            states = sets.where(after, taken)
            if target is None:
                self.require(self.problem.goal, states, {}, f"step {number}: it stops, but the goal needs")
            elif (old := self.reached.get(target)) != (new := sets.union(old, states) if old else states):
                self.reached[target] = new
                grown.append(target)
        if self.diagrams.both(after.diagram, left):
            raise InvalidPlan(f"step {number}: after {step}, no branch may fit{self.instance(after, left)}")
        return grown

    def require(self, formula: Formula, states: States, binding: Binding, subject: str) -> None:
        for part in conjuncts(formula):
            fails = self.sets.truth(part, self.sets.view(states), binding) ^ 1
            if failing := self.diagrams.both(states.diagram, fails):
                verdict = _verdict(failing != states.diagram, "", self.sets.example(states, fails))
                raise InvalidPlan(f"{subject} {substitute(part, binding)}, which {verdict}")

    def instance(self, states: States, condition: int) -> str:
        return _instance(self.sets.example(states, condition))

    def check_loops(self, order: list[int], edges: list[tuple[int, int]]) -> None:
        sets, diagrams = self.sets, self.diagrams
        can_stop = dict.fromkeys(self.reached, 0)  # the states at each node from which the plan can stop
        sources: dict[int, list[int]] = {number: [] for number in self.reached}
        for number, target in edges:
            sources[target].append(number)

        def retreat(number: int) -> list[int]:
            before, (change, exits) = self.reached[number], self.passages[number]
            self.budget.spend(500)

            def earlier(variable: int) -> int:
                atom = sets.atom(variable)
                return change.values[atom] if atom in change.values else sets.value(atom, before)

            wanted = 0
            for taken, target in exits:
                wanted = diagrams.either(wanted, diagrams.both(taken, 1 if target is None else can_stop[target]))
            found = diagrams.both(before.diagram, diagrams.exists(diagrams.compose(wanted, earlier), change.choices))
            found, old = 1 if found == before.diagram else found, can_stop[number]
            can_stop[number] = found
            return sources[number] if found != old else []

        _settle(order, self.reached, retreat)
        for number in order:
            if can_stop.get(number, 1) != 1:
                instance = self.instance(self.reached[number], can_stop[number] ^ 1)
                raise InvalidPlan(f"step {number}: from {self.nodes[number].step} it may loop for ever{instance}")


def _settle(order: list[int], first: Iterable[int], visit: Callable[[int], list[int]]) -> None:
    """Visits nodes, the earliest in the order first, until no visit asks for another."""
    places = {number: place for place, number in enumerate(order)}
    waiting = {places[number] for number in first}
    heap = sorted(waiting)
    while heap:
        waiting.remove(place := heappop(heap))
        for number in visit(order[place]):
            if places[number] not in waiting:
                waiting.add(places[number])
                heappush(heap, places[number])
