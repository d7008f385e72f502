"""Tells a server, in its event loop, of each partner whom its agent erases."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import get_ident

from strobe.agents.agent import Agent
from strobe.agents.host import Host


@contextmanager
def following_erasures(host: Host, agent: Agent, forget: Callable[[str], object]) -> Iterator[None]:
    """While the block runs, `forget(partner)` is called in the running loop, whichever thread erases."""
    loop, thread = asyncio.get_running_loop(), get_ident()

    def listener(partner: str) -> None:
        if get_ident() == thread:
            forget(partner)
        else:
            loop.call_soon_threadsafe(forget, partner)

    stop = host.on_erasure(agent, listener)
    try:
        yield
    finally:
        stop()
