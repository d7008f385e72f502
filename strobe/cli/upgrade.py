"""`strobe upgrade`: `Agent.upgrade` on a store, onto the agent that `strobe serve` makes of a file."""

from contextlib import closing
from pathlib import Path
from typing import Any, cast

import click

from strobe.agents.history import UpgradeReport
from strobe.agents.society import Society, host_of
from strobe.agents.stored import Provided, provided_in_bases, stored_agents
from strobe.cli.agent_file import AgentFile
from strobe.cli.files import Unreadable
from strobe.cli.mistaken_files import advise_if_application
from strobe.cli.status import DONE, FAILED, UNREADABLE, complain
from strobe.errors import ReadError, StoreError, StrobeError
from strobe.serve.access import BadSetting
from strobe.store import open_store
from strobe.store.rehearsal import Rehearsal

# The library's grant that tells an agent of MCP or A2A from one of FIPA.
OUTPUT = "%write-output"
# How many turns to keep is for whoever serves the store to say.
ALL_TURNS = 1 << 40
FOR_AN_APPLICATION = "To move its conversations, call upgrade() on the agent in that application"


def upgrade_store(
    location: str, path: Path, *, name: str | None, protocol: str | None, dry_run: bool, **options: Any
) -> int:
    """Gives the exit status."""
    name = path.stem if name is None else name
    try:
        agents, bases = _survey(location, name)
        file = AgentFile(path=path, name=name, protocol=protocol or _protocol_of(bases), **options)
        _check(file, bases)
        report = _upgrade(location, file, agents - {name}, dry_run)
    except (BadSetting, Unreadable) as error:
        complain(str(error))
        advise_if_application(path, FOR_AN_APPLICATION)
        return UNREADABLE
    except StrobeError as error:
        complain(error.report())
        advise_if_application(path, FOR_AN_APPLICATION)
        return UNREADABLE if isinstance(error, ReadError) else FAILED
    click.echo(report)
    return FAILED if report.failed else DONE


def _survey(location: str, name: str) -> tuple[set[str], list[Provided]]:
    """The store's agents, and what was provided in the bases of the one with that name."""
    try:
        with closing(open_store(location, create=False)) as store:
            agents, bases = stored_agents(store), provided_in_bases(store, name, {OUTPUT})
    except (StoreError, ValueError) as error:
        raise BadSetting(str(error)) from None
    if name not in agents:
        others = f"give --name with one of {_listing(agents)}" if agents else "it has no conversations at all"
        raise BadSetting(f"the store has no agent {name!r}: {others}")
    return agents, bases


def _protocol_of(bases: list[Provided]) -> str:
    """One that gives the agent what its conversations have had."""
    if len(has_output := {OUTPUT in base.functions for base in bases}) > 1:
        raise BadSetting("the agent has been served in several ways; say which is next: --fipa, --a2a or --mcp")
    return "a2a" if True in has_output else "fipa"  # an agent of MCP is made as one of A2A is


def _check(file: AgentFile, bases: list[Provided]) -> None:
    """Before the store is touched, raises if the file does not load, or lacks what an application gave the agent."""
    with Society() as society:
        new = host_of(society).definition(file.add_to(society)).base
    lost = {name for base in bases for name in base.functions - {OUTPUT}}
    if lost := lost | {name for base in bases for name in base.names if name not in new}:
        raise BadSetting(
            f"an application gave {file.name!r} what {file.path} cannot: {_listing(lost)}. "
            "Its conversations would lose that, so call upgrade() on the agent in that application"
        )


def _upgrade(location: str, file: AgentFile, others: set[str], dry_run: bool) -> UpgradeReport:
    store = cast(str, Rehearsal(open_store(location, create=False))) if dry_run else location
    with Society(store=store, keep_turns=ALL_TURNS) as society:
        host_of(society).advise_upgrade(None)
        # Empty stand-ins, which take no turn. With them, a protocol that goes on stores its mail as for an agent.
        for other in sorted(others):
            society.agent(other)
        return file.add_to(society).upgrade(dry_run)


def _listing(names: set[str]) -> str:
    return ", ".join(map(repr, sorted(names)))
