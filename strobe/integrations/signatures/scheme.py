"""Tools as a model is shown them in Scheme: how each is called, and the types of its arguments and result."""

import json
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from functools import cache
from inspect import Parameter as Kind
from typing import Any

from strobe.agents.message import write_content
from strobe.environment import Environment
from strobe.errors import EvalError
from strobe.integrations.signatures import functions, results
from strobe.integrations.signatures.notation import Notation, Parameter, distinct, one_line
from strobe.integrations.signatures.signature import Signature
from strobe.integrations.signatures.types import Field, Type
from strobe.values import Symbol

WORDS = {
    "Any": "any",
    "object": "any",
    "None": "null",
    "bool": "boolean",
    "int": "integer",
    "float": "real",
    "complex": "complex",
    "str": "string",
    "bytes": "bytevector",
    "Decimal": "exact-number",
    "Fraction": "exact-number",
    "date": "iso-date-string",
    "datetime": "iso-datetime-string",
    "time": "iso-time-string",
    "timedelta": "iso-duration-string",
    "UUID": "uuid-string",
}


def identifiers(names: Iterable[str]) -> dict[str, str]:
    """No program could do without `define` or `if`, and the names that start with % are the adapter's own."""
    return {name: f"{name.lstrip('%')}-tool" if _is_keyword(name) or name[:1] == "%" else name for name in names}


def call(name: str, parameters: Iterable[str], summary: str | None = None) -> str:
    return f"({' '.join([name, *parameters])})" + (f" ; {one_line(summary)}" if summary else "")


def usage(name: str, signature: Signature, summary: str | None = None) -> str:
    written = [key if each.is_required else f"[{key}]" for key, each in signature.takes.fields.items()]
    return call(write_content(Symbol(name)), [*written, *["['name: value ...]"] * len(signature.takes.parts)], summary)


class Scheme(Notation):
    def stub(self, name: str, signature: Signature) -> str:
        lines = [self._field(key, each) for key, each in signature.takes.fields.items()]
        return "\n  ".join([usage(name, signature, signature.description), *lines, f"=> {self.type(signature.gives)}"])

    def _field(self, label: str, field: Field) -> str:
        default = None if field.is_required else self.default(field)
        line = f"{label}: {self.type(field.type)}" + (f" = {default}" if default else "")
        return f"{line} ; {field.description}" if field.description else line

    def _written(self, wanted: Type) -> str:
        if wanted.kind in WORDS:
            return WORDS[wanted.kind]
        if wanted.kind in ("literal", "union"):
            found = distinct([*map(self._value, wanted.values), *map(self.type, wanted.parts and wanted.choices())])
            return call("or", found) if len(found) > 1 else "".join(found) or "any"
        parts = list(map(self.type, wanted.parts))
        if wanted.kind == "dict":
            return call("hash-table-of", [parts[0].replace("(list", "(vector"), parts[1]])
        return call("list" if wanted.kind == "row" else "list-of", parts)

    def _record(self, name: str, record: Type) -> str:
        lines = [f"{name} is a hash table:" + (f" ; {one_line(record.description)}" if record.description else "")]
        for key, each in record.fields.items():
            written = json.dumps(key, ensure_ascii=False)
            lines.append(self._field(written if each.is_required else f"[{written}]", each))
        return "\n  ".join([*lines, *[f"any other key: {self.type(each)}" for each in record.parts]])

    def _value(self, value: object) -> str:
        match value := results.for_scheme(value):
            case None:
                return "null"
            case Decimal() if value.is_finite():
                return str(Fraction(value))
        return write_content(value)


class GrantedScheme(Scheme):
    """Granted functions, whose tuples and dates cross as they do from any host function."""

    HEADING = '; Read these with (hash-table-ref table "key"), and write one as an association list:'
    KEPT = frozenset([tuple, date, datetime])

    def grant(self, name: str, parameters: list[Parameter] | None, gives: Type | None, function: Any) -> str:
        written = ["..."] if parameters is None else map(_parameter, parameters)
        lines = [self._field(each.name, each.field) for each in parameters or () if each.is_typed]
        result = [] if gives is None else [f"=> {self.type(gives)}"]
        return "\n  ".join([call(name, written, functions.summary_of(function)), *lines, *result])

    def _written(self, wanted: Type) -> str:
        if wanted.kind in ("date", "datetime"):
            return "date"
        if wanted.kind in ("row", "tuple"):
            return call("vector" if wanted.kind == "row" else "vector-of", map(self.type, wanted.parts))
        return super()._written(wanted)


def _parameter(parameter: Parameter) -> str:
    name, kind = parameter.name, parameter.kind
    if kind in (Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD):
        return f"{name} ..." if kind == Kind.VAR_POSITIONAL else "['name: value ...]"
    written = f"'{name}: {name}" if kind == Kind.KEYWORD_ONLY else name
    return written if parameter.field.is_required else f"[{written}]"


@cache
def _is_keyword(name: str) -> bool:
    standard = Environment()
    try:
        standard.eval(write_content(Symbol(name)))
    except EvalError:
        return name in standard.names()
    return False
