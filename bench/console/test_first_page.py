"""The console's first page of conversations, over HTTP, in a small store and in one a hundred times as large."""

import json
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from bench.report import duration
from bench.timing import equals, timed
from strobe import Message, Society
from strobe.agents.survey import StoreSurvey
from strobe.console.api import PAGE
from strobe.console.server import console
from strobe.store import open_store

BATCH = 1000
AGENTS = ("shop", "bank")
# Who comes first in each order, apart from the latest.
LARGEST, WORST = 7, 8


def order(customer, content):
    return Message("order", sender=f"customer-{customer}", receiver=AGENTS[customer % len(AGENTS)], content=content)


def fill(path, crowd):
    """Sizes are up to 4 kB, and one customer in ten has a turn that fails."""
    with Society(store=path) as society:
        for name in AGENTS:
            society.agent(name, "(define note #f)")
        society.ask_many([order(WORST, "(car 0)")] * 3)
        for first in range(0, crowd, BATCH):
            customers = range(first, min(first + BATCH, crowd))
            society.ask_many(order(each, "(car 0)") for each in customers if each % 10 == 0)
            lengths = {each: 20_000 if each == LARGEST else each * 7919 % 4000 for each in customers}
            society.ask_many(order(each, f"(set! note (make-string {lengths[each]} #\\a))") for each in customers)


@pytest.fixture(scope="module")
def consoles(full, tmp_path_factory):
    """The address of a console for each number of conversations."""
    with ExitStack() as stack:
        urls = {}
        for crowd in (1000, 100_000 if full else 5000):
            fill(path := tmp_path_factory.mktemp("console") / "shop.db", crowd)
            store = stack.enter_context(closing(open_store(path, create=False)))
            urls[crowd] = urlsplit(stack.enter_context(console(StoreSurvey(store), "shop", 0)))
        yield urls


@pytest.mark.parametrize("by", ["activity", "size", "failures"])
def test_the_first_page(consoles, race, figure, by):
    def is_right(crowd):
        with closing(HTTPConnection(consoles[crowd].netloc)) as connection:
            connection.request("POST", f"/api/conversations?{consoles[crowd].query}", json.dumps({"order": by}))
            rows = json.load(connection.getresponse())["rows"]
        first = {"activity": crowd - 1, "size": LARGEST, "failures": WORST}[by]
        return (len(rows), rows[0]["names"][1]) == (PAGE, f"customer-{first}")

    few, many = consoles
    large, small = race(
        lambda: is_right(many), timed(lambda: is_right(few), equals(True)), rounds=(5, 25), check=equals(True)
    )
    title = f"The console's first page by {by}, time at {many:,} conversations over {few:,}"
    figure(title, large / small, "×", f"{duration(large)}; {duration(small)}", at_most=3)


@pytest.mark.parametrize("by", ["activity", "size"])
def test_a_search_for_one_partner(consoles, race, figure, by):
    def found(crowd):
        with closing(HTTPConnection(consoles[crowd].netloc)) as connection:
            fields = json.dumps({"order": by, "search": f"Customer-{crowd - 1}"})
            connection.request("POST", f"/api/conversations?{consoles[crowd].query}", fields)
            return len(json.load(connection.getresponse())["rows"])

    few, many = consoles
    large, small = race(lambda: found(many), timed(lambda: found(few), equals(1)), rounds=(5, 25), check=equals(1))
    title = f"A search in the console by {by}, time at {many:,} conversations over {few:,}"
    figure(title, large / small, "×", f"{duration(large)}; {duration(small)}")
