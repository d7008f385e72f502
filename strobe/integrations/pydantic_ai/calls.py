"""A program's calls of tools. They go through pydantic-ai's own validation, hooks and tracing, as a model's would."""

from contextvars import ContextVar
from typing import Any

from pydantic import ValidationError
from pydantic_ai import ApprovalRequired, CallDeferred, ModelRetry, RunContext, ToolCallPart, ToolDenied, ToolReturn
from pydantic_ai.exceptions import ToolFailed, ToolRetryError
from pydantic_ai.tool_manager import ToolManager
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool

from strobe.errors import EvalError, LimitError
from strobe.integrations.pydantic_ai import signatures

# The one host function. Tools come and go from step to step, so each is a procedure that calls this by name.
CALL_TOOL = "%call-tool"


class Crash(LimitError):
    """Carries a tool's unexpected exception past the program's handlers, so that it ends the run as it would have."""


class Calls:
    """Those of one program."""

    def __init__(
        self, toolset: AbstractToolset[Any], tools: dict[str, ToolsetTool[Any]], context: RunContext[Any], most: int
    ) -> None:
        self._toolset, self._tools, self._context, self._most = toolset, tools, context, most
        self._count = 0

    async def make(self, name: str, given: list[Any]) -> Any:
        if name not in self._tools:
            raise EvalError(f"{name}: this tool is not available now")
        self._count += 1
        if self._count > self._most:
            raise LimitError(f"a program may call tools {self._most:,} times")
        tool, context = self._tools[name].tool_def, self._context
        call = ToolCallPart(name, signatures.named_arguments(tool, given), f"{context.tool_call_id}-{self._count}")
        hooks = None if context.tool_manager is None else context.tool_manager.root_capability
        manager = ToolManager(self._toolset, root_capability=hooks, ctx=context, tools=self._tools)
        try:
            result = await manager.handle_call(call, wrap_validation_errors=False)
            if not isinstance(result, ToolDenied):
                return signatures.for_scheme(result.return_value if isinstance(result, ToolReturn) else result)
            problem = result.message
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
            problem = f"{'; '.join(faults)}; it is called as {signatures.usage(tool)}"
        except (ModelRetry, ToolFailed, ToolRetryError) as error:
            problem = str(error)
        except (ApprovalRequired, CallDeferred):
            problem = "this call must wait for a person or another system, which a program cannot do"
        except Exception as error:
            raise Crash(f"{name} failed") from error
        raise EvalError(f"{name}: {problem}")


running: ContextVar[Calls] = ContextVar("running")


def call_tool(name: object, given: object) -> Any:
    if (calls := running.get(None)) is None:
        raise EvalError(f"{name}: a tool can be called only during a run")
    if not (isinstance(name, str) and isinstance(given, list)):
        raise EvalError(f"{CALL_TOOL}: expected a name and a list")
    return calls.make(name, given)
