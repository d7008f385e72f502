"""`strobe erase`: `Agent.erase` on a store, without the source of its agents. It runs none of the stored code."""

from contextlib import closing

import click

from strobe.agents.society import Society, host_of
from strobe.agents.stored import stored_agents
from strobe.cli.status import DONE, FAILED, UNREADABLE, complain
from strobe.errors import StoreError
from strobe.store import open_store


def erase_partner(location: str, agent: str, partner: str) -> int:
    """Gives the exit status."""
    try:
        with closing(open_store(location, create=False)) as store:
            names = stored_agents(store)
    except (StoreError, ValueError) as error:
        complain(str(error))
        return UNREADABLE
    try:
        with Society(store=location) as society:
            host_of(society).advise_upgrade(None)
            # Empty stand-ins, which take no turn. With them, a `cancel` for an agent is stored as mail for an agent.
            agents = {name: society.agent(name) for name in sorted({agent, *names})}
            was_stored = host_of(society).erase(agents[agent], partner)
    except StoreError as error:
        complain(str(error))
        return FAILED
    click.echo(f"erased {partner!r} from {agent!r}" if was_stored else f"{agent!r} had no records of {partner!r}")
    return DONE
