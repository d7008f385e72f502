"""The conversations of Python agents in a store: restarts, paging, versions and upgrades."""

import pytest

import strobe
from strobe import Message
from tests.agents.ways import only

pytestmark = only("store")

SHOP = """
import strobe, time
from strobe import prolog, protocols
basket = []
class Item:
    def __init__(self, name): self.name = name
    def price(self): return 3
def add(name):
    basket.append(Item(name))
    return sum(item.price() for item in basket)
def on_cfp(m): return strobe.reply(m, "propose", 7)
def on_accept_proposal(m): return strobe.reply(m, "inform", "done")
"""


@pytest.fixture
def reopen(open_society):
    """Closes the society, and gives the agent of a new one on the same store, with a function that gives it orders."""
    opened = []

    def reopen(source=SHOP, agent=None, **options):
        if opened:
            opened[-1].close()
        opened.append(society := open_society(**options))

        def order(content, sender="ann"):
            return society.ask(Message("order", sender=sender, receiver="shop", content=content))

        return society, society.agent("shop", source, language="python", **(agent or {})), order

    return reopen


def test_state_outlives_the_society(reopen):
    _, _, order = reopen(agent={"shared": {"sold": {1}}})
    order("add('tea'); numbers = (n * n for n in range(9)); next(numbers); strobe.shared['sold'] |= {2}")
    order("prolog.consult('likes(tea). likes(jam).'); likes = prolog.solutions('likes(X)'); next(likes)")
    order("before = strobe.evaluate_message; strobe.evaluate_message = lambda m: before(m) if m.content else None")
    _, shop, order = reopen(agent={"shared": {"sold": set()}})
    assert order("add('jam'), next(numbers), str(next(likes)['X']), time.time() > 0").value == (6, 1, "jam", True)
    assert order("strobe.source(Item.price)").value == "def price(self): return 3"
    assert shop.shared["sold"] == {1, 2}
    with pytest.raises(strobe.NoReply):
        order("")
    assert order("", sender="bob").value is None


def test_paging(reopen):
    _, _, order = reopen(memory_budget=0)
    assert [order("add('tea')", name).value for _ in range(3) for name in ("ann", "bob")] == [3, 3, 6, 6, 9, 9]


def test_a_queued_call_outlives_the_society(reopen):
    society, _, _ = reopen()
    society.send(Message.call("add", "tea", sender="ann", receiver="shop"))
    assert [each.value for each in reopen()[0].run()] == [3]


def test_a_question_outlives_the_society(reopen):
    text = "try: total = [add(strobe.ask('ann', 'query-ref', n)) for n in 'ab']\nfinally: done = True\ntotal, done"
    question = reopen()[2](text)
    question = reopen()[0].ask(question.reply("inform", "'tea'"))
    assert reopen()[0].ask(question.reply("inform", "'jam'")).value == ([3, 6], True)


def test_a_protocols_callbacks_outlive_the_society(reopen):
    society, _, order = reopen(agent={"reach": ["carrier"]})
    society.agent("carrier", SHOP, language="python")
    order("protocols.start_contract_net(['carrier'], 1, lambda bids: bids, lambda outcomes: basket.extend(outcomes))")
    society, shop, _ = reopen(agent={"reach": ["carrier"]})
    society.agent("carrier", SHOP, language="python")
    society.run()
    assert shop.environment("ann")["basket"] == [("carrier", "done", "done")]


def test_turns_at_diff_and_adopt(reopen):
    _, _, order = reopen()
    for content in ("add('tea')", "add('jam'); note = 1", "1 / 0"):
        order(content)
    _, shop, order = reopen()
    first, _, failed = shop.turns("ann")
    assert first.content == "add('tea')"
    assert failed.error.startswith("ZeroDivisionError: division by zero")
    past = shop.at("ann", first.number)
    difference = shop.environment("ann").diff(past)
    assert (difference.added, difference.changed, difference.removed) == (["note"], ["basket"], [])
    shop.adopt("ann", past)
    assert reopen()[2]("[item.name for item in basket]").value == ["tea"]


def test_adopting_a_version_that_had_not_asked_ends_the_question(reopen):
    society, shop, order = reopen()
    order("add('tea')")
    order("strobe.ask('ann', 'query-ref', 'more')")
    shop.adopt("ann", shop.at("ann", shop.turns("ann")[0].number))
    assert [each.performative for each in society.run()] == ["failure"]


def test_upgrade(reopen):
    _, _, order = reopen()
    order("add('tea')")
    question = order("add(strobe.ask('ann', 'query-ref', 'more'))")
    newer = SHOP.replace("return 3", "return 4") + "greeting = 'hello'"
    _, shop, _ = reopen(newer)
    assert shop.upgrade().upgraded == [("ann", None)]
    society, _, order = reopen(newer)
    society.ask(question.reply("inform", "'jam'"))
    assert order("add('pie'), greeting").value == (12, "hello")


def test_a_conversation_in_another_language_is_not_upgraded(open_society):
    with open_society() as society:
        society.agent("shop", "(define basket '())")
        society.ask(Message("order", sender="ann", receiver="shop", content="(define x 1)"))
    society = open_society()
    shop = society.agent("shop", SHOP, language="python")
    assert list(shop.upgrade().failed) == [("ann", None)]
    shop.reset("ann")
    assert society.ask(Message.call("add", "tea", sender="ann", receiver="shop")).value == 3
