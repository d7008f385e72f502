"""The earlier states to which conversations can be taken back. They are charged to the server's total."""

from collections import OrderedDict, deque
from itertools import count
from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

from strobe.environment import Environment, MemoryPool, memory_of

DEPTH = 10
# The bytes of a step besides its heap: the text, the environment and their places in the tables.
OVERHEAD = 1024


class Step(NamedTuple):
    number: int
    text: str  # the start of the call's source
    before: Environment


class Past:
    """One conversation's steps, the oldest first, and the bytes that the pool is charged for them."""

    __slots__ = ("environment", "size", "steps")
    environment: ref[Environment]

    def __init__(self) -> None:
        self.steps: deque[Step] = deque()
        self.size = 0


class UndoStates:
    """A conversation's states go when its environment does, as when it is closed or a store pages it out."""

    def __init__(self, pool: MemoryPool) -> None:
        self._pool, self._numbers = pool, count()
        self._pasts: WeakKeyDictionary[Environment, Past] = WeakKeyDictionary()
        self._by_age: OrderedDict[int, Past] = OrderedDict()  # by the number of each step

    def __bool__(self) -> bool:
        return bool(self._by_age)

    def add(self, environment: Environment, text: str, before: Environment) -> None:
        """Notes a change. The conversation's oldest states go if together they hold more than its own limit."""
        if (past := self._pasts.get(environment)) is None:
            self._attach(past := Past(), environment)
        past.steps.append(step := Step(next(self._numbers), text, before))
        self._by_age[step.number] = past
        if len(past.steps) > DEPTH:
            del self._by_age[past.steps.popleft().number]
        self._recount(past)
        limit = environment.limits.memory
        while limit is not None and past.size > limit and len(past.steps) > 1:
            self._drop_oldest(past)

    def last(self, environment: Environment) -> Step | None:
        past = self._pasts.get(environment)
        return past.steps[-1] if past is not None and past.steps else None

    def pop(self, environment: Environment) -> None:
        """Notes that the last step's state has replaced `environment`, and so takes over the earlier steps."""
        past = self._pasts.pop(environment)
        del self._by_age[(step := past.steps.pop()).number]
        self._attach(past, step.before)
        self._recount(past)

    def give_way(self, size: int) -> None:
        """Drops the oldest states, of any conversation, until the pool has room for `size` bytes or none is left."""
        while self._by_age and not self._pool.has_room(size):
            self._drop_oldest(next(iter(self._by_age.values())))

    def _attach(self, past: Past, environment: Environment) -> None:
        self._pasts[environment] = past
        past.environment = ref(environment, lambda _: self._clear(past))

    def _clear(self, past: Past) -> None:
        while past.steps:
            del self._by_age[past.steps.pop().number]
        self._recount(past)

    def _drop_oldest(self, past: Past) -> None:
        del self._by_age[past.steps.popleft().number]
        self._recount(past)

    def _recount(self, past: Past) -> None:
        size = OVERHEAD * len(past.steps)
        if (environment := past.environment()) is not None:
            size += memory_of(environment, [step.before for step in past.steps]) - memory_of(environment)
        self._pool.charge(size - past.size)
        past.size = size
