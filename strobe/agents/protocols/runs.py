"""Makes a run from the arguments of the call that starts a protocol, in Python or in Scheme."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from strobe.agents.arguments import checked_duration
from strobe.agents.message import Message, assemble, checked_name
from strobe.agents.model import Run
from strobe.agents.state.ledger import Ledger

DEFAULT_DEADLINE = 30.0


def new_run(
    ledger: Ledger,
    protocol: str,
    initiator: str,
    participants: Iterable[str],
    content: str,
    deadline: float | timedelta = DEFAULT_DEADLINE,
    result_deadline: float | timedelta | None = None,
    language: str | None = "scheme",
    ontology: str | None = None,
    origin: Message | None = None,
) -> Run:
    """A run that is checked and has not started."""
    initiator = checked_name("the initiator's name", initiator)
    states = {checked_name("a participant's name", name): "start" for name in participants}
    if not isinstance(content, str):
        raise TypeError(f"the content of a message is text, not {type(content).__name__}")
    deadline = _checked_seconds("deadline", deadline)
    result_deadline = deadline if result_deadline is None else _checked_seconds("result_deadline", result_deadline)
    conversation_id = ledger.new_conversation_id(initiator)
    parameters: dict[str, Any] = {"protocol": protocol, "conversation_id": conversation_id}
    for name, value in (("language", language), ("ontology", ontology)):
        if value is not None:
            parameters[name] = checked_name(name, value)
    if origin is not None and origin.priority is not None:
        parameters["priority"] = origin.priority
    return Run(conversation_id, protocol, initiator, content, parameters, deadline, result_deadline, states, origin)


def opening_messages(run: Run, performative: str) -> list[Message]:
    """Messages like those that start the run, for which the queue must have room."""
    return [assemble(performative, run.initiator, name, run.content, None) for name in run.states]


def _checked_seconds(role: str, duration: float | timedelta) -> float:
    if not (checked := checked_duration(role, duration)):
        raise ValueError(f"{role} must be more than 0 seconds")
    return checked.total_seconds()
