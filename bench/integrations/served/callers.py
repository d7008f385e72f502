"""The shop's callers. Each knows what every reply must be, and raises `Violation` at the first that is not.

A caller is a generator that yields requests and is sent their results, so it outlives any server.
"""

import json
import re
from ast import literal_eval
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from http.client import HTTPConnection
from itertools import count, cycle
from random import Random
from typing import Any, NamedTuple

from bench.integrations.served.basket import Basket
from bench.integrations.served.server import token_of

LOST, DOUBLED, RAN_TWICE, WRONG = "lost", "doubled", "ran twice", "wrong"
TASK_NOT_FOUND = -32001
# No name, and so no text, comes twice.
FAILURES = {
    "sell({n}); lost_{n} = 1 / 0": "ZeroDivisionError",
    "sell(look_up({n})); unbound_{n}": "NameError",
    "sell({n}); unread_{n}(": "never closed",
    "sell({n}); look_up('one', 'too many {n}')": "look_up",
    "sell({n}); 'x' * 10**11": "memory|fuel",
    "sell({n})\nwhile True: pass": "fuel",
}
SALES = [
    "sell({n})",
    "sell(look_up({n}))",
    "def latest(x{n}): return sell(x{n})\nlatest({n})",
    "class Latest:\n    field_{n} = {n}\nsell(Latest.field_{n})",
    "print('{n}' * 4000); sell({n})",
]


class Violation(Exception):
    """Its arguments are the kind, and the details."""


class Request(NamedTuple):
    path: str
    caller: str
    method: str
    params: dict[str, Any]

    def send(self, link: HTTPConnection) -> Any:
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": self.method, "params": self.params}).encode()
        headers = {"Authorization": f"Bearer {token_of(self.caller)}", "Content-Type": "application/json"}
        link.request("POST", self.path, body, {**headers, "Accept": "application/json", "A2A-Version": "1.0"})
        answer = json.loads(link.getresponse().read())
        if "result" not in answer:
            raise Violation(LOST if answer["error"]["code"] == TASK_NOT_FOUND else WRONG, f"{self} got {answer}")
        return answer["result"]


class Reply(NamedTuple):
    text: str
    has_failed: bool = False
    approval: str | None = None  # the id by which to answer, if the program waits


Steps = Generator[Request, Any, Any]


@dataclass
class Conversation:
    """One on A2A, whose messages have ids and so may be sent again."""

    caller: str
    name: str
    basket: Basket = field(default_factory=Basket)
    ids: Iterator[int] = field(default_factory=count)

    def run(self, source: str, **fields: str) -> Steps:
        message = {"messageId": f"{self.name}-{next(self.ids)}", "contextId": self.name, "role": "ROLE_USER", **fields}
        result = yield Request(
            "/a2a/", self.caller, "SendMessage", {"message": {**message, "parts": [{"text": source}]}}
        )
        if (task := result.get("task")) is None:
            return Reply(result["message"]["parts"][0]["text"])
        state, text = task["status"]["state"], task["status"]["message"]["parts"][0]["text"]
        if state == "TASK_STATE_INPUT_REQUIRED":
            return Reply(text, approval=task["id"])
        return Reply(text, state != "TASK_STATE_COMPLETED")

    def decide(self, approval: str, approves: bool) -> Steps:
        return self.run("yes" if approves else "no", taskId=approval)

    def tool(self, name: str, **arguments: object) -> Steps:
        params = {"name": name, "arguments": {"conversation": self.name, **arguments}}
        result = yield Request("/tools/mcp", self.caller, "tools/call", params)
        return Reply(result["content"][0]["text"], result.get("isError", False))

    def expect(self, reply: Reply) -> None:
        """Checks that the reply is the summary of the basket as its caller has it."""
        found, expected = reply.text.splitlines()[-1], self.basket.summary()
        if found != repr(expected):
            excess = literal_eval(found)[0] - expected[0] if re.fullmatch(r"\([-\d, ]+\)", found) else 0
            kind = DOUBLED if excess > 0 else LOST if excess < 0 else WRONG
            raise Violation(kind, f"{self.name} gave {reply}, not {expected}")

    def audit(self) -> Steps:
        self.expect((yield from self.run("basket.summary()")))


class McpConversation(Conversation):
    def run(self, source: str, **fields: str) -> Steps:
        reply = yield from self.tool("eval", source=source)
        waiting = re.search(r"^(\S+): refund\(", reply.text, re.MULTILINE)
        return reply._replace(approval=waiting[1]) if waiting else reply

    def decide(self, approval: str, approves: bool) -> Steps:
        return self.tool("resume", **{"approve" if approves else "deny": [approval]})


@dataclass
class Books:
    """What the callers together have been told. Their threads only append."""

    sales: list[int] = field(default_factory=list)
    entries: list[int] = field(default_factory=list)
    failures: list[int] = field(default_factory=list)
    refunded: list[int] = field(default_factory=list)
    cut_short: list[int] = field(default_factory=list)
    closed: list[Conversation] = field(default_factory=list)
    left: list[Conversation] = field(default_factory=list)


class Caller:
    """Has several conversations at a time, of the classes `kinds`. It closes or leaves each after about sixty turns."""

    def __init__(self, name: str, seed: int, books: Books, kinds: list[type[Conversation]]) -> None:
        self.name, self.books, self.kinds = name, books, kinds
        self.chance, self.numbers, self.should_stop = Random(seed), count(10_000_000 * (seed + 1)), False
        self.conversations = [self._new() for _ in range(8)]
        self.places = cycle(sorted([*range(8)] * 5))  # in turn, so that none is idle for long enough to expire

    def steps(self) -> Steps:
        while not self.should_stop:
            conversation = self.conversations[place := next(self.places)]
            if self.chance.random() < 1 / 60:
                yield from self._leave(conversation)
                self.conversations[place] = self._new()
            else:
                acts = self._sell, self._fail, self._give_back, self._book, self._attach
                yield from self.chance.choices(acts, [60, 12, 12, 10, 6])[0](conversation, next(self.numbers))

    def _new(self) -> Conversation:
        return self.chance.choice(self.kinds)(self.name, f"c{next(self.numbers)}")

    def _sell(self, conversation: Conversation, number: int) -> Steps:
        reply = yield from conversation.run(self.chance.choice(SALES).format(n=number))
        conversation.basket.note(number)
        conversation.expect(reply)
        self.books.sales.append(number)

    def _fail(self, conversation: Conversation, number: int) -> Steps:
        source, cause = self.chance.choice([*FAILURES.items()])
        reply = yield from conversation.run(source.format(n=number))
        if not (reply.has_failed and re.search(cause, reply.text)):
            raise Violation(WRONG, f"{source!r} gave {reply}")
        self.books.failures.append(number)

    def _attach(self, conversation: Conversation, number: int) -> Steps:
        size = self.chance.choice([0, 5_000, 20_000, 20_000, 150_000])  # The largest is written in pieces.
        reply = yield from conversation.run(f"basket.attach({number}, {size}); basket.summary()")
        conversation.basket.attach(number, size)
        conversation.expect(reply)

    def _book(self, conversation: Conversation, number: int) -> Steps:
        reply = yield from conversation.run(f"book({number})")
        conversation.basket.note(number)
        conversation.basket.note(-number)
        conversation.expect(reply)
        self.books.entries.append(number)

    def _give_back(self, conversation: Conversation, number: int) -> Steps:
        approval = yield from self._propose(conversation, number)
        if self.chance.random() < 0.5:
            yield from self._sell(conversation, next(self.numbers))
        reply = yield from conversation.decide(approval, approves := self.chance.random() < 0.8)
        if reply.has_failed and "cut short" in reply.text:
            self.books.cut_short.extend([number] * approves)
            yield from conversation.audit()
            return
        if approves:
            conversation.basket.note(-number)
            self.books.refunded.append(number)
        conversation.expect(reply)

    def _propose(self, conversation: Conversation, number: int) -> Steps:
        reply = yield from conversation.run(f"await give_back({number})")
        if reply.approval is None or f"refund(number={number})" not in reply.text:
            raise Violation(WRONG, f"the refund of {number} gave {reply}")
        conversation.basket.note(number)
        return reply.approval

    def _leave(self, conversation: Conversation) -> Steps:
        if self.chance.random() < 0.3:  # Nobody will answer this.
            yield from self._propose(conversation, next(self.numbers))
        if self.chance.random() < 0.5:
            yield from conversation.audit()
            yield from conversation.tool("close")
            self.books.closed.append(conversation)
        else:
            self.books.left.append(conversation)


def check_refunds(ledger: list[int], books: Books | None = None) -> None:
    """Checks the tool's own record and, once no call is under way, compares it with the callers' `books`."""
    if len(ran := set(ledger)) < len(ledger):
        raise Violation(RAN_TWICE, f"{len(ledger)} refunds were paid for {len(ran)} approvals")
    if books is not None and (missing := set(books.refunded) - ran):
        raise Violation(LOST, f"refunds that were acknowledged and never paid: {missing}")
    if books is not None and (extra := ran - {*books.refunded, *books.cut_short}):
        raise Violation(WRONG, f"refunds that were paid and never approved: {extra}")


def check_total(what: str, found: int, expected: int) -> None:
    if found != expected:
        raise Violation(DOUBLED if found > expected else LOST, f"{found} {what} are stored, not {expected}")
