"""`Environment`, and the start-up of the core that it stands on."""

from __future__ import annotations

import os

from strobe import _core, errors, values
from strobe._core import (
    BOOKKEEPING,
    Keeper,
    Limits,
    MemoryPool,
    Procedure,
    Turn,
    begin_library_call,
    call_library,
    grant,
    is_busy,
    is_retired,
    keeper_of,
    mark_conversation,
    memory_of,
    origin_of,
    rebound_globals,
    revert,
    set_keeper,
    set_origin,
    set_retired,
    set_usage,
    version_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any, Self, TextIO

    from strobe.approvals import Approval
    from strobe.differences import Difference

# The layers above reach the core through these.
__all__ = [
    "BOOKKEEPING",
    "Environment",
    "Keeper",
    "Limits",
    "MemoryPool",
    "Procedure",
    "Turn",
    "call_library",
    "call_library_async",
    "clock_grants",
    "decide",
    "decide_async",
    "grant",
    "is_busy",
    "is_retired",
    "keeper_of",
    "mark_conversation",
    "memory_of",
    "origin_of",
    "rebound_globals",
    "revert",
    "set_keeper",
    "set_origin",
    "set_retired",
    "set_usage",
    "version_of",
]

# How long a turn with no limit on `seconds` waits behind one call of a host function, which may be waiting for it.
SECONDS_OF_PATIENCE = 300
# What environments and the core import only when they need it.
LOADED_AT_FIRST_USE = (
    "strobe.approvals",
    "strobe.differences",
    "strobe.report",
    "strobe.snapshots",
    "strobe.tracebacks",
    "strobe.usage",
    "strobe.waiting",
    "contextvars",
    "difflib",
    "fractions",
    "queue",
)


class Environment(_core.Environment):
    """
    An interpreter with its own globals and heap, for Scheme or Python, with no authority but what is granted.

    Each `eval` or `call` is a turn, which commits whole or leaves no trace. What the program prints goes to `output`,
    and nowhere by default. It can read the time only if it has a `clock`, such as `time.time`.
    """

    __slots__ = ()

    def __init__(
        self,
        limits: Limits | None = None,
        *,
        output: TextIO | None = None,
        language: str = "scheme",
        clock: Callable[[], float] | None = None,
    ) -> None:
        super().__init__(limits, language)
        for name, function in _library_grants(output, clock).items():
            grant(self, name, function)

    def snapshot(self, *, base: Environment | None = None) -> bytes:
        """The last commit as bytes: all of it, or only what differs from the present version of `base`."""
        from strobe.snapshots import save

        return save(self, base)

    @classmethod
    def restore(
        cls,
        snapshot: bytes,
        *,
        base: Environment | None = None,
        grants: Mapping[str, Callable[..., Any]] | None = None,
        limits: Limits | None = None,
        output: TextIO | None = None,
        clock: Callable[[], float] | None = None,
    ) -> Self:
        """Host functions are not saved: `grants` gives them again by name. `limits` overrides the saved limits."""
        from strobe.snapshots import restore

        own_grants = _library_grants(output, clock)
        environment = restore(cls, snapshot, base, dict(grants or {}), limits, setup_turns=len(own_grants))
        for name, function in own_grants.items():
            grant(environment, name, function)
        return environment

    def diff(self, old: Environment) -> Difference:
        """The names that this environment has added, changed and removed since `old`, which may be any other.

        A name has changed if anything that its value holds has. A Prolog predicate is named as `name/arity`.
        """
        from strobe.differences import Difference

        if not isinstance(old, Environment):
            raise TypeError(f"diff takes an Environment, not {type(old).__name__}")
        return Difference(*_core.differences(self, old))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).restore, (self.snapshot(),)

    def __copy__(self) -> Self:
        return self.fork()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Through a snapshot, with the same host functions."""
        return _core.deep_copy(self)

    def resume(self, answer: Any = None, *, limits: Limits | None = None) -> Any:
        """Starts a turn in which the pending `suspend` returns the answer."""
        return call_library(self, "%resume", answer, limits=limits)

    def approvals(self) -> list[Approval]:
        """The calls that programs here are waiting to have approved, oldest first."""
        from strobe.approvals import read_request

        return [read_request(each) for requests in _waiting_requests(self) for each in requests]

    def decide(self, decisions: Mapping[str, bool | str], *, limits: Limits | None = None) -> Any:
        """Starts a turn in which a program goes on. For the id of each of its approvals that is decided, `decisions`
        has True, False, or the reason for a denial. Raises KeyError if no call is waiting for one of them.
        """
        return decide(self, decisions, limits=limits)

    async def eval_async(self, source: str, *, limits: Limits | None = None, file: str | None = None) -> Any:
        """Like `eval`, but host functions may be coroutines, and a long turn lets the event loop run."""
        return await _run_async(lambda: _core.begin_eval(self, source, file, limits))

    async def call_async(self, name: str, *arguments: Any, limits: Limits | None = None) -> Any:
        """Like `call`, in the way of `eval_async`."""
        return await _run_async(lambda: _core.begin_call(self, name, arguments, limits))

    async def resume_async(self, answer: Any = None, *, limits: Limits | None = None) -> Any:
        """Like `resume`, in the way of `eval_async`."""
        return await call_library_async(self, "%resume", answer, limits=limits)

    async def decide_async(self, decisions: Mapping[str, bool | str], *, limits: Limits | None = None) -> Any:
        """Like `decide`, in the way of `eval_async`."""
        return await decide_async(self, decisions, limits=limits)


def decide(
    environment: Environment,
    decisions: Mapping[str, object],
    *,
    limits: Limits | None = None,
    finish: Callable[[Any], Any] | None = None,
) -> Any:
    """`Environment.decide`, with the `finish` of `call_library`. The program is taken first, so it goes on once."""
    name, approved, *reply = _resumption(environment, decisions)
    call_library(environment, "%take-program!", name, approved, limits=BOOKKEEPING, finish=_require_taken)
    try:
        return call_library(environment, "%continue-program", name, *reply, limits=limits, finish=finish)
    except Exception:
        call_library(environment, "%drop-program!", name, limits=BOOKKEEPING)
        raise


async def decide_async(
    environment: Environment,
    decisions: Mapping[str, object],
    *,
    limits: Limits | None = None,
    finish: Callable[[Any], Any] | None = None,
) -> Any:
    """Like `decide`, in the way of `Environment.eval_async`."""
    name, approved, *reply = _resumption(environment, decisions)
    await call_library_async(environment, "%take-program!", name, approved, limits=BOOKKEEPING, finish=_require_taken)
    try:
        return await call_library_async(environment, "%continue-program", name, *reply, limits=limits, finish=finish)
    except Exception:
        await call_library_async(environment, "%drop-program!", name, limits=BOOKKEEPING)
        raise


def require_undecided(environment: Environment, ids: Iterable[str]) -> None:
    """Raises AlreadyDecided if one of the approvals is of a program that was let go on, and has not ended."""
    from strobe import approvals

    taken = call_library(version_of(environment), "%taken-programs", keep=False, limits=BOOKKEEPING)
    approvals.require_undecided(taken, ids)


def abandon(environment: Environment, id: str) -> None:
    """Ends the program that waits for that approval, without letting it go on."""
    name = _resumption(environment, {id: False})[0]
    call_library(environment, "%drop-program!", name, limits=BOOKKEEPING)


def _waiting_requests(environment: Environment) -> list[list[str]]:
    found: list[list[str]] = call_library(version_of(environment), "%waiting-requests", keep=False, limits=BOOKKEEPING)
    return found


def _resumption(environment: Environment, decisions: Mapping[str, object]) -> tuple[str, list[str], object, object]:
    from strobe.approvals import approved_among, find_program, reply_to

    try:
        name, waiting = find_program(_waiting_requests(environment), decisions)
    except KeyError:
        require_undecided(environment, decisions)
        raise
    told, answers = reply_to(waiting, decisions)
    return name, [each.id for each in approved_among(waiting, told)], told, answers


def _require_taken(was_there: bool) -> None:
    if not was_there:
        raise KeyError("another decision has just been made for this program")


def _library_grants(output: TextIO | None, clock: Callable[[], float] | None) -> dict[str, Callable[..., Any]]:
    grants: dict[str, Callable[..., Any]] = {} if output is None else {"%write-output": output.write}
    return grants if clock is None else grants | clock_grants(clock)


def clock_grants(clock: Callable[[], float]) -> dict[str, Callable[..., Any]]:
    """The library's private names through which guests of either language read a clock of seconds since the epoch."""
    if not callable(clock):
        raise TypeError(f"clock must be a function such as time.time, not {clock!r}")
    return {"%host-seconds": lambda: float(clock()), "%host-microseconds": lambda: round(clock() * 1_000_000)}


async def call_library_async(
    environment: Environment,
    name: str,
    *arguments: Any,
    keep: bool = True,
    limits: Limits | None = None,
    finish: Callable[[Any], Any] | None = None,
) -> Any:
    """Like `call_library`, in the way of `Environment.eval_async`."""
    return await _run_async(lambda: begin_library_call(environment, name, arguments, limits), finish, keep)


async def _run_async(begin: Callable[[], Turn], finish: Callable[[Any], Any] | None = None, keep: bool = True) -> Any:
    from strobe.waiting import run_turn

    return await run_turn(begin(), finish, keep)


async def _await_claim(claim: _core.Claim) -> None:
    from strobe.waiting import await_claim

    await await_claim(claim)


def _load_before_fork() -> None:
    """A child would wait for ever for an import that another thread had under way."""
    for name in LOADED_AT_FIRST_USE:
        __import__(name)


def library_file(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "library", name), encoding="utf-8") as file:
        return file.read()


_classes = {name: getattr(module, name) for module in (errors, values) for name in module.__all__}
_classes.update(run_async=_run_async, await_claim=_await_claim, patience=lambda: SECONDS_OF_PATIENCE)
_core.initialise(
    type("Classes", (), _classes), [(name, library_file(name)) for name in library_file("index.txt").split()]
)
if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(
        before=_core.before_fork, after_in_parent=_core.after_fork_in_parent, after_in_child=_core.after_fork_in_child
    )
    # These run first, before the core locks its symbols.
    os.register_at_fork(
        before=_core.loading_lock.acquire,
        after_in_parent=_core.loading_lock.release,
        after_in_child=_core.loading_lock.release,
    )
    os.register_at_fork(before=_load_before_fork)
