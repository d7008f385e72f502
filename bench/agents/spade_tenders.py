"""The Contract Net workload on SPADE, as a program: prints the reports and the seconds that they took, as JSON.

The agents share a container, so their messages never touch XMPP; they still need the embedded server to log in.
That server probes the network, so run this only in a network namespace of its own.
"""

import asyncio
import gc
import json
import socket
import sys
import time

import spade
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour, OneShotBehaviour
from spade.message import Message

from bench.agents import tenders

CARRIERS = [f"carrier{number}@localhost" for number in range(tenders.CARRIERS)]
PATIENCE = 600


def answer(message, performative, body):
    reply = message.make_reply()
    reply.set_metadata("performative", performative)
    reply.body = body
    return reply


class Inbox(CyclicBehaviour):
    async def next_message(self):
        # Waiting with a timeout costs a task, so look first.
        return await self.receive() or await self.receive(timeout=PATIENCE)


class Bid(Inbox):
    def __init__(self, number):
        super().__init__()
        self.number = number

    async def run(self):
        message = await self.next_message()
        performative = message.get_metadata("performative")
        if performative == "cfp":
            await self.send(answer(message, "propose", str(tenders.price(self.number, int(message.body)))))
        elif performative == "accept-proposal":
            await self.send(answer(message, "inform", tenders.report(self.number, int(message.body))))


class Call(OneShotBehaviour):
    def __init__(self, count):
        super().__init__()
        self.count = count

    async def run(self):
        for load in range(self.count):
            for carrier in CARRIERS:
                metadata = {"performative": "cfp", "protocol": "fipa-contract-net"}
                await self.send(Message(to=carrier, thread=str(load), body=str(load), metadata=metadata))


class Award(Inbox):
    """One behaviour for all tenders: with one each, SPADE would match every message against every template."""

    def __init__(self, count):
        super().__init__()
        self.count = count
        self.bids, self.reports = {}, {}
        self.finished = asyncio.Event()

    async def run(self):
        message = await self.next_message()
        if message.get_metadata("performative") == "inform":
            self.reports[int(message.thread)] = message.body
            if len(self.reports) == self.count:
                self.finished.set()
                self.kill()
            return
        bids = self.bids.setdefault(message.thread, [])
        bids.append(message)
        if len(bids) == len(CARRIERS):
            best = min(self.bids.pop(message.thread), key=lambda bid: int(bid.body))
            for bid in bids:
                await self.send(answer(bid, "accept-proposal" if bid is best else "reject-proposal", message.thread))


async def main(count):
    buyer = Agent("buyer@localhost", "password")
    await buyer.start()
    for number, name in enumerate(CARRIERS):
        carrier = Agent(name, "password")
        carrier.add_behaviour(Bid(number))
        await carrier.start()
    # As on Strobe's side, the collector need not walk over what was there before.
    gc.collect()
    gc.freeze()
    award = Award(count)
    start = time.perf_counter()
    buyer.add_behaviour(award)
    buyer.add_behaviour(Call(count))
    await award.finished.wait()
    seconds = time.perf_counter() - start
    print(json.dumps({"reports": [award.reports[load] for load in range(count)], "seconds": seconds}))


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("run this in a network namespace that has only the loopback interface")
    spade.run(main(int(sys.argv[1])), embedded_xmpp_server=True)
