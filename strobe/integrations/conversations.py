"""Programs in an agent's conversations, one for each caller and name. The agent's society stores and expires them."""

from strobe.agents.agent import Agent
from strobe.agents.host import Host
from strobe.agents.society import Society, host_of
from strobe.environment import version_of
from strobe.integrations.output import write_output

# The caller, where nothing says who it is.
ANONYMOUS = "anonymous"

Key = tuple[str, str]


def collect_output(society: Society) -> None:
    """What the agents that are added from now on display goes to the `Output` of the call."""
    host_of(society).library_grants["%write-output"] = write_output


def fork(host: Host, agent: Agent, key: Key, new_key: Key) -> bool:
    """False if the new name is taken. The copy is charged for all that it holds, so forking sheds no limit."""
    forked = version_of(original := agent.environment(*key))
    return host.add(agent, new_key, forked, original) is forked
