"""Holds up a society's commits, to see what goes on meanwhile."""

import asyncio
from threading import Semaphore, get_ident

import strobe
from tests.agents.internals import store_of


class HeldCommits:
    """In its block each commit waits to be allowed, and none may be made by a thread that is running an event loop."""

    def __init__(self, society):
        self._store, self.count, self._failing, self._blocked_loops = store_of(society), 0, None, []
        self._begun, self._allowed = Semaphore(0), Semaphore(0)

    def __enter__(self):
        self._commit, self._store.commit = self._store.commit, self._hold
        return self

    def __exit__(self, *exception):
        self.release()
        self._store.commit = self._commit
        assert not self._blocked_loops

    async def begun(self):
        assert await asyncio.to_thread(self._begun.acquire, timeout=60)

    def allow_one(self):
        self._allowed.release()

    def release(self, failing=None):
        """Allows them all. The one with that number, counted from 1, fails."""
        self._failing = failing
        self._allowed.release(10_000)

    def _hold(self, *arguments):
        self.count += 1
        self._begun.release()
        if asyncio._get_running_loop() is None:
            assert self._allowed.acquire(timeout=60)
        else:
            self._blocked_loops.append(get_ident())
        if self.count == self._failing:
            raise strobe.StoreError("the connection was lost")
        self._commit(*arguments)
