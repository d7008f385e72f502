"""Lists and calls the tools. This uses the SDK's low-level server, since the list depends on who asks."""

from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.mcpserver.tools import Tool
from mcp.shared.exceptions import MCPError

from strobe.agents.agent import Agent
from strobe.agents.host import Host
from strobe.faults import log_fault
from strobe.integrations.tracing import incoming, trace_in
from strobe.serve import handlers
from strobe.serve.mcp.call import Call, Context, caller_of
from strobe.serve.mcp.descriptions import DESCRIPTIONS, INSTRUCTIONS, for_caller, hints
from strobe.serve.mcp.tools import Tools
from strobe.serve.rules import logger


def make_server(host: Host, agent: Agent, tools: Tools) -> Server[Any]:
    definition = host.definition(agent)
    has_code = definition.handler is None
    by_name = {
        name: Tool.from_function(getattr(tools, name), context_kwarg="call", structured_output=False)
        for name in (DESCRIPTIONS if has_code else ["send"])
    }
    schemas = {name: tool.parameters for name, tool in by_name.items()}

    async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        if not has_code:
            description = handlers.describe(definition)
            send = types.Tool(
                name="send", description=description, input_schema=schemas["send"], annotations=hints("send")
            )
            return types.ListToolsResult(tools=[send])
        has_waiting = bool(host.waiting(agent, caller := caller_of(context)))
        try:
            return types.ListToolsResult(tools=for_caller(schemas, definition, caller, has_waiting=has_waiting))
        except Exception as error:  # of the application's function that gives a caller's grants
            log_fault(logger, f"the tools of {caller!r} could not be listed", error)
            raise MCPError(types.INTERNAL_ERROR, "the agent's host failed") from None

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if (tool := by_name.get(params.name)) is None:
            return _result(f"Unknown tool: {params.name!r:.100}", is_error=True)
        call: Any = Call(context, params, caller_of(context))
        tracing = incoming.set(trace_in(context.meta) or trace_in(context.request and context.request.headers))
        try:
            result: str | types.InputRequiredResult = await tool.run(params.arguments or {}, call)
        except ToolError as error:
            if isinstance(error, UnexpectedToolError):
                log_fault(logger, f"the tool {params.name} failed", error.__cause__ or error)
            return _result(str(error), is_error=True)
        finally:
            incoming.reset(tracing)
        return _result(result) if isinstance(result, str) else result

    return Server(
        agent.name,
        instructions=INSTRUCTIONS.format(language=definition.language.title()) if has_code else None,
        version=version("strobe-agents"),
        get_tool_input_schema=schemas.get,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)
