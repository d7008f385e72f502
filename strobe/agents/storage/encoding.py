"""The kinds of record, and the JSON in those that are no snapshot. Stored for good: see docs/stores.md."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from strobe.agents import definition
from strobe.agents.arguments import checked_duration
from strobe.agents.changes import Envelope
from strobe.agents.definition import key_of, parts_of
from strobe.agents.entries import Properties, checked_properties
from strobe.agents.message import Message, as_foreign, checked_moment, is_foreign, message_fields, with_trace
from strobe.agents.model import Pairing, Part, Phase, Question, Receipt, Run, Timer, TimerKey
from strobe.agents.transitions import OWES, TABLES
from strobe.errors import StoreError
from strobe.store.records import Key, Record

CONVERSATION = "conversation"
CHUNK = "chunk"
PIECE = "piece"
STAGING = "staging"
FAILURES = "failures"
DROPPED = "dropped"
SHARED = "shared"
MESSAGE = "message"
OUTGOING = "outgoing"
RECEIPT = "receipt"
QUESTION = "question"
RUN = "run"
PART = "part"
SERVICE = "service"
ROUTE = "route"
TIMER = "timer"

PLAIN_RUN_FIELDS = {
    "protocol": str,
    "content": str,
    "parameters": dict,
    "deadline": int | float,
    "result_deadline": int | float,
    "states": dict,
    "cancelled": bool,
    "round": int,
}


def name_of(conversation_id: str | None) -> str:
    """A record's name for a conversation-id. No id and an empty one differ."""
    return "" if conversation_id is None else f"#{conversation_id}"


def conversation_id_of(name: str) -> str | None:
    return name[1:] if name else None


def stored_key(agent: str, key: definition.Key, kind: str = CONVERSATION) -> Key:
    return Key(kind, agent, key, "") if isinstance(key, str) else Key(kind, agent, key[0], name_of(key[1]))


def conversation_key(key: Key) -> definition.Key:
    return key_of(key.partner, conversation_id_of(key.name))


def encode(value: object) -> bytes:
    return _encoder.encode(value).encode("utf-8", "surrogatepass")


@contextmanager
def decoding(record: Record) -> Iterator[Any]:
    """Gives the record's data. Whatever does not fit, there or in the block, is damage."""
    try:
        yield json.loads(record.data.decode("utf-8", "surrogatepass"))
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        raise StoreError(f"the store is damaged: a {record.key.kind} of {record.key.agent!r} is unreadable") from error


def encode_mail(envelope: Envelope) -> bytes:
    return encode({**_message_fields(envelope.message), "admitted": True} if envelope.is_admitted else envelope.message)


def decode_mail(record: Record) -> tuple[Message, bool]:
    """The message, and whether its protocol has already moved on by it."""
    with decoding(record) as fields:
        is_admitted = fields.pop("admitted", False)
        return _message(fields), is_admitted


def encode_receipt(receipt: Receipt) -> bytes:
    return encode({"digest": receipt.digest, "replies": receipt.replies})


def decode_receipt(record: Record) -> Receipt:
    with decoding(record) as fields:
        return Receipt(_typed(fields["digest"], str), [_message(reply) for reply in fields["replies"]], record.time)


def encode_question(question: Question) -> bytes:
    partner, conversation_id = parts_of(question.conversation)
    fields = {name: getattr(question, name) for name in ("message", "serving", "ticket", "usual_reply", "approved")}
    return encode({**fields, "partner": partner, "conversation_id": conversation_id})


def decode_question(record: Record) -> Question:
    with decoding(record) as fields:
        conversation = key_of(_typed(fields["partner"], str), _typed(fields["conversation_id"], str | None))
        message, serving = _message(fields["message"]), _message(fields["serving"])
        approved = None if fields.get("approved") is None else _texts(fields["approved"])
        others = _typed(fields["ticket"], str), _typed(fields["usual_reply"], str), approved
        return Question(record.key.name, record.key.agent, conversation, message, serving, *others)


def encode_run(run: Run) -> bytes:
    names = (*PLAIN_RUN_FIELDS, "origin", "replies", "bids", "winners", "cancelling", "due")
    partner = "" if run.origin is None else run.origin.sender
    return encode({"partner": partner, **{name: getattr(run, name) for name in names}})


def decode_run(record: Record) -> Run:
    """One that Python started has lost its caller."""
    with decoding(record) as fields:
        if fields["protocol"] not in TABLES:
            raise ValueError("the protocol is unknown")
        for name, kind in PLAIN_RUN_FIELDS.items():
            _typed(fields[name], kind)
        for name in ("deadline", "result_deadline"):
            checked_duration(name, fields[name])
        _texts([*fields["states"].values()])
        if not {*fields["replies"], *fields["bids"], *fields["winners"], *fields["cancelling"]} <= {*fields["states"]}:
            raise ValueError("a participant is unknown")
        Message("request", **fields["parameters"])  # which checks them
        return Run(
            conversation_id=record.key.name,
            initiator=record.key.agent,
            origin=_message_or_none(fields["origin"]),
            replies={name: _message(each) for name, each in fields["replies"].items()},
            bids={name: _message(each) for name, each in fields["bids"].items()},
            winners=tuple(fields["winners"]),
            cancelling=tuple(fields["cancelling"]),
            owing={name for name, state in fields["states"].items() if state in OWES},
            due=_moment(fields["due"]),
            phase=Phase.OPEN if fields["origin"] else Phase.ORPHANED,
            **{name: fields[name] for name in PLAIN_RUN_FIELDS},
        )


def part_key(part: Part) -> Key:
    return Key(PART, part.agent, part.partner, name_of(part.conversation_id))


def encode_part(part: Part) -> bytes:
    fields = {name: getattr(part, name) for name in ("protocol", "state", "due", "cancel", "subscribe")}
    return encode(fields if part.reply_to is None else {**fields, "reply_to": part.reply_to})


def decode_part(record: Record) -> Part:
    with decoding(record) as fields:
        if fields["state"] not in TABLES[fields["protocol"]]:
            raise ValueError("the state is unknown")
        where = record.key.agent, record.key.partner, conversation_id_of(record.key.name)
        cancel, subscribe = (_message_or_none(fields[name]) for name in ("cancel", "subscribe"))
        due, reply_to = _moment(fields["due"]), _typed(fields.get("reply_to"), str | None)
        return Part(*where, fields["protocol"], fields["state"], due, cancel, reply_to, subscribe, len(record.data))


def decode_properties(record: Record) -> Properties | None:
    if not record.data:
        return None
    with decoding(record) as properties:
        return checked_properties(properties)


def timer_key(key: TimerKey) -> Key:
    owner, name = key
    return Key(TIMER, *(owner or ("", "")), name)


def encode_timer(timer: Timer) -> bytes:
    every = None if timer.every is None else timer.every.total_seconds()
    return encode({"message": timer.message, "due": timer.due, "every": every})


def decode_timer(record: Record) -> Timer:
    with decoding(record) as fields:
        every = None if fields["every"] is None else checked_duration("every", fields["every"])
        if every == timedelta(0):
            raise ValueError("the period is 0")
        owner = Pairing(record.key.agent, record.key.partner) if record.key.agent else None
        due = checked_moment("due", datetime.fromisoformat(fields["due"]))
        return Timer(record.key.name, owner, _message(fields["message"]), due, every)


def _typed(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError("a field has the wrong type")
    return value


def _texts(values: Any) -> list[str]:
    return [_typed(each, str) for each in _typed(values, list)]


def _moment(text: str | None) -> datetime | None:
    return None if text is None else checked_moment("a time", datetime.fromisoformat(text))


def _message_or_none(fields: dict[str, Any] | None) -> Message | None:
    return None if fields is None else _message(fields)


def _message(fields: dict[str, Any]) -> Message:
    fields = {**fields, "reply_by": _moment(fields.get("reply_by"))}
    foreign, trace = fields.pop("foreign", False), fields.pop("trace", None)
    message = with_trace(Message(**fields), trace and {name: str(value) for name, value in trace.items()})
    return as_foreign(message) if foreign else message


def _message_fields(message: Message) -> dict[str, Any]:
    fields: dict[str, Any] = {"performative": message.performative, **message_fields(message)}
    if message.trace is not None:
        fields["trace"] = message.trace
    return {**fields, "foreign": True} if is_foreign(message) else fields


def _plain(value: Message | datetime) -> object:
    return value.isoformat() if isinstance(value, datetime) else _message_fields(value)


_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain)
