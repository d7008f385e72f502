"""Watches a sequence while it is carried out, and repairs it when the world departs from it."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from strobe.planning.budget import Budget, within_python_limits
from strobe.planning.execution.online_planner import OnlinePlanner
from strobe.planning.execution.percepts import Fact, as_atom
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem
from strobe.planning.plans.partial_order import PartialOrderPlan
from strobe.planning.plans.sequential import SequentialPlan, count_steps


class Repair(NamedTuple):
    """A change to a plan, and its cause. Each step that was left of the old plan is either `dropped` or `kept`."""

    cause: str
    added: tuple[Atom, ...]
    dropped: tuple[Atom, ...]
    kept: tuple[Atom, ...]

    def __str__(self) -> str:
        changes = (("add", self.added), ("drop", self.dropped))
        said = [f"{verb} {' '.join(map(str, steps))}" for verb, steps in changes if steps]
        return f"{self.cause}: {', '.join([*said, f'keep {count_steps(self.kept)}'])}"


class Monitor(OnlinePlanner[Repair]):
    """
    Follows a plan or a list of steps, or else a plan of its own making.

    With `watch="action"` it checks only that the next step can be done. With "plan" it checks that the whole rest
    still works, which finds trouble early, and skips steps that luck has made needless.
    """

    def __init__(
        self,
        problem: Problem,
        plan: PartialOrderPlan | SequentialPlan | Iterable[Fact] | None = None,
        *,
        watch: Literal["plan", "action"] = "plan",
        budget: Budget | None = None,
    ) -> None:
        if watch not in ("plan", "action"):
            raise ValueError(f"watch is 'plan' or 'action', not {watch!r}")
        super().__init__(problem, budget)
        with within_python_limits():
            if plan is None:
                self._repairer.repair(problem.init, 0, problem.goal)
            else:
                steps = plan.steps if isinstance(plan, PartialOrderPlan | SequentialPlan) else plan
                self._repairer.adopt([as_atom(step) for step in steps])
        self._watch, self._point, self._checked = watch, 0, False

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


def compared(cause: str, old: tuple[Atom, ...], new: tuple[Atom, ...]) -> Repair:
    """Returns the `Repair` that turns the steps `old` into the steps `new`."""
    kept, added = _partition(new, old)
    return Repair(cause, added, _partition(old, kept)[1], kept)


def _partition(steps: Iterable[Atom], others: Iterable[Atom]) -> tuple[tuple[Atom, ...], tuple[Atom, ...]]:
    """Returns the steps that have a match among `others`, and the steps that have none. Each match is used once."""
    left = Counter(others)
    matched: list[Atom] = []
    unmatched: list[Atom] = []
    for step in steps:
        left[step] = count = left.get(step, 0) - 1
        (matched if count >= 0 else unmatched).append(step)
    return tuple(matched), tuple(unmatched)
