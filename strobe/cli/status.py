"""The exit statuses that all commands share, and how they fail."""

import sys

import click

from strobe.errors import EvalError
from strobe.values import Suspended

DONE = 0
FAILED = 1
UNREADABLE = 2


def complain(text: str) -> None:
    sys.stdout.flush()  # what the program printed comes first, where both streams go to one place
    click.echo(text, err=True)


def refuse_suspension(result: object) -> object:
    """Finishes a command's turn, which no host is there to resume."""
    if isinstance(result, Suspended):
        raise EvalError("suspend: only a Python host can resume a program, and this is the command line")
    return result
