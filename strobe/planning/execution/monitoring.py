"""Watches a sequence while it is carried out, and repairs it when the world departs from it."""

from collections.abc import Iterable
from typing import Any, Literal, cast

from strobe.planning.budget import Budget, within_python_limits
from strobe.planning.execution.changes import Repair, compared
from strobe.planning.execution.online_planner import OnlinePlanner, checked_watch, steps_of
from strobe.planning.execution.percepts import Fact
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem
from strobe.planning.plans.plan import Plan


class Monitor(OnlinePlanner[Repair]):
    """
    Follows a plan or a list of steps, or else a plan of its own making.

    With `watch="action"` it checks only that the next step can be done. With "plan" it checks that the whole rest
    still works, which finds trouble early, and skips steps that luck has made needless.
    """

    _purpose = "monitored execution"

    def __new__(cls, problem: Problem | None = None, *arguments: Any, **options: Any) -> "Monitor":
        """A problem with numbers, derived predicates or time gets a monitor of its own kind, with the same methods."""
        with within_python_limits():
            if cls is not Monitor or problem is None or not problem.features:
                return super().__new__(cls)
        from strobe.planning.execution.numeric_monitoring import NumericMonitor
        from strobe.planning.execution.temporal_monitoring import TemporalMonitor

        Monitor.register(NumericMonitor)
        return cast(
            Monitor, (TemporalMonitor if problem.kind == "temporal" else NumericMonitor)(problem, *arguments, **options)
        )

    def __init__(
        self,
        problem: Problem,
        plan: Plan | Iterable[Fact] | None = None,
        *,
        watch: Literal["plan", "action"] = "plan",
        budget: Budget | None = None,
    ) -> None:
        self._watch, self._point, self._checked = checked_watch(watch), 0, False
        super().__init__(problem, budget)
        with within_python_limits():
            if plan is None:
                self._repairer.repair(problem.init, 0, problem.goal)
            else:
                self._repairer.adopt(steps_of(plan))

    @property
    def steps(self) -> tuple[Atom, ...]:
        return tuple(self._repairer.steps[self._point :])

    def _invalidate(self) -> None:
        self._checked = False

    def _drop_first(self) -> None:
        self._point += 1

    def _mend(self) -> Repair | None:
        if self._checked or (cause := self._trouble()) is None:
            self._checked = True
            return None
        old = self.steps
        self._repairer.repair(self._state, self._point, self._repairer.goal)
        self._point, self._checked = 0, True
        if self.steps == old:  # The same steps still work, though by other causal links.
            return None
        return compared(cause, old, self.steps)

    def _trouble(self) -> str | None:
        """Returns why the plan needs a repair, or None if it does not."""
        repairer, state, point = self._repairer, self._state, self._point
        watched = self.steps[:1] if self._watch == "action" else self.steps
        for step in repairer.avoided and watched:
            if step in repairer.avoided:
                return f"{step} is to be avoided"
        if self._watch == "action":
            if repairer.can_go_on(state, point):
                return None
            return f"{watched[0]} cannot be done" if watched else "the goal does not hold"
        if (furthest := repairer.furthest(state)) >= point:
            return None if furthest == point else "the world is ahead of the plan"
        return f"the plan needs {' '.join(map(str, repairer.lacking(state, point)))}"
