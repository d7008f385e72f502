"""Where `strobe serve` listens."""

import ipaddress
import os
import socket

from strobe.serve.access import BadSetting


class Listening:
    """An address and a port. Any address but loopback is refused without tokens."""

    def __init__(self, host: str, port: int, *, has_tokens: bool) -> None:
        try:
            self.host = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
        except ValueError:
            raise BadSetting(f"--host must be an IP address or localhost, not {host!r}") from None
        if not (self.host.is_loopback or has_tokens):
            raise BadSetting(f"{host} is not a loopback address, so partners need tokens: give --tokens FILE")
        self.port = port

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
