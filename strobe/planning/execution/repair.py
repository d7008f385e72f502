"""Keeps a ground problem and the latest plan that worked, and derives a plan for a changed world from that one."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from strobe.planning._classical import RegressedPlan, StateLimitReached, StateSpace
from strobe.planning.budget import Budget
from strobe.planning.classical.forward import find_sequence
from strobe.planning.errors import InvalidPlan, NoPlan
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.formulas import TRUE, Atom, Formula, Not
from strobe.planning.model.ground import Condition
from strobe.planning.model.problems import Problem, State
from strobe.planning.model.wellformed import check_problem

REJOIN_POINTS = 3
BRIDGE_STATES = 400  # past this many, a bridge costs about as much as a new plan
# A ground task keeps every condition that a repair has aimed for, so it is made afresh now and then.
REPAIRS_PER_GROUNDING = 500


class Repairer:
    """Holds a plan, whose `steps` lead from `start` to `goal`, and repairs it. A point is a count of steps done."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        self.start = problem.init
        self.steps: Sequence[Atom] = ()
        self.goal: Formula = TRUE
        self.avoided: set[Atom] = set()
        self._held_before = budget.held
        self._ground(problem, ())

    def _ground(self, problem: Problem, keep: Collection[str]) -> None:
        held = self.budget.held
        grounding = Grounding(problem, self.budget, keep)
        space = StateSpace(grounding.task, self.budget)
        static = problem.init.difference(grounding.numbers)
        plan = self._operators(grounding, self.steps)
        goal = grounding.condition(self.goal)
        regressed = RegressedPlan(space, [grounding.numbers[atom] for atom in self.start - static], plan, goal)
        held = self._held_before + self.budget.held - held
        self.grounding, self._space, self._static = grounding, space, static
        self.plan, self._goal, self._regressed = plan, goal, regressed
        self.budget.held = held  # the former grounding is gone
        self._repairs = 0

    @staticmethod
    def _operators(grounding: Grounding, steps: Collection[Atom]) -> list[int]:
        return [index for index in map(grounding.find, steps) if index is not None]

    def facts(self, state: State) -> list[int]:
        """Returns the numbers of the state's changing facts. Grounds again if no action could have led to the state."""
        self.budget.spend(20 * len(state))
        changing = state - self._static
        if len(changing) + len(self._static) == len(state):
            with suppress(KeyError):
                return list(map(self.grounding.numbers.__getitem__, changing))
        wider = replace(self.problem, init=self.start | state)
        check_problem(wider, self.budget)
        self._ground(wider, self.grounding.changing | {atom.name for atom in self.start ^ state})
        return self.facts(state)

    def adopt(self, steps: Sequence[Atom]) -> None:
        """Takes the steps as the plan from the problem's initial state. Raises `InvalidPlan` if they do not work."""
        facts, plan = self.facts(self.problem.init), self._operators(self.grounding, steps)
        if len(plan) < len(steps) or not self._space.works(facts, plan):
            for number, step in enumerate(steps, 1):
                done, facts = self._space.attempt(facts, self._operators(self.grounding, [step]))
                if not done:
                    raise InvalidPlan(f"step {number}: {step} cannot be done")
            raise InvalidPlan("the goal does not hold at the end")
        self._follow(self.problem.init, facts, plan, self.problem.goal, self.grounding.goal)

    def _follow(self, state: State, facts: list[int], plan: list[int], goal: Formula, condition: Condition) -> None:
        names = dict(zip(self.plan, self.steps, strict=True))
        steps = tuple([names.get(index) or self.grounding.step(index) for index in plan])
        self._regressed = RegressedPlan(self._space, facts, plan, condition)
        self.start, self.plan, self.steps, self.goal, self._goal = state, plan, steps, goal, condition

    def after(self, state: State, step: Atom) -> State:
        facts = self.facts(state)
        _, facts = self._space.attempt(facts, self._operators(self.grounding, [step]))
        return self._static.union(map(self.grounding.facts.__getitem__, facts))

    def can_go_on(self, state: State, point: int) -> bool:
        """Returns whether the step at `point` can be done or, at the end of the plan, whether the goal holds."""
        facts = self.facts(state)
        if point == len(self.plan):
            return self._space.works(facts, [], self._goal)
        return bool(self._space.attempt(facts, [self.plan[point]])[0])

    def furthest(self, state: State) -> int:
        """Returns the last point from which the remaining steps work in this state, or -1 if there is none."""
        facts = self.facts(state)
        return self._regressed.furthest(facts)

    def lacking(self, state: State, point: int) -> list[Atom | Not]:
        """Returns the literals that the steps from `point` on need, and that the state lacks."""
        needs, atoms = self._regressed.needs(point), self.grounding.facts
        absent = [atoms[fact] for fact in needs.positive if atoms[fact] not in state]
        return [*absent, *(Not(atoms[fact]) for fact in needs.negative if atoms[fact] in state)]

    def repair(self, state: State, point: int, goal: Formula) -> None:
        """Replaces the plan by one from `state` to `goal`, as like the old steps from `point` on as it can be."""
        if self._repairs >= REPAIRS_PER_GROUNDING:
            self._ground(self.grounding.problem, self.grounding.changing)
        self._repairs += 1
        facts = self.facts(state)
        condition = self._goal if goal is self.goal else self.grounding.condition(goal)
        forbidden = set(self._operators(self.grounding, self.avoided))
        for plan in self._beginnings(facts, point, forbidden) if self.plan else ():
            done, reached = self._space.attempt(facts, plan)
            if (ending := self._bridge(reached, condition, forbidden)) is not None:
                plan = self._space.trim(facts, done + ending, condition)
                break
        else:
            try:
                plan = find_sequence(self.grounding, self._space, facts, condition, forbidden)
            except NoPlan:
                without = " ".join(map(str, sorted(self.avoided)))
                raise NoPlan(f"no plan exists{without and ' without '}{without}") from None
        self._follow(state, facts, plan, goal, condition)

    def _beginnings(self, facts: list[int], point: int, forbidden: set[int]) -> Iterator[list[int]]:
        """
        Yields sequences that keep to the old plan, the most promising first. Some of their steps may be inapplicable.
        """
        first = max([number for number, index in enumerate(self.plan, 1) if index in forbidden], default=0)
        if (furthest := self._regressed.furthest(facts)) >= max(first, point):
            yield self.plan[furthest:]
        rest = [index for index in self.plan[point:] if index not in forbidden]
        if self._space.works(facts, self._space.attempt(facts, rest)[0], self._goal):
            yield rest
        distances = list(enumerate(self._regressed.distances(facts, forbidden)))[first:]
        lengths = [(distance - target, distance, target) for target, distance in distances if distance is not None]
        for _, _, target in sorted(lengths)[:REJOIN_POINTS]:
            if (bridge := self._bridge(facts, self._regressed.needs(target), forbidden)) is not None:
                yield bridge + self.plan[target:]
        yield rest

    def _bridge(self, facts: list[int], target: Condition, forbidden: set[int]) -> list[int] | None:
        """Returns operators that lead from the facts to `target`, or None if a short search finds none."""
        if self._space.works(facts, [], target):
            return []
        try:
            moves = self._space.search(facts, target, forbidden, BRIDGE_STATES)
        except StateLimitReached:
            return None
        return None if moves is None else [operator for operator, _ in moves]
