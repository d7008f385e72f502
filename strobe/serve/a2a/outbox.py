"""The agent's messages to callers, other than first replies. Each waits for the next reply in its context."""

from collections import OrderedDict

from strobe.agents.agent import Agent
from strobe.agents.message import Message
from strobe.agents.society import Society, host_of
from strobe.errors import NoReply
from strobe.integrations.conversations import Key
from strobe.serve.rules import weight_of
from strobe.serve.undelivered import Undelivered

# In characters, for the messages of all contexts that have no request under way.
MAX_BACKLOG = 16 << 20


class Outbox:
    def __init__(self, society: Society, agent: Agent, undelivered: Undelivered) -> None:
        self._society, self._host, self._agent, self._undelivered = society, host_of(society), agent, undelivered
        self._under_way: dict[Key, list[Message]] = {}
        self._waiting: OrderedDict[Key, list[Message]] = OrderedDict()  # The longest waiting comes first.
        self._backlog = 0

    def send(self, message: Message) -> None:
        key = message.receiver or "", message.conversation_id or ""
        if self._host.was_withdrawn(message):
            self._host.release(message)
        elif message.protocol is not None:
            self._undelivered.report(message, "A2A does not carry FIPA's protocols")
        elif key in self._under_way:
            self._under_way[key].append(message)
        else:
            self._waiting.setdefault(key, []).append(message)
            self._backlog += weight_of(message)
            while self._backlog > MAX_BACKLOG:
                self._give_up(next(iter(self._waiting)))

    async def exchange(self, key: Key, message: Message) -> tuple[Message | None, list[Message]]:
        """Asks the agent. Gives its reply, if any, and all the context's other messages for the caller to send.

        If that raises, they go on waiting.
        """
        self._undelivered.note_incoming()
        self._under_way[key] = self._take(key) if key in self._waiting else []
        try:
            try:
                reply = await self._society.ask_async(message)
            except NoReply:
                reply = None
            # The society's own task may not yet have handed over what the turn sent.
            await self._host.hand_over()
        except BaseException:
            for other in self._under_way.pop(key):
                self.send(other)
            raise
        for other in (others := self._under_way.pop(key)):
            self._host.release(other)
        return reply, others

    def forget(self, caller: str) -> None:
        """Lets go of the messages for a caller who has been erased."""
        messages = [each for key in list(self._waiting) if key[0] == caller for each in self._take(key)]
        for key, collected in self._under_way.items():
            if key[0] == caller:
                messages += collected
                collected.clear()
        for message in messages:
            self._host.release(message)

    def _take(self, key: Key) -> list[Message]:
        messages = self._waiting.pop(key, [])
        self._backlog -= sum(map(weight_of, messages))
        return messages

    def _give_up(self, key: Key) -> None:
        is_open = self._host.has(self._agent, key)
        for message in self._take(key):
            if is_open:
                self._undelivered.report(message, "too many messages are waiting for their callers")
            else:  # There is no sender left to tell.
                self._host.release(message)
