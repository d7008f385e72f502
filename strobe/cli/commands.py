"""The commands and their arguments. Each imports what it needs when it runs, so that the others start quickly."""

import importlib
import os
import sys
from collections.abc import Callable
from functools import partial
from math import isnan
from pathlib import Path
from typing import Any, Literal

import click

from strobe.cli.demos import DEMOS, IN_EITHER_LANGUAGE
from strobe.cli.status import UNREADABLE, complain
from strobe.cli.streams import Commands


class Seconds(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isnan(seconds := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return seconds


class FileOrImport(click.Path):
    """The Path of a file or else, if it has a colon, the text of MODULE:ATTRIBUTE."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_import = ":" in os.path.splitdrive(value)[1] and not os.path.isfile(value)
        return value if is_import else super().convert(value, param, ctx)


class Option(click.Option):
    """An option whose help leaves out its range, which is mostly astronomical. The error for a bad value gives it."""

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)
        return extra


option = partial(click.option, cls=Option)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
COUNT = click.IntRange(1, 1 << 60)
PORT = click.IntRange(0, 65535)
SECONDS = Seconds(1e-6, 1e9)
# The options of `serve` that would do nothing in each protocol.
UNUSED_BY = {
    "fipa": set(),
    "a2a": {"partner", "allow", "reach"},
    "mcp": {"partner", "allow", "reach", "accept", "address"},
}
# The options of `serve` that make a society of a file, and what an application writes in the place of each.
FOR_A_FILE = {
    **{name: f"agent(limits=Limits({name}=))" for name in ("fuel", "memory", "seconds")},
    **{name: f"agent({name}=)" for name in ("knowledge", "max_conversations", "reach")},
    **{name: f"Society({name}=)" for name in ("keep_turns", "max_memory", "store")},
    "accept": "agent(accepts=)",
    "idle_seconds": "agent(expire_after=)",
}


def agent_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that say what agent is made of a file."""
    fuel = "The work that one turn may do, at about one unit for each call.  [default: 100,000,000]"
    for add in (
        option("--memory", metavar="BYTES", type=COUNT, help="The memory of one conversation.  [default: 128 MiB]"),
        option("--seconds", metavar="S", type=SECONDS, default=10, help="The time that one turn may take."),
        option("--fuel", metavar="N", type=COUNT, help=fuel),
        option("--knowledge", metavar="FILE.pl", type=FILE, help="Prolog clauses from which it answers queries."),
        option("--name", metavar="NAME", help="The agent's name.  [default: the file's, without its suffix]"),
    ):
        command = add(command)
    return command


def _require_console() -> None:
    from strobe.extras import MissingExtra

    try:
        importlib.import_module("strobe.console")
    except MissingExtra as error:
        complain(str(error))
        sys.exit(UNREADABLE)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="strobe-agents", message="strobe %(version)s")
def main() -> None:
    """Agents that give every conversation its own Scheme or Python interpreter."""


@main.command(context_settings={"allow_interspersed_args": False})
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@option("-g", "--goal", metavar="GOAL", multiple=True, help="Prolog: prove this after loading. Can be repeated.")
@option("-k", "--keep-going", is_flag=True, help="Prolog: report and skip each clause that has an error.")
@click.pass_context
def run(
    context: click.Context, /, file: str, arguments: tuple[str, ...], goal: tuple[str, ...], keep_going: bool
) -> None:
    """Run a trusted program in Scheme, Python or Prolog.

    FILE is Python if its name ends in .py, Prolog if it ends in .pl, and otherwise Scheme. The program has no limits,
    and may use the standard streams and the clock. Scheme and Prolog may also use files.

    ARGUMENTS go to the program, as (command-line), sys.argv or Prolog's flag argv. Put options before FILE; only a
    Prolog program's -g may also follow it.
    """
    from strobe.cli.files import is_prolog
    from strobe.cli.program import run_program, run_prolog

    if not is_prolog(Path(file)):
        if goal or keep_going:
            raise click.UsageError(f"{'-g' if goal else '-k'} is for a Prolog program, whose name ends in .pl.")
        sys.exit(run_program(Path(file), [file, *arguments]))
    # What follows FILE was left as it is, for a program in Scheme or Python.
    parameters = [click.Option(["-g", "--goal"], multiple=True), click.Argument(["argv"], nargs=-1)]
    rest = click.Command("run", params=parameters).make_context("run", list(arguments), context.parent)
    sys.exit(run_prolog(Path(file), goal + rest.params["goal"], rest.params["argv"], keep_going=keep_going))


@main.command()
@option("--language", type=click.Choice(["scheme", "python"]), default="scheme", help="The language of the entries.")
def repl(language: str) -> None:
    """Evaluate Scheme or Python interactively, with forks and undo."""
    from strobe.cli.repl import run_repl

    sys.exit(run_repl(language))


@main.command(epilog="\n  ".join(["\b\nThe demos:", *DEMOS]))
@click.argument("name", metavar="[NAME]", type=click.Choice(DEMOS), default=DEMOS[0])
@option(
    "--language",
    type=click.Choice(["scheme", "python"]),
    help="The guest language, for the demos teacher-student and support.",
)
@option("--console", is_flag=True, help="For the demo support: play a longer version, and show it in the web console.")
def demo(name: str, language: Literal["scheme", "python"] | None, console: bool) -> None:
    """Play a dialogue and print every message of it.

    NAME is one of the demos below, by default teacher-student.
    """
    from strobe.cli.demos.stage import Stage

    if language == "python" and name not in IN_EITHER_LANGUAGE:
        raise click.UsageError(f"only {' and '.join(IN_EITHER_LANGUAGE)} play in Python, not {name}")
    language = language or IN_EITHER_LANGUAGE.get(name, "scheme")
    if console:
        if name != "support":
            raise click.UsageError("--console goes only with the demo support.")
        _require_console()
        from strobe.cli.demos.support_console import show

        show(language, 0)
    else:
        importlib.import_module(f"strobe.cli.demos.{name.replace('-', '_')}").play(Stage(click.echo, language))


@main.command()
@click.argument("domain", type=FILE)
@click.argument("problem", type=FILE)
@option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "dot", "gantt"]),
    default="text",
    help="How to print the plan. dot is for Graphviz, and gantt charts a temporal plan or a schedule.",
)
@option("--validate", metavar="PLAN", type=FILE, help="Check the plan in this file, text or JSON, instead of solving.")
@option("--seconds", metavar="S", type=SECONDS, help="Give up after this long.  [default: no limit]")
@option("--memory", metavar="MB", type=click.IntRange(1, 1 << 40), default=2048, help="Give up at this much memory.")
@option(
    "--search",
    type=click.Choice(["forward", "plan-space"]),
    default="forward",
    help="How to solve a classical problem: by searching states, or partial plans, which suits only short plans.",
)
@option(
    "--sharing",
    type=click.Choice(["choice", "critic"]),
    help="Let one step serve several tasks of a hierarchy: as a choice in the search, or by merging steps.",
)
@option(
    "--priority",
    metavar="PREDICATE=LEVEL",
    multiple=True,
    help="Plan for level 1, the default, and then refine the plan for each later level. Can be repeated.",
)
@option(
    "--schedule",
    metavar="TOML",
    type=FILE,
    help="Give a classical plan times, from this file's tables of durations, uses and capacities.",
)
def plan(**options: Any) -> None:
    """Solve a planning problem in PDDL or HDDL, or check a plan.

    The two files decide the kind of planning: classical, numeric, temporal, hierarchical, sensorless or conditional.
    """
    from strobe.cli.planner import run_planner

    sys.exit(run_planner(**options))


@main.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
def c_library(directory: Path) -> None:
    """Build the library through which a C program embeds Strobe.

    The library and its header, strobe.h, are written to DIRECTORY. It runs this installation of Python and of Strobe.
    """
    from strobe.cli.c_library import build_c_library

    sys.exit(build_c_library(directory))


@main.command()
@click.argument("store")
@click.argument("agent", required=False)
@click.argument("partner", required=False)
@click.argument("conversation_id", required=False)
@option("--turns", metavar="N", type=click.IntRange(0), default=20, help="Show the last N turns.")
@option("--diff", metavar="OLD NEW", type=int, nargs=2, help="Show only what differs between these two turns.")
def inspect(store: str, **options: Any) -> None:
    """List a store's conversations, or show one.

    STORE is a file or a postgresql:// address. AGENT limits the list to one agent. With PARTNER, the command shows one
    conversation: its size, recent turns, open questions, and variables with their earlier values. Give CONVERSATION_ID
    too if the list shows one.
    """
    if options["diff"] is not None and options["partner"] is None:
        raise click.UsageError("--diff needs one conversation: give AGENT and PARTNER.")
    from strobe.cli.inspect import inspect_store

    sys.exit(inspect_store(store, **options))


@main.command()
@click.argument("store")
@option("--port", metavar="N", type=PORT, default=0, help="The port on 127.0.0.1, or 0 for a free one.")
def console(store: str, port: int) -> None:
    """Show a store's conversations in a browser.

    STORE is a file or a postgresql:// address. It is only read, and a society may have it open. The command prints
    an address with a token, and runs until Ctrl-C or SIGTERM.
    """
    _require_console()
    from strobe.cli.console import run_console

    sys.exit(run_console(store, port))


@main.command()
@click.argument("store")
@click.argument("path", metavar="AGENT_FILE", type=FILE)
@option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@option("--fipa", is_flag=True, help="The agent will be served with --fipa.")
@option("--a2a", is_flag=True, help="The agent will be served with --a2a.")
@option("--mcp", is_flag=True, help="The agent will be served with --mcp.")
@agent_options
def upgrade(store: str, path: Path, **options: Any) -> None:
    """Move a store's conversations to an agent's new source.

    STORE is a file or a postgresql:// address. Give the same options as to `strobe serve`; the protocol is needed only
    if it changes. A conversation keeps what it has changed or made, and gets everything else from AGENT_FILE.
    """
    if len(protocols := [name for name in UNUSED_BY if options.pop(name)]) > 1:
        raise click.UsageError("Give at most one of --fipa, --a2a and --mcp.")
    from strobe.cli.upgrade import upgrade_store

    sys.exit(upgrade_store(store, path, protocol=protocols[0] if protocols else None, **options))


@main.command()
@click.argument("store")
@click.argument("agent")
@click.argument("partner")
def erase(store: str, agent: str, partner: str) -> None:
    """Erase all that a store keeps of an agent's partner.

    STORE is a file or a postgresql:// address, and a society may have it open. A file is rewritten, so that none of
    the partner's bytes stay in it.
    """
    if not (agent and partner):
        raise click.UsageError("AGENT and PARTNER must not be empty.")
    from strobe.cli.erase import erase_partner

    sys.exit(erase_partner(store, agent, partner))


@main.command()
@click.argument(
    "target", metavar="AGENT_FILE|MODULE:SOCIETY", type=FileOrImport(exists=True, dir_okay=False, path_type=Path)
)
@option("--fipa", is_flag=True, help="Speak FIPA's HTTP transport.")
@option("--a2a", is_flag=True, help="Speak the Agent2Agent protocol.")
@option("--mcp", is_flag=True, help="Offer tools by the Model Context Protocol, on standard input and output.")
@option("--http", is_flag=True, help="With --mcp, use streamable HTTP. --host, --port and --tokens imply it.")
@agent_options
@option("--host", metavar="IP", default="127.0.0.1", help="Where to listen. Any address but loopback needs --tokens.")
@option("--port", metavar="N", type=PORT, default=7778, help="The port to listen on, or 0 for a free one.")
@option("--tokens", type=FILE, help="Accept only the partners in this file, whose lines are PARTNER TOKEN.")
@option("--address", metavar="URL", help="Tell partners to reply here.  [default: the host and port]")
@option("--partner", metavar="NAME=URL", multiple=True, help="With --fipa, send NAME's messages to URL.")
@option("--allow", metavar="URL", multiple=True, help="With --fipa, send to URL when a partner gives it as its own.")
@option("--reach", metavar="NAME", multiple=True, help="With --fipa, let every conversation send to NAME.")
@option("--accept", metavar="PERFORMATIVE", multiple=True, help="Accept only these performatives.  [default: all]")
@option("--max-size", metavar="BYTES", type=click.IntRange(1, 16 << 20), default=1 << 20, help="The largest request.")
@option(
    "--max-conversations",
    metavar="N",
    type=COUNT,
    default=10_000,
    help="The most conversations at once. With --store, the default is no limit.",
)
@option(
    "--max-memory",
    metavar="BYTES",
    type=click.IntRange(1 << 20, 1 << 60),
    default=1 << 30,
    help="The memory for all callers together. The default grows to twice --memory.",
)
@option("--idle-seconds", metavar="S", type=SECONDS, help="Close a conversation after this long without a message.")
@option("--store", metavar="STORE", help="Keep conversations in this file or postgresql:// database.")
@option(
    "--keep-turns",
    metavar="N",
    type=click.IntRange(0, 1 << 20),
    help="The past turns that each conversation keeps.  [default: 100 with --mcp; 20 with --store or --console; or 0]",
)
@option("--console", is_flag=True, help="Also open the web console, on 127.0.0.1.")
@option("--console-port", metavar="N", type=PORT, help="The console's port. Implies --console.  [default: a free one]")
@option("--verbose", is_flag=True, help="Log each message and each turn's outcome, without content.")
@option("--log-content", is_flag=True, help="Like --verbose, and also log the start of each message's content.")
@click.pass_context
def serve(context: click.Context, /, target: Path | str, **options: Any) -> None:
    """Serve an agent to partners in other processes.

    Give one of --fipa, --a2a and --mcp. The server runs until Ctrl-C or SIGTERM, and on HTTP it prints its address.

    AGENT_FILE is guest code, which runs under limits and has no grants: Python if its name ends in .py, Prolog clauses
    if it ends in .pl, and otherwise Scheme.

    MODULE:SOCIETY, such as app:society, imports your own application as trusted Python, and serves an agent of that
    strobe.Society. If it has several, --name picks one.

    --partner, --allow, --reach and --accept can be repeated.
    """
    given = {name for name in options if context.get_parameter_source(name) != click.core.ParameterSource.DEFAULT}
    if len(protocols := [name for name in UNUSED_BY if options.pop(name)]) != 1:
        raise click.UsageError("Say how to serve it: one of --fipa, --a2a and --mcp.")
    if unused := sorted(given & UNUSED_BY[protocols[0]]):
        raise click.UsageError(f"--{unused[0]} does not go with --{protocols[0]}.")
    if isinstance(target, str) and (misplaced := sorted(given & FOR_A_FILE.keys())):
        name, where = misplaced[0].replace("_", "-"), FOR_A_FILE[misplaced[0]]
        complain(f"--{name} is only for an agent file: {target} says that itself, with {where}")
        sys.exit(UNREADABLE)
    options["http"] |= bool(given & {"host", "port", "tokens"})
    if options.pop("console") or "console_port" in given:
        _require_console()
        options["console_port"] = options["console_port"] or 0
    if "store" in given and "max_conversations" not in given:
        options["max_conversations"] = None
    if "memory" in given and "max_memory" not in given:  # so that a conversation can reach its own limit
        options["max_memory"] = max(options["max_memory"], 2 * options["memory"])
    from strobe.cli.serve import run_server

    sys.exit(run_server(target, protocol=protocols[0], **options))
