"""The tools as a model sees them. A conversation is found by the caller's identity as well as by its name."""

import logging
from collections.abc import Coroutine
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from strobe.agents.agent import Agent
from strobe.agents.host import Host
from strobe.agents.replies import Dropped, NotPermitted
from strobe.errors import Conflict, LimitError, OutOfTotalMemory, Overloaded, SnapshotError, StoreError
from strobe.integrations import guide
from strobe.integrations.conversations import ANONYMOUS, Key
from strobe.integrations.output import encodable
from strobe.serve import handlers, rules
from strobe.serve.gate import CALLER
from strobe.serve.mcp.cancellation import CANCEL_SCOPE
from strobe.serve.mcp.conversations import Conversations, Mistake
from strobe.serve.mcp.planner import Planner
from strobe.serve.outbox import Outbox

Call = Context[Any, Any]
Conversation = Annotated[str, Field(description="A name of your choice, such as main. Use it again to go on.")]

INSTRUCTIONS = """\
Each conversation is a private interpreter for Scheme and Prolog, which keeps what you define in it. The first eval or \
consult with a new name opens one. Fork it to try something, and undo a call that you regret."""
DESCRIPTIONS = {
    "consult": "Adds Prolog clauses to a conversation and runs the directives, all or none. Example: parent(ann, bob). "
    "ancestor(X, Y) :- parent(X, Y). A clause that is sent again is added again. "
    "To remove clauses, use a directive such as :- retractall(parent(ann, _)).",
    "query": "Proves an ISO Prolog goal from a conversation's clauses, such as ancestor(ann, X). Gives a line for each "
    "solution, or false. What the goal asserts or retracts is discarded: use consult to change the clauses.",
    "bindings": "Lists the Scheme names that a conversation has beyond the standard ones, with their values in short.",
    "fork": "Copies a conversation, at once, under a new name. Neither sees the other's later changes.",
    "undo": "Takes back the last eval or consult that changed a conversation. Repeat it to go further back.",
    "close": "Deletes a conversation for good, which frees its name and its place.",
    "conversations": "Lists the names of your conversations, one a line.",
    "plan": "Solves a planning problem in PDDL, or a hierarchical one in HDDL. Gives the plan, in which a step is "
    "(action argument ...) and a line that starts with ; is a remark, or says that no plan exists.",
}
MOST_BYTES_A_CHARACTER = 4
READ_ONLY = {"query", "bindings", "conversations", "plan"}
# These can overwrite or delete what a conversation holds, and these do nothing more when they are repeated.
DESTRUCTIVE = {"eval", "consult", "undo", "close", "send"}
IDEMPOTENT = READ_ONLY | {"fork", "close"}


class Tools:
    """Each tool is a coroutine, because the SDK would run a plain function on a worker thread."""

    def __init__(self, host: Host, agent: Agent, outbox: Outbox, max_size: int) -> None:
        self._conversations = Conversations(host, agent, outbox, max_size)
        self._planner = Planner(host.definition(agent).base.limits, host.pool)
        self._max_size, self._is_verbose = max_size, rules.logger.isEnabledFor(logging.INFO)

    async def eval(
        self,
        conversation: Conversation,
        source: Annotated[str, Field(description=guide.LANGUAGES["scheme"].source)],
        call: Call,
    ) -> str:
        key = self._admit("eval", call, conversation, source)
        return await _answer(call, self._conversations.evaluate(key, source))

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

    async def conversations(self, call: Call) -> str:
        return await _answer(call, self._conversations.names(_caller(call)))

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
        if self._is_verbose:
            rules.logger.info("%r: %s %.60r %.200r", _caller(call), tool, conversation, text)
        return _caller(call), conversation

    def _check_size(self, text: str) -> None:
        if (size := len(text.encode(errors="replace"))) > self._max_size:
            raise ToolError(rules.large_body(size, self._max_size).message)


async def _answer(call: Call, work: Coroutine[Any, Any, str]) -> str:
    """Does a tool's work unless it is cancelled. Errors become a ToolError, as only its text reaches the caller."""
    request = call.request_context.request
    try:
        if request is None:  # on standard input, where the SDK itself cancels the call
            return await work
        with request.scope[CANCEL_SCOPE] as scope:
            if not scope.cancel_called:
                return await work
            work.close()
        raise ToolError("the call was cancelled, so nothing of it was kept")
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


def make_server(host: Host, agent: Agent, outbox: Outbox, max_size: int) -> MCPServer[Any]:
    definition, tools = host.definition(agent), Tools(host, agent, outbox, max_size)
    if definition.handler is None:
        instructions = INSTRUCTIONS
        descriptions = {"eval": encodable(guide.describe(definition.base)), **DESCRIPTIONS}
    else:
        instructions, descriptions = None, {"send": handlers.describe(definition)}
    server: MCPServer[Any] = MCPServer(
        agent.name, instructions=instructions, version=version("strobe-agents"), log_level=None, subscriptions=False
    )
    for name, description in descriptions.items():
        hints = ToolAnnotations(
            read_only_hint=name in READ_ONLY,
            destructive_hint=name in DESTRUCTIVE,
            idempotent_hint=name in IDEMPOTENT,
            open_world_hint=name == "send",
        )
        server.add_tool(getattr(tools, name), description=description, annotations=hints, structured_output=False)
    return server


def _caller(call: Call) -> str:
    request = call.request_context.request
    return ANONYMOUS if request is None else str(request.scope[CALLER])
