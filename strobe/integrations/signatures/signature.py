"""A tool's name, description and types."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from strobe.integrations.signatures import functions, results
from strobe.integrations.signatures.types import ANY, Type, type_of

if TYPE_CHECKING:
    from strobe.integrations.signatures.annotations import Annotation

# What a JSON schema of parameters takes for something else.
BEYOND_JSON = frozenset(["Decimal", "Fraction", "complex", "dict"])


@dataclass(frozen=True, eq=False)
class Signature:
    """`parameters` and `result` are JSON schemas. Keep a signature from call to call, since it reads them once.

    With the `function` that they were made from, its annotations add what they cannot say, such as that a result is a
    Decimal. `wrappers` are generic classes in which it may return its result, and which the adapter takes off.
    """

    name: str
    description: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    result: Mapping[str, Any] | None = None
    function: Callable[..., Any] | None = None
    wrappers: Collection[Any] = ()

    @cached_property
    def takes(self) -> Type:
        """A record, with a field for each parameter."""
        found = type_of(self.parameters).choices() or [ANY]
        if (record := found[0]).kind != "record" or len(found) > 1:
            return Type("record", record.parts[1:] or [ANY] * bool(self.parameters))
        exact = self._annotated_parameters(record)
        fields = {
            name: replace(each, type=exact[name])
            if name in exact and any(one.kind in BEYOND_JSON for one in exact[name].reachable())
            else each
            for name, each in record.fields.items()
        }
        return replace(record, fields=fields)

    @cached_property
    def gives(self) -> Type:
        return type_of(self.result) if self._returns is None else self._returns.given

    def converted(self, result: Any) -> Any:
        """Returns the result as plain data of the type that `gives` announces."""
        return converted(result, self.gives, self._returns)

    @cached_property
    def _returns(self) -> "Annotation | None":
        found = self.function and functions.result_annotation(self.function, self.wrappers)
        return found if found and found.given.kind != "Any" else None

    def _annotated_parameters(self, record: Type) -> dict[str, Type]:
        if self.function is None or (signature := functions.signature_of(self.function)) is None:
            return {}
        written = signature.parameters
        # Frameworks take the fields of a lone model for the parameters.
        is_model = not record.fields.keys() <= written.keys()
        found = {}
        for name in list(written)[-1:] if is_model else record.fields:
            annotation = functions.annotation_of(self.function, written[name].annotation)
            if annotation is not None and written[name].kind != written[name].VAR_POSITIONAL:
                found[name] = annotation.taken
        if is_model:
            return {key: x.type for each in found.values() for one in each.choices() for key, x in one.fields.items()}
        return found


def converted(result: Any, wanted: Type, annotation: "Annotation | None") -> Any:
    if results.fits(data := results.plain(result), wanted) or results.fits(
        data := results.conformed(data, wanted), wanted
    ):
        return data
    if annotation is not None:
        dumped = results.conformed(results.plain(annotation.dumped(result)), wanted)
        return dumped if results.fits(dumped, wanted) else data
    return data
