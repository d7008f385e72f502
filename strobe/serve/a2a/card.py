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
from strobe.integrations import guide, programs

SCHEME = """\
Send R7RS Scheme as text, and get the value of its last form as text, in which numbers are exact. Definitions last for \
the contextId, and a message that fails changes nothing. To call a procedure on data, send the data part \
{"call": NAME, "arguments": [...]}. With the metadata {"fork_from": CONTEXT_ID}, a new context starts as a copy of \
that one."""
PROLOG = """\
Send a goal as text, with the metadata {"language": "prolog", "performative": "query-ref"} for its solutions, or \
"query-if" for true or false. With "assertion", the text is clauses to add for the contextId."""


def make_card(agent: Definition, url: str, needs_token: bool) -> AgentCard:
    # What the agent defines is for its callers, and not for the whole network.
    procedures = [] if needs_token else [line for line in guide.bindings(agent.base) if line.startswith("(")]
    offer = f"\n\nIt defines:\n{guide.listing(procedures, guide.MAX_LISTED)}" if procedures else ""
    skills = [
        AgentSkill(
            id="scheme",
            name="Evaluate Scheme",
            description=SCHEME + programs.encodable(offer),
            tags=["scheme", "code"],
            examples=["(define (cube x) (* x x x)) (cube 1/3)"],
        )
    ]
    if agent.speaks_prolog:
        skills.append(AgentSkill(id="prolog", name="Query Prolog", description=PROLOG, tags=["prolog", "logic"]))
    card = AgentCard(
        name=agent.name,
        description="A Strobe agent, which gives each conversation a private Scheme interpreter.",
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
