"""An OpenAI-compatible server, through the official client. Every fault becomes a `ModelError` that names it."""

import asyncio
import ipaddress
import json
import os
import re
import socket
import weakref
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from strobe.errors import StrobeError
from strobe.extras import require_extra
from strobe.llm.checks import checked_count, checked_seconds, checked_text

if TYPE_CHECKING:
    from openai import AsyncOpenAI

CONNECT_SECONDS = 10
LONGEST_QUOTE = 300
LOOPBACK_NAMES = ("localhost", "localhost.localdomain", "ip6-localhost", "ip6-loopback")
# The protocol has no code for an input that is too large, so the server's words tell. llama.cpp sends 500.
TOO_LARGE_STATUSES = (400, 422, 500)
TOO_LARGE = re.compile(
    r"too[ _](long|large|big|many[ _](tokens|inputs))|context[ _](length|size|window)|token[ _]limit"
    r"|(max|exceed|at most|(less|fewer|more|longer|larger) than).{0,60}(tokens|length|size|characters)",
    re.IGNORECASE,
)


class ModelError(StrobeError):
    """A model cannot be loaded or reached, or its answer is of no use."""

    reply: str | None = None  # what there is of a reply that was cut off


class TooLarge(ModelError):
    """The server refused a request for its size."""


class Endpoint:
    """It takes neither an address nor a key from the client's own variables, and uses no proxy for this machine."""

    def __init__(self, url: str, api_key: str | None, timeout: float, retries: int) -> None:
        self.url = _checked_url(url)
        self._key = "" if api_key is None else checked_text("api_key", api_key).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ValueError("api_key must be printable ASCII")
        self._timeout, self._retries = checked_seconds("timeout", timeout), checked_count("retries", retries)
        self._clients: dict[asyncio.AbstractEventLoop, AsyncOpenAI] = {}
        require_extra("llm", "a model's endpoint", "openai")

    def error(self, complaint: str, kind: type[ModelError] = ModelError) -> ModelError:
        return kind(f"the model at {self.url} {complaint}")

    def quote(self, said: object) -> str:
        """Returns the server's words on one short line, and without the key, since guests read these errors."""
        text = str(said).replace(self._key, "[key]") if self._key else str(said)
        return " ".join(text.split())[:LONGEST_QUOTE]

    async def request(self, send: "Callable[[AsyncOpenAI], Awaitable[Any]]") -> Any:
        """Calls `send` with the client, and returns the JSON of its raw response. It runs on the service loop."""
        import openai

        client = self._client()
        try:
            # The client's own timeout is for each read, which a server that trickles would never reach.
            async with asyncio.timeout(self._timeout):
                response = await send(client)
        except TimeoutError:
            raise self.error(f"did not answer within {self._timeout:g} s") from None
        except openai.APIStatusError as error:
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            status = error.status_code
            is_too_large = status == 413 or (status in TOO_LARGE_STATUSES and TOO_LARGE.search(str(error.body)))
            complaint = f"answered {status}: {self.quote(said or 'no reason given')}"
            raise self.error(complaint, TooLarge if is_too_large else ModelError) from None
        except openai.APIError as error:
            raise self.error(f"cannot be reached: {self.quote(str(error.__cause__ or '') or error)}") from error
        except UnicodeEncodeError:
            raise self.error("cannot be sent text that has a lone surrogate") from None
        try:
            return json.loads(response.content)
        except ValueError:
            raise self.error(f"did not answer in JSON: {self.quote(response.text)}") from None

    def _client(self) -> "AsyncOpenAI":
        import httpx2
        import openai

        if (loop := asyncio.get_running_loop()) not in self._clients:
            ambient = [line.partition(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines()]
            omitted: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project", *ambient), openai.omit)
            key = self._key or "none"  # the client insists on one
            # A client that is given a transport takes no proxy from the environment or the system.
            is_direct = is_this_machine(urlsplit(self.url).hostname or "")
            transport = httpx2.AsyncHTTPTransport(limits=openai.DEFAULT_CONNECTION_LIMITS) if is_direct else None
            self._clients[loop] = client = openai.AsyncOpenAI(
                base_url=self.url,
                api_key=key,
                max_retries=self._retries,
                timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
                default_headers={**omitted, "Authorization": f"Bearer {key}"},
                http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False, transport=transport),
            )
            weakref.finalize(self, lambda: asyncio.run_coroutine_threadsafe(client.close(), loop)).atexit = False
        return self._clients[loop]


def is_this_machine(host: str) -> bool:
    """Returns whether the host of a URL is a loopback name or address, or 0.0.0.0 or ::, which lead there too."""
    if (host := host.removesuffix(".")) in LOOPBACK_NAMES or host.endswith(".localhost"):
        return True
    with suppress(OSError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # short forms, such as 127.1
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    if address.version == 6:
        address = address.ipv4_mapped or address
    return address.is_loopback or address.is_unspecified


def _checked_url(url: str) -> str:
    """Returns the URL without a closing slash. No error repeats it, since it may hold a secret."""
    url = checked_text("url", url).strip()
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not (sound and url.isprintable() and " " not in url):
        raise ValueError("url must be a server's address, such as http://localhost:11434/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("url must have no user, password or query; a key goes in api_key")
    return url.rstrip("/")
