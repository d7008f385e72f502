"""A granted function takes and gives what a model is told, in Scheme as in Python."""

import asyncio
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from uuid import UUID

import pytest

pytest.importorskip("pydantic", reason="needs pydantic")

import strobe
from strobe import Environment, Pair, Symbol, needs_approval
from strobe.integrations import guide, programs


class State(Enum):
    PAID = "paid"


@dataclass
class Receipt:
    id: UUID
    amount: Decimal
    day: date
    state: State
    place: tuple[int, int]
    tags: set[str]


@dataclass
class Line:
    item: str
    count: int = 1


class Session:
    pass


RECEIPT = Receipt(UUID(int=1), Decimal("20.10"), date(2030, 1, 2), State.PAID, (1, 2), {"gift"})


@pytest.fixture
def got():
    return []


@pytest.fixture
def env(got):
    def refund(amount: Decimal, lines: list[Line] = (), *, note: str = "") -> Receipt:
        """Pays back."""
        got.append((amount, lines, note))
        return RECEIPT

    def raw(name: Symbol, pair: Pair, anything: list, function) -> object:
        got.append((name, pair, anything, function(1)))
        return RECEIPT

    made = Environment()
    made["refund"], made["raw"], made["untyped"] = refund, raw, lambda *given: [given, Line("tea"), Session()]
    made["is-receipt?"] = lambda value: value is RECEIPT
    return made


def test_scheme_is_shown_the_types(env):
    assert guide.describe(env).partition("(refund ")[2].splitlines() == [
        "amount [lines] ['note: note]) ; Pays back.",
        "  amount: exact-number",
        "  lines: (list-of Line) = ()",
        '  note: string = ""',
        "  => Receipt",
        "(untyped given ...)",
        "",
        '; Read these with (hash-table-ref table "key"), and write one as an association list:',
        "Line is a hash table:",
        '  "item": string',
        '  ["count"]: integer = 1',
        "Receipt is a hash table:",
        '  "id": uuid-string',
        '  "amount": exact-number',
        '  "day": date',
        '  "state": "paid"',
        '  "place": (vector integer integer)',
        '  "tags": (list-of string)',
    ]


def test_the_types_are_true(env, got):
    source = """(define r (refund #e20.10 '(((item . tea) (count . 2))) 'note: 'late))
                (define (at key) (hash-table-ref r key))
                (list (string-length (at "id")) (at "amount") (date? (at "day"))
                      (at "state") (at "place") (at "tags"))"""
    assert programs.run(env, source).text == '(36 201/10 #t "paid" #(1 2) ("gift"))'
    assert got == [(Decimal("20.10"), [Line("tea", 2)], "late")]
    Environment.restore(
        env.snapshot(), grants={name: env[name] for name in ("refund", "raw", "untyped", "is-receipt?")}
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ('(refund "much")', "amount: "),
        ("(refund car)", "amount: "),
        ("(refund 1 '(((count . 2))))", "lines.0.item: Field required"),
        ('(refund 1 \'note: "a" \'note: "b")', "note is given twice"),
        ("(refund)", "missing a required argument"),
    ],
)
def test_a_mismatch_can_be_caught_and_runs_nothing(env, got, call, cause):
    assert cause in programs.run(env, f"(guard (e (#t (error-object-message e))) {call})").text
    assert got == []


def test_what_asks_for_schemes_own_values_or_for_an_object_gets_them(env, got):
    assert programs.run(env, "(is-receipt? (raw 'a '(1 . 2) '(b 1/3) -))").text == "#t"
    assert got == [(Symbol("a"), Pair(1, 2), [Symbol("b"), env.eval("1/3")], -1)]
    source = '(let ((r (untyped \'to: 1))) (list (car r) (hash-table-ref (cadr r) "item") (hash-table? (caddr r))))'
    assert programs.run(env, source).text == '(#(to: 1) "tea" #f)'


SOURCES = {
    "scheme": '(map (lambda (r) (hash-table-ref r "state")) (parallel-map refund \'(200 300)))',
    "python": "[refund(amount)['state'] for amount in (200, 300)]",
}
HOLDING = {"scheme": "(let ((held (connect))) (refund 200) held)", "python": "held = connect(); refund(200)"}


@pytest.mark.parametrize("language", list(SOURCES))
def test_a_stored_program_holds_results_and_is_refused_before_it_asks_if_it_cannot_be_saved(tmp_path, got, language):
    pytest.importorskip("mcp", reason="needs the mcp extra")
    from tests.serve.test_mcp_approvals import ids_in, model_of
    from tests.serve.till import Till

    def refund(amount: int) -> Receipt:
        got.append(amount)
        return RECEIPT

    async def main():
        grants = {"refund": needs_approval(refund), "connect": lambda: Session()}
        async with till.running("mcp", language=language, grants=grants), model_of(till) as model:
            refusal = await model.eval(HOLDING[language])
            assert (refusal.startswith("error: "), "Session" in refusal, till.agent.proposals()) == (True, True, [])
            text = await model.eval(SOURCES[language])
            while ids := ids_in(text):
                text = await model.call("resume", approve=ids[:1])
            return text

    till = Till(tmp_path / "till.db")
    assert (asyncio.run(main()).count("paid"), got) == (2, [200, 300])


@pytest.mark.parametrize("language", list(HOLDING))
def test_a_graph_is_not_interrupted_for_a_program_that_cannot_be_saved(language):
    pytest.importorskip("langgraph", reason="needs the langgraph extra")
    from tests.integrations.test_langgraph_approvals import Desk

    desk = Desk("node", language, connect=lambda: Session())
    assert ("Session" in desk.run(HOLDING[language]), desk.ran) == (True, [])


def test_an_agent_with_a_store_does_not_propose_what_it_cannot_save(tmp_path, got):
    with strobe.Society(store=tmp_path / "shop.db") as society:
        shop = society.agent("shop", "", grants={"refund": needs_approval(got.append), "connect": lambda: Session()})
        reply = society.ask(strobe.Message("order", sender="ann", receiver="shop", content=HOLDING["scheme"]))
        assert (reply.performative, shop.proposals(), got) == ("failure", [], [])
