"""A program that a model or a remote caller wrote: one turn, whose output, value or error comes back as text.

Text keeps every number exact, which JSON, protobuf and msgpack do not. It never holds a Python exception's words.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from strobe import environment as environments
from strobe.approvals import Approval
from strobe.calls import MAX_PARALLEL
from strobe.environment import Environment, MemoryPool, call_library, call_library_async
from strobe.errors import EvalError, LimitError, OutOfTotalMemory, StoreError, StrobeError
from strobe.faults import log_fault, logger_named
from strobe.integrations.output import Output, encodable
from strobe.integrations.tracing import Tracing
from strobe.values import Suspended

# Of output, and again of a value: about what is worth putting before a model.
MAX_CHARACTERS = 20_000
NO_VALUE = {"scheme": "; no value", "python": "# no value"}
EVALUATE = "%evaluate-for-model"
# The file of an adapter's own definitions. An error there is shown at the call, which the model wrote.
GLUE = "<adapter>"
# What models put before a program out of habit. The error that follows does not name it.
STRAY_PREFIXES = {"```": "the Markdown fence", "#lang": "the #lang line"}
NOTHING_KEPT = "No definition or change of this call was kept."
PARTLY_KEPT = "Only what this call defined or changed before it last waited was kept."

logger = logger_named("strobe.integrations")


class Outcome(NamedTuple):
    """What was displayed and then, on a line of its own, the value; or in its place the report of the error.

    If there are `approvals`, the program is waiting for them, and the text only lists them.
    """

    text: str
    error: StrobeError | None = None
    approvals: Sequence[Approval] = ()


def run(environment: Environment, source: str, tracing: Tracing | None = None) -> Outcome:
    with Output(MAX_CHARACTERS, span=tracing and tracing(environment, source)) as output:
        try:
            return _success(environment, output, call_library(environment, EVALUATE, source, finish=_checked))
        except StrobeError as error:
            return _failure(output, error, source)


async def run_async(
    environment: Environment,
    *arguments: Any,
    procedure: str = EVALUATE,
    limit: int = MAX_CHARACTERS,
    keep: bool = True,
    pool: MemoryPool | None = None,
    max_parallel: int = MAX_PARALLEL,
    tracing: Tracing | None = None,
) -> Outcome:
    """Calls a procedure of the library that gives text. Its first argument is a program, by default the guest's own."""
    with Output(limit, pool, max_parallel, tracing and tracing(environment, arguments[0])) as output:
        try:
            value = await call_library_async(environment, procedure, *arguments, keep=keep, finish=_checked)
        except StrobeError as error:
            return _failure(output, error, arguments[0])
        return _success(environment, output, value)


def decide(environment: Environment, decisions: Mapping[str, object], tracing: Tracing | None = None) -> Outcome:
    """Lets a waiting program go on, as `Environment.decide` does. A decision may also be an `approvals.Answer`."""
    with Output(MAX_CHARACTERS, span=tracing and tracing(environment, None)) as output:
        try:
            return _success(environment, output, environments.decide(environment, decisions, finish=_checked))
        except StrobeError as error:
            return _failure(output, error, "")


async def decide_async(
    environment: Environment,
    decisions: Mapping[str, object],
    *,
    limit: int = MAX_CHARACTERS,
    pool: MemoryPool | None = None,
    max_parallel: int = MAX_PARALLEL,
    tracing: Tracing | None = None,
) -> Outcome:
    """Like `decide`, in the way of `run_async`."""
    with Output(limit, pool, max_parallel, tracing and tracing(environment, None)) as output:
        try:
            value = await environments.decide_async(environment, decisions, finish=_checked)
        except StrobeError as error:
            return _failure(output, error, "")
        return _success(environment, output, value)


def refusal(reason: str) -> Outcome:
    """Returns the outcome of a program that is not run."""
    return Outcome(encodable(f"error: {reason}"), EvalError(reason))


def _checked(result: object) -> str | list[Approval]:
    """Runs before the commit."""
    match result:
        case str():
            return result
        case Suspended([Approval(), *_] as approvals):
            return list(approvals)
        case Suspended():
            raise EvalError("suspend: nothing here can resume a program; return a value, and go on in another call")
    raise EvalError("the program called a continuation that was captured outside any call")


def _success(environment: Environment, output: Output, value: str | list[Approval]) -> Outcome:
    if isinstance(value, str):
        return Outcome(output.before(value or NO_VALUE[environment.language]))
    lines = [f"{each.id}: {each}" for each in value]
    return Outcome(output.before("\n".join(["The program is waiting for approval of:", *lines])), None, value)


def report_of(error: StrobeError, source: str, *, has_waited: bool = False) -> str:
    """Returns what a model is told of its program's error. An error of the store is raised instead."""
    if isinstance(error, StoreError):
        raise error
    error.locate([frame for frame in error.frames if frame[1] != GLUE])
    return f"{error.report(with_cause=False)}\n{PARTLY_KEPT if has_waited else NOTHING_KEPT}{_advice(error, source)}"


def _failure(output: Output, error: StrobeError, source: str) -> Outcome:
    output.error = error
    if isinstance(error, EvalError) and error.__cause__ is not None and not isinstance(error.__cause__, StrobeError):
        log_fault(logger, "a host function failed", error.__cause__)
    text = output.before(report_of(error, source, has_waited=output.has_waited))
    return Outcome(f"{text}\n{calls}" if (calls := output.calls_made()) else text, error)


def _advice(error: StrobeError, source: str) -> str:
    if isinstance(error, OutOfTotalMemory):
        return " The server is full: close a conversation that you no longer need, or try again later."
    if isinstance(error, LimitError):
        return " Look for a loop that never ends, or do less in one call."
    for prefix, name in STRAY_PREFIXES.items():
        if source.lstrip().startswith(prefix):
            return f" Send it without {name}."
    return ""
