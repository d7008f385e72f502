"""
Monitors a plan for a problem with numeric fluents or derived predicates.

What such steps need cannot be listed as literals, so the monitor checks them by doing them in thought.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from strobe.planning.budget import Budget, or_default, within_python_limits
from strobe.planning.errors import InvalidPlan, NoPlan
from strobe.planning.execution.changes import Repair, compared
from strobe.planning.execution.online_planner import OnlinePlanner, checked_watch, steps_of
from strobe.planning.execution.percepts import Fact, Percept, perceived, split_values
from strobe.planning.execution.replanning import without
from strobe.planning.model.formulas import TOTAL_COST, Atom, terms_in
from strobe.planning.model.problems import Problem, State
from strobe.planning.model.semantics import resolve
from strobe.planning.model.wellformed import check_problem
from strobe.planning.model.worlds import World, exact, plain
from strobe.planning.numeric import planner
from strobe.planning.numeric.checker import check_from
from strobe.planning.plans.plan import Plan

PERCEPT_FUEL = 400  # for each fact or value
# A sensor that works in floats reports 0.30000000000000004 where the model has 0.3, and that is no surprise.
RELATIVE_NOISE = 1e-12


class NumericMonitor(OnlinePlanner[Repair]):
    """What `Monitor` gives for such a problem."""

    def __init__(
        self,
        problem: Problem,
        plan: Plan | Iterable[Fact] | None = None,
        *,
        watch: str = "plan",
        budget: Budget | None = None,
    ) -> None:
        self.problem, self._budget, self._avoided = problem, or_default(budget), set()
        self._watch, self._checked, self._surprised = checked_watch(watch), False, False
        with within_python_limits():
            check_problem(problem)
            self._world = World.initial(problem, self._budget)
            used = {term.name for formula in problem.formulas() for term in terms_in(formula)}
            self._functions = {*problem.domain.functions, *used, TOTAL_COST.name}
            with self._budget.scope():
                self._adopt(plan)

    def _adopt(self, plan: Plan | Iterable[Fact] | None) -> None:
        self._steps = planner.solve(self.problem, self._budget).steps if plan is None else steps_of(plan)
        check_from(self._world, self._steps)

    @property
    def state(self) -> State:
        return self._world.facts

    @property
    def values(self) -> Mapping[Atom, float]:
        return {term: plain(value) for term, value in self._world.values.items()}

    @property
    def steps(self) -> tuple[Atom, ...]:
        return self._steps

    def perceive(self, percept: Percept) -> None:
        """Takes facts as any monitor does, and values. A term that the percept leaves out keeps its value."""
        world, derived = self._world, self.problem.domain.axioms_by_name
        facts, seen = split_values(percept, self._functions)
        state = frozenset(atom for atom in perceived(world.facts, facts) if atom[0] not in derived)
        self._budget.renew()
        self._budget.spend(PERCEPT_FUEL * (len(state) + len(seen)))
        given = {term: value for term, value in seen.items() if value is not None}
        if state != world.facts or given:
            with within_python_limits(), self._budget.scope():
                check_problem(replace(self.problem, init=state - world.facts, values=given), self._budget)
        values = {term: value for term, value in world.values.items() if term not in seen or term in given}
        for term, value in given.items():
            if term not in values or abs(float(values[term] - exact(value))) > RELATIVE_NOISE * abs(float(value)):
                values[term] = exact(value)
        if (state, values) != (world.facts, world.values):
            self._world, self._surprised = world.having(state, values), True
            self._invalidate()

    def advance(self) -> None:
        if self.next_step() is None:
            raise ValueError("the plan has no step left")
        with within_python_limits():
            self._drop_first()
        # A plan that was checked as a whole still works after one of its steps.
        self._checked = self._watch == "plan"

    def _invalidate(self) -> None:
        self._checked = False

    def _drop_first(self) -> None:
        step = self._steps[0]
        self._world, self._steps = self._world.following(resolve(self.problem, step)[0], step), self._steps[1:]

    def _mend(self) -> Repair | None:
        if self._checked:
            return None
        old, cause = self.steps, self._trouble()
        with self._budget.scope():
            if cause is not None:
                self._repair()
            elif self._surprised and self._watch == "plan":
                cause = "the world is ahead of the plan"
                self._skip_what_is_done()
        self._checked, self._surprised = True, False
        return None if cause is None or self.steps == old else compared(cause, old, self.steps)

    def _trouble(self) -> str | None:
        for step in self.steps[:1] if self._watch == "action" else self.steps:
            if step in self._avoided:
                return f"{step} is to be avoided"
        try:
            self._check_rest()
        except InvalidPlan as fault:
            return fault.message
        return None

    def _check_rest(self) -> None:
        if self._watch == "action" and self._steps:
            self._world.following(resolve(self.problem, self._steps[0])[0], self._steps[0])
        else:
            check_from(self._world, self._steps)

    def _skip_what_is_done(self) -> None:
        """Drops the longest beginning of the plan without which the rest works."""
        for skipped in range(len(self._steps), 0, -1):
            try:
                check_from(self._world, self._steps[skipped:])
            except InvalidPlan:
                continue
            self._steps = self._steps[skipped:]
            return

    def _from_now(self, world: World) -> Problem:
        """Returns the problem as it stands in `world`, without the avoided steps."""
        domain = without(self.problem.domain, self._avoided)
        return replace(self.problem, domain=domain, init=world.facts, values=world.values)

    def _no_plan(self) -> NoPlan:
        avoided = " ".join(map(str, sorted(self._avoided)))
        return NoPlan(f"no plan exists{avoided and ' without '}{avoided}")

    def _repair(self) -> None:
        try:
            self._steps = planner.solve(self._from_now(self._world), self._budget, self._steps).steps
        except NoPlan:
            raise self._no_plan() from None
