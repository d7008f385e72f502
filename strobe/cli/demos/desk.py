"""A support desk: three tools, and an agent whose programs call them. examples/desk.py serves it."""

import asyncio
from collections.abc import Callable
from typing import Any, Literal

from strobe import Agent, EvalError, Society, needs_approval

ORDERS: dict[int, dict[str, Any]] = {
    1001: {"item": "teapot", "price": 40, "kilos": 1, "city": "Lyon"},
    1002: {"item": "espresso machine", "price": 240, "kilos": 9, "city": "Lille"},
}
# A fixed fee and a rate for each kilo, in euros.
CARRIERS = {"post": (5, 2), "courier": (12, 1), "freight": (30, 0)}
SECONDS_TO_QUOTE = 0.1
MOST_WITHOUT_APPROVAL = 100


class Tools:
    """They stand for a shop's own systems, and give `report` a line for each call that reaches those."""

    def __init__(self, report: Callable[[str], object]) -> None:
        self._report = report
        self._quotes_under_way = self.most_quotes_at_once = 0

    def find_order(self, number: int) -> dict[str, Any]:
        """Gives the order's item, price in euros, kilos and city."""
        self._report(f"looking up order {number}")
        return _order(number)

    async def quote_shipping(self, carrier: str, kilos: int) -> int:
        """Gives what post, courier or freight charges for a parcel, in euros. It is slow."""
        if carrier not in CARRIERS:
            raise EvalError(f"the carriers are {', '.join(CARRIERS)}")
        self._report(f"asking {carrier} about {kilos} kg")
        self._quotes_under_way += 1
        self.most_quotes_at_once = max(self.most_quotes_at_once, self._quotes_under_way)
        try:
            await asyncio.sleep(SECONDS_TO_QUOTE)
        finally:
            self._quotes_under_way -= 1
        fee, rate = CARRIERS[carrier]
        return fee + rate * kilos

    def refund(self, order: int, amount: int) -> str:
        """Pays the customer that many euros, and gives a receipt. Above 100, a person must approve."""
        item = _order(order)["item"]
        self._report(f"paying {amount} euros for order {order}")
        return f"refunded {amount} euros for the {item}"


def add_desk(society: Society, tools: Tools, language: Literal["scheme", "python"] = "python") -> Agent:
    """Adds the agent `desk`, which goes on from whatever the society's store holds."""
    grants = {
        "find_order": tools.find_order,
        "quote_shipping": tools.quote_shipping,
        "refund": needs_approval(tools.refund, when=lambda order, amount: amount > MOST_WITHOUT_APPROVAL),
    }
    if language == "scheme":
        grants = {name.replace("_", "-"): function for name, function in grants.items()}
    return society.agent("desk", language=language, grants=grants)


def _order(number: int) -> dict[str, Any]:
    if number not in ORDERS:
        raise EvalError(f"there is no order {number}")
    return ORDERS[number]
