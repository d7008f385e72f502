"""The type of a value as a guest has it, read from a JSON schema."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any
from uuid import UUID

# The kinds of type that have no parts. Each is named after its class.
SCALARS: dict[str, type] = {
    "None": type(None),
    **{each.__name__: each for each in (bool, int, float, complex, str, bytes, Decimal, Fraction)},
    **{each.__name__: each for each in (date, datetime, time, timedelta, UUID)},
}
# The kinds that hold any number of items of one type.
COLLECTIONS: dict[str, type] = {each.__name__: each for each in (list, tuple, set, frozenset)}
JSON_KINDS = {"null": "None", "boolean": "bool", "integer": "int", "number": "float"}
# Some of these are only in the schemas that annotations.py makes.
FORMATS = {
    "binary": "bytes",
    "complex": "complex",
    "date": "date",
    "date-time": "datetime",
    "decimal": "Decimal",
    "duration": "timedelta",
    "fraction": "Fraction",
    "time": "time",
    **{f"uuid{version}": "UUID" for version in ("", *"1345678")},
}
CONSTRAINTS = (
    "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern",
    "minItems", "maxItems", "format",
)  # fmt: skip
NO_DEFAULT: Any = object()


@dataclass(eq=False)
class Type:
    """Types may refer to each other in a circle.

    The `kind` is one of SCALARS or COLLECTIONS; "Any"; "object", for what is no data; "literal", with `values`;
    "union", of its `parts`; "row", a tuple of its `parts`; "dict", whose `parts` are a key and a value; or "record",
    a dict with `fields`, whose one part, if it has one, is the type of its other values.
    """

    kind: str = "Any"
    parts: list["Type"] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)
    fields: dict[str, "Field"] = field(default_factory=dict)
    name: str = ""
    description: str = ""

    def choices(self) -> list["Type"]:
        """Returns the members of a union, and of the unions in it; or else the type itself."""
        if self.kind != "union":
            return [self]
        return [each for each in self._reached(only="union") if each.kind != "union"]

    def reachable(self) -> Iterator["Type"]:
        return self._reached(only=None)

    def _reached(self, only: str | None) -> Iterator["Type"]:
        seen, waiting = set(), [self]
        while waiting:
            if (each := waiting.pop()) not in seen:
                seen.add(each)
                yield each
                if only in (None, each.kind):
                    waiting += reversed([*each.parts, *[one.type for one in each.fields.values()]])


@dataclass(eq=False)
class Field:
    type: Type
    is_required: bool = True
    default: Any = NO_DEFAULT
    description: str = ""


ANY, STRING = Type(), Type("str")


def type_of(schema: Mapping[str, Any] | None, root: Mapping[str, Any] | None = None) -> Type:
    """Reads a schema, whose references are to places in `root` or else in itself. What it cannot read is Any."""
    return _Reader(root or schema).read(schema)


def union_of(types: list[Type]) -> Type:
    return types[0] if len(types) == 1 else Type("union", types) if types else ANY


class _Reader:
    def __init__(self, root: object) -> None:
        self._root = root
        self._made: dict[int, tuple[object, Type]] = {}  # each with its schema, whose id must not be used again

    def read(self, schema: Any, name: str = "") -> Type:
        if not isinstance(schema, Mapping):
            return ANY
        if id(schema) not in self._made:
            self._made[id(schema)] = schema, Type(name=str(schema.get("title", name)))
            self._fill(self._made[id(schema)][1], schema)
        return self._made[id(schema)][1]

    def _fill(self, made: Type, schema: Mapping[str, Any]) -> None:
        named = schema.get("type", "object" if "properties" in schema else None)
        members = schema.get("anyOf") or schema.get("oneOf") or ()
        if isinstance(reference := schema.get("$ref"), str):
            made.kind, made.parts = "union", [self.read(self._at(reference), reference.rpartition("/")[2])]
        elif "const" in schema or schema.get("enum"):
            made.kind, made.values = "literal", [schema["const"]] if "const" in schema else list(schema["enum"])
        elif members and "properties" not in schema:
            made.kind, made.parts = "union", [self.read(each, made.name) for each in members]
        elif len(schema.get("allOf", ())) == 1 and "properties" not in schema:
            made.kind, made.parts = "union", [self.read(schema["allOf"][0], made.name)]
        elif isinstance(named, list) and named:
            made.kind, made.parts = "union", [self.read({**schema, "type": each}, made.name) for each in named]
        elif named == "string":
            made.kind = FORMATS.get(schema.get("format", ""), "str")
        elif named == "array":
            self._fill_array(made, schema)
        elif named == "object":
            self._fill_object(made, schema)
        elif isinstance(named, str):
            made.kind = JSON_KINDS.get(named, "Any")
        elif schema.get("format") == "opaque":
            made.kind = "object"

    def _fill_array(self, made: Type, schema: Mapping[str, Any]) -> None:
        first = schema.get("prefixItems", ())
        if len(first) == schema.get("maxItems") == schema.get("minItems"):
            made.kind, made.parts = "row", [self.read(each) for each in first]
        else:
            made.kind = schema["format"] if schema.get("format") in COLLECTIONS else "list"
            made.parts = [ANY if first else self.read(schema.get("items"), made.name)]

    def _fill_object(self, made: Type, schema: Mapping[str, Any]) -> None:
        others = schema.get("additionalProperties")
        if "properties" in schema and (schema["properties"] or not others):
            made.kind, made.description = "record", str(schema.get("description") or "")
            made.parts = [self.read(others)] if others else []
            for name, each in schema["properties"].items():
                notes = each if isinstance(each, Mapping) else {}
                is_required = name in (schema.get("required") or ())
                default = notes.get("default", NO_DEFAULT)
                made.fields[name] = Field(self.read(each, name), is_required, default, _description(notes))
            return
        made.kind, value = "dict", self.read(others)
        if (keys := schema.get("x-keys")) is not None:
            made.parts = [self.read(keys), value]
        else:
            # A schema that says nothing of the values is also that of a bare `dict`, whose keys may be anything.
            made.parts = [ANY if value is ANY else STRING, value]

    def _at(self, reference: str) -> object:
        found = self._root
        for step in reference.split("/")[1:]:
            found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, Mapping) else None
        return found if reference.startswith("#") else None


def _description(schema: Mapping[str, Any]) -> str:
    """Returns a field's description, with the constraints that its type does not show."""
    members = [each for each in (schema, *schema.get("anyOf", ())) if isinstance(each, Mapping)]
    found = {key: each[key] for each in members if "prefixItems" not in each for key in CONSTRAINTS if key in each}
    if found.get("format") in (*FORMATS, *COLLECTIONS, "opaque"):
        del found["format"]
    constraints = ", ".join(f"{key} {value}" for key, value in found.items())
    return " ".join(f"{schema.get('description') or ''} {f'({constraints})' if constraints else ''}".split())
