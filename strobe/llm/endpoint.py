"""An OpenAI-compatible server, through the official client. Every fault becomes a `ModelError` that names it."""

import asyncio
import json
import os
import weakref
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from strobe.errors import StrobeError
from strobe.extras import require_extra
from strobe.llm.checks import checked_count, checked_seconds, checked_text

if TYPE_CHECKING:
    from openai import AsyncOpenAI

CONNECT_SECONDS = 10
LONGEST_QUOTE = 300


class ModelError(StrobeError):
    """A model cannot be loaded or reached, or its answer is of no use."""


class Endpoint:
    """It contacts `url` and nothing else, and takes neither an address nor a key from the client's own variables."""

    def __init__(self, url: str, api_key: str | None, timeout: float, retries: int) -> None:
        self.url = _checked_url(url)
        self._key = "" if api_key is None else checked_text("api_key", api_key).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ValueError("api_key must be printable ASCII")
        self._timeout, self._retries = checked_seconds("timeout", timeout), checked_count("retries", retries)
        self._clients: dict[asyncio.AbstractEventLoop, AsyncOpenAI] = {}
        require_extra("llm", "a model's endpoint", "openai")

    def error(self, complaint: str) -> ModelError:
        return ModelError(f"the model at {self.url} {complaint}")

    def quote(self, said: object) -> str:
        """Guests read these errors, and some servers repeat the key."""
        text = str(said).replace(self._key, "[key]") if self._key else str(said)
        return " ".join(text.split())[:LONGEST_QUOTE]

    async def request(self, send: "Callable[[AsyncOpenAI], Awaitable[Any]]") -> Any:
        """The JSON of the raw response that `send` gets. It runs on the service loop."""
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
            raise self.error(f"answered {error.status_code}: {self.quote(said or 'no reason given')}") from None
        except openai.APIError as error:
            raise self.error(f"cannot be reached: {self.quote(str(error.__cause__ or '') or error)}") from error
        except UnicodeEncodeError:
            raise self.error("cannot be sent text that has a lone surrogate") from None
        try:
            return json.loads(response.content)
        except ValueError:
            raise self.error(f"did not answer in JSON: {self.quote(response.text)}") from None

    def _client(self) -> "AsyncOpenAI":
        import openai

        if (loop := asyncio.get_running_loop()) not in self._clients:
            ambient = [line.partition(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines()]
            omitted: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project", *ambient), openai.omit)
            key = self._key or "none"  # the client insists on one
            self._clients[loop] = client = openai.AsyncOpenAI(
                base_url=self.url,
                api_key=key,
                max_retries=self._retries,
                timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
                default_headers={**omitted, "Authorization": f"Bearer {key}"},
                http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
            )
            weakref.finalize(self, lambda: asyncio.run_coroutine_threadsafe(client.close(), loop)).atexit = False
        return self._clients[loop]


def _checked_url(url: str) -> str:
    """Its errors do not repeat it, since it may hold a secret."""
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
