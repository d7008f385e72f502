"""Runs several searches of one hierarchy in turn, since no single order of nodes suits every domain."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from strobe.planning.hierarchical._progression import Interleaving, Order, Progression
from strobe.planning.hierarchical.encoding import Advice, Encoding
from strobe.planning.hierarchical.hierarchy import TOP, Hierarchy
from strobe.planning.hierarchical.plan import HierarchicalPlan
from strobe.planning.hierarchical.plan_extraction import extract_plan

TURN = 1_000_000  # fuel; the first search has that long to find a short plan before the hastier ones start
Strategy = tuple[Interleaving, Order]
Attempts = Iterator[HierarchicalPlan | None]  # None is a turn that found nothing
SHARING = [(Interleaving.SHARING, Order.SHORTEST), (Interleaving.SHARING, Order.GREEDY)]


def strategies(hierarchy: Hierarchy, advised: bool) -> list[Strategy]:
    """Returns the searches to run. The freest interleaving among them can reach every plan that shares nothing."""
    orders = [Order.SHORTEST, Order.GREEDY, Order.DEEPEST, Order.NOVEL]
    chosen = [(Interleaving.WHOLE_TASKS, order) for order in [Order.FAITHFUL] * advised + orders]
    if hierarchy.totally_ordered:
        return chosen
    if not advised:
        chosen.append((Interleaving.WHOLE_TASKS, Order.FAITHFUL))
    return [
        *chosen,
        (Interleaving.FOCUSED, Order.GREEDY),
        (Interleaving.FOCUSED, Order.NOVEL),
        (Interleaving.LOOSE, Order.SHORTEST),
    ]


def attempts(
    hierarchy: Hierarchy, chosen: Sequence[Strategy], advice: Advice | None = None, relaxation: object = None
) -> Attempts:
    """Runs the chosen searches in turn, yielding a plan or None after each turn, until the freest has no more plans."""
    if TOP.name not in hierarchy.costs:
        return
    budget, waiting = hierarchy.budget, list(chosen)
    freest = max(interleaving for interleaving, _ in chosen)
    encodings: dict[bool, Encoding] = {}
    searches: dict[Strategy, Progression] = {}
    while True:
        interleaving, order = strategy = waiting.pop(0)
        interleaved = interleaving >= Interleaving.FOCUSED
        if interleaved not in encodings:
            encodings[interleaved] = Encoding(hierarchy, interleaved, advice)
        if strategy not in searches:
            searches[strategy] = Progression(encodings[interleaved], interleaving, order, budget, relaxation)
        moves = searches[strategy].advance(TURN)
        budget.status = f"{sum(map(len, searches.values())):,} task networks"
        yield None if moves is None else extract_plan(encodings[interleaved], moves, not interleaved)
        waiting.append(strategy)
        if searches[strategy].exhausted:
            if interleaving == freest:
                budget.release(sum(encoding.size for encoding in encodings.values()))
                return
            waiting = [other for other in waiting if other[0] != interleaving]
            searches = {other: search for other, search in searches.items() if other[0] != interleaving}


def in_turn(*searches: Attempts) -> Attempts:
    """Takes a turn of each search in rotation, and ends as soon as one of them does."""
    return map(next, cycle(searches))
