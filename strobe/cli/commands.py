"""The commands and their arguments. Each imports what it needs when it runs, so that the others start quickly."""

import importlib
import os
import sys
from collections.abc import Callable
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
    for option in (
        click.option("--memory", type=COUNT, help="Bytes in a conversation."),
        click.option("--seconds", type=SECONDS, default=10, help="Time for a turn."),
        click.option("--fuel", type=COUNT, help="Steps in a turn."),
        click.option("--knowledge", metavar="FILE.pl", type=FILE, help="Prolog for query-if and query-ref."),
        click.option("--name", help="The agent's name; by default the file's, without its suffix."),
    ):
        command = option(command)
    return command


def _require_console() -> None:
    from strobe.extras import MissingExtra

    try:
        importlib.import_module("strobe.console")
    except MissingExtra as error:
        complain(str(error))
        sys.exit(UNREADABLE)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="strobe-agents", message="strobe %(version)s")
def main() -> None:
    """Agents that give every conversation its own Scheme or Python interpreter."""


@main.command(context_settings={"allow_interspersed_args": False})
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.option("-g", "--goal", metavar="GOAL", multiple=True, help="For FILE.pl: a goal to prove once it is consulted.")
@click.option("-k", "--keep-going", is_flag=True, help="For FILE.pl: report and skip each clause that has an error.")
@click.pass_context
def run(
    context: click.Context, /, file: str, arguments: tuple[str, ...], goal: tuple[str, ...], keep_going: bool
) -> None:
    """Run a trusted program: Scheme, FILE.py or FILE.pl.

    It has no limits, and may use the standard streams and the clock; Scheme and Prolog may also use files. Scheme sees
    FILE and ARGUMENTS as (command-line), and Python as sys.argv. Prolog sees ARGUMENTS as the flag argv, and there -g
    may follow FILE.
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
@click.option("--language", type=click.Choice(["scheme", "python"]), default="scheme", show_default=True)
def repl(language: str) -> None:
    """Evaluate Scheme or Python interactively, with forks and undo."""
    from strobe.cli.repl import run_repl

    sys.exit(run_repl(language))


@main.command(epilog="\n  ".join(["\b\nThe demos:", *DEMOS]))
@click.argument("name", metavar="[NAME]", type=click.Choice(DEMOS), default=DEMOS[0])
@click.option(
    "--language", type=click.Choice(["scheme", "python"]), help="Of teacher-student's agents, or support's programs."
)
@click.option("--console", is_flag=True, help="With support, play a longer morning and show it in the web console.")
def demo(name: str, language: Literal["scheme", "python"] | None, console: bool) -> None:
    """Play a dialogue and print every message of it.

    With no name, it is teacher-student.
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


@main.command(context_settings={"show_default": True})
@click.argument("domain", type=FILE)
@click.argument("problem", type=FILE)
@click.option(
    "--format", "form", type=click.Choice(["text", "json", "dot", "gantt"]), default="text", help="Of a plan."
)
@click.option("--validate", metavar="PLAN", type=FILE, help="Check this plan, in text or JSON, and search for none.")
@click.option("--seconds", type=SECONDS, help="Give up after this long.")
@click.option("--memory", metavar="MB", type=click.IntRange(1, 1 << 40), default=2048, help="Give up at this size.")
@click.option("--search", type=click.Choice(["forward", "plan-space"]), default="forward", help="If it is classical.")
@click.option("--sharing", type=click.Choice(["choice", "critic"]), help="Let decompositions share an action.")
@click.option("--priority", metavar="PREDICATE=LEVEL", multiple=True, help="Plan coarsely first, from level 1.")
@click.option("--schedule", metavar="TOML", type=FILE, help="Schedule with these durations, uses and capacities.")
def plan(**options: Any) -> None:
    """Solve a planning problem in PDDL or HDDL.

    The files say whether the plan is partially ordered, hierarchical, sensorless or conditional.
    """
    from strobe.cli.planner import run_planner

    sys.exit(run_planner(**options))


@main.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
def c_library(directory: Path) -> None:
    """Build the library through which a C program embeds Strobe.

    It is written to DIRECTORY with strobe.h, and runs this installation of Python and of Strobe.
    """
    from strobe.cli.c_library import build_c_library

    sys.exit(build_c_library(directory))


@main.command()
@click.argument("store")
@click.argument("agent", required=False)
@click.argument("partner", required=False)
@click.argument("conversation_id", required=False)
@click.option("--turns", metavar="N", type=click.IntRange(0), default=20, help="Show the last N turns; by default 20.")
@click.option("--diff", metavar="OLD NEW", type=int, nargs=2, help="Show only what differs between these two turns.")
def inspect(store: str, **options: Any) -> None:
    """List a store's conversations, or show one.

    STORE is a file or a postgresql:// address. With AGENT it lists only that agent's, and with PARTNER it shows one's
    sizes, recent turns, open questions, and bindings with their history.
    """
    if options["diff"] is not None and options["partner"] is None:
        raise click.UsageError("--diff needs one conversation: give AGENT and PARTNER.")
    from strobe.cli.inspect import inspect_store

    sys.exit(inspect_store(store, **options))


@main.command()
@click.argument("store")
@click.option("--port", type=PORT, default=0, help="The port on 127.0.0.1; by default a free one.")
def console(store: str, port: int) -> None:
    """Show a store's conversations in a browser.

    STORE is a file or a postgresql:// address. It is only read, and a society may have it open. The command prints
    an address with a token, and runs until Ctrl-C or SIGTERM.
    """
    _require_console()
    from strobe.cli.console import run_console

    sys.exit(run_console(store, port))


@main.command(context_settings={"show_default": True})
@click.argument("store")
@click.argument("path", metavar="AGENT_FILE", type=FILE)
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@click.option("--fipa", is_flag=True, help="It will be served with --fipa.")
@click.option("--a2a", is_flag=True, help="It will be served with --a2a.")
@click.option("--mcp", is_flag=True, help="It will be served with --mcp.")
@agent_options
def upgrade(store: str, path: Path, **options: Any) -> None:
    """Move a store's conversations to an agent's new source.

    STORE is a file or a postgresql:// address. Give the options that serve has, though the protocol only if it is to
    change. What a conversation has changed or made is kept, and all else follows AGENT_FILE.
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


@main.command(context_settings={"show_default": True})
@click.argument(
    "target", metavar="AGENT_FILE|MODULE:SOCIETY", type=FileOrImport(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--fipa", is_flag=True, help="Speak FIPA's HTTP transport.")
@click.option("--a2a", is_flag=True, help="Speak the Agent2Agent protocol.")
@click.option("--mcp", is_flag=True, help="Offer tools by the Model Context Protocol, on standard input and output.")
@click.option("--http", is_flag=True, help="With --mcp, use streamable HTTP. --host, --port and --tokens imply it.")
@agent_options
@click.option("--host", default="127.0.0.1", help="Where to listen. Any address but loopback needs --tokens.")
@click.option("--port", type=PORT, default=7778, help="0 takes a free one.")
@click.option("--tokens", type=FILE, help="Lines of PARTNER TOKEN. Only these partners are heard.")
@click.option("--address", metavar="URL", help="Where partners should reply, if not at the host and port.")
@click.option("--partner", metavar="NAME=URL", multiple=True, help="Send NAME's messages to URL.")
@click.option("--allow", metavar="URL", multiple=True, help="Send to URL when a partner gives it as its own.")
@click.option("--reach", metavar="NAME", multiple=True, help="Let any conversation address NAME.")
@click.option("--accept", metavar="PERFORMATIVE", multiple=True, help="Refuse performatives that are not given.")
@click.option("--max-size", type=click.IntRange(1, 16 << 20), default=1 << 20, help="Bytes in a request.")
@click.option(
    "--max-conversations", type=COUNT, default=10_000, help="Conversations open at once; no default with --store."
)
@click.option("--max-memory", type=click.IntRange(1 << 20, 1 << 60), default=1 << 30, help="Bytes for all callers.")
@click.option("--idle-seconds", type=SECONDS, help="Close a conversation after this long without a message.")
@click.option("--store", metavar="STORE", help="Keep conversations in this file or postgresql:// database.")
@click.option("--keep-turns", type=click.IntRange(0, 1 << 20), help="Turns that each conversation keeps.")
@click.option("--console", is_flag=True, help="Also open the web console, on loopback.")
@click.option("--console-port", type=PORT, help="Its port; by default a free one. This implies --console.")
@click.option("--verbose", is_flag=True, help="Log each message and each turn's outcome, without content.")
@click.option("--log-content", is_flag=True, help="Like --verbose, and with the start of what partners write.")
@click.pass_context
def serve(context: click.Context, /, target: Path | str, **options: Any) -> None:
    """Serve an agent to partners in other processes.

    On HTTP it prints its address. It runs until Ctrl-C or SIGTERM, and sends only to the URLs of --partner and --allow.
    AGENT_FILE is Scheme, or Python if it ends in .py. An AGENT.pl has only knowledge.
    MODULE:SOCIETY, such as app:society, imports trusted Python and serves that society's only agent, or that of --name.
    """
    given = {name for name in options if context.get_parameter_source(name) != click.core.ParameterSource.DEFAULT}
    if len(protocols := [name for name in UNUSED_BY if options.pop(name)]) != 1:
        raise click.UsageError("Say how to serve it: one of --fipa, --a2a and --mcp.")
    if unused := sorted(given & UNUSED_BY[protocols[0]]):
        raise click.UsageError(f"--{unused[0]} does not go with --{protocols[0]}.")
    if isinstance(target, str) and (misplaced := sorted(given & FOR_A_FILE.keys())):
        option, where = misplaced[0].replace("_", "-"), FOR_A_FILE[misplaced[0]]
        complain(f"--{option} is only for an agent file: {target} says that itself, with {where}")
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
