"""Who may use the console: a browser on its own origin, with its token."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
# These files are the same in every installation, and a page cannot give a token when it imports a module.
PUBLIC = "/static/"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
NO_TOKEN = "The console needs its token. Open the whole address that the command printed: it changes at each start."


class Guard:
    """The token is in no cookie, which a browser would also send to every other port of this machine."""

    def __init__(self, application: ASGIApp, port: int, token: str) -> None:
        self._application, self._token = application, token.encode()
        ports = [f":{port}", ""] if port == 80 else [f":{port}"]
        self._hosts = {name + each for name in (HOST, "localhost") for each in ports}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await (self._refusal(HTTPConnection(scope)) or self._application)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> PlainTextResponse | None:
        headers = request.headers
        if (host := headers.get("host", "").lower()) not in self._hosts:
            return PlainTextResponse(f"The console answers only as {HOST} or localhost, on its own port.", 403)
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        is_link = headers.get("sec-fetch-dest") == "document"
        if headers.get("origin", f"http://{host}") != f"http://{host}" or (is_foreign and not is_link):
            return PlainTextResponse("The console takes no request from another site.", 403)
        if request.scope["path"].startswith(PUBLIC):
            return None
        token = headers.get("authorization", "").removeprefix("Bearer ") or request.query_params.get("token", "")
        if not secrets.compare_digest(token.encode(errors="replace"), self._token):
            return PlainTextResponse(NO_TOKEN, 401, {"WWW-Authenticate": "Bearer"})
        return None
