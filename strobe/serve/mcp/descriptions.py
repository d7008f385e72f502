"""What the list of tools says to each caller, whose grants may be its own."""

from typing import Any

from mcp.types import Tool, ToolAnnotations

from strobe.agents.definition import Definition
from strobe.integrations import guide
from strobe.integrations.output import encodable
from strobe.serve import offers

INSTRUCTIONS = """\
Each conversation is a private interpreter for {language} and Prolog, which keeps what you define in it. The first \
eval or consult with a new name opens one. Fork it to try something, and undo a call that you regret."""
DESCRIPTIONS = {
    "eval": "",  # It is the caller's own.
    "consult": "Adds Prolog clauses to a conversation and runs the directives, all or none. Example: parent(ann, bob). "
    "ancestor(X, Y) :- parent(X, Y). A clause that is sent again is added again. "
    "To remove clauses, use a directive such as :- retractall(parent(ann, _)).",
    "query": "Proves an ISO Prolog goal from a conversation's clauses, such as ancestor(ann, X). Gives a line for each "
    "solution, or false. What the goal asserts or retracts is discarded: use consult to change the clauses.",
    "bindings": "Lists the names that a conversation has beyond the standard ones, with their values in short.",
    "fork": "Copies a conversation, at once, under a new name. Neither sees the other's later changes.",
    "undo": "Takes back the last eval or consult that changed a conversation. Repeat it to go further back.",
    "close": "Deletes a conversation for good, which frees its name and its place.",
    "conversations": "Lists the names of your conversations, one a line.",
    "plan": "Solves a planning problem in PDDL, or a hierarchical one in HDDL. Gives the plan, in which a step is "
    "(action argument ...) and a line that starts with ; is a remark, or says that no plan exists.",
    "approvals": "Lists the calls that your programs are waiting to have approved, with their ids.",
    "resume": "Lets a program that waits for approval go on from where it stopped, and gives its result as eval does. "
    "Approve only what the user has agreed to. A denied call is an error that the program can catch. If this client "
    "can ask the user itself, it does so whatever you approve, and the conversation's name is enough.",
}
# What is added for a caller whose programs can call the application.
WITH_GRANTS = {
    "eval": "\n\nThe application's functions act outside the interpreter, and what they did stays done if the program "
    "fails. A call may need the user's approval: the program then waits, and goes on from that call.",
    "undo": " What the application's functions did stays done.",
}
FOR_APPROVALS = {"approvals", "resume"}
READ_ONLY = {"query", "bindings", "conversations", "plan", "approvals"}
# These can overwrite or delete what a conversation holds, and these do nothing more when they are repeated.
DESTRUCTIVE = {"eval", "consult", "undo", "close", "send", "resume"}
IDEMPOTENT = READ_ONLY | {"fork", "close"}
RUN_CODE = {"eval", "consult", "query", "resume"}


def hints(tool: str, *, reaches_out: bool = False) -> ToolAnnotations:
    """`reaches_out` says that guest code can act outside its conversation."""
    is_open = tool == "send" or (reaches_out and tool in RUN_CODE)
    return ToolAnnotations(
        read_only_hint=tool in READ_ONLY and not is_open,
        destructive_hint=tool in DESTRUCTIVE or is_open,
        idempotent_hint=tool in IDEMPOTENT and not is_open,
        open_world_hint=is_open,
    )


def for_caller(schemas: dict[str, dict[str, Any]], agent: Definition, caller: str, *, has_waiting: bool) -> list[Tool]:
    """Returns the tools of an agent with guest code, from the schemas of their parameters."""
    has_grants = offers.has_grants(agent, caller)
    reaches_out = has_grants or has_waiting or bool(agent.reach.of(caller))

    def tool(name: str) -> Tool:
        description, schema = DESCRIPTIONS[name], schemas[name]
        if name == "eval":
            description = encodable(guide.describe(offers.start_for(agent, caller)))
            source = {"type": "string", "description": guide.LANGUAGES[agent.language].source}
            schema = {**schema, "properties": {**schema["properties"], "source": source}}
        description += WITH_GRANTS.get(name, "") * has_grants
        annotations = hints(name, reaches_out=reaches_out)
        return Tool(name=name, description=description, input_schema=schema, annotations=annotations)

    return [tool(name) for name in schemas if has_grants or has_waiting or name not in FOR_APPROVALS]
