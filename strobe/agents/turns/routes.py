"""Which procedure of the library takes a message, by its performative and its language."""

from strobe._core import MessageTurn, Route
from strobe.agents.languages import as_heard, in_language
from strobe.agents.replies import NOTICES, objection
from strobe.agents.turns.jobs import Work
from strobe.agents.turns.turn import take_turn
from strobe.values import Symbol

ROUTES = {
    "assertion": Route("%receive-assertion", "ack", True),
    "request": Route("%receive-expression", "answer", False),
    "order": Route("%receive-expression", "executed", True),
}
OTHER_ROUTE = Route("%receive", "answer", True)
# For an agent that has `knowledge`.
PROLOG_ROUTES = {
    "assertion": Route("%receive-prolog", "ack", True),
    "query-if": Route("%receive-prolog", "inform", False),
    "query-ref": Route("%receive-prolog", "inform", False),
}


def take_other_language(turn: MessageTurn) -> Work:
    """For an agent without a handler, and content that is not in its language."""
    message, definition = turn.message, turn.agent.definition
    language = (message.language or "").lower()
    if message.performative in NOTICES and language in ("scheme", "python"):
        # The evaluator hears the replies of agents of either language.
        content, is_readable = as_heard(message, definition.language)
        if is_readable:
            turn.message = message if definition.language == "python" else in_language(message, content, "scheme")
            return take_turn(turn, OTHER_ROUTE)
    if not (definition.speaks_prolog and language == "prolog"):
        return turn.refusal(objection(message, "not-understood", "unknown-language", message.language or ""))
    if (route := PROLOG_ROUTES.get(message.performative)) is None:
        return turn.refusal(objection(message, "not-understood", "not-supported", Symbol(message.performative)))
    return take_turn(turn, route)
