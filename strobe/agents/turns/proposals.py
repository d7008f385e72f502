"""The question in which a turn asks its partner to approve calls, and what the reply decides."""

import json
from typing import Any

from strobe.agents.message import Message, assemble, revised
from strobe.agents.model import Question, Waiting
from strobe.approvals import Answers, Approval, cut_short, reply_to
from strobe.errors import StrobeError

# Guests cannot give a message an ontology, so none can pass its own question off as a proposal.
ONTOLOGY = "strobe-approval"


def proposal(agent: str, partner: str, approvals: list[Approval]) -> Message:
    content = repr([vars(each) for each in approvals])
    return revised(assemble("propose", agent, partner, content, None), language="python", ontology=ONTOLOGY)


def is_proposal(question: Message) -> bool:
    return question.performative == "propose" and question.ontology == ONTOLOGY


def is_undecided(question: Question) -> bool:
    return is_proposal(question.message) and question.approved is None


def is_cut_short(question: Question) -> bool:
    """Tells whether the proposal has been decided, and no turn is taking its program to its end."""
    return question.approved is not None and not question.lock.is_held


def account_of(question: Question) -> str:
    """Returns what the partner is told of a program that was cut short."""
    return cut_short(each for each in approvals_in(question.message) if each.id in (question.approved or ()))


def waiting(question: Question) -> Waiting:
    account = account_of(question) if is_cut_short(question) else None
    return Waiting(question.message, question.serving, question.ticket, question.approved is not None, account)


def approvals_in(question: Message) -> list[Approval]:
    return [Approval(**each) for each in question.value]


def decided(question: Message, reply: Message | None) -> tuple[list[bool | str], Answers]:
    """Returns what the program goes on with. Any reply that does not clearly approve a call denies it."""
    waiting = approvals_in(question)
    decisions: dict[str, Any] = {each.id: False for each in waiting}
    if reply is not None and reply.performative == "accept-proposal":
        decisions = dict.fromkeys(decisions, True)
    elif reply is not None and reply.performative == "reject-proposal":
        decisions = dict.fromkeys(decisions, reply.content or False)
    elif reply is not None and reply.performative == "inform":
        decisions = {name: each for name, each in _mapping(reply).items() if name in decisions} or decisions
    return reply_to(waiting, decisions)


def _mapping(reply: Message) -> dict[str, bool | str]:
    """Reads a dict of decisions by id, in JSON or in the message's language."""
    try:
        found = json.loads(reply.content or "")
    except (ValueError, RecursionError):
        try:
            found = reply.value
        except StrobeError:
            return {}
    items = found.items() if isinstance(found, dict) else ()
    return {name: each if isinstance(each, bool | str) else False for name, each in items}
