"""Who may reach a server: anyone on this machine, or else only partners that have a token, each under its own name."""

import hashlib
import ipaddress
import os
import re
import socket
from collections.abc import Mapping
from http import HTTPStatus

from strobe.errors import StrobeError

MIN_TOKEN_LENGTH = 16
TOKEN = re.compile(r"[A-Za-z0-9._~+/=-]+")


class BadSetting(StrobeError):
    """The operator asked for something that a server cannot or must not do."""


class Refusal(StrobeError):
    """A request is turned away. The caller reads the message."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Access:
    """Where a server listens, and its tokens by partner. Any address but loopback is refused without tokens."""

    def __init__(self, host: str, port: int, tokens: Mapping[str, str]) -> None:
        try:
            self.host = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
        except ValueError:
            raise BadSetting(f"--host must be an IP address or localhost, not {host!r}") from None
        if not (self.host.is_loopback or tokens):
            raise BadSetting(f"{host} is not a loopback address, so partners need tokens: give --tokens FILE")
        self.port = port
        self.tokens = tokens
        self._partners = {_digest(token): partner for partner, token in tokens.items()}

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if self.host.version == 6 else socket.AF_INET
        try:
            listener = socket.create_server((str(self.host), self.port), family=family)
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise BadSetting(f"cannot listen on {self.host}, port {self.port}: {cause}") from None
        # Connections inherit it. Without it, a reply that is written in two pieces waits 40 ms for the second.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener

    def url(self, listener: socket.socket, path: str) -> str:
        host = f"[{self.host}]" if self.host.version == 6 else self.host
        return f"http://{host}:{listener.getsockname()[1]}{path}"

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
        if len(token) < MIN_TOKEN_LENGTH or not TOKEN.fullmatch(token):
            raise BadSetting(f"{file}:{number}: a token is {MIN_TOKEN_LENGTH} or more letters, digits or ._~+/=-")
        if name[0] in tokens or token in seen:
            raise BadSetting(f"{file}:{number}: this {'token' if token in seen else 'partner'} is listed twice")
        tokens[name[0]] = token
        seen.add(token)
    if not tokens:
        raise BadSetting(f"{file}: there are no tokens; each line is a partner's name, a blank and its token")
    return tokens


def _digest(token: str) -> bytes:
    # The time that a look-up by digest takes says nothing about a token.
    return hashlib.sha256(token.encode(errors="replace")).digest()
