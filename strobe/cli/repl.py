"""`strobe repl`: the loop, and its commands, which start with a comma.

Values go to standard output and all else to standard error, so a piped session prints only its results.
"""

import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import click

from strobe.cli.status import DONE, UNREADABLE, complain
from strobe.cli.workspace import CommandError, Workspace, is_command
from strobe.errors import StrobeError


class Command(NamedTuple):
    operands: tuple[str, ...]
    summary: str
    act: Callable[..., str]  # takes the workspace and the operands, and gives what to tell the user


def _fork(workspace: Workspace, name: str) -> str:
    parent = workspace.current
    workspace.fork(name)
    return f"now in {name}, a fork of {parent}"


def _switch(workspace: Workspace, name: str) -> str:
    workspace.switch(name)
    return f"now in {name}"


def _forks(workspace: Workspace) -> str:
    return "\n".join(f"{'*' if name == workspace.current else ' '} {name}" for name in workspace.branches)


def _undo(workspace: Workspace) -> str:
    return f"undid {textwrap.shorten(workspace.undo(), 70, placeholder=' ...')}"


def _help(_: Workspace) -> str:
    return "\n".join(f"{_usage(name):<14}{command.summary}" for name, command in COMMANDS.items())


COMMANDS = {
    ",fork": Command(("NAME",), "fork this environment and go on in the fork", _fork),
    ",switch": Command(("NAME",), "go on in another fork", _switch),
    ",forks": Command((), "list the forks", _forks),
    ",undo": Command((), "take back this fork's last entry", _undo),
    ",help": Command((), "list the commands", _help),
    ",quit": Command((), "leave, as Ctrl-D does", lambda _: sys.exit(DONE)),
}


def run_repl(language: str) -> int:
    workspace = Workspace(language)
    entries: Iterable[str]
    if sys.stdin.isatty() and sys.stdout.isatty():
        from strobe.cli.editor import typed_entries

        complain("Strobe. Type ,help for the commands, Ctrl-D to leave.")
        entries = typed_entries(workspace, COMMANDS)
    else:
        entries = _piped_entries(workspace)
    entry = ""
    try:
        for entry in entries:
            _respond(workspace, entry)
    except UnicodeDecodeError:
        complain("standard input is not UTF-8 text")
        return UNREADABLE
    finally:
        workspace.close_files()
    return UNREADABLE if workspace.is_unfinished(entry) else DONE


def _piped_entries(workspace: Workspace) -> Iterator[str]:
    entry = ""
    for line in sys.stdin:
        entry += line
        if not workspace.needs_more(entry):
            yield entry
            entry = ""
    if entry:
        yield entry


def _respond(workspace: Workspace, entry: str) -> None:
    try:
        if is_command(entry):
            complain(_obey(workspace, *entry.split()))
        else:
            for value in workspace.evaluate(entry):
                click.echo(value)
    except CommandError as error:
        complain(error.message)
    except StrobeError as error:
        complain(error.report())
    except KeyboardInterrupt:
        if not sys.stdin.isatty():
            raise
        complain("interrupted; the environment is as before")
    sys.stdout.flush()


def _obey(workspace: Workspace, name: str, *operands: str) -> str:
    if name not in COMMANDS:
        raise CommandError(f"unknown command {name}; ,help lists them")
    if len(operands) != len(COMMANDS[name].operands):
        raise CommandError(f"usage: {_usage(name)}")
    return COMMANDS[name].act(workspace, *operands)


def _usage(name: str) -> str:
    return " ".join([name, *COMMANDS[name].operands])
