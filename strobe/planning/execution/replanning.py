"""Follows the plan for a problem that is not classical, and plans again when a step fails or the world surprises."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import replace

from strobe.planning.budget import Budget, within_python_limits
from strobe.planning.errors import NoPlan
from strobe.planning.execution.changes import Repair, compared
from strobe.planning.execution.percepts import Percept, perceived
from strobe.planning.model.formulas import And, Atom, Formula, Not
from strobe.planning.model.problems import Action, Domain, DurativeAction, Problem, State
from strobe.planning.model.semantics import successors
from strobe.planning.model.wellformed import check_problem


def without(domain: Domain, avoided: Collection[Atom]) -> Domain:
    """Returns the domain with conditions that rule out the avoided steps."""
    actions = [replace(each, precondition=_barring(each, each.precondition, avoided)) for each in domain.actions]
    durative = [replace(each, at_start=_barring(each, each.at_start, avoided)) for each in domain.durative_actions]
    return replace(domain, actions=actions, durative_actions=durative)


def _barring(action: Action | DurativeAction, condition: Formula, avoided: Collection[Atom]) -> Formula:
    bindings = [
        action.binding(step) for step in sorted(avoided) if (step.name, len(step.arguments)) == action.signature
    ]
    bans = [Not(And(tuple(Atom("=", *pair) for pair in binding.items()))) for binding in bindings]
    return And((condition, *bans)) if bans else condition


class Replanner(ABC):
    """
    Follows a plan, and plans again when needed. It has the methods of an `OnlinePlanner` that `execute` calls.

    The first plan is made at the first `mend`, so that it starts from the first percept.
    """

    def __init__(self, problem: Problem, budget: Budget) -> None:
        with within_python_limits():
            check_problem(problem)
        self.problem, self.state, self._budget = problem, problem.init, budget
        self.values = problem.values
        self._avoided: set[Atom] = set()
        self._cause: str | None = None
        self._planned = False
        self._before = self.state
        self._outcomes: list[State] = []  # the states that the last step may lead to, until the next `mend`

    def perceive(self, percept: Percept) -> None:
        expected = self._outcomes or [self.state]
        states = [perceived(state, percept) for state in expected]
        self.state = next(
            (state for state, outcome in zip(states, expected, strict=True) if state == outcome), states[0]
        )
        if self.state in expected:
            return
        self._budget.renew()
        with self._budget.scope():
            check_problem(replace(self.problem, init=self.state), self._budget)
        if self._outcomes and self.state == self._before:
            self._outcomes = []  # the step did nothing, so it is still to do
        else:
            changed = [atom if atom in self.state else ~atom for atom in sorted(self.state ^ expected[0])]
            self._cause = f"unexpectedly {' '.join(map(str, changed))}"

    def avoid(self, step: Atom) -> None:
        self._avoided.add(step)
        self._cause = f"{step} is to be avoided"

    def advance(self) -> None:
        step = self.next_step()
        assert step is not None
        self._before, self._outcomes = self.state, successors(self.problem, step, self.state)
        if self.state not in self._outcomes:
            self.state = self._outcomes[0]

    def mend(self) -> Repair | None:
        if self._outcomes:
            self._outcomes = []
            self._move_on()
        if self._planned and self._cause is None:
            return None
        cause, old = self._cause if self._planned else None, self._steps()
        self._budget.renew()
        try:
            self._plan(replace(self.problem, init=self.state, domain=without(self.problem.domain, self._avoided)))
        except NoPlan:
            if not self._planned:
                raise
            avoided = " ".join(map(str, sorted(self._avoided)))
            raise NoPlan(f"no plan exists for what is left{avoided and ' without '}{avoided}") from None
        self._planned, self._cause = True, None
        return None if cause is None or self._steps() == old else compared(cause, old, self._steps())

    @abstractmethod
    def next_step(self) -> Atom | None:
        """Returns the step to do now, or None at the end of the plan. Call `mend` first."""

    @abstractmethod
    def _steps(self) -> tuple[Atom, ...]:
        """Returns the steps that the plan may still do."""

    @abstractmethod
    def _move_on(self) -> None:
        """Moves the plan past the step that has just been done."""

    @abstractmethod
    def _plan(self, problem: Problem) -> None:
        """Makes a new plan for `problem`, which starts from the present state and rules out the avoided steps."""
