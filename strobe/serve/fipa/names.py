"""FIPA's names ignore case and an agent's do not, so the server gives the agent one spelling of each."""

from collections.abc import Iterable, Iterator

from strobe.agents.message import Message, message_fields
from strobe.agents.policy import NameSet


def folded(name: str) -> str:
    """Returns the form in which names are compared. Unlike `casefold` and like JADE, it tells "ß" from "ss"."""
    return name.lower()


def spelled_as(name: str, spellings: Iterable[str]) -> str | None:
    """Returns `name` if it is among `spellings`, or else the first that differs from it only in case, or else None."""
    matches = [each for each in spellings if folded(each) == folded(name)]
    return name if name in matches else next(iter(matches), None)


def readdressed(message: Message, sender: str | None, receiver: str, **changes: object) -> Message:
    """Returns a copy of `message` from `sender` to `receiver`, with `changes` in place of those parameters."""
    fields = {**message_fields(message), **changes, "sender": sender, "receiver": receiver, "receivers": None}
    return Message(message.performative, **fields)


class Spellings:
    """The spelling of each partner: that of its conversation, or else the operator's, or else its own."""

    def __init__(self, configured: Iterable[str], in_use: Iterable[str]) -> None:
        self._configured: dict[str, str] = {}
        self.configure(configured)
        # A store may hold conversations whose names differ only in case. Each is found by its exact name.
        self._in_use: dict[str, list[str]] = {}
        for name in in_use:
            self.add(name)

    def configure(self, names: Iterable[str]) -> None:
        for name in names:
            self._configured.setdefault(folded(name), name)

    def of(self, name: str) -> str:
        return spelled_as(name, self._in_use.get(folded(name), ())) or self._configured.get(folded(name), name)

    def add(self, name: str) -> None:
        if name not in (spellings := self._in_use.setdefault(folded(name), [])):
            spellings.append(name)

    def remove(self, name: str) -> None:
        if others := [each for each in self._in_use.pop(folded(name), ()) if each != name]:
            self._in_use[folded(name)] = others


class Reach(NameSet):
    """The names that a conversation may address, in any case."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)

    def of(self, partner: str) -> "Reach":
        """Returns the reach of the conversation with `partner`, which includes that partner."""
        return Reach([partner, *self._names])

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and spelled_as(name, self._names) is not None

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)
