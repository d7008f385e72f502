"""`StrobeExecutor`: each action of a `CodeAgent` is a turn of one conversation."""

import copy
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self
from uuid import uuid4

from smolagents.local_python_executor import CodeOutput, InterpreterError, PythonExecutor

from strobe import environment as environments
from strobe.approvals import Approval
from strobe.environment import Environment, call_library
from strobe.errors import EvalError, StrobeError
from strobe.faults import log_fault
from strobe.integrations.output import Output
from strobe.integrations.programs import logger, report_of
from strobe.integrations.smolagents.tools import tool_of
from strobe.integrations.toolbox.calls import CALL_TOOL, Tool
from strobe.integrations.toolbox.toolbox import Toolbox, key_of
from strobe.integrations.tracing import ProgramSpan
from strobe.values import Suspended

FINAL_ANSWER = "final_answer"
# The key in `state` under which an agent looks for what a failed action had printed.
LOGS = "_print_outputs"
MAX_LOGS = 50_000
NOBODY_TO_ASK = "it needs approval, and this executor was given no approve= to ask"


class StrobeExecutor(PythonExecutor):  # type: ignore[misc]
    """Give it as `CodeAgent(executor=...)`. Its variables last, and an action that fails changes none.

    `source` is Python text or an `Environment`, to start from. With `store=`, `conversation_id` names the state there.
    `approve(approval)` is asked about each call that needs approval, and gives True, False or the reason for a denial.
    The other options are `grants`, `limits`, `max_tool_calls`, and the bounds of a `StrobeToolset`.
    """

    def __init__(
        self,
        source: str | Environment | None = None,
        *,
        conversation_id: str | None = None,
        approve: Callable[[Approval], bool | str] | None = None,
        **options: Any,
    ) -> None:
        if approve is not None and not callable(approve):
            raise TypeError(f"approve must be a function, not {type(approve).__name__}")
        self.conversation_id = _checked_id(conversation_id)
        self.state: dict[str, Any] = {}
        self._approve, self._has_store = approve, options.get("store") is not None
        self._originals: dict[str, Any] = {}
        self._tools: list[Tool] = []
        self._answers: list[Any] = []
        self._toolbox = Toolbox(source=source, language="python", plain=True, **options)
        self._tracer_slot = self._toolbox.tracer
        self._users = {self.conversation_id}  # of the toolbox, which forks share

    @property
    def environment(self) -> Environment:
        """The conversation's own environment, live."""
        with self._toolbox.visit(key_of(self.conversation_id), self._tools) as conversation:
            return conversation.environment

    def fork(self, conversation_id: str | None = None) -> Self:
        """Returns an executor that starts from this one's state, in the same store. Its id must be free."""
        other = copy.copy(self)
        other.conversation_id, other.state = _checked_id(conversation_id), {}
        other.send_tools(self._originals)
        with self._toolbox.visit(key_of(self.conversation_id), self._tools):
            pass  # which opens the conversation, if it has run nothing yet
        self._toolbox.fork(self.conversation_id, other.conversation_id)
        self._users.add(other.conversation_id)
        return other

    def send_tools(self, tools: Mapping[str, Any]) -> None:
        self._originals, self._answers = dict(tools), []
        self._tools = [
            tool_of(name, each, self._answers.append) if name == FINAL_ANSWER else tool_of(name, each)
            for name, each in tools.items()
        ]

    def send_variables(self, variables: Mapping[str, Any]) -> None:
        if variables:
            with self._toolbox.visit(key_of(self.conversation_id), self._tools) as conversation:
                for name, value in variables.items():
                    conversation.environment[name] = value

    def __call__(self, code_action: str) -> CodeOutput:
        self._answers.clear()
        self.state[LOGS] = ""
        with self._toolbox.visit(key_of(self.conversation_id), self._tools) as conversation:
            environment, tools = conversation.environment, (CALL_TOOL["python"], FINAL_ANSWER, [*self._originals])
            tracing, take = conversation.tracing, partial(call_library, environment, "%run-action", code_action, *tools)
            value = self._turn(take, code_action, tracing and tracing(environment, code_action))
            while isinstance(value, Suspended):
                decisions = {each.id: self._decision(each) for each in value.value}
                take = partial(environments.decide, environment, decisions)
                value = self._turn(take, code_action, tracing and tracing(environment, None))
        return CodeOutput(self._answers[0] if self._answers else value, self.state[LOGS], bool(self._answers))

    def cleanup(self) -> None:
        """Closes the store, once every fork has been cleaned up too."""
        self._users.discard(self.conversation_id)
        if self._has_store and not self._users:
            self._toolbox.close()

    def _turn(self, take: Callable[..., Any], source: str, span: ProgramSpan | None) -> Any:
        with Output(MAX_LOGS, span=span) as output:
            try:
                return take(finish=_refuse_other_waits)
            except StrobeError as error:
                output.error = error
                report = report_of(error, source, has_waited=output.has_waited)
                raise InterpreterError(f"{report}\n{output.calls_made()}".rstrip()) from error
            finally:
                self.state[LOGS] = output.text

    def _decision(self, approval: Approval) -> bool | str:
        """A fault of `approve` is a denial, so that the action ends and its report lists the tools that ran."""
        try:
            decision = NOBODY_TO_ASK if self._approve is None else self._approve(approval)
            if not isinstance(decision, bool | str):
                raise TypeError(f"approve must give True, False or the reason for a denial, not {decision!r:.60}")
        except Exception as error:
            log_fault(logger, f"no decision on {approval.tool}", error)
            return f"approve failed: {type(error).__name__}: {error}"
        return decision


def _refuse_other_waits(result: object) -> object:
    """Runs before the commit."""
    match result:
        case Suspended([Approval(), *_]):
            pass
        case Suspended():
            raise EvalError("suspend: nothing here can resume a program")
    return result


def _checked_id(conversation_id: object) -> str:
    if not isinstance(conversation_id, str | None):
        raise TypeError(f"conversation_id must be a string, not {type(conversation_id).__name__}")
    return uuid4().hex if conversation_id is None else conversation_id
