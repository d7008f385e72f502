"""The agent card, which anyone who can reach the server may read."""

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
from strobe.integrations import guide
from strobe.integrations.output import encodable
from strobe.serve import handlers

SCHEME = "Send R7RS Scheme as text, and get the value of its last form as text, in which numbers are exact. "
PYTHON = "Send Python as text, and get the repr of its last expression. "
CONTEXTS = """\
Definitions last for the contextId, and a message that fails changes nothing. To call a procedure on data, send the \
data part {"call": NAME, "arguments": [...]}. With the metadata {"fork_from": CONTEXT_ID}, a new context starts as a \
copy of that one."""
# What to say of each language, and an example of it.
LANGUAGES = {
    "scheme": (SCHEME, "(define (cube x) (* x x x)) (cube 1/3)"),
    "python": (PYTHON, "def cube(x):\n    return x**3\ncube(7)"),
}
PROLOG = """\
Send a goal as text, with the metadata {"language": "prolog", "performative": "query-ref"} for its solutions, or \
"query-if" for true or false. With "assertion", the text is clauses to add for the contextId."""


def make_card(agent: Definition, url: str, needs_token: bool) -> AgentCard:
    if agent.handler is None:
        skills = _interpreter_skills(agent, needs_token)
        description = f"A Strobe agent, which gives each conversation a private {agent.language.title()} interpreter."
    else:
        description = handlers.describe(agent, with_docstring=not needs_token)
        skills = [AgentSkill(id="message", name=f"Message {agent.name}", description=description, tags=["message"])]
    card = AgentCard(
        name=agent.name,
        description=description,
        version=version("strobe-agents"),
        supported_interfaces=[
            AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=each) for each in ("1.0", "0.3")
        ],
        capabilities=AgentCapabilities(streaming=False, push_notifications=False),
        default_input_modes=["text/plain", "application/json"],
        default_output_modes=["text/plain"],
        skills=skills,
    )
    if needs_token:
        scheme = SecurityScheme(http_auth_security_scheme=HTTPAuthSecurityScheme(scheme="Bearer"))
        card.security_schemes["token"].CopyFrom(scheme)
        card.security_requirements.append(SecurityRequirement(schemes={"token": StringList()}))
    return card


def _interpreter_skills(agent: Definition, needs_token: bool) -> list[AgentSkill]:
    # What the agent defines is for its callers, and not for the whole network.
    is_listed = not needs_token and agent.language == "scheme"
    procedures = [line for line in guide.bindings(agent.base) if line.startswith("(")] if is_listed else []
    offer = f"\n\nIt defines:\n{guide.listing(procedures, guide.MAX_LISTED)}" if procedures else ""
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
