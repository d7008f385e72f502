"""What guest code registers and searches for: the host's side of strobe/library/directory.scm.

Properties cross as a list of [name, value] lists, or as False where none are given.
"""

from collections.abc import Callable
from typing import Any

from strobe._core import MessageTurn
from strobe.agents import management
from strobe.agents.changes import SetService
from strobe.agents.entries import Entry, Properties, Search, checked_properties, checked_search
from strobe.agents.turns.promises import count_promises, promise
from strobe.errors import ReadError

# FIPA's name for the directory, which a conversation must reach to change the agent's entries.
DIRECTORY = "df"
MAX_SERVICES = 100
MAX_NAME_LENGTH = 200


def checked_offer(service: str, pairs: Any = False) -> Properties | None:
    if not 0 < len(service) <= MAX_NAME_LENGTH:
        raise ValueError(f"a service's name has from 1 to {MAX_NAME_LENGTH} characters")
    return None if pairs is False else _properties(pairs)


def guest_search(service: str | bool, pairs: Any) -> Search:
    if service == "":
        raise ValueError("a service must not be empty")
    return checked_search(service if isinstance(service, str) else None, _properties(pairs or []))


def _properties(pairs: Any) -> Properties:
    try:
        if len(properties := dict(pairs)) < len(pairs):
            raise ValueError("a property is given twice")
        return checked_properties(properties)
    except TypeError as error:
        raise ValueError(str(error)) from None


def _register(turn: MessageTurn, service: str, pairs: Any) -> bool:
    turn.agent.definition.require_reach(turn.partner, DIRECTORY)
    properties, offered = checked_offer(service, pairs), turn.kernel.state.services.offers.get(turn.agent.name, {})
    if service.lower() not in offered and len(offered) + count_promises(turn, "register") >= MAX_SERVICES:
        raise ValueError(f"an agent has at most {MAX_SERVICES} services")
    change = SetService(turn.agent.name, service, True, properties)
    promise(turn, "register", [change], size=len(repr(properties)) if properties else 0)
    return True


def _deregister(turn: MessageTurn, service: str) -> bool:
    turn.agent.definition.require_reach(turn.partner, DIRECTORY)
    checked_offer(service)
    promise(turn, "deregister", [SetService(turn.agent.name, service, False)])
    return True


def _within_reach(turn: MessageTurn, service: str | bool, pairs: Any) -> list[Entry]:
    with turn.kernel.lock:
        entries = turn.kernel.state.services.find(guest_search(service, pairs))
    return [entry for entry in entries if turn.agent.definition.reaches(turn.partner, entry.name)]


def _find_names(turn: MessageTurn, service: str, pairs: Any) -> list[str]:
    return [entry.name for entry in _within_reach(turn, service, pairs)]


def _find_entries(turn: MessageTurn, service: str | bool, pairs: Any) -> list[list[object]]:
    return _for_guest(_within_reach(turn, service, pairs))


def _read_result(turn: MessageTurn, content: str, service: str | bool, pairs: Any) -> list[list[object]] | bool:
    try:
        return _for_guest(management.read_result(content, guest_search(service, pairs)))
    except ReadError:
        return False


def _for_guest(entries: list[Entry]) -> list[list[object]]:
    return [[name, service, [list(pair) for pair in properties.items()]] for name, service, properties in entries]


OPERATIONS: dict[str, Callable[..., object]] = {
    "register-service": _register,
    "deregister-service": _deregister,
    "find-service": _find_names,
    "find-entries": _find_entries,
    "read-directory-result": _read_result,
}
