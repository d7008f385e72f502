"""The exchanges of MCP and A2A, whose callers hear only in answer to a request.

A message other than the first reply therefore waits for the next request of its conversation.
"""

from collections import OrderedDict
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from strobe.agents.agent import Agent
from strobe.agents.definition import OWN_ENVIRONMENT
from strobe.agents.host import is_proposal
from strobe.agents.message import Message, revised
from strobe.agents.model import Caller, Program
from strobe.agents.replies import NotPermitted
from strobe.agents.society import Society, host_of
from strobe.errors import NoReply
from strobe.integrations.conversations import Key
from strobe.integrations.output import Output
from strobe.serve import offers
from strobe.serve.rules import Claim, weight_of
from strobe.serve.undelivered import Undelivered

# In characters, for the messages of all conversations that have no request under way.
MAX_BACKLOG = 16 << 20
MAX_RECENT = 10_000
INTERRUPTED = "(failure interrupted "

_request_numbers = count()  # of all servers


class Exchange(NamedTuple):
    reply: Message | None
    others: list[Message]  # the conversation's further messages for the caller
    caller: Caller


class Outbox:
    def __init__(self, society: Society, agent: Agent, callers: Collection[str], protocol: str) -> None:
        self._society, self._host, self._agent = society, host_of(society), agent
        self._callers, self._protocol = callers, protocol
        definition = self._host.definition(agent)
        # Each conversation that a caller names has its own interpreter. A handler has none, and keeps its own rule.
        # The mark also tells the later turns of a program that it was a caller's, which matters for its grants.
        needs_mark = not definition.by_conversation_id or offers.converts_grants(definition)
        self._marking = OWN_ENVIRONMENT if needs_mark and definition.handler is None else None
        self.undelivered = Undelivered(society, self._marking)
        self._under_way: dict[Key, list[Message]] = {}
        self._recent: OrderedDict[int, int] = OrderedDict()  # by the hash of a key, the number of its last request
        self._waiting: OrderedDict[Key, list[Message]] = OrderedDict()  # The longest waiting comes first.
        self._backlog = 0

    def claim(self, message: Message) -> int:
        if message.receiver not in self._callers or message.conversation_id is None:
            return 0
        if (key := (message.receiver, message.conversation_id)) in self._under_way:
            return Claim.AWAITED
        return Claim.CALLER if (number := self._recent.get(hash(key))) is None else Claim.RECENT + number

    def send(self, message: Message) -> None:
        key = message.receiver or "", message.conversation_id or ""
        if self._host.was_withdrawn(message):
            self._host.release(message)
        elif message.protocol is not None:
            self.undelivered.report(message, f"{self._protocol} does not carry FIPA's protocols")
        elif key in self._under_way:
            self._under_way[key].append(message)
        elif self._only_tells_of_closing(key, message):
            self._host.release(message)
        else:
            self._waiting.setdefault(key, []).append(message)
            self._backlog += weight_of(message)
            while self._backlog > MAX_BACKLOG:
                self._give_up(next(iter(self._waiting)))

    async def exchange(
        self, key: Key, message: Message, output: Output, program: Program | None = None, resumes: Message | None = None
    ) -> Exchange:
        """Asks the agent, or has it run `program` for the message. `output` gets what it displays and calls.

        If the message answers a proposal, `resumes` is the one that started the program. If the reply is a proposal, or
        if this raises, the conversation's other messages go on waiting.
        """
        if key[0] in self._host.agent_names:  # one that was added since the server began
            raise NotPermitted(f"a caller cannot have the name of the agent {key[0]!r}")
        if self._marking is not None:
            message = revised(message, user_parameters=self._marking)
        self.undelivered.note_incoming()
        self._note_request(key)
        can_be_asked = self._protocol != "MCP" or (program is None and resumes is None)
        caller = Caller(message, output.write, program, output, resumes, can_be_asked)
        self._host.add_caller(self._agent, caller)
        self._under_way[key] = self._take(key) if key in self._waiting else []
        try:
            try:
                reply = await self._society.ask_async(message)
            except NoReply:
                reply = None
            # The society's own task may not yet have handed over what the turn sent.
            await self._host.hand_over()
        except BaseException:
            self._put_back(key)
            raise
        finally:
            self._host.remove_caller(self._agent, caller)
        if reply is not None and reply.performative == "propose" and is_proposal(reply):
            self._put_back(key)
            return Exchange(reply, [], caller)
        for other in (others := self._under_way.pop(key)):
            self._host.release(other)
        if any(map(is_proposal, others)):  # One may have been answered, or ended, while it was waiting here.
            still_open = {each.proposal.reply_with for each in self._host.waiting(self._agent, *key)}
            others = [each for each in others if not is_proposal(each) or each.reply_with in still_open]
        return Exchange(reply, others, caller)

    def forget(self, caller: str) -> None:
        """Lets go of the messages for a caller who has been erased."""
        messages = [each for key in list(self._waiting) if key[0] == caller for each in self._take(key)]
        for key, collected in self._under_way.items():
            if key[0] == caller:
                messages += collected
                collected.clear()
        for message in messages:
            self._host.release(message)

    def _put_back(self, key: Key) -> None:
        for other in self._under_way.pop(key):
            self.send(other)

    def _note_request(self, key: Key) -> None:
        self._recent[name := hash(key)] = next(_request_numbers)
        self._recent.move_to_end(name)
        if len(self._recent) > MAX_RECENT:
            self._recent.popitem(last=False)

    def _take(self, key: Key) -> list[Message]:
        messages = self._waiting.pop(key, [])
        self._backlog -= sum(map(weight_of, messages))
        return messages

    def _is_open(self, key: Key) -> bool:
        return self._host.has(self._agent, key) or self._host.has(self._agent, key[0])

    def _only_tells_of_closing(self, key: Key, message: Message) -> bool:
        """Tells whether it is the failure of a program that was waiting when its conversation closed or expired.

        No request of that conversation will collect it, and it would mislead a new one with the same name.
        """
        is_interruption = message.performative == "failure" and (message.content or "").startswith(INTERRUPTED)
        return is_interruption and not self._host.is_closed and not self._is_open(key)

    def _give_up(self, key: Key) -> None:
        is_open = self._is_open(key)
        for message in self._take(key):
            if is_open:
                self.undelivered.report(message, "too many messages are waiting for their callers")
            else:  # There is no sender left to tell.
                self._host.release(message)
