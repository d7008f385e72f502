"""Best-first search through beliefs themselves. It is slow but complete, and takes over where samples fall short."""

from collections.abc import Callable, Generator, Hashable, Iterator
from heapq import heappop, heappush
from itertools import count

from strobe.planning.uncertain.beliefs import Belief, Beliefs, Part
from strobe.planning.uncertain.partial_states import Facts
from strobe.planning.uncertain.sampling import Samples, Step

Search = Generator[None, None, list[Step] | None]  # yields now and then, so that searches can take turns
Trail = tuple[Step, "Trail"] | None


def search_beliefs(
    beliefs: Beliefs, samples: Samples, start: Belief, real: Facts | None, is_dead_end: Callable[[Belief], bool]
) -> Search:
    """
    Returns steps after which the goal is known to hold, or None if there are none.

    They follow what would be observed in the `real` state, if that is given. No step may risk a belief for which
    `is_dead_end` is true.
    """
    goal, budget, serials = beliefs.task.goal, beliefs.budget, count()
    seen: set[Hashable] = set()
    queue: list[tuple[int, int, Belief, Facts | None, Trail]] = []
    held = 0

    def offer(belief: Belief, real: Facts | None, trail: Trail) -> None:
        nonlocal held
        if (key := (beliefs.key(belief), real)) in seen:
            return
        budget.hold(size := 1_000 + 300 * len(belief.values))
        held += size
        seen.add(key)
        worst = beliefs.worst(goal, belief)
        first = beliefs.state(belief, set()) if real is None else real
        estimate = 0 if worst is None else samples.estimate([first, beliefs.state(belief, worst)])
        if estimate is not None:
            heappush(
                queue, (-1 if worst is None else estimate + belief.unknown_count(), next(serials), belief, real, trail)
            )

    offer(start, real, None)
    while queue and queue[0][0] >= 0:
        budget.status = f"{len(seen):,} beliefs"
        *_, belief, real, trail = heappop(queue)
        belief = beliefs.renewed(belief)
        for index in range(len(beliefs.operators)):
            budget.spend(100)
            if not beliefs.knows(beliefs.operators[index].precondition, belief):
                continue
            parts = beliefs.split(
                beliefs.after(belief, index), () if real is None else beliefs.operators[index].observes
            )
            if any(is_dead_end(part.belief) for part in parts):
                continue
            if real is None:
                offer(parts[0].belief, None, (Step(index), trail))
            for step, state in () if real is None else _results(beliefs, real, index):
                offer(part_with(parts, state).belief, state, (step, trail))
        yield
    budget.release(held)
    return _steps(queue[0][-1]) if queue else None


def _results(beliefs: Beliefs, state: Facts, operator: int) -> Iterator[tuple[Step, Facts]]:
    """Yields each state that the operator may lead to, with a step whose draw leads there."""
    diagrams, before = beliefs.diagrams, beliefs.single(state)
    after, untried = beliefs.after(before, operator), 1
    while untried:
        assignment = diagrams.nearest(untried, ())
        result, same = beliefs.state(after, assignment), 1
        chance_facts = enumerate(beliefs.chance_facts_of(operator), before.unused)
        yield (
            Step(operator, frozenset(chance for variable, chance in chance_facts if variable in assignment)),
            result,
        )
        for fact, function in after.values.items():
            same = diagrams.both(same, function ^ (fact not in result))
        untried = diagrams.both(untried, same ^ 1)


def part_with(parts: list[Part], state: Facts | dict[int, int]) -> Part:
    """Returns the part whose observation is made in this state."""
    return next(part for part in parts if all((fact in state) == value for fact, value in part.observation))


def _steps(trail: Trail) -> list[Step]:
    steps = []
    while trail is not None:
        step, trail = trail
        steps.append(step)
    return steps[::-1]


def finish(search: Search) -> list[Step] | None:
    """Runs a search to its end, and returns its result."""
    while True:
        try:
            next(search)
        except StopIteration as stop:
            steps: list[Step] | None = stop.value
            return steps
