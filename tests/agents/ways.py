"""The ways into a society. Each is a society whose plain calls go by that way, so that one test serves for all."""

import asyncio

import pytest

import strobe
from strobe._core import running_turn

WAYS = ["plain", "async", "queue", "transcript", "store"]


def only(*ways):
    """Marks a test that is about these ways in, or that picks its own."""
    return pytest.mark.parametrize("way", ways)


def all_but(*ways):
    return only(*(way for way in WAYS if way not in ways))


def society_for(way, store, **options):
    if way == "transcript":
        options.setdefault("transcript", 100)
    return {"async": ByAsyncio, "queue": ByQueue}.get(way, strobe.Society)(store=store, **options)


def _by_twin(name):
    def call(self, *arguments, **options):
        # A plain host function cannot await, and `wait=False` has no twin.
        if running_turn() is not None or "wait" in options:
            return getattr(strobe.Society, name)(self, *arguments, **options)
        return asyncio.run(getattr(self, f"{name}_async")(*arguments, **options))

    return call


class ByAsyncio(strobe.Society):
    """Each call runs its `_async` twin in an event loop of its own."""

    ask, ask_many, run = map(_by_twin, ["ask", "ask_many", "run"])
    request, query, subscribe = map(_by_twin, ["request", "query", "subscribe"])
    contract_net, iterated_contract_net = map(_by_twin, ["contract_net", "iterated_contract_net"])


class ByQueue(strobe.Society):
    """`ask` is `send` and `run`. The messages that come out besides the reply wait for the next `run`."""

    def __init__(self, **options):
        super().__init__(**options)
        self._unclaimed = []

    def ask(self, message):
        if running_turn() is not None:
            return super().ask(message)
        self.send(message)
        sent = super().run()
        reply = next(
            (each for each in sent if (each.sender, each.receiver) == (message.receiver, message.sender)), None
        )
        self._unclaimed += [each for each in sent if each is not reply]
        if reply is None:
            raise strobe.NoReply(f"no reply to the {message.performative} message")
        return reply

    def run(self, max_messages=None, **options):
        sent = super().run(max_messages, **options)
        earlier, self._unclaimed = self._unclaimed, []
        return earlier + sent
