"""A host function's `interrupt()` suspends its program, which makes that one call again once there is an answer.

LangGraph matches answers, subgraphs and tasks to their calls by counting from the start of a node. A program that goes
on in the middle would count wrongly, so each call gets a scratchpad of its own, which keeps the counts true.
"""

import inspect
import secrets
import weakref
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial, wraps
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.errors import GraphBubbleUp, GraphInterrupt

from strobe import approvals
from strobe._core import NativeFunction, current_call
from strobe.approvals import Answer, Approval
from strobe.environment import Procedure
from strobe.errors import ApprovalRequired, LimitError
from strobe.integrations.langgraph.journal import RESUME, Question
from strobe.integrations.langgraph.tasks import (
    CONFIG_KEY_CALL,
    CONFIG_KEY_RESUME_MAP,
    CONFIG_KEY_SCRATCHPAD,
    CONFIG_KEY_SEND,
    saver_of,
)

# The tool in a request that stands for an interrupt. No function has this name, so its answers are no approvals.
ASKING = "interrupt in {}"


class Interrupted(LimitError):
    """Carries an interrupt past a program's handlers, which would go on as if the person had been asked."""


class Asking:
    """What the calls of one program share while its task runs.

    If `is_fresh`, no program of the task has been suspended, so any answers that LangGraph holds for it are for these
    calls. `drawn` is as in the program's record.
    """

    __slots__ = ("approved", "config", "drawn", "is_fresh", "position", "questions")

    def __init__(self, config: RunnableConfig, is_fresh: bool, drawn: dict[str, int]) -> None:
        self.config, self.is_fresh, self.drawn = config, is_fresh, drawn
        self.position: dict[str, int] = {}  # how many of those numbers this run of the task has passed
        self.questions: dict[str, Question] = {}  # by the details of their requests
        self.approved: Sequence[Approval] = ()

    def skip_to(self, counts: dict[str, int]) -> None:
        """Moves the task's counters past the numbers that calls had drawn before the program was suspended."""
        for counter, missing in (Counter(counts) - Counter(self.position)).items():
            for _ in range(missing):
                getattr(self.config["configurable"][CONFIG_KEY_SCRATCHPAD], counter)()
            self.position[counter] = counts[counter]

    def count(self, counter: str) -> None:
        self.position[counter] = self.position.get(counter, 0) + 1
        self.drawn = dict(Counter(self.drawn) | Counter(self.position))


# None inside a host function, since a callback cannot be suspended: its interrupt is that of the function.
asking: ContextVar[Asking | None] = ContextVar("asking", default=None)
_wrappers: weakref.WeakSet[Callable[..., Any]] = weakref.WeakSet()


class _Call:
    def __init__(self, shared: Asking, name: str, function: Any, arguments: Any, keywords: dict[str, Any]) -> None:
        if originals := approvals.originals.get():
            arguments = tuple([originals.get(id(each), each) for each in arguments])
            keywords = {key: originals.get(id(each), each) for key, each in keywords.items()}
        self._shared, self._name, self._named = shared, name, partial(_named, function, arguments, keywords)
        self._tool, self._given = ASKING.format(name), {"arguments": arguments, "keywords": keywords}
        answer = approvals.take_answer(self._tool, self._given)
        self._earlier: Question | None = None if answer is None else answer.value
        self._answers = [] if self._earlier is None else list(self._earlier["answers"])
        self._first_drawn = None if self._earlier is None else self._earlier["first_drawn"]
        self._asked = 0
        self._task = shared.config["configurable"]
        self._config: RunnableConfig = {**shared.config, "configurable": {**self._task, **self._overrides()}}
        if self._earlier is not None and self._earlier["is_approved"] and (found := current_call()) is not None:
            found[0].answers.add(Approval("", name, self._named()), Answer())

    @contextmanager
    def running(self) -> Iterator[None]:
        outer, config = asking.set(None), var_child_runnable_config.set(self._config)
        try:
            yield
        except (GraphBubbleUp, Interrupted) as error:
            interrupt = error.__cause__ if isinstance(error, Interrupted) else error
            if isinstance(interrupt, GraphInterrupt):
                raise self._request(interrupt) from None
            raise Interrupted("the graph was interrupted") from interrupt
        finally:
            var_child_runnable_config.reset(config)
            asking.reset(outer)

    def _request(self, interrupt: GraphInterrupt) -> ApprovalRequired:
        approved = [each.arguments for each in self._shared.approved if each.tool == self._name]
        was_approved = self._earlier is not None and self._earlier["is_approved"]
        self._shared.questions[token := secrets.token_hex(8)] = Question(
            interrupts=list(interrupt.args[0]),
            is_nested=self._asked <= len(self._answers),
            answers=self._answers,
            is_approved=was_approved or bool(approved and self._named() in approved),
            first_drawn=self._first_drawn,
        )
        return approvals.request(self._tool, self._given, token)

    def _overrides(self) -> dict[str, Any]:
        pad = self._task[CONFIG_KEY_SCRATCHPAD]
        own = replace(
            pad,
            resume=pad.resume if self._shared.is_fresh else self._answers,
            interrupt_counter=self._number_interrupt,
            get_null_resume=self._unaddressed_answer,
            subgraph_counter=partial(self._draw, "subgraph_counter", pad.subgraph_counter),
        )
        start_task = partial(self._draw, "call_counter", self._task.get(CONFIG_KEY_CALL))
        return {CONFIG_KEY_SCRATCHPAD: own, CONFIG_KEY_SEND: self._send, CONFIG_KEY_CALL: start_task}

    def _number_interrupt(self) -> int:
        self._asked += 1
        return int(self._task[CONFIG_KEY_SCRATCHPAD].interrupt_counter()) if self._shared.is_fresh else self._asked - 1

    def _unaddressed_answer(self, consume: bool = False) -> Any:
        is_for_subgraph = self._asked <= len(self._answers)
        # Beside answers by id, one without an id is left over from an earlier resumption.
        if is_for_subgraph or (self._shared.is_fresh and self._task.get(CONFIG_KEY_RESUME_MAP) is None):
            return self._task[CONFIG_KEY_SCRATCHPAD].get_null_resume(consume)
        return None

    def _send(self, writes: Sequence[tuple[str, Any]]) -> None:
        if not (given := [value[-1] for channel, value in writes if channel == RESUME]):
            self._task[CONFIG_KEY_SEND](writes)
        elif self._shared.is_fresh:
            self._answers += given
            self._shared.count("interrupt_counter")
            self._task[CONFIG_KEY_SEND](writes)

    def _draw(self, counter: str, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Calls what takes a number from that counter. Up to its interrupt, a call gets the numbers that it had."""
        shared, earlier = self._shared, self._earlier
        is_repeating = earlier is not None and (earlier["is_nested"] or self._asked < len(self._answers))
        shared.skip_to(self._first_drawn if is_repeating and self._first_drawn is not None else shared.drawn)
        if self._first_drawn is None:
            self._first_drawn = dict(shared.position)
        shared.count(counter)
        return function(*arguments, **keywords)


def interruptible(grant: Any) -> Any:
    if not callable(grant) or isinstance(grant, NativeFunction | Procedure):
        return grant
    if inspect.isfunction(grant) and grant in _wrappers:
        return grant

    @wraps(grant, updated=())
    def call(*arguments: Any, **keywords: Any) -> Any:
        running: Callable[[], Any] = _unsuspended
        if (shared := asking.get()) is not None and saver_of(shared.config) is not None and (found := current_call()):
            running = _Call(shared, found[1] or "a host function", grant, arguments, keywords).running
        with running():
            result = grant(*arguments, **keywords)
        if not inspect.iscoroutine(result):
            return result
        # A coroutine that is closed before it has begun would leave the one inside it open.
        weakref.finalize(work := _awaited(result, running), result.close)
        return work

    _wrappers.add(call)
    return call


async def _awaited(work: Awaitable[Any], running: Callable[[], Any]) -> Any:
    with running():
        return await work


@contextmanager
def _unsuspended() -> Iterator[None]:
    try:
        yield
    except GraphBubbleUp as interrupt:
        raise Interrupted("the graph was interrupted") from interrupt


def _named(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    return approvals.plain(approvals.named_arguments(function, arguments, keywords))
