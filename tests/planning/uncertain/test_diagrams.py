"""The decision diagrams, which the planners and their checker both rest on, against truth tables."""

import random
from itertools import product

import pytest

import strobe
from strobe.planning import Budget
from strobe.planning.uncertain._diagrams import Diagrams

VARIABLES = (0, 3, 4, 9, 70)
# In this order, the least difference from an assignment is the one that comes latest among the variables.
ROWS = [frozenset(each for each, bit in zip(VARIABLES, bits, strict=True) if bit) for bits in product((0, 1), repeat=5)]


def test_every_operation_agrees_with_truth_tables():
    rng, diagrams = random.Random(0), Diagrams(Budget())
    tables = {0: frozenset(), 1: frozenset(ROWS)}
    tables |= {diagrams.variable(each): frozenset(row for row in ROWS if each in row) for each in VARIABLES}

    def record(function, is_true):
        table = frozenset(filter(is_true, ROWS))
        assert {row for row in ROWS if diagrams.satisfied({"f": function}, set(row))} == table
        tables[function] = table

    def nearest(function, row):
        return min(tables[function], key=lambda other: ROWS.index(other ^ row))

    def exercise(f, g, h, some):
        first, second, third = tables[f], tables[g], tables[h]
        record(f ^ 1, lambda row: row not in first)
        record(diagrams.both(f, g), lambda row: row in first & second)
        record(diagrams.either(f, g), lambda row: row in first | second)
        record(diagrams.choose(f, g, h), lambda row: row in (second if row in first else third))
        record(diagrams.exists(f, some), lambda row: any(row - some == other - some for other in first))
        composed = diagrams.compose(f, lambda each: g if each in some else diagrams.variable(each))
        record(composed, lambda row: (row | some if row in second else row - some) in first)
        assert diagrams.support(f) == {each for each in VARIABLES if any(row ^ {each} not in first for row in first)}
        if g:
            record(diagrams.constrain(f, g), lambda row: nearest(g, row) in first)
            assert diagrams.nearest(g, some) == nearest(g, some)
            values = {each: {each in row for row in second} for each in VARIABLES}
            assert diagrams.forced(g) == {each: True in seen for each, seen in values.items() if len(seen) == 1}

    for _ in range(400):
        exercise(*rng.choices(list(tables), k=3), rng.choice(ROWS))
    assert len(set(tables.values())) == len(tables) > 200


def test_a_diagram_too_deep_for_the_stack_is_refused():
    diagrams, function = Diagrams(Budget()), 1
    for number in reversed(range(200_000)):
        function = diagrams.both(diagrams.variable(number), function)
    with pytest.raises(strobe.OutOfMemory, match="10,000"):
        diagrams.both(function, diagrams.variable(200_000))


def test_a_number_that_is_no_function_is_refused():
    with pytest.raises(IndexError):
        Diagrams(Budget()).both(1, 2)
