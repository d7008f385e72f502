"""The earlier states to which conversations can be taken back. They are charged to the server's total."""

from collections import OrderedDict, deque
from dataclasses import dataclass
from itertools import count
from math import inf
from weakref import WeakKeyDictionary, ref

from strobe.environment import Environment, MemoryPool, memory_of

DEPTH = 10
# The bytes of a step besides its heap: the text, the environment and their places in the tables.
OVERHEAD = 1024


@dataclass(slots=True)
class Step:
    number: int
    text: str  # the start of the call's source
    before: Environment
    size: int  # the bytes that `before` holds and the next state does not


class Past:
    """One conversation's steps, the oldest first, and the bytes that the pool is charged for them."""

    __slots__ = ("environment", "size", "steps")
    environment: ref[Environment]

    def __init__(self) -> None:
        self.steps: deque[Step] = deque()
        self.size = 0


class UndoStates:
    """A conversation's states may hold `limit` bytes. They go when its environment does, closed or paged out."""

    def __init__(self, pool: MemoryPool, limit: int | None) -> None:
        self._pool, self._limit, self._numbers = pool, limit or inf, count()
        self._pasts: WeakKeyDictionary[Environment, Past] = WeakKeyDictionary()
        self._by_age: OrderedDict[int, Past] = OrderedDict()  # by the number of each step

    def __bool__(self) -> bool:
        return bool(self._by_age)

    def add(self, environment: Environment, text: str, before: Environment) -> None:
        """Notes a change. The conversation's oldest states go if it then has too many, or they hold too much."""
        if (past := self._pasts.get(environment)) is None:
            self._attach(past := Past(), environment)
        size = OVERHEAD + memory_of(environment, (before,)) - memory_of(environment)
        past.steps.append(Step(number := next(self._numbers), text, before, size))
        self._by_age[number] = past
        past.size += size
        self._pool.charge(size)
        while len(past.steps) > (DEPTH if past.size <= self._limit else 1):
            self._release(past, past.steps.popleft())

    def last(self, environment: Environment) -> Step | None:
        past = self._pasts.get(environment)
        return past.steps[-1] if past is not None and past.steps else None

    def pop(self, environment: Environment) -> None:
        """Notes that the last step's state has replaced `environment`, and so takes over the earlier steps."""
        past = self._pasts.pop(environment)
        self._release(past, step := past.steps.pop())
        self._attach(past, step.before)

    def give_way(self, size: int) -> None:
        """Drops the oldest states, of any conversation, until the pool has room for `size` bytes or none is left."""
        while self._by_age and not self._pool.has_room(size):
            past = next(iter(self._by_age.values()))
            self._release(past, past.steps.popleft())

    def _attach(self, past: Past, environment: Environment) -> None:
        self._pasts[environment] = past
        past.environment = ref(environment, lambda _: self._clear(past))

    def _clear(self, past: Past) -> None:
        while past.steps:
            self._release(past, past.steps.pop())

    def _release(self, past: Past, step: Step) -> None:
        del self._by_age[step.number]
        past.size -= step.size
        self._pool.charge(-step.size)
