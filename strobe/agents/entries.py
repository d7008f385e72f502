"""An entry of a directory, and the properties that it is searched by."""

from collections.abc import Iterable, Mapping
from math import isfinite
from typing import NamedTuple, TypeAlias

from strobe.agents.message import checked_name

Scalar: TypeAlias = str | int | float | bool
Properties: TypeAlias = Mapping[str, Scalar | list[Scalar]]
# Each property's name with each of its values, in the form in which they are compared.
Terms: TypeAlias = frozenset[tuple[str, str]]

MAX_VALUES = 32
MAX_TEXT_LENGTH = 500


class Entry(NamedTuple):
    name: str
    service: str
    properties: Properties


class Search(NamedTuple):
    """A service, or None for any, and the values that an entry must have."""

    service: str | None
    properties: Properties

    def among(self, entries: Iterable[Entry]) -> list[Entry]:
        wanted = terms_of(self.properties)
        return [
            each for each in entries if self.service in (None, each.service) and wanted <= terms_of(each.properties)
        ]


def checked_service(service: str) -> str:
    return checked_name("a service", service).lower()


def checked_search(service: str | None, properties: Properties | None) -> Search:
    """The properties' names keep their case, which matters to JADE's directory."""
    values = () if properties is None else checked_properties(properties).values()
    wanted = dict(zip(properties or (), values, strict=True))
    return Search(None if service is None else checked_service(service), wanted)


def checked_properties(properties: Properties) -> Properties:
    """A copy whose names are in lower case."""
    if not isinstance(properties, Mapping):
        raise TypeError(f"properties must be a dict, not {type(properties).__name__}")
    checked: dict[str, Scalar | list[Scalar]] = {}
    count = 0
    for name, value in properties.items():
        if (name := _checked_text(checked_name("a property's name", name)).lower()) in checked:
            raise ValueError(f"the property {name!r} is given twice")
        if not (values := values_of(value)):
            raise ValueError(f"the property {name!r} has no value")
        if (count := count + len(values)) > MAX_VALUES:
            raise ValueError(f"properties have at most {MAX_VALUES} values in all")
        values = [_checked_value(name, each) for each in values]
        checked[name] = values if isinstance(value, list | tuple) else values[0]
    return checked


def copy_of(properties: Properties) -> Properties:
    return {name: list(value) if isinstance(value, list) else value for name, value in properties.items()}


def values_of(value: Scalar | list[Scalar]) -> list[Scalar]:
    return list(value) if isinstance(value, list | tuple) else [value]


def terms_of(properties: Properties) -> Terms:
    return frozenset((name.lower(), _spelling(x)) for name, value in properties.items() for x in values_of(value))


def _spelling(value: Scalar) -> str:
    """Values are compared as text that ignores case, since other platforms send numbers as text."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).lower()


def _checked_value(name: str, value: object) -> Scalar:
    if isinstance(value, str):
        return _checked_text(str.__str__(value))
    if not isinstance(value, int | float):
        kinds = "text, a number, a boolean or a list of those"
        raise TypeError(f"the property {name!r} must be {kinds}, not {type(value).__name__}")
    if not (abs(value) < 1 << 63 and isfinite(value)):
        raise ValueError(f"the property {name!r} must be finite and fit in 64 bits")
    return value if isinstance(value, bool) else int(value) if isinstance(value, int) else float(value)


def _checked_text(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"a property's name or text has at most {MAX_TEXT_LENGTH} characters")
    return text
