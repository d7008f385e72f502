"""Scheme code in both roles, and the limits on what a partner's code can start."""

import pytest

import strobe
from strobe.acl import loads
from tests.agents.internals import state_of

BIDDER = """
(define (on-cfp m) (if (> (message-content m) {floor}) (reply m 'propose {price}) (reply m 'refuse 'too-low)))
(define (on-accept-proposal m) (reply m 'inform 'delivered))
"""
BUYER = """
(define (tell value) (kqmlmsg 'inform (self) (car (partners)) value))
(define (cheapest bids) (car (sort bids (lambda (a b) (< (message-content a) (message-content b))))))
"""


@pytest.fixture
def buyer(society):
    society.agent("a", BIDDER.format(floor=5, price=120))
    society.agent("b", BIDDER.format(floor=8, price=100))
    society.agent("tutor", "(define n 3) (define (square x) (* x x))")
    society.agent("sensor", "(define (on-subscribe m) (reply m 'agree 'ok))", reach=["monitor"])
    return society.agent("buyer", BUYER, reach=["a", "b", "tutor", "sensor", "nobody"])


@pytest.fixture
def order(society, buyer):
    """Has ann give an order, and gives the performative and content of all that she hears after its `executed`."""

    def give(code, performative="order", sender="ann", receiver="buyer"):
        society.send(strobe.Message(performative, sender=sender, receiver=receiver, content=code))
        heard = [(message.performative, message.content) for message in society.run()]
        return [each for each in heard if each[0] not in ("executed", "answer")]

    return give


@pytest.mark.parametrize(
    ("code", "outcomes"),
    [
        ("(start-request 'tutor '(square 3) tell)", "((tutor done 9))"),
        ("(start-query 'tutor 'n tell 5 5)", "((tutor done 3))"),
        ("(start-query-if 'tutor 'n tell)", "((tutor done #t))"),
        ("(start-contract-net '(a b) 10 cheapest tell)", "((a rejected 120) (b done delivered))"),
        ("(start-contract-net '(a b) 7 cheapest tell)", "((a done delivered) (b refused too-low))"),
        ("(start-contract-net '(a b) 10 values tell)", "((a done delivered) (b done delivered))"),
        ("(start-contract-net '(a) 10 not tell)", "((a rejected 120))"),
        ("(start-contract-net '() 10 cheapest tell)", "()"),
        ("(start-contract-net '(tutor) 10 cheapest tell)", "((tutor refused (not-supported cfp)))"),
        ("(cancel-protocol (start-contract-net '(a) 10 cheapest tell))", "((a cancelled (cancelled)))"),
        (
            "(start-iterated-contract-net '(a b) 10 (lambda (bids round) (and (= round 1) (cons 7 bids))) car tell)",
            "((a done delivered) (b refused too-low))",
        ),
        (
            "(start-request 'nobody 'go tell)",
            """((nobody failed (failure unknown-agent "no agent is named 'nobody'")))""",
        ),
    ],
)
def test_scheme_as_the_initiator(order, buyer, leftovers, code, outcomes):
    assert order(code) == [("inform", outcomes)]
    assert leftovers() == {}


def test_the_partner_itself_can_be_asked_and_be_silent(order):
    assert order("(start-request 'ann 'pay tell 60)") == [("request", "pay"), ("inform", "((ann silent #f))")]


def test_scheme_subscribes_and_cancels(society, order, leftovers):
    assert order("(define id (start-subscription 'sensor 'heat (lambda (m) (tell (message-content m))) tell))") == []
    society.publish("sensor", "heat", "21")
    assert order("(cancel-protocol id)") == [("inform", "21"), ("inform", "((sensor cancelled (cancelled)))")]
    assert leftovers() == {}


def test_one_partner_cannot_cancel_the_protocol_of_another(society, order, buyer):
    order("(define id (start-subscription 'sensor 'heat tell tell))")
    assert order(f'(cancel-protocol "{buyer.environment("ann")["id"]}")', sender="bob") == []
    assert society.publish("sensor", "heat", "21") == 1


def test_publishing_commits_with_the_turn_and_stays_within_reach(society, order):
    seen = []
    for name in ("monitor", "spy"):
        society.subscribe(name, "sensor", "heat", on_update=lambda m: seen.append((m.receiver, m.value)))
    order("(publish 'heat 1) (car '())", receiver="sensor")
    order("(publish 'heat 2)", "request", receiver="sensor")
    order("(publish 'heat 3)", receiver="sensor")
    assert seen == [("monitor", 3)]


@pytest.mark.parametrize(
    ("performative", "code", "complaint"),
    [
        ("order", "(start-request 'a 1 tell) (car '())", "eval-error"),
        ("order", "(start-contract-net '(a buyer) 1 car tell)", "not-permitted"),
        ("order", "(start-request 'a 1 tell 0)", "start-request: deadline must be more than 0"),
        ("order", "(start-request 'a 1 tell 1 2 3)", "start-request: too many deadlines"),
        ("order", '(start-request "a" 1 tell)', "start-request"),
        ("order", "(start-request 'a 1 'tell)", "a procedure"),
        ("order", "(let loop () (start-request 'a 1 tell) (loop))", "100 protocols"),
        ("order", "(start-contract-net (make-list 1001 'a) 1 car tell)", "1000 participants"),
        ("request", "(start-request 'a 1 tell)", None),
    ],
)
def test_a_turn_that_does_not_commit_starts_nothing(society, buyer, leftovers, performative, code, complaint):
    reply = society.ask(strobe.Message(performative, sender="ann", receiver="buyer", content=code))
    assert reply.performative == ("failure" if complaint else "answer")
    assert (complaint or "") in reply.content
    assert state_of(society).ledger.runs == leftovers() == {}


def test_the_bound_on_protocols_holds_across_turns_and_a_reset_ends_them(society, order, buyer, leftovers):
    start = "(start-subscription 'sensor 'heat tell tell)"
    assert order(f"(do ((n 0 (+ n 1))) ((= n 100)) {start})") == []
    assert "100 protocols" in order(start)[0][1]
    assert order(start, sender="bob") == []
    buyer.reset("ann"), buyer.reset("bob")
    assert leftovers() == {}


@pytest.mark.parametrize(
    "choose", ["(lambda (bids) (car '()))", "(lambda (bids) 'a)", "(lambda (bids) (let f () (f)))"]
)
def test_a_choose_that_fails_rejects_every_bid(order, leftovers, choose):
    failure, done = order(f"(start-contract-net '(a) 10 {choose} tell)")
    assert (failure[0], done) == ("failure", ("inform", "((a rejected 120))"))
    assert leftovers() == {}


def test_callbacks_obey_reach(order):
    ((performative, content),) = order("(start-request 'tutor 1 (lambda (_) (kqmlmsg 'order (self) 'bank 1)))")
    assert (performative, "not-permitted" in content) == ("failure", True)


def test_a_request_with_no_procedure_for_it_changes_nothing(society, buyer):
    assert society.request("ann", "tutor", "(begin (set! n 4) n)").result.value == 4
    assert society.query("ann", "tutor", "n").result.value == 3


def test_a_procedure_keeps_its_effects_and_may_fail_after_agreeing(society, leftovers):
    source = "(define n 0) (define (on-request m) (set! n (+ n 1)) (list (reply m 'agree n) (reply m 'failure n)))"
    society.agent("bob", source)
    assert [society.request("ann", "bob", "go").replies["bob"].value for _ in range(2)] == [1, 2]
    assert leftovers() == {}


def test_other_languages_come_as_text_and_are_never_evaluated(society, buyer):
    society.agent("echo", '(define (on-request m) (reply m \'inform (string-append (message-content m) "!")))')
    assert society.request("ann", "echo", '(a "b', language="fipa-sl").result.content == '(a "b!'
    assert society.request("ann", "tutor", "(square 3)", language="fipa-sl").states == {"tutor": "not-understood"}
    foreign = loads('(request :sender far :receiver tutor :protocol fipa-request :content "(square 3)")')
    assert society.ask(foreign).performative == "not-understood"


def test_accepts_applies_to_the_opening_act(society):
    society.agent("picky", BIDDER.format(floor=0, price=1), accepts=["cfp"])
    assert society.request("ann", "picky", "1").states == {"picky": "refused"}
    assert society.contract_net("ann", ["picky"], "1", choose=list).states == {"picky": "done"}


def test_a_bidder_that_cannot_take_an_award_fails(society):
    society.agent("idler", "(define (on-cfp m) (reply m 'propose 1))")
    assert society.contract_net("ann", ["idler"], "1", choose=list).states == {"idler": "failed"}


def test_outside_a_message_nothing_starts(society):
    with pytest.raises(strobe.EvalError, match="belongs to no agent"):
        strobe.Environment().eval("(find-service 'haulage)")
    with pytest.raises(strobe.EvalError, match="start-request: no message is being handled"):
        society.agent("eager", "(start-request 'a 1 car)")


def test_a_participant_may_ask_another_agent_before_it_answers(society, buyer, leftovers):
    source = "(define (on-request m) (reply m 'inform (ask 'tutor 'request 'n)))"
    society.agent("middleman", source, reach=["tutor"])
    assert society.request("ann", "middleman", "go").result.value == 3
    assert leftovers() == {}


def test_an_expired_conversation_does_not_take_the_next_exchange_with_it(society, clock, leftovers):
    society.agent("a", BIDDER.format(floor=0, price=1), expire_after=60)
    for _ in range(2):
        assert society.contract_net("ann", ["a"], "1", choose=list).states == {"a": "done"}
        clock.advance(61)
    assert leftovers() == {}


def test_a_turn_cannot_publish_without_bound(society, order):
    society.subscribe("monitor", "sensor", "heat", on_update=pytest.fail)
    ((performative, content),) = order("(let loop () (publish 'heat 1) (loop))", receiver="sensor")
    assert (performative, "at most 1000 such calls" in content) == ("failure", True)
