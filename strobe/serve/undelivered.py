"""Tells a served agent that a message of its own did not arrive, by a `failure` in the receiver's name."""

import asyncio
from collections.abc import Hashable, Mapping
from contextlib import suppress

from strobe.agents.message import Message, revised, write_content
from strobe.agents.replies import NOTICES
from strobe.agents.society import Society, host_of
from strobe.errors import Overloaded, StoreError
from strobe.serve.rules import loggable, logger
from strobe.values import Symbol

# A guest that sends again at each failure would otherwise keep the server busy with nobody talking to it.
MAX_PROMPT_FAILURES = 1000
SECONDS_BETWEEN_LATE_FAILURES = 5
# The `reply_with` of a failure that nothing waits for. A reply to such a failure gets no failure in its turn.
UNAWAITED = "undeliverable"


def undeliverable(reason: str) -> str:
    """Returns the content of the failure for a message that did not arrive."""
    return write_content([Symbol("failure"), Symbol("undeliverable"), reason])


class Undelivered:
    """Queues the failures, and keeps those that cannot be queued yet. It is made and used in the event loop."""

    def __init__(self, society: Society, user_parameters: Mapping[str, str] | None = None) -> None:
        self._user_parameters = user_parameters  # of each failure
        self._society, self._host = society, host_of(society)
        self._prompt_failures = 0
        self._late: dict[Hashable, tuple[Message, Message]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._releasing: set[asyncio.Task[None]] = set()  # an event loop does not keep its tasks alive

    def report(self, message: Message, reason: str) -> None:
        """Tells the agent why `message` did not arrive. A store keeps the message until that failure is queued."""
        if self._host.was_withdrawn(message):
            self._host.release(message)
            return
        logger.warning("could not send %.60r to %r: %s", message.performative, message.receiver, loggable(reason))
        failure = revised(message, reply_to=None).reply("failure", undeliverable(reason))
        failure = revised(failure, language="scheme", user_parameters=self._user_parameters)
        if message.performative not in NOTICES and (message.reply_with or message.protocol):
            key: Hashable = id(message)
        else:
            # One late failure speaks for all such messages to a receiver, which bounds how many are kept.
            key = message.receiver, message.conversation_id
            failure = revised(failure, protocol=None, reply_with=UNAWAITED)
            if message.in_reply_to == UNAWAITED or key in self._late:
                self._host.release(message)
                return
        self._prompt_failures += 1
        if self._prompt_failures > MAX_PROMPT_FAILURES or not self._queue(message, failure):
            self._late[key] = message, failure
            self._set_timer()

    def note_incoming(self) -> None:
        """Notes that a partner has written, after which failures are prompt again."""
        self._prompt_failures = 0

    def close(self) -> None:
        """Queues no more. The messages of the late failures are handed over again when a server next runs."""
        if self._timer is not None:
            self._timer.cancel()

    def _queue(self, message: Message, failure: Message) -> bool:
        try:
            batch = self._host.batch()
            if not self._host.was_withdrawn(message):
                self._host.without_sync(self._society.send, failure)
        except (Overloaded, StoreError):
            return False

        async def release() -> None:
            # If the store fails, the message is handed over again.
            with suppress(StoreError):
                await batch.sync_async()
            self._host.release(message)

        if self._host.has_store:
            self._releasing.add(task := asyncio.create_task(release()))
            task.add_done_callback(self._releasing.discard)
        else:
            self._host.release(message)
        return True

    def _set_timer(self) -> None:
        if self._late and self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(SECONDS_BETWEEN_LATE_FAILURES, self._queue_late)

    def _queue_late(self) -> None:
        self._timer = None
        for key, late in list(self._late.items()):
            if not self._queue(*late):
                break
            del self._late[key]
        self._set_timer()
