"""A first-come asyncio lock for each key. A key takes memory only while its lock is held."""

import asyncio
from collections.abc import AsyncIterator, Hashable, Iterable
from contextlib import asynccontextmanager


class KeyedLock:
    def __init__(self) -> None:
        self._waiting: dict[Hashable, list[asyncio.Future[None]]] = {}  # has the keys that are held

    async def acquire(self, key: Hashable) -> None:
        if (turn := self._get_in_line(key)) is not None:
            try:
                await turn
            except asyncio.CancelledError:
                self._leave(key, turn)
                raise

    def release(self, key: Hashable) -> None:
        waiting = self._waiting[key]
        while waiting:
            if not (turn := waiting.pop(0)).cancelled():
                turn.set_result(None)
                return
        del self._waiting[key]

    @asynccontextmanager
    async def holding(self, keys: Iterable[Hashable]) -> AsyncIterator[None]:
        """Gets in line for all the keys at once, so two callers never wait for each other."""
        turns = {key: self._get_in_line(key) for key in set(keys)}
        try:
            for turn in turns.values():
                if turn is not None:
                    await turn
            yield
        finally:
            for key, turn in turns.items():
                self._leave(key, turn)

    def _get_in_line(self, key: Hashable) -> asyncio.Future[None] | None:
        """Returns what to await, or None if the lock was free and is now held."""
        if key not in self._waiting:
            self._waiting[key] = []
            return None
        self._waiting[key].append(turn := asyncio.get_running_loop().create_future())
        return turn

    def _leave(self, key: Hashable, turn: asyncio.Future[None] | None) -> None:
        if turn is not None:
            turn.cancel()  # which does nothing if it has been let in
        if turn is None or not turn.cancelled():
            self.release(key)
