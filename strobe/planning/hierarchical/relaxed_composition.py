"""
The relaxed composition heuristic, for when the searches without a heuristic find nothing soon.

The estimate comes from a classical problem in which having done a task is a fact: an action adds its own, and a method
is an action that needs those of its subtasks. Nothing is ever undone there and order plays no part, so a task that is
out of reach there is out of reach. That also ends many searches which recursion would keep going for ever.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat

from strobe.errors import LimitError
from strobe.planning.budget import Budget
from strobe.planning.hierarchical._progression import Interleaving, Order
from strobe.planning.hierarchical.hierarchy import Hierarchy
from strobe.planning.hierarchical.portfolio import TURN, Attempts, attempts
from strobe.planning.hierarchical.task_analysis import BLANK
from strobe.planning.model.formulas import And, Atom
from strobe.planning.model.problems import Action, Problem

FIRST_WAIT = 8  # turns left to the other searches; each earns a turn's fuel for grounding
FACT_BYTES = 300  # for the index of tasks


def heuristic_attempts(hierarchy: Hierarchy, interleavings: Sequence[Interleaving]) -> Attempts:
    """Waits until the other searches have spent as much as grounding takes, and then searches with the heuristic."""
    relaxation, wait = None, FIRST_WAIT
    while relaxation is None:
        yield from repeat(None, wait)
        try:
            relaxation = Relaxation(hierarchy.problem, hierarchy.budget, wait * TURN)
        except LimitError:
            hierarchy.budget.check()  # raises again if more than the allowance ran out
            wait *= 4
    if relaxation.reaches_goal:
        yield from attempts(
            hierarchy, [(interleaving, Order.GREEDY) for interleaving in interleavings], relaxation=relaxation
        )


class _SubBudget(Budget):
    """A budget with limits of its own, whose work is also charged to the budget `whole`."""

    def __init__(self, whole: Budget, fuel: int) -> None:
        super().__init__(fuel=fuel, memory=whole.memory and max(1, (whole.memory - whole.held) // 4))
        self.whole = whole

    def spend(self, fuel: int) -> None:
        self.whole.spend(fuel)
        super().spend(fuel)


class Relaxation:
    """The ground relaxed problem. Making it raises `LimitError` past `fuel`, or a quarter of the free memory."""

    def __init__(self, problem: Problem, budget: Budget, fuel: int) -> None:
        from strobe.planning._classical import StateSpace  # few problems come this far
        from strobe.planning.grounding.grounder import Grounding

        self.budget, allowance = budget, _SubBudget(budget, fuel)
        grounding = Grounding(_composition(problem), allowance)
        self._space, self._numbers = StateSpace(grounding.task, allowance), grounding.numbers
        self._space.distances(grounding.task.init)  # the first builds its tables
        self.reaches_goal = self._space.estimate(grounding.task.init) is not None
        allowance.fuel = allowance.memory = None
        budget.hold(allowance.held + FACT_BYTES * len(grounding.facts))
        self.goals = grounding.goal.literals()
        self._done = defaultdict(list)
        for fact, atom in enumerate(grounding.facts):
            budget.spend(40 * len(atom))
            entry = 2 * fact, atom
            for place, name in enumerate(atom):
                self._done[atom.name, place, name].append(entry)

    def fact(self, atom: Atom) -> int | None:
        return self._numbers.get(atom)

    def distances(self, state: list[int | None]) -> list[int | None]:
        """Returns the estimated distance from the state to each literal, or None for one that is out of reach."""
        return self._space.distances([fact for fact in state if fact is not None])

    def instances(self, task: Atom) -> list[int]:
        """Returns the literals which say that some instance of the task is done. `BLANK` matches any object."""
        pattern = _done(task)
        given = [(place, name) for place, name in enumerate(pattern) if name != BLANK]
        listed = min((self._done.get((pattern.name, *each), []) for each in given), key=len)
        self.budget.spend(500 + 50 * len(listed))
        found = [literal for literal, atom in listed if all(atom[place] == name for place, name in given)]
        self.budget.hold(100 + 8 * len(found))
        return found


def _done(task: Atom) -> Atom:
    return Atom(f"done {task.name}", *task.arguments)


def _composition(problem: Problem) -> Problem:
    """Returns the classical problem in which each action and method adds the fact that its task is done."""
    actions = [
        replace(action, effect=action.effect & _done(Atom(action.name, *(each.name for each in action.parameters))))
        for action in problem.domain.actions
    ]
    for number, method in enumerate(problem.domain.methods):
        network = method.network
        needs = And((method.precondition, network.constraints, *map(_done, network.subtasks)))
        actions.append(Action(f"method {number}", network.parameters, needs, _done(method.task)))
    return replace(problem, domain=replace(problem.domain, actions=actions), network=None, uses_costs=False)
