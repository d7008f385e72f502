"""The web console: on a store for `strobe console`, and beside a server for `--console`."""

import os
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from time import sleep

import click

from strobe.agents.society import Society
from strobe.cli.status import DONE, UNREADABLE, complain
from strobe.errors import StoreError
from strobe.serve.access import BadSetting
from strobe.store import POSTGRES_SCHEMES, open_store


def run_console(location: str, port: int) -> int:
    """Serves until it is told to stop, and gives the exit status."""
    from strobe.agents.survey import StoreSurvey
    from strobe.console.server import console

    title = "PostgreSQL" if location.startswith(POSTGRES_SCHEMES) else os.path.basename(location)
    try:
        with closing(open_store(location, create=False)) as store, console(StoreSurvey(store), title, port) as url:
            announce_and_wait(url)
    except (BadSetting, StoreError, ValueError) as error:
        complain(str(error))
        return UNREADABLE
    return DONE


@contextmanager
def beside(society: Society, title: str, port: int | None) -> Iterator[None]:
    """Serves the society's console for the length of the block, unless the port is None."""
    if port is None:
        yield
        return
    from strobe.console.server import live_console

    with live_console(society, title, port) as url:
        click.echo(f"the console is at {url}", err=True)  # standard output may be MCP's
        yield


def announce_and_wait(url: str) -> None:
    """Prints the console's address, and returns at Ctrl-C or SIGTERM."""
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            click.echo(f"the console is at {url}")
            while True:
                sleep(1)
    finally:
        signal.signal(signal.SIGTERM, earlier)
