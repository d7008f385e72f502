# The types of core/planning/hierarchical/_progression.pyx.

from collections.abc import Sequence
from enum import IntEnum
from typing import Protocol, final, type_check_only

from strobe.planning.budget import Budget

ANY: int
EQUALITY: int
RETURN: int
ROOT: int

class Interleaving(IntEnum):
    WHOLE_TASKS = ...
    EVERY_TREE = ...
    FOCUSED = ...
    LOOSE = ...
    SHARING = ...

class Order(IntEnum):
    SHORTEST = ...
    GREEDY = ...
    DEEPEST = ...
    NOVEL = ...
    FAITHFUL = ...

@final
class FixedRow:
    def __init__(self, values: Sequence[int]) -> None: ...

@final
class Literal:
    def __init__(self, predicate: int, positive: bool, terms: Sequence[int]) -> None: ...

@final
class Junction:
    def __init__(self, some: bool, parts: list[Literal | Junction], variables: Sequence[int] = ()) -> None: ...

@final
class Test:
    def __init__(self, formula: Literal | Junction, variables: Sequence[int]) -> None: ...

@final
class Effect:
    def __init__(self, variables: Sequence[int], condition: Junction, literal: Literal) -> None: ...

@final
class Subtask:
    def __init__(self, symbol: int, terms: Sequence[int], successors: Sequence[int]) -> None: ...

@final
class Operator:
    def __init__(
        self,
        number: int,
        head: Sequence[int],
        sorts: Sequence[int],
        *,
        matches: list[Literal],
        tests: list[Test],
        hints: list[Literal],
        subtasks: list[Subtask],
        effects: list[Effect],
        advice: Sequence[Sequence[int]],
        reads_state: bool,
    ) -> None: ...

@final
class Symbol:
    def __init__(
        self,
        *,
        primitive: bool,
        tabled: bool,
        cost: int,
        operators: list[Operator],
        leads_to: set[int],
        supplies: Sequence[Sequence[int]],
    ) -> None: ...

@type_check_only
class Encoding(Protocol):
    objects: list[str]
    sorts: list[tuple[int, ...]]
    symbols: list[Symbol]
    rigid: list[FixedRow]
    fluent: list[FixedRow]
    goal: Operator
    goal_atoms: list[FixedRow]
    needed_for: list[int]
    width: int
    advised: bool
    def atom(self, row: list[int]) -> object: ...
    def task(self, row: list[int]) -> object: ...

@final
class Progression:
    def __init__(
        self, encoding: Encoding, interleaving: Interleaving, order: Order, budget: Budget, relaxation: object
    ) -> None: ...
    @property
    def exhausted(self) -> bool: ...
    def __len__(self) -> int: ...
    def advance(self, work: int) -> list[tuple[int, list[int], list[int]]] | None: ...
