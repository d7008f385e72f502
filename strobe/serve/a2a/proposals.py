"""A proposal as the message of a task that requires input, and the decisions in a client's answer to it."""

import json
import math
import re
from typing import Any
from uuid import uuid4

from a2a import types

from strobe.agents.host import approvals_in
from strobe.agents.model import Waiting
from strobe.errors import ReadError
from strobe.integrations.output import encodable
from strobe.serve.a2a.messages import AGENT, FIRST_INEXACT, exact
from strobe.serve.approvals import Decisions, account_of, calls_of, listing_of

TASK_PREFIX = "approval-"
HOW_TO_ANSWER = (
    'Answer in this task with "yes", "no" or "no: REASON", or with the data part '
    '{"decisions": {ID: true, false or "REASON"}}.'
)
YES = re.compile(r"(yes|y|ok|approved?|accept(ed)?)[.!]?", re.IGNORECASE | re.ASCII)
NO = re.compile(r"(?:no|n|deny|denied|reject|rejected)(?:[.!]|\s*[:,]\s*(.*))?", re.IGNORECASE | re.ASCII | re.DOTALL)
# Protobuf refuses messages that are nested a hundred deep, and each level of data is three of its own.
DEEPEST = 20


def task_id_of(waiting: Waiting) -> str:
    return TASK_PREFIX + waiting.ticket


def state_of(waiting: Waiting) -> types.TaskState:
    return types.TaskState.TASK_STATE_FAILED if waiting.cut_short else types.TaskState.TASK_STATE_INPUT_REQUIRED


def write_proposal(waiting: Waiting, remark: str = "") -> types.Message:
    proposal = waiting.proposal
    message = types.Message(
        role=AGENT, message_id=proposal.reply_with, context_id=proposal.conversation_id, task_id=task_id_of(waiting)
    )
    if waiting.cut_short:
        message.message_id = f"{proposal.reply_with}-cut-short"
        message.parts.add(text=account_of(waiting))
        return message
    if remark:
        message.message_id = str(uuid4())
    message.parts.add(text=f"{remark}The program is waiting for approval of:\n{listing_of(proposal)}\n{HOW_TO_ANSWER}")
    calls = [_for_protobuf(vars(each), DEEPEST) for each in approvals_in(proposal)]
    message.parts.add(media_type="application/json").data.struct_value.update({"approvals": calls})
    return message


def read_decisions(incoming: types.Message, waiting: Waiting) -> Decisions | None:
    """Returns None unless the answer is clear, and all of it is about the calls that are waiting now."""
    ids = list(calls_of(waiting.proposal))
    kinds = [part.WhichOneof("content") for part in incoming.parts]
    verdict = _verdict("\n".join([part.text for part in incoming.parts]).strip())
    if set(kinds) == {"text"}:
        return None if verdict is None else dict.fromkeys(ids, verdict)
    if [kind for kind in kinds if kind != "text"] != ["data"]:
        return None
    try:
        decisions = _in_data(exact(incoming.parts[kinds.index("data")].data), ids)
    except ReadError:
        return None
    # Text beside the data is a remark, but it must not say the opposite.
    if decisions and verdict is not None and any((each is True) != (verdict is True) for each in decisions.values()):
        return None
    return decisions


def _in_data(data: object, ids: list[str]) -> Decisions | None:
    if not isinstance(data, dict):
        return None
    decisions = data["decisions"] if data.keys() == {"decisions"} else data
    if not (isinstance(decisions, dict) and decisions and decisions.keys() <= set(ids)):
        return None
    for each in decisions.values():
        # Text is the reason for a denial, which "true" is not meant to be.
        if not isinstance(each, bool | str) or (isinstance(each, str) and (each == "true" or YES.fullmatch(each))):
            return None
    return decisions


def _verdict(text: str) -> bool | str | None:
    if YES.fullmatch(text):
        return True
    return None if (found := NO.fullmatch(text)) is None else found[1] or False


def _for_protobuf(value: Any, depth: int) -> Any:
    """What a data part could not hold exactly becomes text."""
    match value:
        case str():
            return encodable(value)
        case int() if abs(value) >= FIRST_INEXACT:
            return str(value)
        case float() if not math.isfinite(value):
            return str(value)
        case list() | dict() if not depth:
            return json.dumps(value)
        case list():
            return [_for_protobuf(each, depth - 1) for each in value]
        case dict():
            return {encodable(name): _for_protobuf(each, depth - 1) for name, each in value.items()}
    return value
