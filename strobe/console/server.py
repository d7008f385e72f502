"""Runs the console on loopback, in a thread of its own, so that it holds up no agent's event loop."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from threading import Thread

import uvicorn

from strobe.agents.society import Society, host_of
from strobe.agents.survey import Survey
from strobe.console.api import Api
from strobe.console.application import application
from strobe.console.guard import HOST, Guard
from strobe.console.traffic import Traffic
from strobe.serve.access import BadSetting

SECONDS_TO_FINISH = 5


@contextmanager
def console(survey: Survey, title: str, port: int, traffic: Traffic | None = None) -> Iterator[str]:
    """Serves for the length of the block, and gives the address with its token. Port 0 is a free one."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise BadSetting(f"the console cannot listen on port {port}: {os.strerror(error.errno or 0)}") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        config = uvicorn.Config(
            Guard(application(Api(survey, title, traffic)), port, token),
            interface="asgi3",
            loop="asyncio",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # which would have the token
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
        )
        server = uvicorn.Server(config)
        thread = Thread(target=server.run, args=([listener],), name="strobe console", daemon=True)
        thread.start()
        try:
            yield f"http://{HOST}:{port}/?token={token}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def live_console(society: Society, title: str, port: int) -> Iterator[str]:
    """Like `console`, for a society of this process, whose messages it shows too."""
    with ExitStack() as stack:
        survey = stack.enter_context(host_of(society).survey())
        traffic = stack.enter_context(closing(Traffic(society)))
        yield stack.enter_context(console(survey, title, port, traffic))
