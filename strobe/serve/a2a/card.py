"""The agent card, which anyone who can reach the server may read, and the extended one of a caller with a token."""

from importlib.metadata import version

from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    HTTPAuthSecurityScheme,
    SecurityRequirement,
    SecurityScheme,
    StringList,
)

from strobe.agents.definition import Definition
from strobe.faults import log_fault
from strobe.integrations import guide
from strobe.integrations.conversations import ANONYMOUS
from strobe.integrations.output import encodable
from strobe.serve import handlers, offers
from strobe.serve.rules import logger

SCHEME = "Send R7RS Scheme as text, and get the value of its last form as text, in which numbers are exact. "
PYTHON = "Send Python as text, and get the repr of its last expression. "
CONTEXTS = """\
Definitions last for the contextId, and a message that fails changes nothing. To call a procedure on data, send the \
data part {"call": NAME, "arguments": [...]}. With the metadata {"fork_from": CONTEXT_ID}, a new context starts as a \
copy of that one."""
APPROVAL = " A call that needs approval gives a task in the state input-required, in which you answer yes or no."
# How the line of a procedure or a class starts, in either language.
CALLABLE = ("(", "def ", "async def ", "class ", "@")
# What to say of each language, and an example of it.
LANGUAGES = {
    "scheme": (SCHEME, "(define (cube x) (* x x x)) (cube 1/3)"),
    "python": (PYTHON, "def cube(x):\n    return x**3\ncube(7)"),
}
PROLOG = """\
Send a goal as text, with the metadata {"language": "prolog", "performative": "query-ref"} for its solutions, or \
"query-if" for true or false. With "assertion", the text is clauses to add for the contextId."""


def make_card(agent: Definition, url: str, needs_token: bool, caller: str | None = None) -> AgentCard:
    """What the agent defines is for its callers, and not for the whole network. So with tokens it needs a `caller`."""
    reader = caller if needs_token else ANONYMOUS
    if agent.handler is None:
        skills = _interpreter_skills(agent, reader)
        description = f"A Strobe agent, which gives each conversation a private {agent.language.title()} interpreter."
    else:
        description = handlers.describe(agent, with_docstring=reader is not None)
        skills = [AgentSkill(id="message", name=f"Message {agent.name}", description=description, tags=["message"])]
    card = AgentCard(
        name=agent.name,
        description=description,
        version=version("strobe-agents"),
        supported_interfaces=[
            AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=each) for each in ("1.0", "0.3")
        ],
        capabilities=AgentCapabilities(
            streaming=False, push_notifications=False, extended_agent_card=needs_token or None
        ),
        default_input_modes=["text/plain", "application/json"],
        default_output_modes=["text/plain", "application/json"],
        skills=skills,
    )
    if needs_token:
        scheme = SecurityScheme(http_auth_security_scheme=HTTPAuthSecurityScheme(scheme="Bearer"))
        card.security_schemes["token"].CopyFrom(scheme)
        card.security_requirements.append(SecurityRequirement(schemes={"token": StringList()}))
    return card


def _interpreter_skills(agent: Definition, reader: str | None) -> list[AgentSkill]:
    offer = "" if reader is None else _offer(agent, reader)
    usage, example = LANGUAGES[agent.language]
    skills = [
        AgentSkill(
            id=agent.language,
            name=f"Evaluate {agent.language.title()}",
            description=usage + CONTEXTS + encodable(offer),
            tags=[agent.language, "code"],
            examples=[example],
        )
    ]
    if agent.speaks_prolog:
        skills.append(AgentSkill(id="prolog", name="Query Prolog", description=PROLOG, tags=["prolog", "logic"]))
    return skills


def _offer(agent: Definition, caller: str) -> str:
    try:
        start, has_grants = offers.start_for(agent, caller), offers.has_grants(agent, caller)
    except Exception as error:  # of the application's function that gives a caller's grants
        log_fault(logger, f"the grants of {caller!r} could not be listed", error)
        start, has_grants = agent.base, False
    procedures = [line for line in guide.bindings(start) if line.startswith(CALLABLE)]
    listing = guide.listing(procedures, guide.MAX_LISTED, language := guide.LANGUAGES[agent.language])
    _, heading, records = guide.describe(start).partition(
        f"\n\n{language.notation.HEADING}"
    )  # which the signatures name
    return APPROVAL * has_grants + (f"\n\nIt defines:\n{listing}{heading}{records}" if procedures else "")
