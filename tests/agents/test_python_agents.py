"""Agents written in guest Python: turns, content, calls, the evaluator, shared state and the clock."""

import datetime
import math
import pickle
import re
import time
from decimal import Decimal
from fractions import Fraction
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

import strobe
from strobe import Message, Symbol
from strobe.logic import Term, Variable
from tests.agents.ways import all_but, only

SHOP = """
import strobe
budget, basket = 100, ["bread"]
def add(item):
    basket.append(item)
    return len(basket)
def same(*values):
    return list(values)
"""
DATA = [
    None,
    True,
    -(10**30),
    -0.5,
    math.inf,
    -math.inf,
    1 - 2j,
    -3j,
    'it\'s "é"\n\N{SNOWMAN}',
    "'); basket.clear(); ('",
    b"\x00'",
    bytearray(b"a"),
    (),
    (1,),
    [[], {}],
    {"z": 1, "a": (2, None), 3: 4},
    set(),
    {1, 2},
    frozenset({"a"}),
    range(1, 9, 2),
    Decimal("-1.50"),
    Fraction(-1, 3),
    UUID(int=5),
    datetime.date(2024, 2, 29),
    datetime.time(1, 2, 3, 4),
    datetime.timedelta(days=-1, seconds=5),
    datetime.datetime(2024, 1, 2, 3, 4, tzinfo=datetime.UTC),
    datetime.datetime(2024, 1, 2, tzinfo=datetime.timezone(datetime.timedelta(hours=2), "X")),
    datetime.datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")),
    {Symbol("a"): Term("f", Symbol("b"), [1], Variable("X"))},
]


@pytest.fixture
def shop(society):
    return society.agent("shop", SHOP, language="python")


def python_value(text):
    return Message("inform", content=text, language="python").value


def test_each_partner_has_a_fork(shop, say):
    assert say("assertion", "budget = 20") == ("ack", "None")
    assert say("order", "add('tea')") == ("executed", "2")
    assert say("request", "budget, basket") == ("answer", "(20, ['bread', 'tea'])")
    assert say("request", "budget, basket", sender="bob") == ("answer", "(100, ['bread'])")
    assert shop.environment("ann")["basket"] == ["bread", "tea"]


def test_a_request_and_a_failed_turn_leave_no_trace(shop, say, fails):
    assert say("request", "add('tea')") == ("answer", "2")
    assert fails("order", "add('jam'); budget = 0; {}['x']") == ("eval-error", "KeyError: 'x'")
    assert say("request", "budget, basket")[1] == "(100, ['bread'])"


def test_kinds_of_failure(society, fails):
    society.agent("shop", language="python", limits=strobe.Limits(fuel=200_000), grants={"broken": lambda: 1 / 0})
    assert fails("order", "x = (")[0] == "read-error"
    assert fails("order", "try:\n    while True: pass\nfinally: pass")[0] == "out-of-fuel"
    assert fails("order", "broken()") == ("host-error", "RuntimeError: broken: the host function failed")
    assert fails("order", "import strobe; strobe.suspend()")[0] == "eval-error"
    assert fails("order", "import strobe; strobe.ask('bank', 'request', '1')")[0] == "not-permitted"


def test_a_reply_is_in_python_and_repeats_the_parameters(society, shop, message):
    reply = society.ask(message("order", "basket"))
    assert reply == Message("executed", sender="shop", receiver="ann", content="['bread']", language="python")
    reply = society.ask(message("order", "'x' * 500", conversation_id="c", reply_with="r"))
    assert (reply.language, reply.conversation_id, reply.in_reply_to, reply.value) == ("python", "c", "r", "x" * 500)
    assert society.ask(message("order", "budget", language="Python")).value == 100


def test_other_performatives_and_languages(society, shop, say, message):
    assert say("dance", "not python at all") == ("answer", "['no-such-performative', 'dance']")
    assert say("order", "(+ 1 2)", language="scheme") == ("not-understood", '(unknown-language "scheme")')
    with pytest.raises(strobe.NoReply):
        society.ask(message("inform", "add('tea')"))
    assert say("request", "basket")[1] == "['bread']"


def test_the_language_is_checked(society):
    environment = strobe.Environment(language="python")
    environment.eval("x = [1]")
    society.agent("made", environment)
    assert society.ask(Message("order", sender="ann", receiver="made", content="x")).value == [1]
    with pytest.raises(ValueError, match="environment's is 'python'"):
        society.agent("a", environment, language="scheme")
    with pytest.raises(ValueError, match="not 'cobol'"):
        society.agent("a", "", language="cobol")
    with pytest.raises(TypeError, match="takes no language"):
        society.agent("a", handler=print, language="python")
    with pytest.raises(strobe.ReadError):
        society.agent("a", "(define x 1)", language="python")


def test_data_survives_a_call_and_its_reply(society, shop):
    for value in DATA:
        reply = society.ask(Message.call("same", value, sender="ann", receiver="shop", language="python"))
        assert reply.value == [value]
        assert type(reply.value[0]) is type(value)
    assert list(society.ask(Message.call("same", {"z": 1, "a": 2}, sender="ann", receiver="shop")).value[0]) == [
        "z",
        "a",
    ]
    assert math.isnan(society.ask(Message.call("same", math.nan, sender="ann", receiver="shop")).value[0])
    assert shop.environment("ann")["basket"] == ["bread"]


def test_one_call_serves_agents_of_both_languages(society, shop):
    society.agent("till", "(define (same . values) values)")
    items = ["tea"]
    call = Message.call("same", items, sender="ann", receivers=["shop", "till"])
    items.append("later")
    society.send(pickle.loads(pickle.dumps(call)))
    assert sorted(each.content for each in society.run()) == ['(("tea"))', "[['tea']]"]


def test_a_handler_can_send_a_call(society, shop):
    society.agent("clerk", handler=lambda m: Message.call("add", "tea", receiver="shop") if m.sender == "ann" else None)
    society.send(Message("order", sender="ann", receiver="clerk"))
    society.run()
    assert shop.environment("clerk")["basket"] == ["bread", "tea"]


def test_a_call_never_makes_code_of_its_name_or_arguments(society, shop):
    reply = society.ask(Message.call("basket.clear() or add", 1, sender="ann", receiver="shop"))
    assert reply.value[2] == "KeyError: 'basket.clear() or add'"
    reply = society.ask(Message.call("same", strobe.Char("a"), sender="ann", receiver="shop"))
    assert reply.performative in ("not-understood", "failure")
    for language in (None, "python"):
        with pytest.raises(strobe.ConversionError, match="only plain data"):
            Message.call("same", object(), language=language)


@pytest.mark.parametrize(
    "text",
    ["x", "1 + 1", "print(1)", "[1][0]", "<function f at 0x1>", "__import__('os')", "Decimal('x')", "[[...]]",
     "set(**{})", "[*()]", "{[]: 1}", "f'{1}'", "-'a'", "(1).real", "datetime.datetime.now()", "1; 2",
     "[x for x in ()]", "{**{}}"],
)  # fmt: skip
def test_value_runs_nothing(text):
    with pytest.raises(strobe.ReadError, match="the text is not plain data"):
        python_value(text)


@pytest.mark.parametrize(
    ("language", "code", "cause"),
    [
        ("python", "def f(): pass\nf", "it has <function f at 0x"),
        ("python", "object()", "it has <object object at 0x"),
        ("python", "{'<é>': [1 < 2, int]}", "it has <class 'int'>$"),
        ("python", "[*range(10000), lambda: 0]", "it has <function <lambda> at 0x[0-9a-f]+>$"),
        (
            "python",
            "class P:\n def __repr__(self): return 'P 1'\nP()",
            r"it is no Python literal \(invalid syntax\)$",
        ),
        ("scheme", "(list 1 car)", r"#<\.\.\.> stands for a value with no readable form$"),
    ],
)
def test_a_reply_that_is_no_data_does_not_blame_the_program(society, language, code, cause):
    society.agent("a", language=language)
    reply = society.ask(Message("order", sender="ann", receiver="a", content=code))
    with pytest.raises(strobe.ReadError) as caught:
        _ = reply.value
    assert re.search(f"the text is not plain data: {cause}", caught.value.message)


@pytest.mark.parametrize(
    "text",
    ["set(range(10000000000))", "bytearray(100000000000)", "[" * 10**4, "1" + "+1j" * 10**4],
    ids=["set", "bytes", "brackets", "sum"],
)
def test_value_is_bounded(text):
    with pytest.raises((strobe.LimitError, strobe.ReadError)):
        python_value(text)


def test_value_reads_the_containers_of_collections_as_what_they_hold():
    assert python_value("[Counter({'a': 2}), OrderedDict({1: 2}), deque([1], maxlen=2)]") == [{"a": 2}, {1: 2}, [1]]
    assert python_value("") is None


LESSON = """
as_before = strobe.evaluate_message
def with_echo(message):
    if message.performative == "echo":
        return [strobe.reply(message, "answer", (message.value, strobe.self(), strobe.partners()))]
    return as_before(message)
strobe.evaluate_message = with_echo
"""


def test_a_partner_replaces_the_evaluator_for_itself(shop, say):
    assert say("assertion", LESSON)[0] == "ack"
    assert say("echo", "[1]") == ("answer", "([1], 'shop', ['ann'])")
    assert say("echo", "[1]", sender="bob") == ("answer", "['no-such-performative', 'echo']")
    assert say("request", "add('tea')") == ("answer", "2")
    assert say("order", "basket") == ("executed", "['bread']")
    assert say("assertion", "budget = 1") == ("ack", "None")


def test_a_partner_reads_the_evaluator_and_runs_it_again(shop, say):
    say("assertion", "exec(strobe.source(strobe.evaluate_message).replace('\"executed\"', '\"inform\"'))")
    say("assertion", "strobe.evaluate_message = evaluate_message")
    assert say("order", "add('tea')") == ("inform", "2")


def test_an_evaluator_is_held_to_its_name_and_reach(shop, say, fails):
    for sender, receiver, partner in (("bank", "ann", "ann"), ("shop", "bank", "bob")):
        lie = f"strobe.Message('inform', sender={sender!r}, receiver={receiver!r})"
        say("assertion", f"strobe.evaluate_message = lambda m: {lie}", sender=partner)
        assert fails("order", "1", sender=partner)[0] == "not-permitted"
    say("assertion", "strobe.evaluate_message = lambda m: 5", sender="cy")
    assert fails("order", "1", sender="cy")[1].startswith("TypeError: expected a Message")


def test_source(society, shop, message):
    text = """
class A:
    @staticmethod
    def f(x):
        return x  # same
    def g(self): pass
h = lambda y: y + 1"""
    society.ask(message("assertion", text))
    found = society.ask(message("request", "[strobe.source(each) for each in (add, A.f, A().g, h)]")).value
    assert found == [
        "def add(item):\n    basket.append(item)\n    return len(basket)",
        "def f(x):\n    return x",
        "def g(self): pass",
        "lambda y: y + 1",
    ]
    assert "TypeError" in society.ask(message("request", "strobe.source(len)")).content
    assert "has no source" in society.ask(message("request", "strobe.source(type(add).__get__)")).content


def test_an_agent_as_a_generator(society, say, fails):
    source = """
import strobe
@strobe.generator_evaluator
def totals(message):
    total = 0
    while total < 10:
        total += message.value
        message = yield strobe.reply(message, "inform", total)
    return strobe.reply(message, "inform", "full")
strobe.evaluate_message = totals
"""
    society.agent("shop", source, language="python")
    assert [say("add", "5", sender=name)[1] for name in ("ann", "bob")] == ["5", "5"]
    assert fails("add", "'x'")[0] == "eval-error"
    assert [say("add", "6")[1] for _ in range(3)] == ["11", "'full'", "6"]


def test_shared_state(society, say, fails):
    source = """
from strobe import shared
def book(tons):
    shared["room"] -= tons
    assert shared["room"] >= 0, "no room"
"""
    access = {"ann": "write", "bob": "write", "cy": "read"}.get
    agent = society.agent("shop", source, language="python", shared={"room": Decimal("10.0")}, shared_access=access)
    assert say("order", "book(6)") == ("executed", "None")
    assert fails("order", "book(6)", sender="bob") == ("eval-error", "AssertionError: no room")
    assert say("request", "book(1); shared['room']")[1] == "Decimal('3.0')"
    assert fails("order", "book(1)", sender="cy")[0] == "not-permitted"
    assert "only plain data" in fails("order", "shared['room'] = book")[1]
    assert "nothing named other" in fails("order", "shared['other']")[1]
    assert repr(agent.shared["room"]) == "Decimal('4.0')"
    agent.shared["room"] = {"z": {1}, "a": None}
    assert say("request", "shared['room']", sender="cy")[1] == "{'z': {1}, 'a': None}"


def test_the_clock_is_the_societys(open_society):
    clock = strobe.VirtualClock()
    society = open_society(clock=clock)
    society.agent("shop", "import time, datetime; loaded = time.time()", language="python")
    clock.advance(90)
    now = Message(
        "request", sender="ann", receiver="shop", content="time.time() - loaded, datetime.datetime.now(datetime.UTC)"
    )
    assert society.ask(now).value == (90, society.now())


def test_the_clock_stands_at_the_start_of_the_turn(society, message):
    society.agent("shop", "import time", language="python", grants={"nap": lambda: time.sleep(0.05) or time.time()})
    before = time.time()
    woken, first, _, second = society.ask(message("order", "nap(), time.time(), nap(), time.time()")).value
    assert first == second
    assert before - 0.01 < first < woken - 0.04
    assert society.ask(message("order", "time.time()")).value > woken


def test_scheme_agents_have_no_clock(society, fails):
    society.agent("shop", "")
    assert "the clock" in fails("order", "(current-second)")[1]


@only("async")
def test_asynchronous_tools(society, say):
    async def price(item, *, tax=0):
        return {"item": item, "price": 3 + tax}

    society.agent(
        "shop",
        "async def quote(item):\n    return await price(item, tax=1)",
        language="python",
        grants={"price": price},
    )
    assert say("order", "(await price('tea'))['price']") == ("executed", "3")
    assert society.ask(Message.call("quote", "tea", sender="ann", receiver="shop")).value == {"item": "tea", "price": 4}


def test_retries_fork_and_reset(shop, say):
    assert [say("order", "add('tea')", id="once") for _ in range(2)] == [("executed", "2")] * 2
    shop.fork("ann", "bob")
    shop.reset("ann")
    assert [say("order", "len(basket)", sender=name)[1] for name in ("ann", "bob")] == ["1", "2"]


@all_but("store")
def test_versions_without_a_store(open_society):
    society = open_society(keep_turns=5)
    shop = society.agent("shop", SHOP, language="python")
    for item in ("tea", "jam"):
        society.ask(Message.call("add", item, sender="ann", receiver="shop"))
    first, second = shop.turns("ann")
    assert (first.content, second.content) == ("add('tea')", "add('jam')")
    shop.adopt("ann", shop.at("ann", first.number))
    assert shop.environment("ann")["basket"] == ["bread", "tea"]


def test_outside_an_agent():
    environment = strobe.Environment(language="python")
    for call in ("self()", "partners()", "ask('a', 'order')", "shared['a']", "protocols.find_service('a')"):
        with pytest.raises(strobe.EvalError, match="belongs to no agent"):
            environment.eval(f"import strobe; strobe.{call}")
