"""The participant's role in every protocol: a message gets a turn only where the table has a place for it.

What that turn sends is followed and never withheld: a reply out of turn is for the initiator to object to.
"""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import TypeAlias

from strobe.agents.changes import DropPart, PutPart
from strobe.agents.message import Message, assemble, message_size, reply_parameters
from strobe.agents.model import Part
from strobe.agents.protocols import unexpected
from strobe.agents.replies import objection
from strobe.agents.state.society import State, Step
from strobe.agents.transitions import CANCEL, INITIATOR_ACTS, OWES_ANSWER, SUBSCRIBE, TABLES
from strobe.values import Symbol

# What one partner can make an agent remember, unless the host itself started the protocols.
MAX_OPEN = 1_000
MAX_TOPIC_LENGTH = 10_000
PART_OVERHEAD = 400  # bytes

# What an initiator says to end an exchange early, other than `cancel`.
COMPLAINTS = frozenset({"not-understood", "failure"})


# What a message does to its exchange, and the refusal to send if it gets no turn.
Arrival: TypeAlias = tuple[list[Step], list[Message] | None]


def arrive(message: Message, protocol: str, part: Part | None, is_accepted: bool, state: State) -> Arrival:
    """Takes a message for the exchange in `part`, or for a new one. Raises Overloaded if that has no room."""
    performative = message.performative
    if part is None:
        return _open(message, protocol, is_accepted, state)
    if performative in INITIATOR_ACTS and (after := TABLES[part.protocol][part.state].get(performative)):
        due = message.reply_by if after == "called" else part.due
        return [_move(part, after, due)], None
    if performative == "cancel":
        # It needs no room, since its own turn answers it, and it is how a partner with none left makes some.
        return [PutPart(part.moved(part.state, part.due, message))], None
    if performative not in COMPLAINTS:
        return [], unexpected.out_of_turn(message)
    return ([], []) if unexpected.lets_exchange_go_on(message) else ([DropPart(part)], None)


def take_back(message: Message, before: Part | None, after: Part | None, state: State) -> list[Step]:
    """Undoes the arrival of a message whose turn was discarded, unless its exchange has moved on since."""
    if state.ledger.part(message.receiver or "", message.sender or "", message.conversation_id) is not after:
        return []
    return [PutPart(before)] if before is not None else [] if after is None else [DropPart(after)]


def put_again(part: Part, state: State) -> list[Step]:
    """Gives a store an exchange that only memory has, unless that has moved on since."""
    return [PutPart(part)] if state.ledger.part(part.agent, part.partner, part.conversation_id) is part else []


def follow(message: Message, state: State) -> list[Step]:
    """Moves an exchange on by a message that is being sent, if a local agent is its participant."""
    performative, agent, protocol = message.performative, message.sender or "", message.protocol
    if protocol is None or performative in INITIATOR_ACTS or agent not in state.agents:
        return []
    ledger, partner, conversation_id = state.ledger, message.receiver or "", message.conversation_id
    part = ledger.part(agent, partner, conversation_id) or ledger.redirected.get((agent, partner, conversation_id))
    if part is None:
        first = TABLES[protocol]["start"].get(performative) if (protocol := protocol.lower()) in TABLES else None
        if first is None or (steps := _make_room(agent, partner, state)) is None:
            return []
        return [*steps, PutPart(Part(agent, partner, conversation_id, protocol, first, size=_size(message, None)))]
    if part.cancel is not None and settles(message, part.cancel):
        outcome = CANCEL["cancelling"][performative]
        return [PutPart(part.moved(part.state, part.due, None)) if outcome in CANCEL else DropPart(part)]
    if (after := TABLES[part.protocol][part.state].get(performative)) is not None:
        return [] if after == part.state else [_move(part, after, part.due)]
    is_over = performative == "not-understood" and not unexpected.lets_exchange_go_on(message)
    return [DropPart(part)] if is_over else []


def updates(parts: Iterable[Part], topic: str, content: str, hears: Callable[[str], bool]) -> list[Message]:
    """An `inform` for each of the parts that is an active subscription to the topic, and whose subscriber `hears`."""
    return [
        assemble("inform", part.agent, receiver, content, reply_parameters(part.subscribe))
        for part in parts
        if part.subscribe is not None and part.state == "active" and part.topic == topic and hears(part.partner)
        for receiver in part.subscribe.reply_to or (part.partner,)
    ]


def leave(part: Part) -> list[Step]:
    """Ends an exchange whose conversation is gone, and tells the initiator."""
    parameters = {"protocol": part.protocol, "language": "scheme"}
    if part.conversation_id is not None:
        parameters["conversation_id"] = part.conversation_id
    content = '(failure conversation-closed "the conversation was closed")'
    return [DropPart(part), assemble("failure", part.agent, part.partner, content, parameters)]


def settles(reply: Message, cancel: Message) -> bool:
    return reply.performative in CANCEL["cancelling"] and answers(reply, cancel)


def answers(reply: Message, message: Message) -> bool:
    is_for_asker = reply.receiver == message.sender or reply.receiver in (message.reply_to or ())
    same_exchange = is_for_asker and reply.conversation_id == message.conversation_id
    return same_exchange and reply.in_reply_to == message.reply_with


def _open(message: Message, protocol: str, is_accepted: bool, state: State) -> Arrival:
    performative, agent, partner = message.performative, message.receiver or "", message.sender or ""
    conversation_id, reply_to = message.conversation_id, message.reply_to
    if performative not in INITIATOR_ACTS:
        return [], unexpected.without_exchange(message)
    run = state.ledger.runs.get(conversation_id or "")
    if run is not None and run.initiator != partner and run.initiator == agent:
        return [], unexpected.out_of_turn(message)
    if (first := TABLES[protocol]["start"].get(performative)) is None:
        return [], unexpected.without_exchange(message)
    if not is_accepted:
        return [], objection(message, "refuse", "not-accepted", Symbol(performative))
    part = Part(agent, partner, conversation_id, protocol, first, message.reply_by)
    if reply_to is not None and partner not in reply_to:
        part.reply_to = reply_to[0]
    if protocol == SUBSCRIBE:
        part.subscribe = message
    if run is not None and run.origin is None and run.initiator == partner:
        return [PutPart(part)], None
    if (steps := _make_room(agent, partner, state)) is None:
        return [], objection(message, "refuse", "too-many-conversations", MAX_OPEN)
    if protocol == SUBSCRIBE and len(message.content or "") > MAX_TOPIC_LENGTH:
        return [], objection(message, "refuse", "topic-too-long", MAX_TOPIC_LENGTH)
    part.size = _size(message, part.subscribe)
    state.holdings.require_room(partner, part.size)
    return [*steps, PutPart(part)], None


def _make_room(agent: str, partner: str, state: State) -> list[Step] | None:
    """The steps that forget the partner's lapsed exchanges, or None if it would have too many even so."""
    # No timer is set for a stranger's deadline, or it could keep `run` waiting for as long as it liked.
    parts, now = state.ledger.parts.get((agent, partner), {}).values(), state.clock.now()
    lapsed = [part for part in parts if part.due is not None and part.due <= now and part.state in OWES_ANSWER]
    return [DropPart(part) for part in lapsed] if len(parts) - len(lapsed) < MAX_OPEN else None


def _size(opening: Message, kept: Message | None) -> int:
    names = len(opening.conversation_id or "") + sum(map(len, opening.reply_to or ()))
    return PART_OVERHEAD + names + (0 if kept is None else message_size(kept))


def _move(part: Part, state: str, due: datetime | None) -> PutPart | DropPart:
    return PutPart(part.moved(state, due, part.cancel)) if state in TABLES[part.protocol] else DropPart(part)
