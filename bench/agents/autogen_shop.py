"""The shop workload on autogen-core: the runtime makes one agent for each key, and so for each conversation."""

import asyncio
import os
import time
from dataclasses import dataclass
from typing import Any

from autogen_core import AgentId, MessageContext, RoutedAgent, SingleThreadedAgentRuntime, message_handler

from bench.workloads import shop

# Strobe traces nothing either.
os.environ["AUTOGEN_DISABLE_RUNTIME_TRACING"] = "true"


@dataclass
class Turn:
    words: list[Any]


@dataclass
class Reply:
    answer: list[Any] | None


class Shop(RoutedAgent):
    def __init__(self) -> None:
        super().__init__("A shop")
        self.state = shop.new_state()

    @message_handler
    async def on_turn(self, message: Turn, ctx: MessageContext) -> Reply:
        return Reply(shop.step(self.state, message.words))


async def converse(script: list[tuple[int, list[Any]]]) -> tuple[list[Any], float]:
    runtime = SingleThreadedAgentRuntime()
    await Shop.register(runtime, "shop", Shop)
    runtime.start()
    start = time.perf_counter()
    answers = [
        (await runtime.send_message(Turn(turn), AgentId("shop", f"customer-{customer}"))).answer
        for customer, turn in script
    ]
    seconds = time.perf_counter() - start
    await runtime.stop()
    return answers, seconds


def play(script: list[tuple[int, list[Any]]]) -> tuple[list[Any], float]:
    """The answer to each turn, and the seconds that the turns took."""
    return asyncio.run(converse(script))
