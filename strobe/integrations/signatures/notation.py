"""What the two languages' descriptions of tools share: the names of records, each of which is described once."""

import re
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

from strobe.integrations.signatures import results
from strobe.integrations.signatures.types import NO_DEFAULT, SCALARS, Field, Type

LONGEST_DEFAULT = 200


class Parameter(NamedTuple):
    """One of a granted function's."""

    name: str
    kind: int  # as `inspect.Parameter` has it
    field: Field
    is_typed: bool


class Notation:
    """Writes the types of one description."""

    # The names that no record may take.
    RESERVED: ClassVar[frozenset[str]] = frozenset(
        [*SCALARS, "Any", "Callable", "False", "Literal", "NotRequired", "True", "TypedDict"]
    )

    # What stands above the records that granted functions take and give.
    HEADING: ClassVar[str]

    def __init__(self) -> None:
        self._names: dict[str, str] = {}  # by a record's outline
        self._known: dict[Type, str] = {}
        self._unwritten: list[tuple[str, Type]] = []
        self._open: list[Type] = []

    def type(self, wanted: Type) -> str:
        if wanted.kind == "record":
            return self._name(wanted)
        if wanted in self._open:
            return self._written(Type())
        self._open.append(wanted)
        try:
            return self._written(wanted)
        finally:
            self._open.pop()

    def records(self) -> list[str]:
        """Returns the definitions of the records that have been named so far, and of those in them."""
        found = []
        while self._unwritten:
            found.append(self._record(*self._unwritten.pop(0)))
        return found

    def default(self, field: Field) -> str | None:
        """Returns None if the field has no default that is short plain data."""
        if field.default is NO_DEFAULT:
            return None
        value = results.conformed(results.plain(field.default), field.type)
        return text if results.is_data(value) and len(text := self._value(value)) <= LONGEST_DEFAULT else None

    def grant(self, name: str, parameters: list[Parameter] | None, gives: Type | None, function: Any) -> str:
        """Returns how a granted function is called. What it does not say of itself is None."""
        raise NotImplementedError

    def _written(self, wanted: Type) -> str:
        raise NotImplementedError

    def _record(self, name: str, record: Type) -> str:
        raise NotImplementedError

    def _value(self, value: object) -> str:
        raise NotImplementedError

    def _name(self, record: Type) -> str:
        if record not in self._known:
            if (outline := _outline(record)) not in self._names:
                stem = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z][A-Za-z0-9]*", record.name))
                name, count = (stem := stem or "Object"), 1
                while name in self.RESERVED or name in self._names.values():
                    name = f"{stem}{(count := count + 1)}"
                self._names[outline] = name
                self._unwritten.append((name, record))
            self._known[record] = self._names[outline]
        return self._known[record]


def distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def _outline(record: Type) -> str:
    """Returns a text that is the same for two records only if one description is true of both."""
    numbers = {each: number for number, each in enumerate(record.reachable())}
    parts = [
        (
            each.kind,
            each.values,
            [numbers[part] for part in each.parts],
            [(name, numbers[one.type], one.is_required, one.description) for name, one in each.fields.items()],
        )
        for each in numbers
    ]
    return repr([record.name, parts])
