"""Programs that wait for the approval of their calls, and go on in another environment."""

import asyncio
import json
from datetime import date
from decimal import Decimal

import pytest

from strobe import Environment, EvalError, Suspended, needs_approval
from strobe.approvals import plain


class Desk:
    def __init__(self, language, is_async):
        self.language, self.is_async, self.ran = language, is_async, []
        self.env = Environment(language=language)
        for name, function in self.grants().items():
            self.env[name] = function

    def grants(self):
        def pay(order, amount=5):
            self.ran.append(("refund", order))
            return amount

        async def pay_async(order, amount=5):
            return pay(order, amount)

        async def track(order):
            self.ran.append(("track", order))
            for _ in range(10):
                await asyncio.sleep(0)
            return -order

        refund = needs_approval(pay_async if self.is_async else pay, when=lambda order, amount=5: amount > 100)
        return {"refund": refund, "track": track}

    def run(self, scheme, python):
        source = scheme if self.language == "scheme" else python.replace("AWAIT ", "await " * self.is_async)
        return asyncio.run(self.env.eval_async(source))

    def decide(self, *decisions):
        """After a restart. None leaves that approval open."""
        self.env = Environment.restore(self.env.snapshot(), grants=self.grants())
        pairs = zip(self.env.approvals(), decisions, strict=True)
        return asyncio.run(self.env.decide_async({each.id: made for each, made in pairs if made is not None}))


@pytest.fixture(params=["scheme plain", "scheme async", "python plain", "python async"])
def desk(request):
    return Desk(request.param.split()[0], request.param.endswith("async"))


def test_a_call_that_needs_no_approval_just_runs(desk):
    assert desk.run("(refund 1 20)", "AWAIT refund(1, 20)") == 20


def test_the_program_goes_on_from_the_call_and_repeats_nothing(desk):
    waiting = desk.run("(let ((a (track 1))) (list a (refund 1 250)))", "[await track(1), AWAIT refund(1, amount=250)]")
    assert waiting == Suspended(desk.env.approvals())
    assert [str(each) for each in waiting.value] == ["refund(order=1, amount=250)"]
    assert desk.decide(True) == [-1, 250]
    assert (desk.ran, desk.env.approvals()) == ([("track", 1), ("refund", 1)], [])


@pytest.mark.parametrize(("decision", "text"), [(False, ""), ("too much", ": too much")])
def test_a_denial_can_be_caught(desk, decision, text):
    desk.run(
        "(guard (e (#t (error-object-message e))) (refund 1 250))",
        "try: AWAIT refund(1, 250)\nexcept PermissionError as error: said = str(error)\nsaid",
    )
    assert (desk.decide(decision), desk.ran) == (f"refund: the call was denied{text}", [])


def test_calls_in_flight_finish_once(desk):
    desk.run(
        "(parallel-map (lambda (n) (if (= n 2) (refund n 250) (track n))) '(1 2 3))",
        "import asyncio\nasync def f(n): return AWAIT refund(n, 250)\nawait asyncio.gather(track(1), f(2), track(3))",
    )
    assert desk.decide(True) == [-1, 250, -3]
    assert sorted(desk.ran) == [("refund", 2), ("track", 1), ("track", 3)]


@pytest.mark.parametrize("language", ["scheme", "python"])
def test_the_calls_of_a_gather_ask_together_and_can_be_decided_apart(language):
    desk = Desk(language, is_async=True)
    first = desk.run(
        "(parallel-map (lambda (n) (guard (e (#t 0)) (refund n 250))) '(1 1 3))",
        "import asyncio\nfound = await asyncio.gather(*[refund(n, 250) for n in (1, 1, 3)], return_exceptions=True)\n"
        "[each if each == 250 else 0 for each in found]",
    ).value
    assert len({each.id for each in first}) == 3
    assert desk.decide(None, True, None).value == [first[0], first[2]]
    assert desk.decide(False, True) == [0, 250, 250]
    assert desk.ran == [("refund", 1), ("refund", 3)]


def test_an_approval_serves_one_call(desk):
    desk.run("(begin (refund 1 250) (refund 1 250))", "AWAIT refund(1, 250)\nAWAIT refund(1, 250)")
    assert isinstance(desk.decide(True), Suspended)
    assert (desk.decide(True), len(desk.ran)) == (250, 2)


def test_a_program_that_fails_after_its_approval_cannot_be_approved_again(desk):
    (approval,) = desk.run("(/ (refund 1 250) 0)", "(AWAIT refund(1, 250)) / 0").value
    with pytest.raises(EvalError, match="zero"):
        desk.decide(True)
    with pytest.raises(KeyError, match="no call is waiting"):
        desk.env.decide({approval.id: True})
    assert len(desk.ran) == 1


def test_several_programs_wait_at_once_and_other_turns_come_between(desk):
    for order in (1, 2):
        desk.run(f"(+ {order} (refund {order} 250))", f"{order} + (AWAIT refund({order}, 250))")
    assert desk.run("(track 9)", "await track(9)") == -9
    with pytest.raises(ValueError, match="different programs"):
        desk.decide(True, True)
    assert (desk.decide(None, True), desk.decide(True)) == (252, 251)


def test_a_guest_that_changes_the_arguments_needs_a_new_approval():
    desk = Desk("python", is_async=True)
    desk.run("", "call = refund(1, 250)\nawait call")
    desk.run("", "call._call[2][1] = 9000")
    assert [each.arguments for each in desk.decide(True).value] == [{"order": 1, "amount": 9000}]
    assert desk.ran == []


def test_a_timeout_does_not_pass_while_a_person_decides():
    desk = Desk("python", is_async=True)
    desk.run("", "import asyncio\nawait asyncio.wait_for(refund(1, 250), 5)")
    assert desk.decide(True) == 250


def test_a_caught_failure_from_before_the_wait_is_saved(desk):
    desk.env["broken"] = lambda: 1 / 0
    desk.run(
        "(let ((e (guard (e (#t e)) (broken)))) (refund 1 250) (error-object-message e))",
        "try: broken()\nexcept Exception as e: kept = e\nAWAIT refund(1, 250)\nstr(kept)",
    )
    assert desk.decide(True) == "broken: the host function failed"


def test_plain_eval_and_decide():
    desk = Desk("scheme", is_async=False)
    (approval,) = desk.env.eval("(refund 1 250)").value
    with pytest.raises(TypeError, match="True, False or the reason"):
        desk.env.decide({approval.id: 1})
    assert desk.env.fork().decide({approval.id: True}) == 250


def test_wrong_arguments_fail_before_anybody_is_asked(desk):
    with pytest.raises(EvalError, match="too many positional arguments"):
        desk.run("(refund 1 250 3)", "AWAIT refund(1, 250, 3)")


def test_a_callback_cannot_wait(desk):
    desk.env["apply_now"] = lambda function: function()
    with pytest.raises(EvalError, match=r"cannot be suspended|must be awaited|never awaited"):
        desk.run("(apply_now (lambda () (refund 1 250)))", "apply_now(lambda: refund(1, 250))")
    assert desk.ran == []


def test_arguments_are_shown_as_json_holds_them():
    shown = plain(
        {"sum": Decimal("2.50"), "day": date(2026, 1, 2), "tags": {"b", "a"}, "keys": {1: 2, "1": 3}, "f": len}
    )
    assert json.loads(json.dumps(shown)) == {
        "sum": "2.50",
        "day": "2026-01-02",
        "tags": ["a", "b"],
        "keys": [[1, 2], ["1", 3]],
        "f": "<builtin_function_or_method>",
    }


def test_a_function_that_a_proof_calls_cannot_wait():
    desk = Desk("scheme", is_async=False)
    with pytest.raises(EvalError, match="needs approval"):
        desk.env.eval('(prolog-holds? "refund(1, 250)")')
    assert desk.ran == []


@pytest.mark.parametrize("decisions", [(False, True, True), (True, False, True), (True, True, False)])
@pytest.mark.parametrize("language", ["scheme", "python"])
def test_a_denial_does_not_cancel_the_calls_that_were_approved_with_it(language, decisions):
    paid = []

    async def pay(order):
        for _ in range(10 * order):
            await asyncio.sleep(0)
        paid.append(order)

    env = Environment(language=language)
    env["pay"] = needs_approval(pay)
    python = "import asyncio\nawait asyncio.gather(*map(pay, range(3)))"
    waiting = asyncio.run(env.eval_async(python if language == "python" else "(parallel-map pay '(0 1 2))")).value
    with pytest.raises(EvalError, match="denied"):
        asyncio.run(env.decide_async({each.id: made for each, made in zip(waiting, decisions, strict=True)}))
    assert paid == [order for order, made in enumerate(decisions) if made]
