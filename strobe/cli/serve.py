"""`strobe serve`: one agent, loaded from a file, for partners in other processes."""

import asyncio
import logging
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from strobe.agents.agent import Agent
from strobe.agents.society import Society, host_of
from strobe.cli.agent_file import AgentFile
from strobe.cli.files import Unreadable, read_text
from strobe.cli.status import DONE, FAILED, UNREADABLE, complain
from strobe.errors import ReadError, StoreError, StrobeError
from strobe.extras import MissingExtra, require_extra, require_release
from strobe.serve import memory
from strobe.serve.access import Access, BadSetting, read_tokens
from strobe.serve.fipa.names import Reach, folded
from strobe.serve.rules import MAX_WAITING

# Each way to serve: its extra, the distribution that matters most, and the modules.
EXTRAS = {
    "fipa": ("serve", "aiohttp", "aiohttp", "defusedxml"),
    "a2a": ("a2a", "a2a-sdk", "a2a", "starlette", "sse_starlette", "uvicorn"),
    "mcp": ("mcp", "mcp", "mcp.server.mcpserver"),
}
# Failures and undos are kept turns too, and ten changes should be there to undo with many of those between them.
TURNS_KEPT_FOR_UNDO = 100


@dataclass(kw_only=True)
class Options(AgentFile):
    """The options of `strobe serve`."""

    http: bool
    host: str
    port: int
    tokens: Path | None
    address: str | None
    partner: Sequence[str]
    allow: Sequence[str]
    reach: Sequence[str]
    accept: Sequence[str]
    max_size: int
    max_conversations: int | None
    max_memory: int
    idle_seconds: float | None
    store: str | None
    keep_turns: int | None
    verbose: bool

    @property
    def evicts(self) -> bool:
        """Whether a full server drops idle conversations. `--idle-seconds` promises to keep them for that long."""
        return self.store is None and self.idle_seconds is None

    def upgrade_command(self) -> str:
        """The one that moves the store's conversations to this agent."""
        store = "STORE" if self.store is None or "://" in self.store else self.store  # an address may hold a password
        words = ["strobe", "upgrade", store, str(self.path), f"--{self.protocol}"]
        name = None if self.name == self.path.stem else self.name
        given = {"name": name, "knowledge": self.knowledge, "fuel": self.fuel, "memory": self.memory}
        return shlex.join(words + [f"--{option}={value}" for option, value in given.items() if value is not None])

    def announce(self, url: str) -> None:
        click.echo(f"{self.name} is at {url}")


def run_server(path: Path, *, name: str | None, **given: Any) -> int:
    """Serves the agent in `path` until it is told to stop, and returns the exit status."""
    options = Options(path=path, name=path.stem if name is None else name, **given)
    logging.basicConfig(format="%(asctime)s %(message)s")
    if options.verbose:
        logging.getLogger("strobe").setLevel(logging.INFO)
    try:
        extra, distribution, *modules = EXTRAS[options.protocol]
        require_release(extra, purpose := f"strobe serve --{options.protocol}", distribution)
        require_extra(extra, purpose, *modules)
        if not all(each and each.isprintable() for each in (options.name, *options.reach, *options.accept)):
            raise BadSetting("--name, --reach and --accept each need a name: printable, and not empty")
        tokens = {} if options.tokens is None else read_tokens(read_text(options.tokens), str(options.tokens))
        serve = {"fipa": _serve_fipa, "a2a": _serve_a2a, "mcp": _serve_mcp}[options.protocol]
        serve(options, Access(options.host, options.port, tokens))
    except (BadSetting, Unreadable, MissingExtra) as error:
        complain(str(error))
        return UNREADABLE
    except StrobeError as error:
        complain(error.report())
        return UNREADABLE if isinstance(error, ReadError) else FAILED
    return DONE


def _serve_fipa(options: Options, access: Access) -> None:
    from strobe.serve.fipa.routes import Routes
    from strobe.serve.fipa.server import FipaServer
    from strobe.serve.fipa.stored_routes import StoredRoutes

    partners = _partner_urls(options.partner)
    routes = Routes(partners, options.allow)
    with _open_society(options) as society:
        if options.store is not None:
            routes = StoredRoutes(partners, options.allow, host_of(society), options.name)
        # The agent expires conversations too, since a queued message can reopen one that the server has closed.
        server = FipaServer(
            society=society,
            agent=_load_agent(society, options, reach=Reach(options.reach).of),
            access=access,
            routes=routes,
            reach=options.reach,
            address=options.address,
            max_size=options.max_size,
            max_conversations=options.max_conversations,
            idle_seconds=options.idle_seconds,
            evict_after=memory.SECONDS_BEFORE_EVICTION if options.evicts else None,
        )
        asyncio.run(server.run(options.announce))


def _serve_a2a(options: Options, access: Access) -> None:
    # The SDK's deprecated tracing is on by default, and warns when it is imported.
    os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
    from strobe.serve.a2a.server import serve

    with _open_society(options) as society:
        agent = _load_agent(society, options, max_conversations=options.max_conversations)
        asyncio.run(serve(society, agent, access, options.address, options.max_size, options.announce))


def _serve_mcp(options: Options, access: Access) -> None:
    from strobe.serve.mcp.server import serve_http, serve_stdio
    from strobe.serve.mcp.tools import make_server

    with _open_society(options) as society:
        host = host_of(society)
        agent = _load_agent(society, options, max_conversations=options.max_conversations)
        server = make_server(host, agent, options.max_size)
        if not options.http and os.isatty(0):
            complain("waiting for an MCP client on standard input; to listen on a port, add --http")
        asyncio.run(
            serve_http(server, access, host.pool, options.max_size, options.announce)
            if options.http
            else serve_stdio(server)
        )


def _open_society(options: Options) -> Society:
    total = options.max_memory
    queued = total // memory.QUEUE_SHARE
    if (keep_turns := options.keep_turns) is None and options.protocol == "mcp":
        keep_turns = TURNS_KEPT_FOR_UNDO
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


def _load_agent(society: Society, options: Options, **more: Any) -> Agent:
    host = host_of(society)
    if options.store is not None:
        host.advise_upgrade(f"to move them, run: {options.upgrade_command()}")
    agent = options.add_to(society, accepts=options.accept or None, expire_after=options.idle_seconds, **more)
    host.bound(agent, memory.eviction(host, agent, more.get("max_conversations")) if options.evicts else None)
    return agent


def _partner_urls(options: Sequence[str]) -> dict[str, str]:
    urls: dict[str, str] = {}
    for option in options:
        name, _, url = option.partition("=")
        if not (name and url):
            raise BadSetting(f"--partner needs NAME=URL, not {option!r}")
        if urls.setdefault(folded(name), url) != url:
            raise BadSetting(f"--partner gives {name!r} two addresses")
    return urls
