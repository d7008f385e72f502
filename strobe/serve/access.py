"""Who may reach a server: anyone on this machine, or else only partners that have a token, each under its own name."""

import hashlib
import ipaddress
import re
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from strobe.errors import StrobeError

TOKEN = re.compile(r"[A-Za-z0-9._~+/=-]{16,}")
TOKEN_RULE = "a token is 16 or more letters, digits or ._~+/=-"
PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


class BadSetting(StrobeError, ValueError):
    """The operator asked for something that a server cannot or must not do."""


class Refusal(StrobeError):
    """A request is turned away. The caller reads the message."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Access:
    """Tells who makes a request. A mounted server has not chosen where it listens, so it looks at each client."""

    def __init__(self, tokens: Mapping[str, str], address: str | None = None, *, is_mounted: bool = False) -> None:
        self.tokens, self.is_mounted = tokens, is_mounted
        self._partners = {_digest(token): partner for partner, token in tokens.items()}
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
        partner = self._partners.get(_digest(token.strip())) if scheme.lower() == "bearer" else None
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


def checked_tokens(tokens: object) -> dict[str, str]:
    """Returns a copy of each partner's token by its name. No error repeats either, which may have been swapped."""
    if not isinstance(tokens, Mapping | None):
        raise TypeError(f"tokens must be a dict from names to tokens, or a file's path, not {type(tokens).__name__}")
    for number, (name, token) in enumerate((tokens or {}).items(), start=1):
        if not (isinstance(name, str) and name and name.isprintable()):
            raise BadSetting(f"key {number} of tokens= is not a partner's name, which is printable text")
        if not (isinstance(token, str) and TOKEN.fullmatch(token)):
            raise BadSetting(f"value {number} of tokens=, which has a token for each name, is none: {TOKEN_RULE}")
    if tokens and len(set(tokens.values())) < len(tokens):
        raise BadSetting("tokens= gives two partners the same token")
    return dict(tokens or {})


def read_tokens(text: str, file: str) -> dict[str, str]:
    """Reads lines of `PARTNER TOKEN`. No error repeats a line, since it may hold a secret."""
    tokens: dict[str, str] = {}
    seen: set[str] = set()
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if not line or line.startswith("#"):
            continue
        *name, token = line.rsplit(maxsplit=1)
        if not name:
            raise BadSetting(f"{file}:{number}: expected a partner's name, a blank and its token")
        if not TOKEN.fullmatch(token):
            raise BadSetting(f"{file}:{number}: {TOKEN_RULE}")
        if name[0] in tokens or token in seen:
            raise BadSetting(f"{file}:{number}: this {'token' if token in seen else 'partner'} is listed twice")
        tokens[name[0]] = token
        seen.add(token)
    if not tokens:
        raise BadSetting(f"{file}: there are no tokens; each line is a partner's name, a blank and its token")
    return tokens


def _is_remote(client: str) -> bool:
    """A client that has a name in place of an address is a test's, in this process."""
    try:
        address = ipaddress.ip_address(client)
    except ValueError:
        return False
    return not (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _digest(token: str) -> bytes:
    # The time that a look-up by digest takes says nothing about a token.
    return hashlib.sha256(token.encode(errors="replace")).digest()
