"""The lines of standard input and output, for the SDK's transport.

The SDK's own streams would outlast SIGTERM in a blocked read or write, drop the calls under way at the end of the
input, and leave a malformed line unanswered.
"""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

from mcp.types import INVALID_REQUEST, PARSE_ERROR

from strobe.serve.rules import SECONDS_TO_FINISH

SECONDS_FOR_LAST_REPLIES = 1


@contextmanager
def reserved_output() -> Iterator[BinaryIO]:
    """Gives standard output for the protocol alone. What host functions or their children print goes to the log."""
    sys.stdout.flush()
    own = os.dup(1)  # It stays open, since a thread may still be writing to it at the end.
    os.dup2(2, 1)
    with open(own, "wb", buffering=0, closefd=False) as output, redirect_stdout(sys.stderr):
        yield output


class Wire:
    def __init__(self, output: BinaryIO) -> None:
        self._output = output
        self._lines: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._unanswered: set[str] = set()
        self._progress = asyncio.Event()
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._writing = asyncio.Lock()
        self._sent = asyncio.Event()
        self._is_abandoned = False
        self._loop = asyncio.get_running_loop()
        # Not the loop's executor, whose threads are waited for at the end.
        Thread(target=self._send, daemon=True).start()

    def stop(self) -> None:
        """Ends the input, and soon waits no longer for a client that has stopped reading."""
        self.end_input()
        self._loop.call_later(SECONDS_TO_FINISH + SECONDS_FOR_LAST_REPLIES, self._abandon)

    def end_input(self) -> None:
        self._lines.put_nowait(None)

    async def __aiter__(self) -> AsyncIterator[str]:
        Thread(target=self._read, daemon=True).start()
        while (line := await self._lines.get()) is not None:
            try:
                if not (text := line.decode("utf-8-sig").strip()):
                    continue
                message = json.loads(text)
            except (ValueError, RecursionError) as error:
                await self._refuse(None, PARSE_ERROR, f"Parse error: {error}")
                continue
            match message:
                case {"method": "notifications/cancelled", "params": {"requestId": request}}:
                    self._unanswered.discard(repr(request))
                case {"method": _, "id": request} if _is_id(request):
                    self._unanswered.add(repr(request))
            if _is_for_the_sdk(message):
                yield text
            else:
                request = message.get("id") if isinstance(message, dict) else None
                await self._refuse(request if _is_id(request) else None, INVALID_REQUEST, "Invalid request")
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_FINISH):
                while self._unanswered:
                    self._progress.clear()
                    await self._progress.wait()

    async def write(self, text: str) -> None:
        await self._write_line(text)
        match json.loads(text):
            case {"method": _}:
                pass  # The server numbers its own requests.
            case {"id": request}:
                self._unanswered.discard(repr(request))
                self._progress.set()

    async def flush(self) -> None:
        """Does nothing, since `write` returns only when its line is out."""

    async def _refuse(self, request: int | str | None, code: int, cause: str) -> None:
        await self._write_line(
            json.dumps({"jsonrpc": "2.0", "id": request, "error": {"code": code, "message": cause}}) + "\n"
        )

    async def _write_line(self, text: str) -> None:
        async with self._writing:
            if not self._is_abandoned:
                self._sent.clear()
                self._outbox.put(text.encode())
                await self._sent.wait()

    def _abandon(self) -> None:
        self._is_abandoned = True
        self._sent.set()
        self.end_input()

    def _send(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError, ValueError):  # the client has gone, or the output is closed
                while True:
                    data = self._outbox.get()
                    while data:
                        data = data[self._output.write(data) :]
                    self._loop.call_soon_threadsafe(self._sent.set)
            self._loop.call_soon_threadsafe(self._abandon)

    def _read(self) -> None:
        # A reader of its own: Python cannot shut down while a thread holds that of sys.stdin.
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError), open(0, "rb", closefd=False) as lines:
                for line in lines:
                    self._loop.call_soon_threadsafe(self._lines.put_nowait, line)
            self._loop.call_soon_threadsafe(self.end_input)


def _is_id(value: object) -> bool:
    return type(value) in (int, str)


def _is_for_the_sdk(message: Any) -> bool:
    """Tells whether it is a request, which the SDK answers even if malformed, or a notification or a response."""
    match message:
        case {"method": _, "id": _} | {"result": _} | {"error": _}:
            return True
        case {"jsonrpc": "2.0", "method": str()}:
            return isinstance(message.get("params"), dict | list | None)
    return False
