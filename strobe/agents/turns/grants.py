"""The host functions through which the library reaches the society. Each finds the turn that called it."""

from strobe._core import running_turn
from strobe.agents.definition import parts_of
from strobe.agents.turns import conversations, handlers, protocol_grants, questions, shared
from strobe.values import Symbol


def _partners() -> list[Symbol]:
    if (turn := running_turn()) is None:
        return []
    reach = turn.agent.definition.reach.of(turn.partner) or ()
    others = [parts_of(key)[0] for key in conversations.listing(turn.kernel, turn.agent)] if reach == "all" else reach
    return [Symbol(name) for name in dict.fromkeys([turn.partner, *others])]


# Stored conversations refer to these by name.
LIBRARY_GRANTS: dict[str, object] = {
    "%agent-partners": _partners,
    "%agent-handler": handlers.call_handler,
    "%agent-pose": questions.pose,
    "%agent-hold": shared.hold,
    "%agent-read": shared.read,
    "%agent-write": shared.write,
    "%agent-hold-for-python": shared.hold_for_handler,
    "%protocol-host": protocol_grants.serve_guest,
}
