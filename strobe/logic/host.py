"""One call of a granted function from a proof: its unbound arguments, and its results.

The library gets callables, never a generator, so a program can step only what a granted function returned to it.
Each callable gives a step: the variables' values, the result, and False or the callable that gives the next step.
The empty list says that there are no more.
"""

from __future__ import annotations

import threading
from collections.abc import Awaitable, Callable, Generator
from types import AsyncGeneratorType, GeneratorType
from typing import Any

from strobe._core import Procedure, host_charge
from strobe.errors import EvalError, LimitError
from strobe.values import Pair, Symbol, Term, Variable

Step = list[Any]
ANYTHING = Variable("_")
# Beyond what the core charges for converting each.
VARIABLE_FUEL, PART_FUEL = 150, 30


class Unbound(Variable):
    """What a granted function gets for a variable that has no value."""

    __slots__ = ("value",)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.value: Any = Variable(name)

    def bind(self, value: Any) -> None:
        """Gives the variable this value when the function next returns or yields."""
        self.value = value

    def _fields(self) -> tuple[Any, ...]:
        return (self.name,)


def prepare(
    function: Callable[..., Any], name: Symbol, is_goal: bool, arguments: list[Any], variables: list[Variable]
) -> Callable[[], object] | bool:
    """False for a procedure of Scheme's. The core calls the result, so that an error names the function."""
    if isinstance(function, Procedure) or not callable(function):
        return False
    return Call(function, name.name, is_goal, arguments, variables)


class Call:
    __slots__ = ("__name__", "arguments", "function", "is_goal", "unbound")

    def __init__(
        self, function: Callable[..., Any], name: str, is_goal: bool, arguments: list[Any], variables: list[Variable]
    ) -> None:
        self.function, self.__name__, self.is_goal = function, name, is_goal
        if variables:
            host_charge(VARIABLE_FUEL * len(variables))
        self.unbound = {variable.name: Unbound(variable.name) for variable in variables}
        self.arguments = self._with_unbound(arguments) if variables else arguments

    def __call__(self) -> object:
        result = self.function(*self.arguments)
        if isinstance(result, GeneratorType | AsyncGeneratorType):
            return Position(self, result)()
        if hasattr(result, "__await__"):
            return (Blockable if hasattr(result, "wait_in_place") else Pending)(result, self._returned)
        return self._returned(result)

    def yielded(self, result: Any, following: Position) -> Step:
        if self.is_goal and self.arguments and not (result is None or isinstance(result, tuple) or _is_truth(result)):
            result = (*[ANYTHING] * (len(self.arguments) - 1), result)
        return self._step(result, following)

    def _returned(self, result: Any) -> Step:
        if isinstance(result, GeneratorType | AsyncGeneratorType):
            # From a coroutine. This step fails, and the generator's first comes next.
            return [False, False, Position(self, result)]
        return self._step(result, False)

    def _step(self, result: Any, following: Position | bool) -> Step:
        values = [unbound.value for unbound in self.unbound.values()]
        return [values, self._as_solution(result) if self.is_goal else result, following]

    def _as_solution(self, result: Any) -> bool | list[Any]:
        if result is None or _is_truth(result):
            return result is None or bool(result)
        if not isinstance(result, tuple):
            raise EvalError(
                f"a predicate gives True, False, None or a tuple, not {type(result).__name__}; `is` takes any value"
            )
        if len(result) != len(self.arguments):
            raise EvalError(f"it gave a tuple of {len(result)} for {len(self.arguments)} arguments")
        return list(result)

    def _with_unbound(self, value: Any) -> Any:
        host_charge(PART_FUEL)
        if isinstance(value, Variable):
            return self.unbound.get(value.name, value)
        if isinstance(value, list):
            return [self._with_unbound(item) for item in value]
        if isinstance(value, Term):
            return Term(value.name, *map(self._with_unbound, value.args))
        if isinstance(value, Pair):
            return Pair(self._with_unbound(value.car), self._with_unbound(value.cdr))
        return value


def _is_truth(value: object) -> bool:
    """NumPy's comparisons give a boolean of its own."""
    return type(value).__name__ in ("bool", "bool_")


class Position:
    """A place in a generator's results. It remembers its step, so a fork or a retried turn gets the same one."""

    __slots__ = ("__name__", "call", "claim", "error", "generator", "step")

    def __init__(self, call: Call, generator: Any) -> None:
        self.call, self.generator, self.__name__ = call, generator, call.__name__
        self.claim = threading.Lock()
        self.step: Step | None = None
        self.error: BaseException | None = None

    def __call__(self) -> object:
        if self.step is not None:
            return self.step
        if isinstance(self.generator, AsyncGeneratorType):
            return self._advance_async()
        if not self.claim.acquire(blocking=False):
            return self._taken()
        try:
            return self._keep(next(self.generator, self))
        except BaseException as error:
            self.error = error
            raise

    async def _advance_async(self) -> Step:
        if not self.claim.acquire(blocking=False):
            return self._taken()
        try:
            return self._keep(await anext(self.generator, self))
        except BaseException as error:
            self.error = error
            raise

    def _keep(self, result: Any) -> Step:
        self.step = [] if result is self else self.call.yielded(result, Position(self.call, self.generator))
        return self.step

    def _taken(self) -> Step:
        if self.step is not None:
            return self.step
        if self.error is None:
            raise EvalError("its generator is being advanced by another fork at this moment")
        if isinstance(self.error, Exception) and not isinstance(self.error, LimitError):
            raise self.error
        raise EvalError("its generator was stopped in an earlier turn, and cannot go on")


class Pending:
    """An awaitable with its result converted. Unlike a coroutine around it, closing this closes it."""

    def __init__(self, awaitable: Awaitable[Any], convert: Callable[[Any], Step]) -> None:
        self.awaitable, self.convert = awaitable, convert

    def __await__(self) -> Generator[Any, Any, Step]:
        return self.convert((yield from self.awaitable.__await__()))

    def close(self) -> None:
        getattr(self.awaitable, "close", bool)()


class Blockable(Pending):
    """For those of Strobe's own functions that can also be waited for without an event loop."""

    awaitable: Any

    def wait_in_place(self, seconds: float | None) -> Step:
        return self.convert(self.awaitable.wait_in_place(seconds))
