"""A service as a process's own HTTP server, on uvicorn, until Ctrl-C or SIGTERM."""

import asyncio
import os
from collections.abc import Callable, Generator
from contextlib import contextmanager, nullcontext

import h11
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from strobe.errors import StrobeError
from strobe.serve import rules
from strobe.serve.access import BadSetting
from strobe.serve.application import Application
from strobe.serve.listening import Listening
from strobe.serve.service import Service
from strobe.serve.signals import on_hangup, stop_requests


class LenientH11(H11Protocol):
    """Skips empty lines before a request, since JADE sends one after each body."""

    def handle_events(self) -> None:
        if self.conn.their_state is h11.IDLE and (unread := self.conn.trailing_data[0]).startswith((b"\r", b"\n")):
            self.conn = h11.Connection(h11.SERVER)
            if rest := unread.lstrip(b"\r\n"):
                self.conn.receive_data(rest)
        super().handle_events()


class Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        """Captures none, since uvicorn would raise a signal again and end the process before the store is closed."""
        yield


async def serve(service: Service, listening: Listening, announce: Callable[[str], None]) -> None:
    """Calls `announce` with the service's address once requests are taken, and serves until a signal says to stop."""
    settings = service.settings
    if service.HAS_ADDRESS and settings.address is None and listening.host.is_unspecified:
        raise BadSetting(f"partners cannot connect to {listening.host}: give this server's own URL as --address")
    # With no tokens to read, a server that was started in a terminal ends with that.
    reloading = on_hangup(service.reload_tokens) if settings.tokens or not os.isatty(2) else nullcontext()
    with stop_requests() as stop, reloading, listening.listen() as listener:
        settings.address = settings.address or listening.url(listener, service.PATH)
        async with Application(service) as application:
            config = uvicorn.Config(
                application,
                interface="asgi3",
                http=LenientH11,  # and never httptools, so that what is refused does not depend on what is installed
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
                timeout_keep_alive=rules.SECONDS_TO_KEEP_ALIVE,
                timeout_graceful_shutdown=rules.SECONDS_TO_FINISH,
            )
            server, run = Server(config), application.run
            assert run is not None
            serving = asyncio.create_task(server.serve([listener]))
            for task in (serving, run.task):
                task.add_done_callback(lambda _: stop.set())
            announce(settings.address)
            await stop.wait()
            server.should_exit = True
            await serving
        if run.task.exception() is not None:
            raise StrobeError("the server has stopped, for the error above")
