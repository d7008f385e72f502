"""Forward search for problems with numeric fluents or derived predicates."""

from collections.abc import Sequence
from dataclasses import replace

from strobe.planning._classical import StateSpace
from strobe.planning.budget import Budget
from strobe.planning.classical.forward import find_sequence
from strobe.planning.errors import NoPlan
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.formulas import (
    DURATION,
    TOTAL_COST,
    Atom,
    Update,
    changed_by,
    terms_in,
    terms_of,
)
from strobe.planning.model.problems import Problem
from strobe.planning.numeric.checker import check_numeric
from strobe.planning.numeric.endless import sure_to_end
from strobe.planning.numeric.improvement import best, improvements, patched
from strobe.planning.plans.sequential import SequentialPlan


def solve(problem: Problem, budget: Budget, old: Sequence[Atom] = ()) -> SequentialPlan:
    """Returns a plan, which keeps what it can of the `old` steps."""
    grounding = Grounding(_with_metric(problem), budget)
    space = StateSpace(grounding.task, budget)
    operators = [index for index in map(grounding.find, old) if index is not None]
    if operators and (plan := patched(grounding, space, operators)) is not None:
        plans = [plan]
    else:
        try:
            with sure_to_end(problem, budget):
                plan = find_sequence(grounding, space, grounding.task.init, grounding.goal)
        except NoPlan:
            raise no_plan(problem, budget) from None
        plans = [plan, *improvements(grounding, space, plan)]
    candidates = [tuple(map(grounding.step, plan)) for plan in plans]
    if problem.kind == "derived" and problem.objective is None:
        return SequentialPlan(candidates[0])
    return SequentialPlan(*best(candidates, lambda steps: check_numeric(problem, steps, budget), problem.objective))


def _with_metric(problem: Problem) -> Problem:
    """Returns the problem with its costs as a metric, and with `(total-time)` as a fluent that counts the steps."""
    if (metric := problem.objective) is None:
        return problem
    actions = problem.domain.actions
    if problem.clock in terms_of(metric.expression):
        actions = [replace(action, effect=action.effect & Update("increase", problem.clock, 1)) for action in actions]
    domain, values = replace(problem.domain, actions=actions), {**problem.values, problem.clock: 0}
    return replace(problem, domain=domain, values=values, uses_costs=False, metric=metric)


def no_plan(problem: Problem, budget: Budget) -> NoPlan:
    """Returns the error for a problem that has no plan. It names the commonest cause: a term with no value."""
    formulas = list(problem.formulas())
    updates = [part for formula in formulas for part in changed_by(formula) if isinstance(part, Update)]
    assigned = {update.term.name for update in updates if update.operator == "assign"}
    used = {term.name for formula in formulas for term in terms_in(formula)}
    given, missing = {term.name for term in problem.values}, []
    for name in sorted(used - assigned - {TOTAL_COST.name, DURATION.name}):
        terms = problem.small_terms(name, budget) if name in given else [name]
        missing += [str(term) for term in terms if term not in problem.values]
    return NoPlan(f"no plan exists; :init gives no value to {', '.join(missing[:3])}") if missing else NoPlan()
