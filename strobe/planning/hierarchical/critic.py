"""
Sharing by a critic: methods are chosen as if nothing were shared, and the critic then mends that draft.

The critic keeps every method of a draft. It may merge equal actions, reorder, and change what variables stand for.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, islice, repeat

from strobe.planning.hierarchical._progression import Interleaving, Order
from strobe.planning.hierarchical.encoding import Advice
from strobe.planning.hierarchical.hierarchy import Hierarchy
from strobe.planning.hierarchical.plan import Decomposition, HierarchicalPlan
from strobe.planning.hierarchical.portfolio import SHARING, Attempts, attempts, in_turn, strategies
from strobe.planning.hierarchical.relaxations import delete_relaxation
from strobe.planning.hierarchical.relaxed_composition import heuristic_attempts
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Action, Domain, Method, Network, Problem

REVISION_TURNS = 20  # turns for a draft that works as it is


def search_with_critic(hierarchy: Hierarchy, advice: Advice | None) -> Attempts:
    """Revises drafts from three searches in turn: of the problem, of its delete relaxation, and of all trees."""
    problem, budget = hierarchy.problem, hierarchy.budget
    chosen = strategies(hierarchy, advised=advice is not None)
    delete_free = Hierarchy(delete_relaxation(problem, hierarchy.changeable), budget)
    return in_turn(
        _refutation(hierarchy),
        chain((plan and _shortened(hierarchy, plan) for plan in attempts(hierarchy, chosen, advice)), repeat(None)),
        chain(_revised(hierarchy, attempts(delete_free, chosen, advice)), repeat(None)),
        _revised(
            hierarchy, attempts(Hierarchy(_skeleton(problem), budget), [(Interleaving.EVERY_TREE, Order.SHORTEST)])
        ),
    )


def _refutation(hierarchy: Hierarchy) -> Attempts:
    """Yields None for ever, unless it proves that no sharing gives a plan. That ends a search with endless drafts."""
    for plan in heuristic_attempts(hierarchy, [Interleaving.SHARING]):
        yield from [None] if plan is None else repeat(None)


def _shortened(hierarchy: Hierarchy, plan: HierarchicalPlan) -> HierarchicalPlan:
    revisions = filter(None, islice(_revisions(hierarchy, plan), REVISION_TURNS))
    return min([plan, *revisions], key=lambda each: len(each.steps))


def _revised(hierarchy: Hierarchy, drafts: Attempts) -> Attempts:
    seen = set()
    for draft in drafts:
        if draft is not None and (shape := _shape(draft)) not in seen:
            seen.add(shape)
            yield from _revisions(hierarchy, draft)
        yield None


def _shape(draft: HierarchicalPlan) -> tuple[object, ...]:
    parts = [(draft.task(node), depth, draft.decomposition(node)) for node, depth in draft.walk()]
    return tuple((task.name, depth, part and part.method) for task, depth, part in parts)


def _revisions(hierarchy: Hierarchy, draft: HierarchicalPlan) -> Attempts:
    for plan in attempts(Hierarchy(_pinned(hierarchy.problem, draft), hierarchy.budget), SHARING):
        if plan is None:
            yield None
            continue
        parts = [
            Decomposition(Atom(task.name.split()[0], *task.arguments), method, children)
            for task, method, children in plan.decompositions
        ]
        yield replace(plan, decompositions=tuple(parts))


def _pinned(problem: Problem, draft: HierarchicalPlan) -> Problem:
    """Returns a problem whose only tree is the draft's: each node is a task of its own, with the draft's method."""
    domain, by_name = problem.domain, defaultdict(list)
    for method in domain.methods:
        by_name[method.task.name, method.name].append(method)

    def renamed(task: Atom, node: int) -> Atom:
        return task if node < len(draft.steps) else Atom(f"{task.name} {node}", *task.arguments)

    def pinned(network: Network, nodes: tuple[int, ...]) -> Network:
        return replace(network, subtasks=tuple(map(renamed, network.subtasks, nodes)))

    tasks, methods = {}, []
    for node, (task, name, children) in reversed(list(enumerate(draft.decompositions, len(draft.steps)))):
        tasks[renamed(task, node).name] = domain.tasks[task.name]
        methods += [
            replace(method, task=renamed(method.task, node), network=pinned(method.network, children))
            for method in by_name[task.name, name]
            if [subtask.name for subtask in method.network.subtasks] == [draft.task(child).name for child in children]
        ]
    network = pinned(problem.network or Network(), draft.roots)
    return replace(problem, domain=replace(domain, tasks=tasks, methods=methods), network=network)


def _skeleton(problem: Problem) -> Problem:
    """
    Returns the problem with only the names of its tasks, actions and methods: no arguments, orderings or conditions.
    """

    def bare(network: Network) -> Network:
        return Network(tuple(Atom(subtask.name) for subtask in network.subtasks))

    domain = problem.domain
    actions = [Action(action.name) for action in domain.actions]
    methods = [Method(method.name, Atom(method.task.name), bare(method.network)) for method in domain.methods]
    domain = Domain(domain.name, actions, tasks=dict.fromkeys(domain.tasks, ()), methods=methods)
    return Problem(problem.name, domain, network=bare(problem.network or Network()))
