"""Python's annotations, by way of pydantic. They say more than its JSON schemas, to which a Decimal is a string."""

import warnings
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from strobe.integrations.signatures.types import ANY, COLLECTIONS, Type, type_of

Schema = dict[str, Any]
MOST_FAULTS = 10


class Annotation:
    """One that pydantic cannot use is as good as Any."""

    def __init__(self, annotation: Any) -> None:
        # Inside a tuple, because a model's own adapter takes no configuration.
        self._adapter: TypeAdapter[Any] = TypeAdapter(tuple[Any])
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            adapter = TypeAdapter(tuple[annotation], config=ConfigDict(arbitrary_types_allowed=True))
            adapter.rebuild(raise_errors=True)
            self._adapter = adapter

    @staticmethod
    def of(annotation: Any) -> "Annotation":
        try:
            hash(annotation)
        except TypeError:
            return Annotation(annotation)
        return _cached(annotation)

    @cached_property
    def taken(self) -> Type:
        """The type of what a guest may pass for it."""
        return self._type("validation")

    @cached_property
    def given(self) -> Type:
        """The type of what a guest gets for it."""
        return self._type("serialization")

    def validated(self, value: Any) -> Any:
        """Raises a ValidationError, whose places all begin with 0."""
        return self._adapter.validate_python((value,))[0]

    def dumped(self, value: Any) -> Any:
        """Applies the aliases and serializers that only the annotation knows of."""
        with suppress(TypeError, ValueError):
            return self._adapter.dump_python((value,), by_alias=True, warnings=False)[0]
        return value

    def _type(self, mode: JsonSchemaMode) -> Type:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            schema = self._adapter.json_schema(mode=mode, schema_generator=_AsInPython)
            return type_of(schema["prefixItems"][0], schema)
        return ANY


@lru_cache(maxsize=1024)
def _cached(annotation: Hashable) -> Annotation:
    return Annotation(annotation)


def faults_of(error: ValidationError, name: str | None = None) -> str:
    """Says what is wrong with the arguments or, after `Annotation.validated`, with the one of that name."""
    faults = [
        f"{'.'.join(map(str, each['loc'] if name is None else (name, *each['loc'][1:])))}: {each['msg']}"
        for each in error.errors(include_input=False)[:MOST_FAULTS]
    ]
    return "; ".join(faults)


class _AsInPython(GenerateJsonSchema):
    """Describes the values of pydantic's Python mode."""

    def decimal_schema(self, schema: Any) -> Schema:
        bounds = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
        return {
            "type": "string",
            "format": "decimal",
            **{bounds[key]: str(schema[key]) for key in bounds if key in schema},
        }

    def fraction_schema(self, schema: Any) -> Schema:
        return {"type": "string", "format": "fraction"}

    def complex_schema(self, schema: Any) -> Schema:
        return {"type": "string", "format": "complex"}

    def bytes_schema(self, schema: Any) -> Schema:
        return {"type": "string", "format": "binary"}

    def timedelta_schema(self, schema: Any) -> Schema:
        return {"type": "string", "format": "duration"}

    def tuple_schema(self, schema: Any) -> Schema:
        return {**super().tuple_schema(schema), "format": "tuple"}

    def set_schema(self, schema: Any) -> Schema:
        return self._of_hashables(super().set_schema(schema), "set")

    def frozenset_schema(self, schema: Any) -> Schema:
        return self._of_hashables(super().frozenset_schema(schema), "frozenset")

    def dict_schema(self, schema: Any) -> Schema:
        keys, values = (
            self.generate_inner(schema.get(f"{part}_schema", {"type": "any"})) for part in ("keys", "values")
        )
        keys = keys if self._is_hashable(keys) else {"type": "string"}
        return {"type": "object", "x-keys": keys, "additionalProperties": values or True}

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        return {"format": "opaque", "title": "Callable" if schema["type"] == "callable" else "object"}

    def ser_schema(self, schema: Any) -> Schema | None:
        return None if schema.get("when_used", "").startswith("json") else super().ser_schema(schema)

    def field_is_required(self, field: Any, total: bool) -> bool:
        if self.mode == "serialization" and field["type"] != "typed-dict-field":
            return field.get("serialization_exclude_if") is None
        return super().field_is_required(field, total)

    def _of_hashables(self, made: Schema, kind: str) -> Schema:
        return {**made, "format": kind if self._is_hashable(made.get("items", {})) else "list"}

    def _is_hashable(self, schema: Schema) -> bool:
        """Whether the values still are, once a model is a dict."""
        if "$ref" in schema:
            with suppress(KeyError, RuntimeError):  # one that refers to itself is not defined yet
                return "enum" in self.resolve_ref_schema(schema)
            return False
        if schema.get("type") == "object" or (
            schema.get("type") == "array" and schema.get("format") not in COLLECTIONS
        ):
            return False
        parts = [*schema.get("anyOf", ()), *schema.get("prefixItems", ()), schema.get("items")]
        return schema.get("format") != "list" and all(self._is_hashable(each) for each in parts if each)
