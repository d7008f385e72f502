"""Calls of every name in turn. Most differ in one operand from a call that worked, and so get past the first check."""

from collections import defaultdict
from itertools import cycle

from strobe import LimitError, Limits

LIMITS = Limits(fuel=60_000, memory=8 << 20)
REMEMBERED = 30


class Sweep:
    """A case is a name and its operands. `callees` has each name with each number of operands that it takes."""

    def __init__(self, callees, ordinary, extreme):
        self.callees, self.ordinary, self.extreme = callees, ordinary, extreme
        self.upcoming, self.worked = cycle(callees), defaultdict(list)

    def make(self, chance):
        name, count = callee = next(self.upcoming)
        if self.worked[callee] and chance.random() < 0.7:
            operands = list(chance.choice(self.worked[callee]))
        else:
            operands = chance.choices(self.ordinary, k=count)
        case = name, tuple(operands)
        return self.vary(case, chance) if chance.random() < (0.9 if self.worked[callee] else 0.3) else case

    def vary(self, case, chance):
        name, operands = case[0], list(case[1])
        if operands:
            operand = chance.choice(self.extreme if chance.random() < 0.8 else self.ordinary)
            for place in chance.choices(range(len(operands)), k=chance.choice([1, 1, 3])):
                operands[place] = operand
        return name, tuple(operands)

    def attempt(self, case):
        """None if it met a limit."""
        name, operands = case
        worked = self.worked[name, len(operands)]
        try:
            returned = self.call(name, operands)
        except LimitError:
            return None
        if returned and operands not in worked:
            worked[:] = [*worked[-REMEMBERED:], operands]
        return returned
