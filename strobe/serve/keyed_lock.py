"""A first-come asyncio lock for each key. A key takes memory only while its lock is held."""

import asyncio
from collections.abc import Hashable


class KeyedLock:
    def __init__(self) -> None:
        self._waiting: dict[Hashable, list[asyncio.Future[None]]] = {}  # has the keys that are held

    async def acquire(self, key: Hashable) -> None:
        if key not in self._waiting:
            self._waiting[key] = []
            return
        self._waiting[key].append(turn := asyncio.get_running_loop().create_future())
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # it had just been let in
                self.release(key)
            raise

    def release(self, key: Hashable) -> None:
        waiting = self._waiting[key]
        while waiting:
            if not (turn := waiting.pop(0)).cancelled():
                turn.set_result(None)
                return
        del self._waiting[key]
