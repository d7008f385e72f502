"""`strobe demo support --console`: a morning at the support desk, left open in the console."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from strobe import Message, Society
from strobe.cli.console import announce_and_wait
from strobe.cli.demos.desk import Tools, add_desk
from strobe.cli.demos.support import PROGRAMS
from strobe.console.server import live_console

Language = Literal["scheme", "python"]

# What a model might have written for each customer, in Python and in Scheme.
ORDERS = [
    ("bob", "order = find_order(1001)", "(define order (find-order 1001))"),
    ("ann", 'notes = ["came broken"]', '(define notes (list "came broken"))'),
    ("bob", 'receipt = refund(1001, order["price"])', '(define receipt (refund 1001 (hash-table-ref order "price")))'),
    (
        "ann",
        'def price_of(number):\n    return find_order(number)["price"]',
        '(define (price-of number) (+ 0 (hash-table-ref (find-order number) "price")))',
    ),
    ("ann", "price_of(1020)", "(price-of 1020)"),
    ("ann", 'notes.append("it is order 1002")', '(set! notes (cons "it is order 1002" notes))'),
    ("cy", "sizes = [n * n for n in range(2000)]", "(define sizes (map square (iota 2000)))"),
    ("cy", "sum(sizes) / len([])", "(/ (apply + sizes) 0)"),
    ("cy", "sum(size)", "(apply + size)"),
    ("dee", PROGRAMS["python"], PROGRAMS["scheme"]),
    ("ann", PROGRAMS["python"], PROGRAMS["scheme"]),
]
DEPOT = """
(define returns '())
(define (collect! order) (set! returns (cons order returns)) (ask 'courier 'request `(next-slot ,order)))
"""
COURIER = "(define (next-slot order) (if (even? order) 'tuesday 'friday))"


def show(language: Language, port: int) -> None:
    with (
        TemporaryDirectory() as folder,
        Society(store=Path(folder) / "desk.db") as society,
        live_console(society, "support demo", port) as url,
    ):
        asyncio.run(play(society, language))
        announce_and_wait(url)


async def play(society: Society, language: Language) -> None:
    desk = add_desk(society, Tools(lambda _: None), language)
    society.agent("depot", DEPOT, reach=["courier"])
    society.agent("courier", COURIER)
    for partner, python, scheme in ORDERS:
        content = python if language == "python" else scheme
        await society.ask_async(Message("order", sender=partner, receiver="desk", content=content))
    for proposal in desk.proposals("dee"):
        await society.ask_async(proposal.reply("accept-proposal"))
    await society.ask_async(Message("order", sender="dee", receiver="depot", content="(collect! 1002)"))
