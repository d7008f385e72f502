"""Who may reach a server: anyone on this machine, or else only partners that have a token, each under its own name."""

import ipaddress
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any, Protocol
from urllib.parse import urlsplit

from strobe.errors import StrobeError

PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


class BadSetting(StrobeError, ValueError):
    """The operator asked for something that a server cannot or must not do."""


class Refusal(StrobeError):
    """A request is turned away. The caller reads the message."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Credentials(Protocol):
    """What `Access` asks of a server's tokens."""

    def __len__(self) -> int: ...

    def owner_of(self, token: str) -> str | None: ...


class Access:
    """Tells who makes a request. A mounted server has not chosen where it listens, so it looks at each client."""

    def __init__(self, tokens: Credentials, address: str | None = None, *, is_mounted: bool = False) -> None:
        self.tokens, self.is_mounted = tokens, is_mounted
        self._own_host = address and urlsplit(address).hostname
        self._last_host: str | None = None

    def identify(self, headers: Mapping[str, str]) -> str | None:
        """Returns the partner whose token the request carries, or None on a server without tokens."""
        # Loopback is no barrier to a web page in the operator's browser.
        if "Origin" in headers:
            raise Refusal(HTTPStatus.FORBIDDEN, "requests from web pages, which have an Origin header, are refused")
        if not self.tokens:
            return None
        scheme, _, token = headers.get("Authorization", "").partition(" ")
        partner = self.tokens.owner_of(token.strip()) if scheme.lower() == "bearer" else None
        if partner is None:
            raise Refusal(HTTPStatus.UNAUTHORIZED, "a known token is required, as Authorization: Bearer TOKEN")
        return partner

    def require_local(self, headers: Mapping[str, str], client: Sequence[Any] | None) -> None:
        """Refuses a request that is not from a program on this machine, as a server without tokens must."""
        if self.is_mounted and (not client or _is_remote(client[0]) or not headers.keys().isdisjoint(PROXY_HEADERS)):
            cause = "without tokens, only this machine is heard, and not through a proxy: give asgi() tokens="
            raise Refusal(HTTPStatus.FORBIDDEN, cause)
        if (header := headers.get("Host", "")) != self._last_host:
            if not self._is_own(header):
                raise Refusal(HTTPStatus.FORBIDDEN, "without tokens, the Host must be localhost or a loopback address")
            self._last_host = header

    def _is_own(self, header: str) -> bool:
        """A web page can have its own name resolve to loopback, but that name has a dot."""
        try:
            host = urlsplit(f"//{header}").hostname or ""
            return host == self._own_host or not ("." in host or ":" in host) or ipaddress.ip_address(host).is_loopback
        except ValueError:
            return False


def _is_remote(client: str) -> bool:
    """A client that has a name in place of an address is a test's, in this process."""
    try:
        address = ipaddress.ip_address(client)
    except ValueError:
        return False
    return not (getattr(address, "ipv4_mapped", None) or address).is_loopback
