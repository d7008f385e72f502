"""What MCP and A2A share in putting an agent's proposals to its callers. The proposals are the only state."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from strobe.agents.host import approvals_in
from strobe.agents.message import Message
from strobe.agents.model import Waiting
from strobe.serve import rules
from strobe.serve.keyed_lock import KeyedLock

Result = TypeVar("Result")
Decisions = Mapping[str, bool | str]


def calls_of(proposal: Message) -> dict[str, str]:
    """Returns a line for each call, by its approval's id. Arguments cannot break it, or hide or reorder its text."""
    return {
        each.id: _printable(str(each) if each.details is None else f"{each}  [{each.details}]")
        for each in approvals_in(proposal)
    }


def listing_of(proposal: Message) -> str:
    return "\n".join([f"{name}: {call}" for name, call in calls_of(proposal).items()])


def account_of(waiting: Waiting) -> str:
    """Returns the calls that a program waits for or, if it was cut short, which of them may have run."""
    return listing_of(waiting.proposal) if waiting.cut_short is None else _printable(waiting.cut_short)


def answer_to(proposal: Message, decisions: Decisions, id: str | None) -> Message:
    return Message(
        "inform",
        sender=proposal.receiver,
        receiver=proposal.sender,
        content=json.dumps(decisions),
        conversation_id=proposal.conversation_id,
        in_reply_to=proposal.reply_with,
        id=id,
    )


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join([each if each.isprintable() else ascii(each)[1:-1] for each in text])


class Resumptions:
    """Takes approved programs to their end. A cancelled one could not go on, and would be left half done."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    async def finish(
        self,
        lock: KeyedLock,
        key: Hashable,
        work: Callable[[], Coroutine[Any, Any, Result]],
        if_abandoned: Callable[["asyncio.Task[Result]"], object] | None = None,
    ) -> Result:
        """Does the work under the key's lock. Once begun it outlasts cancelling, and `if_abandoned` gets its end."""
        is_abandoned = False

        def end(task: "asyncio.Task[Result]") -> None:
            self._tasks.discard(task)
            lock.release(key)  # The next holder starts only after this callback.
            if is_abandoned and not task.cancelled():
                task.exception()  # Nobody else will take it.
                if if_abandoned is not None:
                    if_abandoned(task)

        await lock.acquire(key)
        self._tasks.add(task := asyncio.create_task(work()))
        task.add_done_callback(end)
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            is_abandoned = True
            raise
        return task.result()

    async def close(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=rules.SECONDS_TO_FINISH)
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks)


@asynccontextmanager
async def resuming() -> AsyncIterator[Resumptions]:
    """At the end of the block, the programs that are still going on get the time that a stopping server gives."""
    resumptions = Resumptions()
    try:
        yield resumptions
    finally:
        await resumptions.close()
