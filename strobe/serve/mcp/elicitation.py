"""Puts a waiting program's calls to the person at the client, in a form that the model neither sees nor fills in.

Since 2026-07-28 the form is a call's result, and the client repeats the call with the answer. Before that it is a
request of the server's, which HTTP without sessions cannot carry.
"""

from hashlib import blake2b

from mcp.shared.exceptions import MCPError
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from pydantic import ValidationError

from strobe.agents.message import Message
from strobe.serve.approvals import Decisions, calls_of
from strobe.serve.mcp.call import Call

FIRST_WITH_ROUNDS = "2026-07-28"
REASON = {"type": "string", "title": "Reason", "description": "What the program is told of a denial."}


def has_rounds(call: Call) -> bool:
    return (call.context.protocol_version or "") >= FIRST_WITH_ROUNDS


def can_elicit(call: Call) -> bool:
    if (capabilities := call.context.session.client_capabilities) is None or (
        modes := capabilities.elicitation
    ) is None:
        return False
    # A client that names no mode has forms.
    return (modes.form is not None or modes.url is None) and (has_rounds(call) or call.context.session.can_send_request)


def name_of_form(proposal: Message) -> str:
    """Has a digest of the calls, since a seeded society without a store names its proposals alike after a restart."""
    digest = blake2b((proposal.content or "").encode(errors="surrogatepass"), digest_size=12).hexdigest()
    return f"{proposal.reply_with}-{digest}"


def input_required(proposal: Message) -> InputRequiredResult:
    """The state is not sealed, so it outlasts a restart. All it can name is a proposal of the caller's own."""
    name = name_of_form(proposal)
    return InputRequiredResult(input_requests={name: ElicitRequest(params=_form(proposal))}, request_state=name)


def answer_in(call: Call) -> tuple[str, object] | None:
    """If the call is a repetition, returns the name of the form that it got and any answer to that."""
    responses = call.params.input_responses
    if (name := call.params.request_state) is None and not responses:
        return None
    responses = responses or {}
    return (name := next(iter(responses)) if name is None else name), responses.get(name)


async def elicit(call: Call, proposal: Message) -> ElicitResult | None:
    """Asks by a request of the server's. Returns None if the client gives no proper answer."""
    form = _form(proposal)
    try:
        result: ElicitResult = await call.context.session.elicit_form(
            form.message, form.requested_schema, call.context.request_id
        )
    except (MCPError, ValidationError):
        return None
    return result


def decisions_in(answer: object, proposal: Message) -> Decisions | None:
    """Returns None if the form was dismissed or its answer is unclear, either of which decides nothing."""
    if not isinstance(answer, ElicitResult) or answer.action == "cancel":
        return None
    fields, content = _fields(list(calls_of(proposal))), dict(answer.content or {})
    denial = reason if isinstance(reason := content.pop("reason", None), str) and reason else False
    if answer.action == "decline":
        return dict.fromkeys(fields.values(), denial)
    if not all(field in fields and isinstance(value, bool) for field, value in content.items()):
        return None
    # A form that is accepted as it stands approves all. Otherwise a box that is left out may have been unticked.
    return {name: bool(content.get(field, not content)) or denial for field, name in fields.items()}


def _form(proposal: Message) -> ElicitRequestFormParams:
    calls = calls_of(proposal)
    boxes = {
        field: {"type": "boolean", "title": "Approve", "description": calls[name], "default": True}
        for field, name in _fields(list(calls)).items()
    }
    question = f"{proposal.sender} asks you to approve {'this call' if len(calls) == 1 else 'these calls'}:"
    return ElicitRequestFormParams(
        message="\n".join([question, *calls.values()]),
        requested_schema={"type": "object", "properties": {**boxes, "reason": REASON}},
    )


def _fields(ids: list[str]) -> dict[str, str]:
    return {"approve": ids[0]} if len(ids) == 1 else {f"approve_{number}": each for number, each in enumerate(ids, 1)}
