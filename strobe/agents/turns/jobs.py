"""A job is work that can pause: a generator that a thread, a task or the society's worker takes to its end.

It yields `...` after a time slice, or an awaitable, for which it is then sent a `Result`. So one piece of code serves
`run` and `run_async`. Work that does not pause gives its outcome at once, without the cost of a generator.
"""

from collections.abc import Awaitable, Callable, Generator
from typing import Any, TypeAlias, TypeVar

from strobe._core import MessageTurn, Mutex
from strobe.agents.changes import Outcome
from strobe.errors import EvalError

Value = TypeVar("Value")

# Of the event loop. A timer or a socket takes several to wake its task, and should not wait a slice for each.
PASSES_PER_SLICE = 4

Job: TypeAlias = Generator[Any, Any, Value]
Work: TypeAlias = Outcome | Job[Outcome]
# A value or an exception, and whether it is the exception.
Result: TypeAlias = tuple[Any, bool]


def as_job(work: Work) -> Job[Outcome]:
    return work if isinstance(work, Outcome) else (yield from work)


def then(work: Work, function: Callable[[Outcome], Work]) -> Work:
    """Gives the outcome of the work to the function."""
    return function(work) if isinstance(work, Outcome) else _chain(work, function)


def holding(turn: MessageTurn, mutex: Mutex) -> Job[None]:
    """Takes the mutex until the turn closes."""
    if (claim := turn.hold(mutex, True)) is not None:
        turn.answer(*(yield claim))


def call(turn: MessageTurn, function: Callable[..., Any], *arguments: object) -> Job[Any]:
    """Calls a plain or an async function of the user's."""
    if turn.failure is not None:
        raise turn.failure
    result = function(*arguments)
    if not hasattr(result, "__await__"):
        return result
    result, failed = yield result
    if failed:
        raise result
    return result


def without_awaiting(turn: MessageTurn, pending: Awaitable[Any]) -> Result:
    """What a plain call makes of an awaitable. Strobe's own, such as that of `prompt`, can block. Others fail."""
    if (wait := getattr(pending, "wait_in_place", None)) is not None:
        try:
            return wait(turn.seconds_left()), False
        except Exception as error:
            return error, True
    discard(pending)
    return EvalError("this function must be awaited, so it needs an _async call such as run_async"), True


def discard(pending: object) -> None:
    """Closes a coroutine that will never be awaited."""
    getattr(pending, "close", bool)()


def finish(turn: MessageTurn, job: Job[Outcome]) -> Outcome:
    """Takes a job to its end on the caller's own thread."""
    try:
        pause = next(job)
        while True:
            pause = job.send(None if pause is ... else without_awaiting(turn, pause))
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome
    finally:
        job.close()


def _chain(job: Job[Outcome], function: Callable[[Outcome], Work]) -> Job[Outcome]:
    return (yield from as_job(function((yield from job))))
