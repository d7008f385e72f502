"""What monitors and continuous planners have in common: a belief about the world, and a next step."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from strobe.planning.budget import Budget, or_default, within_python_limits
from strobe.planning.execution.percepts import Fact, Percept, as_atom, perceived
from strobe.planning.execution.repair import Repairer
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem, State
from strobe.planning.model.wellformed import check_problem, require_classical

Change = TypeVar("Change")


class OnlinePlanner(ABC, Generic[Change]):
    """The budget's time and fuel start again whenever the plan is mended."""

    def __init__(self, problem: Problem, budget: Budget | None) -> None:
        with within_python_limits():
            check_problem(problem)
            require_classical(problem, "monitored execution")
            self._repairer = Repairer(problem, or_default(budget))
        self.problem, self._state = problem, problem.init

    @property
    def state(self) -> State:
        """The facts that are believed to hold now."""
        return self._state

    @property
    @abstractmethod
    def steps(self) -> tuple[Atom, ...]:
        """What is left of the plan, as it stands."""

    def perceive(self, percept: Percept) -> None:
        """Takes all the facts that hold, or a mapping from some facts to whether they do."""
        if (state := perceived(self._state, percept)) != self._state:
            self._repairer.budget.renew()
            with within_python_limits():
                self._repairer.facts(state)
            self._state = state
            self._invalidate()

    def avoid(self, step: Fact) -> None:
        """No plan will have this step from now on."""
        self._repairer.avoided.add(as_atom(step))
        self._invalidate()

    def mend(self) -> Change | None:
        """Makes one change that the plan needs, and returns it; or None if it needs none."""
        self._repairer.budget.renew()
        with within_python_limits():
            return self._mend()

    def next_step(self) -> Atom | None:
        """Mends the plan, and says what to do now. None means that the goal holds."""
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
    def _invalidate(self) -> None: ...

    @abstractmethod
    def _mend(self) -> Change | None: ...

    @abstractmethod
    def _drop_first(self) -> None: ...
