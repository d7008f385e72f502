"""The tools and managed agents of smolagents, as a toolbox's."""

from collections.abc import Callable
from typing import Any

from strobe.errors import ApprovalRequired
from strobe.integrations.signatures.signature import Signature
from strobe.integrations.toolbox.calls import Call, Tool, ToolError

# The types of smolagents that JSON Schema has too. The others, such as "image", may be anything.
JSON_TYPES = frozenset(["string", "boolean", "integer", "number", "array", "object", "null"])


def tool_of(name: str, original: Any, finish: Callable[[Any], Any] = lambda result: result) -> Tool:
    """`original` is a tool or a managed agent. A program gets what `finish` makes of its result."""

    def invoke(call: Call) -> Any:
        try:
            return finish(original(**call.arguments))
        except ApprovalRequired:
            raise
        except Exception as error:  # As with the framework's own executor, the model is told.
            raise ToolError(f"{type(error).__name__}: {error}") from error

    inputs = original.inputs
    parameters = {
        "type": "object",
        "properties": {key: _schema(each) for key, each in inputs.items()},
        "required": [key for key, each in inputs.items() if not each.get("nullable")],
        "additionalProperties": False,
    }
    signature = Signature(name, original.description, parameters, getattr(original, "output_schema", None))
    return Tool(signature, invoke, takes_objects=True)


def _schema(described: dict[str, Any]) -> dict[str, Any]:
    kinds = [described["type"]] if isinstance(described["type"], str) else described["type"]
    return {"type": [*kinds, *["null"] * bool(described.get("nullable"))]} if JSON_TYPES.issuperset(kinds) else {}
