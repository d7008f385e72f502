"""The host functions through which the library reaches the society. Each finds the turn that called it."""

from functools import partial
from typing import TextIO

from strobe._core import running_turn
from strobe.agents.clock import Clock
from strobe.agents.definition import parts_of
from strobe.agents.languages import common_language
from strobe.agents.turns import conversations, handlers, protocol_grants, questions, shared
from strobe.agents.turns.timer_grants import time_of_turn
from strobe.environment import clock_grants
from strobe.values import Symbol


def _partners() -> list[Symbol]:
    if (turn := running_turn()) is None:
        return []
    reach = turn.agent.definition.reach.of(turn.partner) or ()
    others = [parts_of(key)[0] for key in conversations.listing(turn.kernel, turn.agent)] if reach == "all" else reach
    return [Symbol(name) for name in dict.fromkeys([turn.partner, *others])]


def _language_for(receivers: list[str]) -> str:
    if (turn := running_turn()) is None:
        return "python"
    within_reach = [name for name in receivers if turn.agent.definition.reaches(turn.partner, name)]
    return common_language(turn.kernel.agents, within_reach, "python")


def _time_for_guest(clock: Clock) -> float:
    if (turn := running_turn()) is None or turn.kernel.state.clock is not clock:
        return clock.timestamp()
    return time_of_turn(turn)


def python_grants(clock: Clock) -> dict[str, object]:
    """What an agent that speaks Python gets besides LIBRARY_GRANTS."""
    return {"%agent-language": _language_for, **clock_grants(partial(_time_for_guest, clock))}


def output_grants(output: TextIO | None) -> dict[str, object]:
    """The grants that copy what an agent prints to `output`. They add no name, so its stored base stays the same."""
    if output is None:
        return {}
    if not callable(getattr(output, "write", None)):
        raise TypeError(f"output must be a text stream such as sys.stdout, not {output!r}")
    return {"%protocol-host": partial(protocol_grants.serve_guest, output=output)}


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
