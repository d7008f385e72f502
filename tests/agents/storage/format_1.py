"""How format-1.db was made: `python -m tests.agents.storage.format_1 FILE`. Once released, that file never changes."""

import sys

import strobe
from tests.agents.storage.shop import SHOP, order, tell

RETRIED = order("(add! 5)", id="first")
BIDDER = "(define (on-cfp m) (reply m 'propose 120)) (define (on-accept-proposal m) (reply m 'inform 'delivered))"


def open_society(path, source):
    society = strobe.Society(store=path, clock=strobe.VirtualClock())
    society.agent("shop", source, shared={"stock": 5}, reach=["bidder"])
    society.agent("bidder", BIDDER)
    return society


def fill(society):
    """Leaves a record of every kind that a society writes."""
    tell(society, "(define next (let ((n 0)) (lambda () (set! n (+ n 1)) n))) (next) (shared-set! 'stock 4)")
    society.ask(RETRIED)
    tell(society, "(amb 'a 'b)")
    society.ask(order("(ask 'cy 'query-ref 'amount 3600)", "cy"))
    society.ask(strobe.Message("subscribe", sender="dee", receiver="shop", content="price", protocol="fipa-subscribe"))
    society.directory.register("shop", "tea")
    tell(society, "(start-contract-net '(bidder) 'load car (lambda (all) (kqmlmsg 'inform (self) 'bob all)))", "bob")
    society.run(max_messages=2)
    society.send(order("(add! 100)"))
    society.send(strobe.Message("inform", sender="shop", receiver="eve", content="left"))


if __name__ == "__main__":
    with open_society(sys.argv[1], f"{SHOP} (define (on-subscribe m) (reply m 'agree 'ok))") as new:
        fill(new)
