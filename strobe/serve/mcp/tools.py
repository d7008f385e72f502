"""The tools as a model sees them. A conversation is found by the caller's identity as well as by its name."""

from collections.abc import Coroutine, Sequence
from typing import Annotated, Any, TypeVar

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import InputRequiredResult
from pydantic import Field

from strobe.agents.agent import Agent
from strobe.agents.host import Host
from strobe.agents.replies import Dropped, NotPermitted
from strobe.errors import Conflict, LimitError, OutOfTotalMemory, Overloaded, SnapshotError, StoreError
from strobe.integrations.conversations import Key
from strobe.serve import rules
from strobe.serve.approvals import Resumptions
from strobe.serve.mcp.approvals import Approvals
from strobe.serve.mcp.call import Call
from strobe.serve.mcp.cancellation import CANCEL_SCOPE
from strobe.serve.mcp.conversations import Conversations, Mistake
from strobe.serve.mcp.planner import Planner
from strobe.serve.outbox import Outbox

Result = TypeVar("Result")
Conversation = Annotated[str, Field(description="A name of your choice, such as main. Use it again to go on.")]

MOST_BYTES_A_CHARACTER = 4


class Tools:
    """Each tool is a coroutine, because the SDK would run a plain function on a worker thread."""

    def __init__(self, host: Host, agent: Agent, outbox: Outbox, resumptions: Resumptions, max_size: int) -> None:
        self._conversations = Conversations(host, agent, outbox, resumptions, max_size)
        self._approvals = Approvals(self._conversations)
        self._planner = Planner(host.definition(agent).base.limits, host.pool)
        self._max_size = max_size

    async def eval(self, conversation: Conversation, source: str, call: Call) -> str | InputRequiredResult:
        key = self._admit("eval", call, conversation, source)
        return await _answer(call, self._approvals.evaluate(call, key, source))

    async def approvals(self, call: Call) -> str:
        return await _answer(call, self._conversations.approvals(call.caller))

    async def resume(
        self,
        conversation: Annotated[str, Field(description="The name of the one in which the program waits.")],
        call: Call,
        approve: Annotated[Sequence[str], Field(description="The ids of the calls that the user approves.")] = (),
        deny: Annotated[Sequence[str], Field(description="The ids of the calls that the user denies.")] = (),
        reason: Annotated[str, Field(description="Why they are denied, which the program is told.")] = "",
    ) -> str | InputRequiredResult:
        key = self._admit("resume", call, conversation, " ".join([*approve, *deny, reason]))
        return await _answer(call, self._approvals.resume(call, key, approve, deny, reason))

    async def consult(
        self,
        conversation: Conversation,
        source: Annotated[str, Field(description="Prolog clauses, each ending with a full stop.")],
        call: Call,
    ) -> str:
        key = self._admit("consult", call, conversation, source)
        return await _answer(call, self._conversations.consult(key, source))

    async def query(
        self,
        conversation: Conversation,
        goal: Annotated[str, Field(description="One goal.")],
        call: Call,
        limit: Annotated[int, Field(ge=1, le=10_000, description="The most solutions to give.")] = 20,
    ) -> str:
        return await _answer(
            call, self._conversations.query(self._admit("query", call, conversation, goal), goal, limit)
        )

    async def bindings(self, conversation: Conversation, call: Call) -> str:
        return await _answer(call, self._conversations.bindings(self._admit("bindings", call, conversation)))

    async def fork(
        self,
        conversation: Annotated[str, Field(description="The name of the one to copy.")],
        new_conversation: Annotated[str, Field(description="A name that is not in use.")],
        call: Call,
    ) -> str:
        keys = self._admit("fork", call, conversation), self._admit("fork to", call, new_conversation)
        return await _answer(call, self._conversations.fork(*keys))

    async def undo(self, conversation: Conversation, call: Call) -> str:
        return await _answer(call, self._conversations.undo(self._admit("undo", call, conversation)))

    async def close(self, conversation: Conversation, call: Call) -> str:
        return await _answer(call, self._conversations.close(self._admit("close", call, conversation)))

    async def conversations(
        self, call: Call, sizes: Annotated[bool, Field(description="Also give the bytes that each takes.")] = False
    ) -> str:
        return await _answer(call, self._conversations.names(call.caller, sizes))

    async def plan(
        self,
        domain: Annotated[str, Field(description="The text of (define (domain ...) ...).")],
        problem: Annotated[str, Field(description="The text of (define (problem ...) ...).")],
        call: Call,
    ) -> str:
        self._check_size(domain + problem)
        return await _answer(call, self._planner.plan(domain, problem))

    async def send(
        self,
        content: Annotated[str, Field(description="What the message says.")],
        call: Call,
        performative: Annotated[str, Field(description="Its kind, such as order, request or inform.")] = "order",
        conversation: Conversation = "main",
        in_reply_to: Annotated[str | None, Field(description="The name of the question that it answers.")] = None,
    ) -> str:
        key = self._admit("send", call, conversation, content)
        if not (rules.is_name(performative) and (not in_reply_to or rules.is_name(in_reply_to))):
            raise ToolError(f"performative and in_reply_to each need {rules.NAME_RULE}")
        return await _answer(call, self._conversations.send(key, performative, content, in_reply_to or None))

    def _admit(self, tool: str, call: Call, conversation: str, text: str = "") -> Key:
        if not rules.is_name(conversation):
            raise ToolError(f"a conversation needs {rules.NAME_RULE}, and not an empty one")
        if MOST_BYTES_A_CHARACTER * len(text) > self._max_size:
            self._check_size(text)
        rules.log_traffic(text, "%r: %s %.60r", call.caller, tool, conversation)
        return call.caller, conversation

    def _check_size(self, text: str) -> None:
        if (size := len(text.encode(errors="replace"))) > self._max_size:
            raise ToolError(rules.large_body(size, self._max_size).message)


async def _answer(call: Call, work: Coroutine[Any, Any, Result]) -> Result:
    """Does a tool's work unless it is cancelled. Errors become a ToolError, as only its text reaches the caller."""
    request = call.context.request
    try:
        if request is None:  # on standard input, where the SDK itself cancels the call
            return await work
        with request.scope[CANCEL_SCOPE] as scope:
            if not scope.cancel_called:
                return await work
            work.close()
        raise ToolError(
            "the call was cancelled, so nothing of it was kept, unless it had already asked for or given an approval"
        )
    except (Mistake, Dropped, NotPermitted, SnapshotError) as error:
        raise ToolError(error.message) from None
    except (Overloaded, OutOfTotalMemory) as error:
        raise ToolError(f"{error.message}: use one that you have, or close one") from None
    except LimitError as error:  # of an undo, to a state that is over a limit which has since been lowered
        raise ToolError(error.message) from None
    except Conflict:
        raise ToolError(rules.CONFLICT) from None
    except StoreError as error:
        rules.logger.error("%s", error)
        raise ToolError("the store failed, so this call may not have been kept: look before you repeat it") from None
