"""A LangChain tool among an interpreter's grants, as the host function that a program calls."""

from collections.abc import Callable
from contextlib import suppress
from inspect import Parameter, Signature
from keyword import iskeyword
from typing import Any, get_type_hints

from langchain_core.tools import BaseTool
from pydantic import BaseModel


def host_function_of(grant: object) -> object:
    """Returns any other grant as it is. The function is asynchronous if the tool has only a coroutine."""
    if not isinstance(tool := grant, BaseTool):
        return grant
    plain, coroutine = getattr(tool, "func", None), getattr(tool, "coroutine", None)
    signature = Signature(_parameters(tool), return_annotation=_result(tool, plain or coroutine))

    def named(given: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
        bound = signature.bind(*given, **keywords)
        return {**dict(zip(signature.parameters, bound.args, strict=False)), **bound.kwargs}

    def call(*given: Any, **keywords: Any) -> Any:
        return tool.invoke(named(given, keywords))

    async def call_async(*given: Any, **keywords: Any) -> Any:
        return await tool.ainvoke(named(given, keywords))

    function: Any = call_async if coroutine is not None and plain is None else call
    function.__name__, function.__doc__, function.__signature__ = tool.name, tool.description, signature
    return function


def _parameters(tool: BaseTool) -> list[Parameter]:
    schema: Any = tool.tool_call_schema
    found: dict[str, tuple[Any, Any]] = {}  # a default and an annotation for each name
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        whole: Any = tool.get_input_schema()
        if injected := sorted(whole.model_fields.keys() - schema.model_fields.keys()):
            raise TypeError(f"a program cannot call the tool {tool.name}, whose {injected[0]} only a ToolNode supplies")
        for name, field in schema.model_fields.items():
            default = Parameter.empty if field.is_required() else field.get_default(call_default_factory=True)
            found[name] = default, field.annotation
    else:
        required = (schema if isinstance(schema, dict) else schema.schema()).get("required", ())
        for name, described in tool.args.items():
            found[name] = Parameter.empty if name in required else described.get("default"), Parameter.empty
    if any(iskeyword(name) or not name.isidentifier() for name in found):
        return [Parameter("arguments", Parameter.VAR_KEYWORD)]
    in_order = sorted(found.items(), key=lambda each: each[1][0] is not Parameter.empty)
    return [
        Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=annotation)
        for name, (default, annotation) in in_order
    ]


def _result(tool: BaseTool, function: Callable[..., Any] | None) -> Any:
    # A tool that handles its errors gives their text in place of its result.
    if function is not None and tool.response_format == "content" and not tool.handle_tool_error:
        with suppress(Exception):
            return get_type_hints(function, include_extras=True)["return"]
    return Signature.empty
