"""The base class of monitors and continuous planners, which keep a believed state and a plan from it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from strobe.planning.budget import Budget, or_default, within_python_limits
from strobe.planning.errors import InvalidPlan
from strobe.planning.execution.percepts import Fact, Percept, as_atom, perceived
from strobe.planning.execution.repair import Repairer
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem, State
from strobe.planning.model.wellformed import check_problem, require_classical
from strobe.planning.plans.partial_order import PartialOrderPlan
from strobe.planning.plans.plan import Plan
from strobe.planning.plans.sequential import SequentialPlan

Change = TypeVar("Change")


class OnlinePlanner(ABC, Generic[Change]):
    """Keeps a plan valid as the world changes. The budget's time and fuel start again whenever the plan is mended."""

    _purpose = "continuous planning"

    def __init__(self, problem: Problem, budget: Budget | None) -> None:
        with within_python_limits():
            check_problem(problem)
            require_classical(problem, self._purpose)
            self._repairer = Repairer(problem, or_default(budget))
        self._budget, self._avoided = self._repairer.budget, self._repairer.avoided
        self.problem, self._state = problem, problem.init

    @property
    def state(self) -> State:
        """The facts that are believed to hold now."""
        return self._state

    @property
    def values(self) -> Mapping[Atom, float]:
        """The values that terms are believed to have now."""
        return self.problem.values  # type: ignore[return-value]

    @property
    @abstractmethod
    def steps(self) -> tuple[Atom, ...]:
        """The steps that are left to do, as the plan stands."""

    def perceive(self, percept: Percept) -> None:
        """Takes all the facts that hold, or a mapping from some facts to whether they do."""
        if (state := perceived(self._state, percept)) != self._state:
            self._budget.renew()
            with within_python_limits():
                self._repairer.facts(state)
            self._state = state
            self._invalidate()

    def avoid(self, step: Fact) -> None:
        """Keeps the step out of every plan from now on."""
        self._avoided.add(as_atom(step))
        self._invalidate()

    def mend(self) -> Change | None:
        """Makes one change that the plan needs, and returns it. Returns None if the plan needs none."""
        self._budget.renew()
        with within_python_limits():
            return self._mend()

    def next_step(self) -> Atom | None:
        """Mends the plan, and returns the step to do now, or None if the goal holds."""
        while self.mend() is not None:
            pass
        return next(iter(self.steps), None)

    def advance(self) -> None:
        """Takes the next step as done, with its usual effects."""
        if (step := self.next_step()) is None:
            raise ValueError("the plan has no step left")
        self._state = self._repairer.after(self._state, step)
        self._drop_first()
        self._invalidate()

    @abstractmethod
    def _invalidate(self) -> None:
        """Notes that the state, the goals or the avoided steps have changed, so that the plan is checked again."""

    @abstractmethod
    def _mend(self) -> Change | None:
        """Makes and returns one change that the plan needs, or returns None."""

    @abstractmethod
    def _drop_first(self) -> None:
        """Removes the plan's first step, which has been done."""


def steps_of(plan: Plan | Iterable[Fact]) -> tuple[Atom, ...]:
    if isinstance(plan, PartialOrderPlan | SequentialPlan):
        return plan.steps
    if isinstance(plan, Plan):
        raise InvalidPlan(f"a {plan.kind} plan cannot be monitored for this problem")
    return tuple(map(as_atom, plan))


def checked_watch(watch: str) -> str:
    if watch not in ("plan", "action"):
        raise ValueError(f"watch is 'plan' or 'action', not {watch!r}")
    return watch
