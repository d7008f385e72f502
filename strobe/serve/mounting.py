"""`asgi`, by which an application serves one of its agents beside its own routes."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from strobe.agents.arguments import checked_count
from strobe.agents.society import Society
from strobe.serve import rules
from strobe.serve.access import BadSetting
from strobe.serve.protocols import service_class
from strobe.serve.service import Settings, find_agent
from strobe.serve.tokens import Source, Tokens

if TYPE_CHECKING:
    from strobe.serve.application import Application


def asgi(
    society: Society,
    name: str | None = None,
    *,
    protocol: Literal["mcp", "a2a", "fipa"],
    tokens: Source = None,
    address: str | None = None,
    max_size: int = rules.DEFAULT_SIZE,
    partners: Mapping[str, str] | None = None,
    allow: Iterable[str] = (),
) -> "Application":
    """Returns an ASGI application that serves the agent of that name, or else the society's only one.

    `tokens` gives each caller's bearer token, or a list of them, by its name, or is the path of a file of
    `PARTNER TOKEN` lines. The application's `reload_tokens` reads either again. Without any, only this machine is
    heard. `address` is the URL that callers are told to use, if not the one that they reached, and `max_size` bounds
    the bytes of a request. FIPA sends only to the URL that `partners` has for a name, and to those in `allow` that a
    partner gives as its own.

    It starts at its first request, and stops with the event loop. Inside `async with`, it runs for that block.
    """
    if not isinstance(society, Society):
        raise TypeError(f"society must be a strobe.Society, not {type(society).__name__}")
    if isinstance(allow, str):
        raise TypeError(f"allow must be a list of URLs; for one, use allow=[{allow!r}]")
    if not isinstance(partners, Mapping | None):
        raise TypeError(f"partners must be a dict from names to URLs, not {type(partners).__name__}")
    kind = service_class(protocol, f"asgi(protocol={protocol!r})")
    if protocol != "fipa" and (partners or allow):
        raise BadSetting(f"partners= and allow= are only for FIPA, since {protocol.upper()} answers each request")
    if checked_count("max_size", max_size, least=1) > rules.LARGEST_SIZE:
        raise BadSetting(f"max_size must be at most {rules.LARGEST_SIZE:,}")
    settings = Settings(
        is_mounted=True,
        tokens=Tokens(tokens),
        address=address,
        max_size=max_size,
        partners=dict(partners or {}),
        allow=list(allow),
    )
    from strobe.serve.application import Application

    return Application(kind(society, find_agent(society, name, "give its name"), settings))
