"""Python agents that ask, and that take part in protocols, with agents of both languages."""

import pytest

import strobe
from strobe import Message, Symbol

RATES = {
    "python": "tax = 20\ndef total(net, *more): return [net + tax, *more]",
    "scheme": "(define tax 20) (define (total net . more) (cons (+ net tax) more))",
}
BIDDERS = {
    "python": """
from strobe import reply
def on_cfp(m): return reply(m, "propose", m.value[1] * 3)
def on_accept_proposal(m): return reply(m, "inform", "delivered")
""",
    "scheme": """
(define (on-cfp m) (reply m 'propose (* 2 (cadr (message-content m)))))
(define (on-accept-proposal m) (reply m 'inform 'delivered))
""",
}


@pytest.fixture
def society(open_society):
    return open_society(clock=strobe.VirtualClock())


@pytest.fixture
def shop(society):
    return society.agent("shop", "from strobe import *\nfrom strobe import protocols", language="python", reach="all")


@pytest.mark.parametrize("language", RATES)
def test_python_asks(society, shop, say, fails, language):
    society.agent("rates", RATES[language], language=language)
    assert say("order", "ask('rates', 'request', 'tax') + 1") == ("executed", "21")
    assert say("order", "ask('rates', 'order', call('total', 1, 'a\"b', [None]))")[1] == "[21, 'a\"b', [None]]"
    assert say("order", "sorted([2, 1], key=lambda n: ask('rates', 'request', call('total', n)))")[1] == "[1, 2]"
    assert fails("order", "ask('rates', 'request', 'missing')")[1].startswith("strobe.AskError: rates failed: ")
    caught = "try: ask('rates', 'request', 'missing')\nexcept AskError as error: seen = error.reply\nseen.value[1]"
    assert say("order", caught)[1] == "Symbol('eval-error')"
    assert "a request's effects are discarded" in fails("request", "ask('rates', 'request', 'tax')")[1]


def test_scheme_asks_python(society, say, fails):
    society.agent("rates", RATES["python"], language="python")
    society.agent("shop", "", reach=["rates"])
    assert say("order", "(+ 1 (ask 'rates 'request 'tax))") == ("executed", "21")
    assert say("order", "(ask 'rates 'request \"{'a': (tax, True)}\")")[1] == '#hash(("a" . #(20 #t)))'
    assert say("order", "(ask 'rates 'order '(total 1 \"a'b\" '(x 2)))")[1] == '(21 "a\'b" (x 2))'
    assert say("order", "(ask 'rates 'request \"{1}\")")[1] == '"{1}"'
    assert say("order", "(ask 'rates 'dance '(1 2))")[1] == '("no-such-performative" "dance")'
    assert "not-understood" in fails("order", "(ask 'rates 'order '(total (+ 1 2)))")[1]
    assert fails("order", "(ask 'rates 'request 'missing)")[1].startswith("ask: rates failed: NameError")


def test_data_that_scheme_lacks_is_refused(society, shop, fails):
    society.agent("rates", RATES["scheme"])
    assert "cannot be sent" in fails("order", "ask('rates', 'order', call('total', {1}))")[1]


def test_asking_the_partner_while_other_messages_go_on(society, shop, message, say):
    question = society.ask(message("order", "n = 1\nn += ask('ann', 'query-ref', 'size')['n']\nn"))
    assert (question.performative, question.content, question.language) == ("query-ref", "size", "python")
    assert say("request", "n") == ("answer", "1")
    shop.fork("ann", "bob")
    assert society.ask(question.reply("inform", "{'n': 41}")).value == 42
    assert say("request", "n", sender="bob") == ("answer", "1")


def test_a_question_times_out(society, shop, say):
    society.agent("sleeper", handler=lambda message: None)
    patient = "try: r = ask('sleeper', 'request', 'x', timeout=5)\nexcept TimeoutError as error: r = str(error)\nr"
    assert say("order", patient)[1] == "'no reply in time from sleeper'"


def test_a_generator_that_asks(society, message, fails):
    source = """
import strobe
def dialogue(m):
    while True:
        m = yield strobe.reply(m, "inform", 1 / strobe.ask(m.sender, "query-ref", "n"))
strobe.evaluate_message = strobe.generator_evaluator(dialogue)
"""
    society.agent("shop", source, language="python")
    question = society.ask(message("go", ""))
    assert "waiting for the reply" in fails("go", "")[1]
    assert society.ask(question.reply("inform", "0")).performative == "failure"
    assert society.ask(society.ask(message("go", "")).reply("inform", "4")).value == 0.25


def test_evaluators_hear_replies_in_the_other_language(society):
    python = """
import strobe
heard = []
def evaluate(m):
    if m.performative == "go":
        return strobe.Message("order", receiver="s", content=strobe.call("list", 1, "a"))
    heard.append(m.value) if m.performative == "executed" else None
    return strobe.reply(m, "executed", strobe.evaluate(m.content)) if m.performative == "order" else None
strobe.evaluate_message = evaluate
"""
    scheme = """
(define heard #f)
(define standard evaluate-kqmlmsg)
(define (evaluate-kqmlmsg m)
  (case (message-performative m)
    ((go) (kqmlmsg 'order (self) 'p "[2, 'b']"))
    ((executed) (set! heard (message-content m)) '())
    (else (standard m))))"""
    p, s = society.agent("p", python, language="python", reach="all"), society.agent("s", scheme, reach="all")
    society.send(Message("go", sender="ann", receivers=["p", "s"]))
    society.run()
    assert (p.environment("s")["heard"], s.environment("p")["heard"]) == ([[1, "a"]], [2, "b"])


def test_request_and_query_with_no_function(society):
    agent = society.agent("tutor", "seen = []\ndef square(x):\n    seen.append(x)\n    return x * x", language="python")
    assert society.query("pupil", "tutor", "square(3)").result.value == 9
    assert society.request("pupil", "tutor", "[square(2)]").result.value == [4]
    assert society.query("pupil", "tutor", "square", performative="query-if").result.value is True
    assert society.query("pupil", "tutor", "1 / 0").states == {"tutor": "failed"}
    assert society.contract_net("pupil", ["tutor"], "1", choose=min).states == {"tutor": "refused"}
    assert agent.environment("pupil")["seen"] == []


def test_on_request(society):
    source = """
from strobe import ask, reply
async def on_request(m):
    return [reply(m, "agree"), reply(m, "inform", {"total": ask("rates", "request", "tax") + m.value})]
def on_query_ref(m):
    return reply(m, "inform", m.content.upper())
"""
    society.agent("rates", RATES["scheme"])
    society.agent("shop", source, language="python", reach=["rates"])
    assert society.request("ann", "shop", "1").result.value == {"total": 21}
    result = society.query("ann", "shop", "(iota ?x)", language="fipa-sl").result
    assert (result.content, result.language) == ("(IOTA ?X)", "fipa-sl")


def test_a_contract_net_with_bidders_of_both_languages(society):
    for language, source in BIDDERS.items():
        society.agent(language, source, language=language)
    net = society.contract_net("buyer", BIDDERS, "(parcel 5)", choose=lambda bids: max(bids, key=lambda bid: bid.value))
    assert {name: bid.value for name, bid in net.bids.items()} == {"python": 15, "scheme": 10}
    assert (list(net.winners), net.result.value) == (["python"], "delivered")


BROKERS = {
    "python": """
from strobe import protocols, reply
def on_request(m):
    protocols.start_contract_net(protocols.find_service("haulage"), ["parcel", 5],
                                 lambda bids: max(bids, key=lambda bid: bid.value),
                                 lambda outcomes: reply(m, "inform", outcomes))
    return reply(m, "agree")
""",
    "scheme": """
(define (on-request m)
  (start-contract-net (find-service 'haulage) '(parcel 5)
                      (lambda (bids) (car (sort bids (lambda (a b) (> (message-content a) (message-content b))))))
                      (lambda (outcomes) (reply m 'inform outcomes)))
  (reply m 'agree 'searching))
""",
}


@pytest.mark.parametrize("broker", BROKERS)
@pytest.mark.parametrize("bidders", [["python"], ["python", "scheme"]])
def test_a_guest_starts_a_contract_net(society, broker, bidders):
    registrations = {
        "python": "from strobe import protocols; protocols.register_service('haulage')",
        "scheme": "(register-service 'haulage)",
    }
    for language in bidders:
        society.agent(language, BIDDERS[language] + registrations[language], language=language)
    society.agent("broker", BROKERS[broker], language=broker, reach="all")
    outcomes = [(str(name), str(end), value) for name, end, value in society.request("ann", "broker", "1").result.value]
    assert outcomes == [("python", "done", "delivered"), ("scheme", "rejected", 10)][: len(bidders)]


def test_an_iterated_contract_net(society, shop, say):
    society.agent("carrier", BIDDERS["scheme"])
    start = """
def revise(bids, round):
    return (["parcel", bids[0].value], bids) if round < 3 else None
def choose(bids):
    global price
    price = bids[0].value
    return bids
def done(outcomes):
    global ended
    ended = outcomes
protocols.start_iterated_contract_net(["carrier"], ["parcel", 1], revise, choose, done)
"""
    say("assertion", start)
    society.run()
    assert [shop.environment("ann")[name] for name in ("price", "ended")] == [
        8,
        [("carrier", "done", Symbol("delivered"))],
    ]


@pytest.mark.parametrize("language", RATES)
def test_guests_start_queries(society, shop, say, language):
    society.agent("rates", RATES[language], language=language)
    society.agent("other", "(define heard #f)", reach="all")
    say("assertion", "heard = []\nprotocols.start_query('rates', call('total', 1), heard.extend)")
    say("assertion", "protocols.start_query_if('rates', 'tax', heard.extend, deadline=5)")
    question = '"tax"' if language == "python" else "'tax"
    say("assertion", f"(start-request 'rates {question} (lambda (outcomes) (set! heard outcomes)))", receiver="other")
    society.run()
    assert shop.environment("ann")["heard"] == [("rates", "done", [21]), ("rates", "done", True)]
    assert say("request", "heard", receiver="other")[1] == "((rates done 20))"


def test_subscriptions(society, shop, say):
    source = "from strobe import protocols, reply\ndef on_subscribe(m): return reply(m, 'agree')"
    society.agent("sensor", source, language="python", reach="all")
    society.agent("other", "(define heard #f)", reach="all")
    say(
        "assertion",
        "heard = []\ndef note(m): heard.append(m.value)\n"
        "watch = protocols.start_subscription('sensor', 'heat', note, heard.extend)",
    )
    say(
        "assertion",
        "(start-subscription 'sensor 'heat (lambda (m) (set! heard (message-content m))) list)",
        receiver="other",
    )
    society.run()
    say("assertion", "protocols.publish('heat', [23, 'C'])", receiver="sensor")
    society.run()
    say("assertion", "protocols.cancel(watch)")
    society.run()
    assert shop.environment("ann")["heard"] == [[23, "C"], ("sensor", "cancelled", [Symbol("cancelled")])]
    assert say("request", "heard", receiver="other")[1] == '(23 "C")'


def test_a_callback_that_fails_tells_the_partner(society, shop, say, fails):
    society.agent("carrier", BIDDERS["python"], language="python")
    say("assertion", "protocols.start_contract_net(['carrier'], [0, 1], lambda bids: 'carrier', lambda outcomes: None)")
    (failure,) = society.run()
    assert "choose must pick among the bids" in failure.content
    assert "must be callable" in fails("order", "protocols.start_request('carrier', '1', None)")[1]
    assert "list of names" in fails("order", "protocols.start_contract_net('carrier', '1', min, min)")[1]
