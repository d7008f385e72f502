"""Plans coarsely first: at each level, the preconditions of the later levels are taken to hold."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Literal

from strobe.planning.budget import Budget, or_default, within_python_limits
from strobe.planning.errors import ModelError
from strobe.planning.hierarchical.encoding import Advice
from strobe.planning.hierarchical.plan import HierarchicalPlan
from strobe.planning.hierarchical.planner import decompositions
from strobe.planning.hierarchical.relaxations import ignoring
from strobe.planning.model.formulas import Atom, atoms_in
from strobe.planning.model.problems import Problem
from strobe.planning.model.wellformed import check_problem
from strobe.planning.plans.plan import Plan

COARSE_TURNS = 100  # a coarse hierarchy can be the harder one, so its level is skipped after this long


def refinements(
    problem: Problem,
    priorities: Mapping[str, int],
    budget: Budget | None = None,
    *,
    sharing: Literal["choice", "critic"] | None = None,
) -> dict[int, Plan]:
    """Returns the plan at each level of priority, coarsest first. The last is the one that `solve` gives."""
    if problem.kind != "hierarchical" and (sharing or problem.kind != "classical"):
        raise ModelError(f"{'sharing is' if sharing else 'priorities are'} not for a {problem.kind} problem")
    budget = or_default(budget)
    with budget.scope(), within_python_limits():
        check_problem(problem)
        return by_levels(problem, budget, priorities, sharing)


def by_levels(problem: Problem, budget: Budget, priorities: Mapping[str, int], sharing: str | None) -> dict[int, Plan]:
    """Returns a plan for each level, coarsest first. The last is for the problem itself."""
    levels = _levels(problem, _checked(problem, priorities))
    plans: dict[int, Plan] = {}
    if problem.kind == "classical":
        from strobe.planning.hierarchical.classical_refinement import refined

        outline: tuple[Atom, ...] = ()
        for level, coarse in levels:
            plans[level] = plan = refined(coarse, outline, budget)
            outline = plan.steps
        return plans
    advice = None
    for level, coarse in levels:
        turns = islice(decompositions(coarse, budget, sharing, advice), None if coarse is problem else COARSE_TURNS)
        if (tree := next(filter(None, turns), None)) is not None:
            plans[level], advice = tree, _advice(problem, tree)
    return plans


def _checked(problem: Problem, priorities: Mapping[str, int]) -> dict[str, int]:
    domain = problem.domain
    formulas = [problem.goal, *problem.init, *(method.precondition for method in domain.methods)]
    formulas += [part for action in domain.actions for part in (action.precondition, action.effect)]
    known = domain.predicates or {atom.name for formula in formulas for atom in atoms_in(formula)}
    for name, level in priorities.items():
        if not isinstance(name, str) or name.lower() not in known:
            raise ModelError(f"{name} is given a priority, but it is not a predicate")
        if type(level) is not int or level < 1:
            raise ModelError(f"the priority of {name} must be a whole number from 1, not {level!r}")
    return {name.lower(): level for name, level in priorities.items()}


def _levels(problem: Problem, priorities: dict[str, int]) -> Iterator[tuple[int, Problem]]:
    def at(level: int) -> Problem:
        return ignoring(problem, lambda _, atom: priorities.get(atom.name, 1) > level)

    *coarse, last = sorted({1, *priorities.values()})
    yield from ((level, at(level)) for level in coarse)
    yield last, problem


def _advice(problem: Problem, plan: HierarchicalPlan) -> Advice:
    """Returns the values that the plan gave the variables of each method and action, for the next level to prefer."""
    advice, methods = defaultdict(list), defaultdict(list)
    for step in dict.fromkeys(plan.steps):
        advice[step.name].append(problem.domain.action_for(step).binding(step))
    for method in problem.domain.methods:
        methods[method.name].append(method)
    uses = [(name, (task, *map(plan.task, children))) for task, name, children in plan.decompositions]
    for name, tasks in dict.fromkeys(uses):
        for method in methods[name]:
            pairs = zip((method.task, *method.network.subtasks), tasks, strict=False)
            advice[name].append({term: value for pair in pairs for term, value in zip(*pair, strict=False)})
    return advice
