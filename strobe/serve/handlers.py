"""What callers are told of an agent that has a Python handler in place of an interpreter."""

import inspect
from functools import partial

from strobe.agents.definition import Definition
from strobe.integrations.output import encodable


def describe(agent: Definition, *, with_docstring: bool = True) -> str:
    """Returns a sentence on what to do with the agent, and then its handler's docstring if that has one."""
    handler = agent.handler
    while isinstance(handler, partial):
        handler = handler.func
    docstring = inspect.getdoc(handler) if with_docstring else None
    usage = f"Sends a message to the agent {agent.name}, and gives its reply."
    return encodable(f"{usage}\n\n{docstring}" if docstring else usage)
