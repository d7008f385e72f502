"""An application with tools, some of which need approval. It can be stopped, and started again on its store."""

import asyncio
from contextlib import asynccontextmanager

import pytest

import strobe
from strobe.serve import asgi
from tests.serve.conftest import TOKENS

URL = "http://localhost:81"


class Till:
    def __init__(self, store):
        self.store, self.calls = store, []
        self.began, self.may_end = asyncio.Event(), asyncio.Event()

    def ticket(self, subject: str) -> int:
        """Opens a ticket, and gives its number."""
        self.calls.append(f"ticket {subject}")
        return len(self.calls)

    async def pay(self, amount: int, note="") -> int:
        self.calls.append(f"pay {amount}")
        if note == "slowly":
            self.began.set()
            await self.may_end.wait()
        return amount

    def grants(self, partner):
        return {"ticket": self.ticket, "pay": strobe.needs_approval(self.pay)} if partner != "bob" else {}

    @asynccontextmanager
    async def running(self, protocol, source="", tokens=TOKENS, **options):
        with strobe.Society(store=self.store) as self.society:
            self.society.agent("rates", "def tax(): return 20", language="python")
            options = {"language": "python", "grants": self.grants, **options}
            self.agent = self.society.agent("till", source, **options)
            self.app = asgi(self.society, "till", protocol=protocol, tokens=tokens)
            async with self.app:
                yield


@pytest.fixture
def till(tmp_path):
    return Till(tmp_path / "till.db")
