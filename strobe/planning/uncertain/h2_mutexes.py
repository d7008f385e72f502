"""Finds pairs of facts that never hold together, by the heuristic h². A set of facts is a bit mask here."""

from collections import defaultdict
from collections.abc import Iterable

from strobe.planning.budget import Budget
from strobe.planning.model.ground import ALWAYS, Task

MAX_FACTS = 10_000  # the work grows with the square, and the pairs only save time


def _bits(facts: Iterable[int]) -> int:
    return sum({1 << fact for fact in facts})


class Mutexes:
    def __init__(self, task: Task, budget: Budget) -> None:
        self._budget, count = budget, len(task.facts)
        self._companions = [-1] * count  # by fact, those that may hold with it
        if count <= MAX_FACTS:
            budget.hold(count * count // 4)
            self._find(task)

    def _find(self, task: Task) -> None:
        count, moves = len(task.facts), []
        for index in range(len(task.operators)):
            needs = task.operators[index].precondition.positive
            for effects in task.operators[index].outcomes:
                added = {fact for effect in effects for fact in effect.added}
                deleted = _bits(fact for effect in effects if effect.condition == ALWAYS for fact in effect.deleted)
                self._budget.hold(400 + count // 2)
                moves.append((needs, _bits(needs), added, _bits(added), ~deleted))
        reached, addable = _bits(task.init), _bits(fact for move in moves for fact in move[2])
        companions = self._companions = [reached * (fact in task.init) for fact in range(count)]
        before: list[int] = []
        while companions != before:
            before = companions.copy()
            # Many facts gain the same companions among those that are only ever used up, so these are told in bulk.
            later: defaultdict[int, int] = defaultdict(int)
            for needs, need_bits, added, added_bits, kept in moves:
                self._budget.spend(100 + count // 20)
                beside = reached & ~self.excluded(needs)
                if beside & need_bits == need_bits:
                    reached |= added_bits
                    for fact in added:
                        if new := (beside & kept | added_bits) & ~companions[fact]:
                            companions[fact] |= new
                            self._give(new & addable, 1 << fact)
                            later[new & ~addable] |= 1 << fact
            for takers, gained in later.items():
                self._give(takers, gained)

    def _give(self, takers: int, gained: int) -> None:
        self._budget.spend(30 * takers.bit_count())
        while takers:
            taker = takers.bit_length() - 1
            takers ^= 1 << taker
            self._companions[taker] |= gained

    def excluded(self, facts: Iterable[int]) -> int:
        """Returns a mask of the facts that cannot hold while all of these do."""
        beside = -1
        for fact in facts:
            beside &= self._companions[fact]
        return ~beside
