"""A society in which coins move by every kind of call, and are never made or lost.

A coin is in a partner's purse or pocket, in the bank's vault, at the mint, or in a message on its way there.
"""

import asyncio
from collections import Counter
from itertools import count

import strobe
from strobe import Message
from tests.agents.internals import leftovers_of

PARTNERS = ["ann", "bob", "cy"]
COINS = 1_000_000  # that each conversation starts with
BANK = f"""
(define purse {COINS}) (define pocket 0) (define serials '()) (define ballast (vector #f))
(define (add! n) (set! purse (+ purse n)))
(define (deposit! serial)
  (add! -1) (shared-set! 'vault (+ (shared-ref 'vault) 1)) (set! serials (cons serial serials)) serial)
(define (slowly serial) (do ((i 0 (+ i 1))) ((= i 30000))) (deposit! serial))
(define (after-a-pause serial) (deposit! serial) (pause) serial)
(define (by-question serial)
  (add! -1)
  (guard (e (#t (add! 1))) (ask 'mint 'order '(credit!) 60))
  (deposit! serial))
(define (refund-unless-done outcomes) (unless (eq? (cadar outcomes) 'done) (add! 1)) '())
(define (by-protocol serial) (add! -1) (start-request 'mint 'coin refund-unless-done) (deposit! serial))
(define (by-timer serial) (start-timer 1 (lambda () (add! -1) (set! pocket (+ pocket 1)))) (deposit! serial))
(define (on-request m) (reply m 'inform (deposit! (message-content m))))
(define (on-cfp m) (reply m 'propose 1))
(define (on-accept-proposal m) (reply m 'inform (deposit! (message-content m))))
(define (on-subscribe m) (reply m 'agree 'ok))
"""
MINT = """
(define coins 0)
(define (credit!) (set! coins (+ coins 1)))
(define (on-request m) (credit!) (reply m 'inform 'done))
"""
DEEDS = ["deposit!", "slowly", "by-question", "by-protocol", "by-timer"]


class Economy:
    """Each of `CALLS` is a method that prepares a call, and gives a function that makes it."""

    CALLS = (
        *(
            "ask",
            "retry",
            "ask_many",
            "send",
            "run",
            "handler",
            "ask_in_protocol",
            "request",
            "contract_net",
            "subscribe",
            "subscription",
        ),
        *("ask_async", "ask_many_async", "run_async", "request_async", "awaiting_handler"),
        *("set_timer", "cancel_timer", "tick"),
        *("write_handle", "write_shared", "reset", "fork", "close", "erase"),
    )
    # These need kept turns, and nothing else going on.
    VERSION_CALLS = ("adopt", "go_back", "upgrade", "save_in_pieces")

    def __init__(self, random, **options):
        self.random, self.options = random, options
        self._serials = count(1)
        self._acknowledged = set()
        self._queued = set()  # the serials of the messages that `send` has accepted and `run` has not answered
        self._replies = []  # that `run` has returned
        self._retry, self._watches, self.edition = None, [], 0
        self.open()
        for partner in PARTNERS:
            self.society.ask(Message("order", sender=partner, receiver="bank", content="1"))
        self.society.ask(Message("order", sender="bank", receiver="mint", content="1"))
        self.society.ask(Message("open", sender="ann", receiver="teller"))

    def open(self):
        self.society = society = strobe.Society(clock=strobe.VirtualClock(), max_memory=1 << 30, **self.options)
        grants = {"pause": lambda: asyncio.sleep(0)}
        source = f"{BANK} (define edition {self.edition})"
        self.bank = society.agent("bank", source, shared={"vault": 0, "motto": 0}, reach=["mint"], grants=grants)
        self.mint = society.agent("mint", MINT, expire_after=1e9, max_conversations=10)
        self.teller = society.agent("teller", handler=self._tell, shared={"till": 0})
        society.agent("broker", handler=self._broker)

    def audit(self):
        """Lets the society finish, and checks that nothing is lost, doubled or left behind."""
        if self._retry is not None:
            order, self._retry = self._retry, None
            self._note([self.society.ask(order)])
        while self._watches:
            self._watches.pop().cancel()
        self.society.timers.cancel("rent")
        self._replies += asyncio.run(self.society.run_async())
        while list(self.society.timers):
            self._replies += asyncio.run(self.society.run_async(seconds=1))
        replies, self._replies = self._replies, []
        self._note(replies)
        # A protocol's callback that is cut short adds a failure to the reply.
        answered = Counter((reply.in_reply_to, reply.performative) for reply in replies if reply.in_reply_to)
        assert set(answered.values()) <= {1}, "a reply came twice"
        assert self._queued <= {name for name, _ in answered}, "a queued message got no reply"
        self._queued.clear()
        purses = [self.bank.environment(partner) for partner in PARTNERS]
        serials = [serial for purse in purses for serial in purse["serials"]]
        assert len(serials) == len(set(serials)) == self.bank.shared["vault"], "a turn ran twice, or in part"
        assert self._acknowledged <= set(serials), "an acknowledged turn was lost"
        held = sum(purse["purse"] + purse["pocket"] for purse in purses)
        assert held + self.bank.shared["vault"] + self.mint.environment("bank")["coins"] == COINS * len(PARTNERS)
        assert self.teller.environment("ann")["owed"] == self.teller.shared["till"]
        assert leftovers_of(self.society) == {}

    def audit_copy(self):
        """In a child of `os.fork`. A `run` of the parent's may have been just about to return its replies."""
        self._queued.clear()
        self.audit()

    def ask(self):
        order = self._order()
        return lambda: self._note([self.society.ask(order)])

    def ask_with_question(self):
        order = Message.call("by-question", next(self._serials), sender="ann", receiver="bank")
        return lambda: self._note([self.society.ask(order)])

    def retry(self):
        order = self._retry = self._order(has_id=True)
        return lambda: self._note([self.society.ask(order)])

    def ask_many(self):
        orders = [self._order() for _ in range(3)]
        return lambda: self._note(self.society.ask_many(orders))

    def send(self):
        order = self._order()
        return lambda: self._send(order)

    def run(self):
        for _ in range(3):
            self._send(self._order())
        return lambda: self._replies.extend(self.society.run())

    def handler(self):
        self.society.send(order := Message("order", sender="ann", receiver="teller"))
        return lambda: (self.society.ask(order), self._replies.extend(self.society.run()))

    def ask_in_protocol(self):
        serial = str(next(self._serials))
        names = {"protocol": "fipa-request", "conversation_id": serial}
        request = Message("request", sender="ann", receiver="bank", content=serial, **names)
        return lambda: self._note([self.society.ask(request)])

    def request(self):
        arguments = self.random.choice(PARTNERS), "bank", str(next(self._serials))
        return lambda: self._note([self.society.request(*arguments).result])

    def contract_net(self):
        arguments = self.random.choice(PARTNERS), ["bank", "mint"], str(next(self._serials))
        return lambda: self._note([self.society.contract_net(*arguments, choose=list).result])

    def subscribe(self):
        return lambda: self._watches.append(self.society.subscribe("ann", "bank", "rate", on_update=id))

    def subscription(self):
        self.subscribe()()
        watch = self._watches[-1]
        return lambda: (self.society.publish("bank", "rate", "1"), watch.cancel().wait())

    def ask_async(self):
        order = self._order("after-a-pause")
        return lambda: self._note([asyncio.run(self.society.ask_async(order))])

    def ask_many_async(self):
        orders = [self._order("after-a-pause") for _ in range(3)]
        return lambda: self._note(asyncio.run(self.society.ask_many_async(orders)))

    def run_async(self):
        async def run():
            self._replies.extend(await self.society.run_async())

        for _ in range(3):
            self._send(self._order("after-a-pause"))
        return lambda: asyncio.run(run())

    def request_async(self):
        arguments = self.random.choice(PARTNERS), "bank", str(next(self._serials))
        return lambda: self._note([asyncio.run(self.society.request_async(*arguments)).result])

    def awaiting_handler(self):
        order = Message("order", sender="ann", receiver="broker", content=str(next(self._serials)))
        return lambda: asyncio.run(self.society.ask_async(order))

    def set_timer(self):
        order = self._order()
        return lambda: (self.society.timers.set(order.reply_with, order, after=1), self._queued.add(order.reply_with))

    def cancel_timer(self):
        rent = Message("assertion", sender="bob", receiver="bank", content="(add! -1) (set! pocket (+ pocket 1))")
        self.society.timers.set("rent", rent, every=1)
        return lambda: self.society.timers.cancel("rent")

    def tick(self):
        self.set_timer()()
        cancel = self.cancel_timer()
        return lambda: (self._replies.extend(self.society.run(seconds=2)), cancel())

    def write_handle(self):
        return lambda: self.bank.environment("bob").eval("(add! -1) (set! pocket (+ pocket 1))")

    def write_shared(self):
        return lambda: self.bank.shared.__setitem__("motto", self.random.random())

    def reset(self):
        def carry(old, new):
            new["purse"], new["serials"] = old["purse"] + old["pocket"], old["serials"]

        return lambda: self.bank.reset("bob", carry=carry)

    def fork(self):
        if ("twin", None) in self.bank.conversations():
            self.bank.close("twin")
        return lambda: self.bank.fork("ann", "twin")

    def close(self):
        self.fork()()
        self.society.ask(Message("order", sender="twin", receiver="bank", content="(ask 'twin 'query-if 'sure 60)"))
        return lambda: self.bank.close("twin")

    def erase(self):
        self.close()
        self.society.send(Message("order", sender="twin", receiver="bank", content="(car 1)", id="1"))
        return lambda: self.bank.erase("twin")

    def adopt(self):
        (branch := self.bank.environment("bob").fork()).eval("(add! -1) (set! pocket (+ pocket 1))")
        return lambda: self.bank.adopt("bob", branch)

    def go_back(self):
        for _ in range(2):
            self.write_handle()()
        number = self.bank.turns("bob")[-2].number
        return lambda: self.bank.adopt("bob", self.bank.at("bob", number))

    def upgrade(self):
        self.society.close()
        self.edition += 1
        self.open()
        return self.bank.upgrade

    def save_in_pieces(self):
        content = f"(vector-set! ballast 0 (make-bytevector 140000 0)) (deposit! {next(self._serials)})"
        return lambda: self._note([self.society.ask(Message("order", sender="cy", receiver="bank", content=content))])

    def _order(self, *deeds, has_id=False):
        serial, deed = next(self._serials), self.random.choice([*DEEDS, *deeds, *deeds])
        names = {"reply_with": f"r{serial}", "id": str(serial) if has_id else None}
        # Long enough to be charged for.
        content = f"({deed} {serial})" + " " * self.random.choice([0, 2000])
        return Message("order", sender=self.random.choice(PARTNERS), receiver="bank", content=content, **names)

    def _send(self, order):
        self.society.send(order)
        self._queued.add(order.reply_with)

    def _note(self, replies):
        for reply in replies:
            if reply.performative in ("executed", "inform") and reply.sender == "bank":
                self._acknowledged.add(reply.value)
            elif reply.performative == "failure":
                assert "store" not in self.options or reply.receiver == "twin", reply
                assert "interrupted" in reply.content or reply.receiver == "twin", reply

    async def _broker(self, message):
        self._note((await self.society.request_async("cy", "bank", message.content)).replies.values())
        return message.reply("ack")

    def _tell(self, message):
        own = self.teller.environment(message.sender)
        own["owed"] = own["owed"] + 1 if "owed" in own else 1
        self.teller.shared["till"] += 1
        return message.reply("ack")
