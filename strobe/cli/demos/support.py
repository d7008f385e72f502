"""A model's program looks up an order, asks three carriers at once, and waits across a restart to pay a refund."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from strobe import Approval, Message, Society
from strobe.cli.demos.desk import Tools, add_desk
from strobe.cli.demos.models import indented
from strobe.cli.demos.stage import Stage

REQUEST = "Order 1002 came broken. Please refund it, with the cheapest shipping to send it back."
PROGRAMS = {
    "python": """\
import asyncio

order = find_order(1002)
carriers = ["post", "courier", "freight"]
quotes = await asyncio.gather(*(quote_shipping(each, order["kilos"]) for each in carriers))
refund(1002, order["price"] + min(quotes))""",
    "scheme": """\
(define order (find-order 1002))
(define quotes
  (parallel-map (lambda (carrier) (quote-shipping carrier (hash-table-ref order "kilos")))
                '("post" "courier" "freight")))
(refund 1002 (+ (hash-table-ref order "price") (apply min quotes)))""",
}


def play(stage: Stage) -> None:
    with TemporaryDirectory() as folder:
        asyncio.run(_play(stage, Path(folder) / "desk.db"))


async def _play(stage: Stage, store: Path) -> None:
    calls: list[str] = []

    def report(line: str) -> None:
        calls.append(line)
        stage.show(indented(line))

    stage.narrate(f"Ann writes: {REQUEST}")
    stage.narrate("A script stands in for the model, and answers with this program.")
    stage.show(indented(program := PROGRAMS[stage.language]))
    stage.narrate("The desk runs it.")
    with Society(store=store) as society:
        add_desk(society, tools := Tools(report), stage.language)
        reply = await society.ask_async(Message("order", sender="ann", receiver="desk", content=program))
    stage.narrate(f"{tools.most_quotes_at_once} quotes were under way at once. The program now waits for approval of:")
    for each in reply.value:
        stage.show(indented(Approval(**each)))

    earlier = len(calls)
    stage.narrate("The desk has stopped. A new one opens its store, and a manager approves what is waiting there.")
    with Society(store=store) as society:
        for proposal in add_desk(society, Tools(report), stage.language).proposals():
            reply = await society.ask_async(proposal.reply("accept-proposal"))
    stage.narrate(f"Calls of tools: {earlier} before the restart, and {len(calls) - earlier} after. Ann is told:")
    stage.show(indented(reply.value))
