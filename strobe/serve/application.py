"""The ASGI application of every HTTP server: a service's routes behind the gate, started when they are first needed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from contextvars import Context
from http import HTTPStatus
from typing import Self

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from strobe.serve.access import Access, Refusal
from strobe.serve.gate import Gate, refuse
from strobe.serve.rules import logger
from strobe.serve.service import Service

# Where in a request's scope a route finds the path at which the application is mounted.
MOUNT = "strobe.mount"
HEALTH, METRICS = "/healthz", "/metrics"
UNCACHED = {"Cache-Control": "no-store"}


class Run:
    """A service running in one event loop, in a task of its own, until it is stopped or that task is cancelled."""

    def __init__(self, service: Service, shared_routes: list[Route]) -> None:
        self._service, self._shared_routes, self.loop = service, shared_routes, asyncio.get_running_loop()
        self.gate: Gate | None = None
        self.began, self.must_stop = asyncio.Event(), asyncio.Event()
        # In a new context, or every queued turn would see the context variables of the first request.
        self.task = asyncio.create_task(self._run(), context=Context())
        self.task.add_done_callback(self._end)

    async def _run(self) -> None:
        service = self._service
        async with service.running() as routes:
            assert service.delivering is not None
            service.delivering.add_done_callback(lambda _: self.must_stop.set())
            self.gate = self._gate_before([*routes, *self._shared_routes])
            self.began.set()
            try:
                await self.must_stop.wait()
            finally:
                self.gate = None

    def _gate_before(self, routes: list[Route]) -> Gate:
        service, settings = self._service, self._service.settings
        router = Router(routes, redirect_slashes=False, default=self._not_found)
        access = Access(settings.tokens, settings.address, is_mounted=settings.is_mounted)
        return Gate(router, access, service.host.pool, settings.max_size, public=service.PUBLIC)

    async def _not_found(self, scope: Scope, receive: Receive, send: Send) -> None:
        raise Refusal(HTTPStatus.NOT_FOUND, f"messages go to the path {scope[MOUNT]}{self._service.PATH}")

    def _end(self, task: asyncio.Task[None]) -> None:
        self.began.set()
        if not task.cancelled() and (error := task.exception()) is not None:
            logger.error("the server of %r has stopped", self._service.agent.name, exc_info=error)


class Application:
    """Starts at its first request, since a mounted application is not told when its host starts, or in `async with`."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._metrics = service.monitor.measure(service.society, service.agent.name)
        self.run: Run | None = None

    def reload_tokens(self) -> bool:
        """Reads again the file or the dict that was given as `tokens`. Any thread or signal handler may call it.

        If that is bad, the old tokens stay in force, the log says why, and it returns False.
        """
        return self._service.reload_tokens()

    async def __aenter__(self) -> Self:
        await self._started()
        return self

    async def __aexit__(self, *exception: object) -> None:
        if (run := self.run) is not None and not run.task.done():
            run.must_stop.set()
            await asyncio.wait([run.task])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await Router(lifespan=self._lifespan).lifespan(scope, receive, send)
        elif scope["type"] != "http":
            await send({"type": "websocket.close"})
        elif (inner := self._inner(scope))["path"] == HEALTH:
            await (await self._health(scope["method"]))(scope, receive, send)
        else:
            try:
                gate = await self._started()
            except Refusal as refusal:
                await refuse(refusal, scope, send)
            else:
                await gate(inner, receive, send)

    async def _health(self, method: str) -> Response:
        """It is outside the gate, since a probe has no token, names any Host, and must not wait for a place."""
        if method not in ("GET", "HEAD"):
            return Response(status_code=HTTPStatus.METHOD_NOT_ALLOWED, headers={"Allow": "GET, HEAD"})
        with suppress(Refusal):
            await self._started()
            if await self._service.monitor.health.is_store_up():
                return PlainTextResponse("ok\n", headers=UNCACHED)
        return PlainTextResponse("unavailable\n", HTTPStatus.SERVICE_UNAVAILABLE, UNCACHED)

    async def _scrape(self, request: Request) -> Response:
        page, content_type = await self._metrics.exposition(request.headers.get("Accept", ""))
        return Response(page, headers={"Content-Type": content_type, **UNCACHED})

    @asynccontextmanager
    async def _lifespan(self, _application: object) -> AsyncIterator[None]:
        async with self:
            yield

    async def _started(self) -> Gate:
        if self._service.host.is_closed:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the society is closed")
        if (run := self.run) is None or run.task.done():
            run = self.run = Run(self._service, [Route(METRICS, self._scrape)])
        elif run.loop is not asyncio.get_running_loop():
            cause = "this application is running in another event loop: call asgi() for each"
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, cause)
        await run.began.wait()
        if run.gate is None:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping")
        return run.gate

    def _inner(self, scope: Scope) -> Scope:
        """Returns the scope as it would be if the application were not mounted."""
        path, mount = scope["path"], scope.get("root_path", "").rstrip("/")
        if path.startswith(("http://", "https://")):  # JADE names the whole URL
            path = "/" + path.split("/", 3)[3] if path.count("/") > 2 else "/"
        if mount and f"{path}/".startswith(f"{mount}/"):
            path = path[len(mount) :]
        path = path.rstrip("/") or (self._service.PATH if self._service.settings.is_mounted else "/")
        inner = {**scope, "path": path, "root_path": "", MOUNT: mount}
        inner.pop("app", None)  # with which Starlette would raise its errors for the host to answer
        return inner
