"""The shop workload on Strobe: one agent, and each way in which its customers' turns can reach it."""

from pathlib import Path
from typing import Any

from bench.workloads.shop import as_message
from bench.workloads.shop_agent import as_python
from strobe import Message, Society

Script = list[tuple[int, list[Any]]]

SOURCE = (Path(__file__).parents[1] / "workloads" / "shop.scm").read_text("utf-8")
PYTHON_SOURCE = (Path(__file__).parents[1] / "workloads" / "shop_agent.py").read_text("utf-8")
# What a shop that faces the public would set.
GUARDS = {"accepts": ["assertion", "order", "request"], "expire_after": 3600, "max_conversations": 1_000_000}
PERFORMATIVES = {"set": "assertion", "wish": "order", "ask": "request"}


def open_shop(agent_options: dict[str, Any] | None = None, **options: Any) -> Society:
    society = Society(**options)
    society.agent("shop", SOURCE, **(agent_options or {}))
    return society


def say(society: Society, customer: int, turn: list[Any]) -> str | None:
    performative, content = as_message(turn)
    return society.ask(Message(performative, sender=f"customer-{customer}", receiver="shop", content=content)).content


def open_python_shop() -> Society:
    society = Society()
    society.agent("shop", PYTHON_SOURCE, language="python")
    return society


def say_in_python(society: Society, customer: int, turn: list[Any]) -> str | None:
    message = Message(PERFORMATIVES[turn[0]], sender=f"customer-{customer}", receiver="shop", content=as_python(turn))
    return society.ask(message).content


def say_each(society: Society, script: Script) -> list[str | None]:
    return [say(society, customer, turn) for customer, turn in script]


async def say_each_async(society: Society, script: Script) -> list[str | None]:
    contents = []
    for customer, turn in script:
        performative, content = as_message(turn)
        message = Message(performative, sender=f"customer-{customer}", receiver="shop", content=content)
        contents.append((await society.ask_async(message)).content)
    return contents


def send_and_run(society: Society, script: Script, customers: int) -> list[str | None]:
    """Queues one turn of every customer, runs the society, and so on."""
    contents = []
    for start in range(0, len(script), customers):
        for customer, turn in script[start : start + customers]:
            performative, content = as_message(turn)
            society.send(Message(performative, sender=f"customer-{customer}", receiver="shop", content=content))
        contents += [reply.content for reply in society.run()]
    return contents


def say_all(society: Society, script: Script) -> list[str | None]:
    spoken = ((customer, *as_message(turn)) for customer, turn in script)
    replies = society.ask_many(
        Message(performative, sender=f"customer-{customer}", receiver="shop", content=content)
        for customer, performative, content in spoken
    )
    return [reply and reply.content for reply in replies]


def as_text(answer: list[Any]) -> str:
    """An answer of the reference implementation, as the content of a reply."""
    who, offers = answer
    return f"({who} ({' '.join(map(str, offers))}))"
