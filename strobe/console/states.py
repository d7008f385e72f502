"""A conversation's bindings, and what its turns changed, as plain data of a bounded size."""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from time import monotonic
from typing import Any, TypeVar

from strobe.agents.survey import Conversation
from strobe.agents.written import cut, cut_both, value_text
from strobe.environment import Environment

Item = TypeVar("Item")

MOST_NAMES = 300
MOST_IN_TIMELINE = 8
SECONDS = 2  # after which no further value or turn is begun


def bindings(state: Environment, search: str) -> dict[str, Any]:
    """Returns the names and predicates that are not the standard ones, and contain the text."""
    added, changed, _ = state.diff(Environment(language=state.language))
    names = sorted(name for name in added + changed if search.lower() in name.lower())
    shown = [{"name": cut(name), "value": cut(value_text(state, name))} for name in _some(names)]
    return {"bindings": shown, "more": len(names) - len(shown)}


def changes(old: Environment, new: Environment) -> dict[str, Any]:
    marked, shown = _marked(old, new), []
    for name, kind in _some(marked):
        before, after = cut_both(
            "" if kind == "added" else value_text(old, name), "" if kind == "removed" else value_text(new, name)
        )
        shown.append({"name": cut(name), "kind": kind, "before": before, "after": after})
    return {"names": shown, "more": len(marked) - len(shown)}


def changed_names(conversation: Conversation) -> dict[int, Any]:
    """Returns, by number, a few of the names that each of the latest turns changed."""
    found, new = {}, conversation.detached(conversation.numbers[-1])
    for number in _some(reversed(conversation.numbers[1:])):
        marked = _marked(old := conversation.detached(number - 1), new)
        shown = [{"name": cut(name), "kind": kind} for name, kind in marked[:MOST_IN_TIMELINE]]
        found[number], new = {"names": shown, "more": len(marked) - len(shown)}, old
    return found


def _marked(old: Environment, new: Environment) -> list[tuple[str, str]]:
    kinds = zip(("added", "changed", "removed"), new.diff(old), strict=True)
    return [(name, kind) for kind, names in kinds for name in names]


def _some(items: Iterable[Item]) -> Iterator[Item]:
    deadline = monotonic() + SECONDS
    return takewhile(lambda _: monotonic() < deadline, islice(items, MOST_NAMES))
