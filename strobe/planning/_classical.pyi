# The types of core/planning/_classical.pyx.

from collections.abc import Callable, Collection, Iterable, Sequence
from enum import IntEnum
from typing import NewType, SupportsFloat, TypeAlias, final

from strobe.planning.budget import Budget
from strobe.planning.model.ground import Condition, Effect, Task

class Shape(IntEnum):
    PRESENT = 0
    ABSENT = 1
    EVERY = 2
    SOME = 3
    WHEN = 4
    SCAN = 5
    NUMBER = 6
    TERM = 7
    CALCULATION = 8
    AT_LEAST = 9
    ABOVE = 10
    INCREASE = 11
    ASSIGN = 12

class Operation(IntEnum):
    CONSTANT = 0
    VARIABLE = 1
    SUM = 2
    DIFFERENCE = 3
    PRODUCT = 4
    QUOTIENT = 5
    LEAST = 6
    GREATEST = 7

class Role(IntEnum):
    INSTANT = 0
    START = 1
    END = 2
    TIMED = 3

# A state with its numbers, as only the core reads it.
_Packed = NewType("_Packed", object)
_State: TypeAlias = Iterable[int] | _Packed

@final
class Node: ...

@final
class Operators:
    def __len__(self) -> int: ...
    def restrict(self, index: int, condition: Condition) -> None: ...
    def operator(self, index: int) -> tuple[Condition, tuple[tuple[Effect, ...], ...]]: ...

@final
class Grounder:
    operators: Operators
    def __init__(self, budget: Budget) -> None: ...
    def node(
        self, shape: Shape, terms: Iterable[int] = (), children: tuple[Node, ...] = (), static: bool = False
    ) -> Node: ...
    def scan(self, terms: Sequence[int], binds: tuple[int, ...], indexed: bool) -> Node: ...
    def number(self, value: SupportsFloat) -> Node: ...
    def calculation(self, operation: Operation, operands: tuple[Node, ...]) -> Node: ...
    def set_value(self, term: Iterable[int], value: SupportsFloat) -> None: ...
    def add_schema(
        self,
        step: Sequence[int],
        precondition: Node,
        outcomes: tuple[Node, ...],
        observed: Node,
        joins: Iterable[tuple[int | None, tuple[Node, ...]]],
        level: int = -1,
    ) -> None: ...
    def run(
        self,
        term_count: int,
        static_atoms: Iterable[Sequence[int]],
        initial_atoms: Iterable[Sequence[int]],
        goal: Node,
        metric: Node | None,
    ) -> None: ...
    def condition(self, node: Node, term_count: int) -> Condition: ...
    def expression(self, node: Node, term_count: int) -> int: ...
    def paired(self, symbols: dict[int, int]) -> Operators: ...
    def fact_count(self) -> int: ...
    def fact(self, fact: int) -> list[int]: ...
    def step(self, operator: int) -> list[int]: ...
    def find_step(self, symbols: Iterable[int]) -> int: ...

class StateLimitReached(Exception): ...

@final
class Timeline:
    def __init__(
        self, space: StateSpace, describe: Callable[[int], tuple[object, ...]], timed: Iterable[int], separation: float
    ) -> None: ...
    def schedule(self, state: Iterable[int], plan: Iterable[int]) -> list[tuple[int, float, float | None]] | None: ...

@final
class Portfolio:
    def resume(self, limit: int) -> list[int] | None: ...

@final
class StateSpace:
    def __init__(self, task: Task, budget: Budget, packed: Operators | None = None) -> None: ...
    def begin_search(self, state: Iterable[int], timeline: Timeline | None, landmarks: bool) -> Portfolio | None: ...
    def prices(self, state: Iterable[int]) -> list[float]: ...
    def optimise(self, state: Iterable[int], plan: Iterable[int], effort: int) -> list[int]: ...
    def after(self, state: _State, plan: Iterable[int]) -> tuple[list[int], _Packed]: ...
    def search(
        self,
        state: _State,
        goal: Condition | None = None,
        forbidden: Iterable[int] | None = None,
        limit: int | None = None,
        landmarks: bool = True,
    ) -> list[tuple[int, int]] | None: ...
    def cheaper(
        self,
        state: Iterable[int],
        plan: Iterable[int],
        goal: Condition,
        forbidden: Iterable[int],
        weights: Sequence[int],
        effort: int,
    ) -> list[list[int]]: ...
    def rules_out(self, state: Iterable[int]) -> bool: ...
    def estimate(self, state: Iterable[int]) -> int | None: ...
    def distances(self, state: Iterable[int]) -> list[int | None]: ...
    def achievers(self) -> list[list[int]]: ...
    def attempt(self, state: Iterable[int], plan: Iterable[int]) -> tuple[list[int], list[int]]: ...
    def works(self, state: Iterable[int], plan: Iterable[int], goal: Condition | None = None) -> bool: ...
    def trim(self, state: Iterable[int], plan: Iterable[int], goal: Condition | None = None) -> list[int]: ...
    def improve(
        self,
        state: Collection[int],
        plan: Sequence[int],
        goal: Condition | None = None,
        forbidden: Collection[int] | None = None,
        cost_of: Callable[[int], float] | None = None,
    ) -> list[int]: ...

@final
class RegressedPlan:
    def __init__(self, space: StateSpace, state: Iterable[int], plan: Iterable[int], goal: Condition) -> None: ...
    def furthest(self, state: Iterable[int]) -> int: ...
    def distances(self, state: Iterable[int], forbidden: Collection[int]) -> list[int | None]: ...
    def needs(self, position: int) -> Condition: ...
