"""A stored shop in guest Python, served on loopback by A2A and MCP, in a fork that need import nothing."""

import asyncio
import ctypes
import gc
import logging
import os
import signal
import socket
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from multiprocessing.sharedctypes import RawArray
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse

import strobe
from bench.footprint import resident
from strobe.serve import asgi
from tests.agents.internals import store_of

BASKET = Path(__file__).with_name("basket.py").read_text(encoding="utf-8")
SHOP = f"""{BASKET}
import strobe
basket = Basket()

def sell(number):
    basket.note(number)
    strobe.shared["sales"] += 1
    return basket.summary()

def book(number):
    basket.note(number)
    strobe.ask("books", "order", strobe.call("enter", number))
    basket.note(-number)
    return basket.summary()

async def give_back(number):
    basket.note(number)
    try:
        await refund(number)
        basket.note(-number)
    except PermissionError:
        pass
    return basket.summary()
"""
BOOKS = """
entries = 0
def enter(number):
    global entries
    entries += 1
"""
CALLERS = ("ann", "bob")
PHASES = ("start-up", "a commit", "a checkpoint", "an approved call")
MALLOC_FIELDS = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"


@dataclass
class Shop:
    """With `expire_after`, the clock is virtual and a request takes a second of it, however fast the machine is.

    `keep_turns` and `hoards` are for showing that a soak notices growth.
    """

    folder: Path
    expire_after: float | None = None
    keep_turns: int = 5
    hoards: bool = False

    def __post_init__(self) -> None:
        self.store, self.ledger = self.folder / "shop.db", self.folder / "refunds"
        self.ledger.touch()
        self._clock = None if self.expire_after is None else strobe.VirtualClock()
        self._under_way = RawArray("i", len(PHASES))  # shared with the server, and so readable after its death

    def phases(self) -> list[str]:
        """Returns what the server is in the middle of, or was when it was killed."""
        return [phase for phase, count in zip(PHASES, self._under_way, strict=True) if count]

    def refunds(self) -> list[int]:
        return [*map(int, self.ledger.read_text().split())]

    @contextmanager
    def running(self, connections: int) -> Iterator[tuple[int, list[HTTPConnection]]]:
        """Yields a new server's process id and connections to it, which never connect again. It ends by SIGKILL."""
        self._under_way[:] = [phase == "start-up" for phase in PHASES]
        with socket.create_server(("127.0.0.1", 0)) as listener:
            if not (process := os.fork()):
                try:
                    asyncio.run(self._serve(listener))
                except BaseException:
                    traceback.print_exc()
                finally:
                    os._exit(1)
            links = [HTTPConnection(*listener.getsockname(), timeout=120) for _ in range(connections)]
            for link in links:
                link.connect()
                link.auto_open = 0
        try:
            yield process, links
        finally:
            os.kill(process, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
            for link in links:
                link.close()
        if status != -signal.SIGKILL:
            raise AssertionError(f"the server ended by itself, with status {status}")

    def open(self) -> tuple[strobe.Society, strobe.Agent, strobe.Agent]:
        hoard = []

        async def refund(number: int) -> None:
            with self._during("an approved call"):
                await asyncio.sleep(0.001)
                with self.ledger.open("a") as ledger:
                    ledger.write(f"{number}\n")
                await asyncio.sleep(0.001)

        def look_up(number: int) -> int:
            if self.hoards:
                hoard.append([[each] for each in range(5000)])
            return number

        # The budget is well under what the open conversations hold, so they are paged out and in.
        society = strobe.Society(store=self.store, clock=self._clock, memory_budget=2 << 20, keep_turns=self.keep_turns)
        shop = society.agent(
            "shop",
            SHOP,
            language="python",
            grants={"refund": strobe.needs_approval(refund), "look_up": look_up},
            limits=strobe.Limits(fuel=1_000_000),
            shared={"sales": 0},
            reach=["books"],
            expire_after=self.expire_after,
        )
        return society, shop, society.agent("books", BOOKS, language="python")

    async def _serve(self, listener: socket.socket) -> None:
        society, *_ = self.open()
        self._watch_commits(store_of(society))
        tokens, application = {name: token_of(name) for name in CALLERS}, Starlette()
        a2a, mcp = (asgi(society, "shop", protocol=protocol, tokens=tokens) for protocol in ("a2a", "mcp"))
        application.mount("/a2a", a2a)
        application.mount("/tools", mcp)
        application.add_route("/size", _size, ["POST"])

        async def timed(scope: Any, receive: Any, send: Any) -> None:
            if self._clock is not None:
                self._clock.advance(1)
            await application(scope, receive, send)

        config = uvicorn.Config(timed, log_config=None, lifespan="off", ws="none", timeout_keep_alive=600)
        async with a2a, mcp:
            self._under_way[PHASES.index("start-up")] = 0
            await uvicorn.Server(config).serve([listener])

    def _watch_commits(self, store: Any) -> None:
        commit = store.commit

        def watched(changes: Any, revision: int) -> None:
            # The first chunk of a run starts with its checkpoint, and it alone names a base.
            has_checkpoint = any(each.key.kind == "chunk" and each.base for each in changes)
            with self._during("a checkpoint" if has_checkpoint else "a commit"):
                commit(changes, revision)

        store.commit = watched

    @contextmanager
    def _during(self, phase: str) -> Iterator[None]:
        self._under_way[PHASES.index(phase)] += 1
        try:
            yield
        finally:
            self._under_way[PHASES.index(phase)] -= 1


def token_of(caller: str) -> str:
    return f"a-long-secret-of-{caller}"


async def _size(request: object) -> JSONResponse:
    return JSONResponse({"result": {"resident": resident(), "blocks": sys.getallocatedblocks(), **_allocated()}})


class MallocInfo(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_size_t) for name in MALLOC_FIELDS.split())


def _allocated() -> dict[str, int]:
    """Returns the bytes that malloc has handed out and not got back, and the part of them that is mapped apart."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    info = mallinfo()
    return {"allocated": info.uordblks + info.hblkhd, "mapped": info.hblkhd}


def prepare_to_fork() -> None:
    """Does here, once, the imports that each server would. It opens no store and starts no thread."""
    logging.getLogger("strobe.serve").setLevel(logging.ERROR)  # or each failed turn would be printed
    logging.getLogger("strobe.agents").setLevel(logging.ERROR)
    with strobe.Society() as society:
        society.agent("shop", SHOP + "import asyncio", language="python")
        for protocol in ("a2a", "mcp"):
            asgi(society, protocol=protocol)
    uvicorn.Config(Starlette(), log_config=None, lifespan="off", ws="none").load()
    for module in ("strobe.agents.storage.journal", "strobe.store.sqlite", "strobe.calls"):
        __import__(module)
    gc.freeze()
