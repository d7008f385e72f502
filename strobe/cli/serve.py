"""`strobe serve`: one agent, of a file or of an application's society, for partners in other processes."""

import asyncio
import logging
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from strobe.agents.agent import Agent
from strobe.agents.society import DEFAULT_KEPT_TURNS, Society, host_of
from strobe.cli.agent_file import AgentFile
from strobe.cli.application import import_society
from strobe.cli.console import beside
from strobe.cli.files import Unreadable
from strobe.cli.mistaken_files import advise_if_application
from strobe.cli.status import DONE, FAILED, UNREADABLE, complain
from strobe.errors import ReadError, StoreError, StrobeError
from strobe.extras import MissingExtra
from strobe.faults import content_logger, withhold_text
from strobe.serve import memory
from strobe.serve.access import BadSetting
from strobe.serve.fipa.names import Reach
from strobe.serve.listening import Listening
from strobe.serve.monitor import monitor_of
from strobe.serve.protocols import service_class
from strobe.serve.rules import MAX_WAITING
from strobe.serve.service import Service, Settings, find_agent
from strobe.serve.tokens import Tokens

# Failures and undos are kept turns too, and ten changes should be there to undo with many of those between them.
TURNS_KEPT_FOR_UNDO = 100


@dataclass(kw_only=True)
class Options:
    """The options of `strobe serve` that say how to serve."""

    protocol: str
    http: bool
    host: str
    port: int
    tokens: Path | None
    address: str | None
    partner: Sequence[str]
    allow: Sequence[str]
    max_size: int
    console_port: int | None
    verbose: bool
    log_content: bool


@dataclass(kw_only=True)
class ServedFile(AgentFile):
    """The options of `strobe serve` that make a society of a file."""

    reach: Sequence[str]
    accept: Sequence[str]
    max_conversations: int | None
    max_memory: int
    idle_seconds: float | None
    store: str | None
    keep_turns: int | None

    def upgrade_command(self) -> str:
        """The one that moves the store's conversations to this agent."""
        store = "STORE" if self.store is None or "://" in self.store else self.store  # an address may hold a password
        words = ["strobe", "upgrade", store, str(self.path), f"--{self.protocol}"]
        name = None if self.name == self.path.stem else self.name
        given = {"name": name, "knowledge": self.knowledge, "fuel": self.fuel, "memory": self.memory}
        return shlex.join(words + [f"--{option}={value}" for option, value in given.items() if value is not None])


def run_server(target: Path | str, *, name: str | None, **given: Any) -> int:
    """Serves an agent of the file, or of the society at `MODULE:ATTRIBUTE`, until it is told to stop.

    Returns the exit status.
    """
    options = Options(**{field.name: given.pop(field.name) for field in fields(Options)})
    try:
        kind = service_class(options.protocol, f"strobe serve --{options.protocol}")
        settings = _settings(options)
        listening = Listening(options.host, options.port, has_tokens=bool(settings.tokens))
        if isinstance(target, Path):
            file = ServedFile(
                path=target, name=target.stem if name is None else name, protocol=options.protocol, **given
            )
            _start_logging(options)
            with _open_society(file, options.console_port is not None) as society:
                _serve(kind(society, _load_agent(society, file, settings), settings), options, listening)
        else:
            with import_society(target, shows_traceback=options.verbose) as society:
                _start_logging(options)  # which leaves alone what the application has set up
                _serve(kind(society, find_agent(society, name, "give --name"), settings), options, listening)
    except (BadSetting, Unreadable, MissingExtra) as error:
        complain(str(error))
        return UNREADABLE
    except StrobeError as error:
        complain(error.report())
        if isinstance(target, Path):
            advise_if_application(target, f"To serve it, run: strobe serve {{target}} --{options.protocol}")
        return UNREADABLE if isinstance(error, ReadError) else FAILED
    return DONE


def _settings(options: Options) -> Settings:
    return Settings(
        is_mounted=False,
        tokens=Tokens(options.tokens),
        address=options.address,
        max_size=options.max_size,
        partners=_partner_urls(options.partner),
        allow=options.allow,
    )


def _start_logging(options: Options) -> None:
    # The filter is for the tracebacks of uvicorn, asyncio and the protocols' SDKs.
    (handler := logging.StreamHandler()).addFilter(withhold_text)
    logging.basicConfig(format="%(asctime)s %(message)s", handlers=[handler])
    if options.verbose or options.log_content:
        logging.getLogger("strobe").setLevel(logging.INFO)
    if options.log_content:
        content_logger.setLevel(logging.DEBUG)


def _serve(service: Service, options: Options, listening: Listening) -> None:
    with beside(service.society, service.agent.name, options.console_port):
        _serve_partners(service, options, listening)


def _serve_partners(service: Service, options: Options, listening: Listening) -> None:
    if options.protocol == "mcp" and not options.http:
        from strobe.serve.mcp.server import McpService

        assert isinstance(service, McpService)
        if os.isatty(0):
            complain("waiting for an MCP client on standard input; to listen on a port, add --http")
        asyncio.run(service.serve_stdio())
    else:
        from strobe.serve.standalone import serve

        asyncio.run(serve(service, listening, lambda url: click.echo(f"{service.agent.name} is at {url}")))


def _open_society(options: ServedFile, has_console: bool) -> Society:
    total = options.max_memory
    queued = total // memory.QUEUE_SHARE
    if (keep_turns := options.keep_turns) is None and options.protocol == "mcp":
        keep_turns = TURNS_KEPT_FOR_UNDO
    elif keep_turns is None and has_console:
        keep_turns = DEFAULT_KEPT_TURNS
    try:
        return Society(
            max_queued=MAX_WAITING,
            max_queued_bytes=queued,
            max_memory=total - queued,
            store=options.store,
            keep_turns=keep_turns,
        )
    except (StoreError, ValueError) as error:
        raise BadSetting(str(error)) from None


def _load_agent(society: Society, options: ServedFile, settings: Settings) -> Agent:
    """Adds the file's agent, and completes `settings`. With FIPA it is the server that bounds the partners."""
    if not all(each and each.isprintable() for each in (options.name, *options.reach, *options.accept)):
        raise BadSetting("--name, --reach and --accept each need a name: printable, and not empty")
    settings.owns_agent = True
    monitor_of(society).paths.update(options.paths)
    host, more = host_of(society), dict[str, Any](max_conversations=options.max_conversations)
    if options.protocol == "fipa":
        # The agent expires conversations too, since a queued message can reopen one that the server has closed.
        more = {"reach": Reach(options.reach).of}
        settings.spellings, settings.max_conversations = options.reach, options.max_conversations
    if options.store is not None:
        host.advise_upgrade(f"to move them, run: {options.upgrade_command()}")
    return options.add_to(society, accepts=options.accept or None, expire_after=options.idle_seconds, **more)


def _partner_urls(options: Sequence[str]) -> dict[str, str]:
    urls: dict[str, str] = {}
    for option in options:
        name, _, url = option.partition("=")
        if not (name and url):
            raise BadSetting(f"--partner needs NAME=URL, not {option!r}")
        if urls.setdefault(name, url) != url:
            raise BadSetting(f"--partner gives {name!r} two addresses")
    return urls
