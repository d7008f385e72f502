"""Puts together the searches that a hierarchical problem calls for."""

from dataclasses import replace

from strobe.planning.budget import Budget
from strobe.planning.errors import NoPlan
from strobe.planning.hierarchical._progression import Interleaving
from strobe.planning.hierarchical.critic import search_with_critic
from strobe.planning.hierarchical.encoding import Advice
from strobe.planning.hierarchical.hierarchy import Hierarchy
from strobe.planning.hierarchical.plan import HierarchicalPlan
from strobe.planning.hierarchical.portfolio import SHARING, Attempts, attempts, in_turn, strategies
from strobe.planning.hierarchical.relaxed_composition import heuristic_attempts
from strobe.planning.model.formulas import And, Atom
from strobe.planning.model.problems import Problem


def solve(problem: Problem, budget: Budget, sharing: str | None) -> HierarchicalPlan:
    return next(filter(None, decompositions(problem, budget, sharing)))


def decompositions(problem: Problem, budget: Budget, sharing: str | None, advice: Advice | None = None) -> Attempts:
    """Yields a plan or None after each turn of the searches. Raises `NoPlan` once they have no more."""
    if sharing not in (None, "choice", "critic"):
        raise ValueError(f"sharing is 'choice', 'critic' or None, not {sharing!r}")
    hierarchy = Hierarchy(_requiring_costs(problem), budget)
    if hierarchy.totally_ordered:
        sharing = None  # only unordered tasks can share
    if sharing == "critic":
        yield from search_with_critic(hierarchy, advice)
    else:
        chosen = [*(SHARING if sharing else ()), *strategies(hierarchy, advised=advice is not None)]
        plain = attempts(hierarchy, chosen, advice)
        interleavings = sorted({Interleaving.WHOLE_TASKS, max(interleaving for interleaving, _ in chosen)})
        yield from in_turn(plain, plain, heuristic_attempts(hierarchy, interleavings))
    raise NoPlan("no plan exists: no decomposition of the tasks can be executed and reach the goal")


def _requiring_costs(problem: Problem) -> Problem:
    """Returns the problem with the precondition, on each action, that the terms of its cost have values."""
    if not problem.uses_costs:
        return problem

    def has_value(term: Atom) -> Atom:
        return Atom(f"cost {term.name}", *term.arguments)  # no predicate's name has a blank

    actions = []
    for action in problem.domain.actions:
        terms = [term for term in action.costs if isinstance(term, Atom)]
        actions.append(replace(action, precondition=And((action.precondition, *map(has_value, terms)))))
    init = problem.init.union(map(has_value, problem.values))
    return replace(problem, domain=replace(problem.domain, actions=actions), init=init)
