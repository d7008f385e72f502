"""The partners that have a conversation open with a served agent: a bounded number, who may expire when idle."""

import time
from collections import OrderedDict
from collections.abc import Callable
from http import HTTPStatus

from strobe.serve.access import Refusal


class Partners:
    def __init__(
        self,
        capacity: int,
        idle_seconds: float | None,
        close: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._capacity = capacity
        self._idle_seconds = idle_seconds
        self._close = close
        self._clock = clock
        self._last_heard: OrderedDict[str, float] = OrderedDict()  # the longest silent comes first

    def admit(self, partner: str) -> None:
        """Notes a message from `partner`, after closing the conversations that have been idle too long."""
        now = self._clock()
        while self._idle_seconds is not None and self._last_heard:
            silent, heard = next(iter(self._last_heard.items()))
            if now - heard < self._idle_seconds:
                break
            del self._last_heard[silent]
            self._close(silent)
        if partner not in self._last_heard and len(self._last_heard) >= self._capacity:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, f"too many conversations: the limit is {self._capacity:,}")
        self._last_heard[partner] = now
        self._last_heard.move_to_end(partner)
