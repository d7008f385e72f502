"""How format-2.db.gz was made, by tests/core/snapshots/format_2.py. Once released, that file never changes.

It is a copy taken in the middle of a turn, as a kill would leave it.
"""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import strobe
from strobe import Message
from strobe.agents.society import host_of
from tests.agents.internals import store_of
from tests.agents.storage import format_1
from tests.agents.storage.logs import HOARD
from tests.agents.storage.shop import tell

FORMAT_2 = Path(__file__).with_name("format-2.db.gz")
SHOP = f"{HOARD} (define (on-subscribe m) (reply m 'agree 'ok))"
DESK = """
import strobe
from strobe import protocols, timers
class Ticket:
    def __init__(self, subject): self.subject = subject
tickets, letter = [], "Dear Ann," + " " * 1200
numbers = (n * n for n in range(99))
def report(subject):
    global letter
    tickets.append(Ticket(subject))
    letter += subject
    strobe.shared["subjects"] |= {subject}
    return next(numbers)
def tell_ann(news): return strobe.Message("inform", receiver="ann", content=repr(news))
"""
TRAINS = """
:- use_module(library(clpfd)).
:- dynamic(likes/1).
:- constrain(trip, Leaves-Arrives, tuples_in([[Leaves, Arrives]], [[7, 10], [9, 12], [11, 15]])).
"""
ROUTE = {"urls": ["http://127.0.0.1:7778/acc"], "known_as": "desk"}


def open_society(path, shop="", desk="", trains="", pay=lambda amount: f"paid {amount}"):
    """The sources are empty unless they are given, so that what a conversation knows must come from the store."""
    society = strobe.Society(store=path, clock=strobe.VirtualClock(), keep_turns=5)
    society.agent("shop", shop, shared={"stock": 5}, reach=["bidder"])
    society.agent("bidder", format_1.BIDDER)
    grants, shared = {"pay": strobe.needs_approval(pay)}, {"subjects": set()}
    society.agent("desk", desk, language="python", grants=grants, shared=shared, reach=["bidder"])
    society.agent("trains", knowledge=trains)
    host_of(society).bound(agent(society, "desk"), None)  # as a server does, so that a dropped partner is told
    return society


def agent(society, name):
    return host_of(society).agent(name)


def to_desk(content, sender="ann", **parameters):
    return Message("order", sender=sender, receiver="desk", content=content, **parameters)


def to_trains(performative, content):
    return Message(performative, sender="ann", receiver="trains", content=content, language="prolog")


RETRIED = to_desk("report('last')", id="once")


def fill_logs(society):
    """Leaves Hal a log with every kind of entry and a total of 24, and Ann conversations in Python and Prolog."""
    for turn in ["(hoard! 0 600)", *["(add! 1)"] * 19, "(hoard! 1 135)", "(add! 1)", "(add! 100)"]:
        tell(society, turn, "hal")
    shop = agent(society, "shop")
    shop.adopt("hal", shop.at("hal", 22))
    for turn in ["(add! 1) (car 0)", "(add! 2)"]:
        tell(society, turn, "hal")
    for number in range(12):
        society.ask(to_desk(f"report('{number}')"))
    society.ask(to_desk("report(1 / 0)"))
    society.ask(RETRIED)
    for directive in ["constrain(trip, Leaves-_, Leaves #> 8)", "assertz(likes(tea))", "assertz(likes(jam))"]:
        society.ask(to_trains("assertion", f":- {directive}."))


def fill_waits(society):
    desk = agent(society, "desk")
    society.ask(to_desk("report('gone')", "gil"))
    host_of(society).drop(desk, "gil")
    host_of(society).set_route("desk", "ann", ROUTE)
    society.directory.register("desk", "help", {"language": "fr"})
    society.ask(to_desk("[report('big'), pay(250)]", "pam"))
    society.ask(to_desk("pay(99); kept = 'x' * 300_000", "cut"))
    society.ask(to_desk("1 + strobe.ask('quin', 'query-ref', 'amount')", "quin"))
    society.ask(to_desk("timers.start_repeating(5000, lambda: tell_ann(len(tickets)))"))
    tell(society, "(start-timer 6000 (lambda () (kqmlmsg 'inform (self) 'hal total)))", "hal")
    society.timers.set("daily", to_desk("'tick'", "tim"), after=7000)
    format_1.fill(society)
    society.ask(to_desk("protocols.start_contract_net(['bidder'], 'load', lambda bids: bids[0], tell_ann)"))
    society.send(to_desk("report('queued')"))


def write_store():
    with TemporaryDirectory() as folder, open_society(path := f"{folder}/live.db", SHOP, DESK, TRAINS) as society:
        fill_logs(society)
        fill_waits(society)
        store, copy = store_of(society), Path(folder, "copy.db")

        def commit_and_copy(changes, revision, commit=store.commit):
            commit(changes, revision)
            if not copy.exists() and any(change.key.kind == "piece" for change in changes):
                with closing(sqlite3.connect(path)) as connection:
                    connection.execute("VACUUM INTO ?", [str(copy)])

        store.commit = commit_and_copy
        society.ask(agent(society, "desk").proposals("cut")[0].reply("accept-proposal"))
        FORMAT_2.write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
