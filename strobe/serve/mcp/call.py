"""One call of a tool, as the SDK gives it."""

from typing import Any, NamedTuple

from mcp.server.context import ServerRequestContext
from mcp.types import CallToolRequestParams

from strobe.integrations.conversations import ANONYMOUS
from strobe.serve.gate import CALLER

Context = ServerRequestContext[Any, Any]


class Call(NamedTuple):
    context: Context
    params: CallToolRequestParams
    caller: str


def caller_of(context: Context) -> str:
    return ANONYMOUS if context.request is None else str(context.request.scope[CALLER])
