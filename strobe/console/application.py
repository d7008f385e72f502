"""The console's routes: its page, its files, and the calls of `Api`, each of which runs on a thread."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter, to_thread
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from strobe.agents.survey import Missing
from strobe.console.api import Api
from strobe.console.fields import BadRequest, Fields
from strobe.errors import StrobeError

STATIC = Path(__file__).with_name("static")
# Not by `mimetypes`, which on Windows follows the registry.
TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
MOST_BYTES = 1 << 20
# Each may hold a few states of a conversation.
MOST_READS = 4


def application(api: Api) -> Starlette:
    files = {path.name: path for path in STATIC.iterdir() if path.suffix in TYPES}
    # A lane of its own, so that an endless program delays nothing but other scratch forks.
    reading, evaluating = CapacityLimiter(MOST_READS), CapacityLimiter(1)

    def page(_: Request) -> Response:
        return Response((STATIC / "index.html").read_bytes(), media_type="text/html")

    def file(request: Request) -> Response:
        if (path := files.get(request.path_params["name"])) is None:
            return Response(status_code=404)
        return Response(path.read_bytes(), media_type=TYPES[path.suffix])

    async def call(request: Request) -> Response:
        if (name := request.path_params["name"]) not in api.calls:
            return _json({"error": "there is no such call"}, 404)
        body = bytearray()
        try:
            async for part in request.stream():
                body += part
                if len(body) > MOST_BYTES:
                    return _json({"error": f"a request may have at most {MOST_BYTES:,} bytes"}, 413)
        except ClientDisconnect:
            return Response(status_code=400)
        lane = evaluating if name == "evaluate" else reading
        return await to_thread.run_sync(_answer, api.calls[name], bytes(body), limiter=lane)

    routes = [Route("/", page), Route("/static/{name}", file), Route("/api/{name}", call, methods=["POST"])]
    return Starlette(routes=routes)


def _answer(call: Callable[[Fields], Any], body: bytes) -> Response:
    try:
        return _json(call(Fields(body)), 200)
    except BadRequest as error:
        return _json({"error": error.message}, 400)
    except Missing as error:
        return _json({"error": error.message}, 404)
    except StrobeError as error:
        return _json({"error": error.message}, 503)


def _json(value: Any, status: int) -> Response:
    # In ASCII, since a partner's text may have a lone surrogate.
    return Response(json.dumps(value), status, media_type="application/json")
