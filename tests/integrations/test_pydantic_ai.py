"""The toolset in real runs of an agent, whose model is a script."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from fractions import Fraction

import pytest

pytest.importorskip("pydantic_ai", reason="needs the pydantic-ai extra")

from pydantic import BaseModel
from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    FunctionToolset,
    ModelResponse,
    ModelRetry,
    RunContext,
    TextPart,
    Tool,
    ToolCallPart,
    ToolReturnPart,
)
from pydantic_ai.capabilities import Hooks
from pydantic_ai.models.function import FunctionModel

import strobe
from strobe.integrations.pydantic_ai import StrobeToolset
from strobe.integrations.toolbox import toolbox as toolbox_module
from tests.agents.held_commits import HeldCommits

SHOP = "(define total 0) (define (add! n) (set! total (+ total n)) total)"


def model_that_sends(*responses, offered=None):
    """Each response is a program, or a list of programs or of calls."""
    remaining = list(responses)

    async def respond(_messages, info):
        if offered is not None:
            offered[:] = info.function_tools
        if not remaining:
            return ModelResponse([TextPart("done")])
        sent = remaining.pop(0)
        sent = [sent] if isinstance(sent, str) else sent
        return ModelResponse(
            [ToolCallPart("scheme", {"source": each}) if isinstance(each, str) else each for each in sent]
        )

    return FunctionModel(respond)


async def run_async(toolset, *responses, conversation_id="ann", **options):
    agent = Agent(model_that_sends(*responses), toolsets=[toolset])
    messages = (await agent.run("go", conversation_id=conversation_id, **options)).new_messages()
    return [part.content for message in messages for part in message.parts if isinstance(part, ToolReturnPart)]


def run(*arguments, **options):
    return asyncio.run(run_async(*arguments, **options))


class Item(BaseModel):
    name: str
    price: Decimal
    since: date


def find(name: str, limit: int = 2, cheap: bool = False) -> list[Item]:
    """Searches the catalogue.

    Args:
        name: Part of a name.
    """
    if not name:
        raise ModelRetry("the name is empty")
    price = Decimal("0.10" if cheap else "1.10")
    return [Item(name=f"{name} {number}", price=price, since=date(2020, 1, 2)) for number in range(limit)]


def test_each_user_and_conversation_has_its_own_state():
    toolset = StrobeToolset(source=SHOP)
    assert run(toolset, "(add! (expt 2 70))", "(add! 1)") == [str(2**70), str(2**70 + 1)]
    assert run(toolset, "total") == [str(2**70 + 1)]
    assert run(toolset, "total", conversation_id="bob") == ["0"]
    assert run(toolset, "total", user_id="anonymous") == ["0"]


def test_the_history_carries_the_conversation():
    toolset = StrobeToolset(source=SHOP)
    first = asyncio.run(Agent(model_that_sends("(add! 4)"), toolsets=[toolset]).run("go"))
    assert run(toolset, "total", conversation_id=None, message_history=first.all_messages()) == ["4"]
    assert run(toolset, "total", conversation_id=None) == ["0"]


def test_one_program_chains_tools_and_keeps_numbers_exact():
    async def rate(context: RunContext[int], amount: int) -> int:
        return context.deps * amount

    program = """(list (apply + (map (lambda (item) (hash-table-ref item "price")) (find "tea" (rate 1))))
                       (rate (expt 2 70)) (hash-table-ref (car (find 'tea 'cheap: #t)) "price")
                       (hash-table-ref (car (find "tea")) "since"))"""
    assert run(StrobeToolset([find, rate]), program, deps=3) == [f'(33/10 {3 * 2**70} 1/10 "2020-01-02")']


@pytest.mark.parametrize("order", ['#hash(("n" . 1) ("tags" . (a b)))', "'((n . 1) (tags a b))"])
def test_an_object_as_an_argument(order):
    def echo(order: dict, note: str = "") -> str:
        return repr(order)

    assert run(StrobeToolset([echo]), f"(echo {order})") == ["\"{'n': 1, 'tags': ['a', 'b']}\""]


def test_the_model_is_told_of_the_tools_and_offered_only_the_one():
    offered = []
    asyncio.run(Agent(model_that_sends(offered=offered), toolsets=[StrobeToolset([find], source=SHOP)]).run("go"))
    assert [each.name for each in offered] == ["scheme"]
    for told in ("(add! n)", "(find name [limit] [cheap]) ; Searches the catalogue.", "Part of a name.", '"since"'):
        assert told in offered[0].description


def test_mistakes_are_explained_however_many_there_are():
    mistakes = {
        '(add! 1) (fnd "tea")': "Did you mean find?",
        '(find "tea" "many")': "find: limit: Input should be a valid integer",
        "(find)": "find: name: Field required; it is called as (find name [limit] [cheap])",
        '(find "a" 1 #t 4)': "too many arguments",
        '(find "a" \'limit:)': "no value follows 'limit:",
        '(find "a" \'name: 1)': "name is given twice",
        "(find car)": "must be data",
        '(find "")': "find: the name is empty",
        "(let loop () (loop))": "out of fuel",
        '(let loop () (guard (e (#t 0)) (find "a")) (loop))': "may call tools 5 times",
    }
    toolset = StrobeToolset([find], source=SHOP, limits=strobe.Limits(fuel=100_000), max_tool_calls=5)
    *texts, total = run(toolset, *mistakes, "total")
    assert [(text, wanted) for text, wanted in zip(texts, mistakes.values(), strict=True) if wanted not in text] == []
    assert total == "0"


def test_a_program_can_catch_a_refusal_or_a_crash():
    def broken() -> int:
        raise KeyError("a bug")

    toolset = StrobeToolset([find, broken], source=SHOP)
    assert run(toolset, '(guard (e (#t (error-object-message e))) (find ""))') == ['"find: the name is empty"']
    assert run(toolset, "(guard (e (#t (error-object-message e))) (broken))") == ['"broken: the tool failed"']
    for uncaught in ("(broken)", "(guard (e ((string? e) 0)) (broken))", "(parallel-map (lambda (_) (broken)) '(1 2))"):
        with pytest.raises(KeyError, match="a bug"):
            run(toolset, f"(add! 1) {uncaught}")
    assert toolset.environment("ann")["total"] == 0


def test_a_program_cannot_get_round_approval():
    paid = []

    def pay(amount: int) -> None:
        paid.append(amount)

    toolset = StrobeToolset([Tool(pay, requires_approval=True)])
    model = model_that_sends([ToolCallPart("pay", {"amount": 2})])
    agent = Agent(model, toolsets=[toolset], output_type=[str, DeferredToolRequests])
    waiting = asyncio.run(agent.run("go"))
    assert "must wait for a person" in run(StrobeToolset(FunctionToolset([pay]).approval_required()), "(pay 3)")[0]
    assert "must wait for a person" in run(toolset, '(%call-tool "pay" \'(1))')[0]
    assert paid == []
    approved = waiting.output.build_results(approve_all=True)
    asyncio.run(agent.run(message_history=waiting.all_messages(), deferred_tool_results=approved))
    assert paid == [2]


def test_hooks_see_the_calls_of_a_program():
    seen = []

    async def note(_context, *, call, tool_def, args):
        seen.append(call.tool_name)
        return args

    run(StrobeToolset([find]), '(find "a") (find "b")', capabilities=[Hooks(before_tool_execute=note)])
    assert seen == ["scheme", "find", "find"]


def test_a_tool_that_is_withdrawn_cannot_be_called_by_an_old_procedure():
    toolset = StrobeToolset(FunctionToolset([find]).filtered(lambda context, _: context.deps))
    assert run(toolset, "(find odd? '(2 3))", deps=False) == ["3"]
    assert run(toolset, '(define kept find) (length (kept "a"))', deps=True) == ["2"]
    assert "find: this tool is not available now" in run(toolset, '(kept "a")', deps=False)[0]


def test_a_toolset_that_is_new_for_each_run_shares_the_conversations():
    class Fresh(FunctionToolset):
        async def for_run(self, ctx):
            return FunctionToolset([find])

    toolset = StrobeToolset(Fresh(), source=SHOP).prefixed("my")
    call = [ToolCallPart("my_scheme", {"source": '(add! (length (find "a")))'})]
    assert [run(toolset, call), run(toolset, call)] == [["2"], ["4"]]


@pytest.mark.parametrize("stored", [False, True])
def test_concurrent_calls_lose_no_update(stored, tmp_path):
    async def pause() -> None:
        await asyncio.sleep(0.001)

    toolset = StrobeToolset([pause], source=SHOP, store=tmp_path / "chats.db" if stored else None)
    program = "(let ((seen total)) (pause) (set! total (+ seen 1)) total)"
    assert run(toolset, [program] * 4) == ["1", "2", "3", "4"]

    async def together():
        await asyncio.gather(*(run_async(toolset, program) for _ in range(4)))

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: asyncio.run(together()), range(3)))
    assert toolset.environment("ann")["total"] == 16
    toolset.close()


def test_conversations_and_forks_survive_a_restart(tmp_path):
    toolset = StrobeToolset([find], source=SHOP, store=tmp_path / "chats.db")
    run(toolset, '(define (more!) (add! (length (find "a")))) (more!)')
    toolset.fork("ann", "what-if")
    with pytest.raises(ValueError, match="already"):
        toolset.fork("ann", "what-if")
    run(toolset, "(more!)")
    toolset.close()
    toolset = StrobeToolset([find], source="(define changed #t)", store=tmp_path / "chats.db")
    assert [run(toolset, '(display "hi") (more!)', conversation_id=each) for each in ("ann", "what-if")] == [
        ["hi\n6"],
        ["hi\n4"],
    ]
    toolset.forget("ann")
    assert run(toolset, "changed") == ["#t"]
    toolset.close()
    with pytest.raises(strobe.StrobeError, match="closed"):
        run(toolset, "1")


def test_no_commit_blocks_the_event_loop(tmp_path):
    toolset = StrobeToolset([find], source=SHOP, store=tmp_path / "chats.db", expire_after=600)
    with HeldCommits(toolset._toolbox.society) as commits:
        commits.release()
        assert run(toolset, ["(add! 1)", "total"]) == ["1", "1"]
    assert commits.count >= 2
    toolset.close()


def test_the_limit_on_conversations():
    toolset = StrobeToolset(max_conversations=1)
    run(toolset, "1")
    with pytest.raises(strobe.Overloaded):
        run(toolset, "1", conversation_id="bob")


def test_a_tools_error_points_at_the_call(tmp_path):
    for _ in range(2):
        toolset = StrobeToolset([find], store=tmp_path / "chats.db")
        assert run(toolset, '1\n(car (find ""))')[0].splitlines()[:3] == [
            "error: find: the name is empty (line 2, column 6)",
            '  2 | (car (find ""))',
            "    |      ^",
        ]
        toolset.close()


def test_an_exact_result_can_go_to_the_next_tool():
    def charge(amount: Decimal, share: float, third: Fraction) -> str:
        return f"{amount} {share} {third}"

    program = """(charge (- (hash-table-ref (car (find "tea")) "price") (expt 10 40)) 1/4 1/3)"""
    assert run(StrobeToolset([find, charge]), program) == [f'"-{10**40 - 2}.9 0.25 1/3"']


def test_odd_arguments_and_results():
    def echo(table: dict, items: list | None = None) -> dict:
        return {(1, 2): [table, items]}

    doubled = "(let loop ((i 0) (x '())) (if (= i 17) x (loop (+ i 1) (list x x))))"
    deep = "(let loop ((i 0) (x '())) (if (= i 1500) x (loop (+ i 1) (list x))))"
    wanted = {
        "(hash-table-ref (echo '() '()) #(1 2))": "(#hash() ())",
        "(echo #hash((#(1) . 2)))": "a key must be a string or a number, not a vector",
        f"(echo '() {doubled})": "may hold 100,000 values",
        f"(echo (cons {doubled} 1))": "not a dotted pair",
        f"(echo '() {deep})": "nested 100 deep",
    }
    texts = run(StrobeToolset([echo]), *wanted)
    assert [(text, told) for text, told in zip(texts, wanted.values(), strict=True) if told not in text] == []


def test_a_tool_that_is_named_like_a_keyword_leaves_it_alone():
    offered, toolset = [], StrobeToolset([Tool(find, name="define"), find])
    assert run(toolset, '(define n (length (define-tool "a"))) n') == ["2"]
    asyncio.run(Agent(model_that_sends(offered=offered), toolsets=[toolset]).run("go"))
    assert "(define-tool name" in offered[0].description


def test_a_redefined_tool_stays_so_in_a_fork():
    toolset = StrobeToolset([find])
    run(toolset, "(define find (let ((old find)) (lambda (name) (length (old name)))))")
    toolset.fork("ann", "copy")
    assert run(toolset, '(find "a")', conversation_id="copy") == ["2"]


class Tree(BaseModel):
    tags: list[str] = []
    price: Decimal | None = None
    extra: dict | None = None
    children: list["Tree"] = []


@pytest.mark.parametrize(
    ("arguments", "given"),
    [
        ("'tree: '((tags a b))", {"tags": ["a", "b"]}),
        ("'tree: '((children () ((extra))))", {"children": [{}, {"extra": {}}]}),
        ("'tree: '((price . 1/10) (extra (share . 1/10)))", {"price": Decimal("0.1"), "extra": {"share": 0.1}}),
        ("'anything: '((a 1/4) () 1/3)", [["a", 0.25], [], 1 / 3]),
        ("'anything: (/ (expt 10 400) -3)", float("-inf")),
    ],
)
def test_an_argument_takes_the_form_that_its_schema_expects(arguments, given):
    seen = []

    def look(tree: Tree | None = None, anything=None) -> None:
        seen.append(anything if tree is None else tree.model_dump(exclude_unset=True))

    run(StrobeToolset([look]), f"(look {arguments})")
    assert repr(seen) == repr([given])


def test_a_chat_that_ran_no_program_can_be_forgotten():
    toolset = StrobeToolset(source=SHOP)
    run(toolset)
    toolset.forget("ann")
    with pytest.raises(KeyError):
        toolset.environment("ann")


@pytest.mark.parametrize("default", [("DEFAULT_CONVERSATIONS", 2), ("DEFAULT_MEMORY", 2_000_000)])
def test_by_default_the_least_recently_used_conversation_is_dropped_and_says_so(default, monkeypatch):
    monkeypatch.setattr(toolbox_module, *default)
    toolset = StrobeToolset(source=SHOP)
    for name in ("ann", "bob", "ann", "cat"):
        run(toolset, "(define large (if (= total 0) (make-vector 100000 0) large)) (add! 1)", conversation_id=name)
    assert run(toolset, "total") == ["2"]
    for use in (toolset.environment, lambda name: toolset.fork(name, "copy")):
        with pytest.raises(KeyError, match="closed for being unused"):
            use("bob")
    told, total = run(toolset, "(add! 5)", "total", conversation_id="bob")
    assert ("closed for being unused" in told, total) == (True, "0")


@pytest.mark.parametrize("option", ["max_conversations", "expire_after", "max_memory", "store"])
def test_a_bound_or_a_store_takes_the_place_of_the_default(option, monkeypatch, tmp_path):
    monkeypatch.setattr(toolbox_module, "DEFAULT_CONVERSATIONS", 1)
    monkeypatch.setattr(toolbox_module, "DEFAULT_MEMORY", 1)
    toolset = StrobeToolset(source=SHOP, **{option: tmp_path / "chats.db" if option == "store" else 1_000_000})
    assert [run(toolset, "(add! 1)", conversation_id=name) for name in ("ann", "bob", "ann")] == [["1"], ["1"], ["2"]]
    toolset.close()


@pytest.mark.parametrize("has_store", [False, True])
def test_a_conversation_that_has_expired_says_so_unless_it_was_forgotten(has_store, tmp_path):
    toolset = StrobeToolset(source=SHOP, expire_after=0.05, store=tmp_path / "chats.db" if has_store else None)
    for name in ("ann", "bob"):
        run(toolset, "(add! 1)", conversation_id=name)
    time.sleep(0.1)
    toolset.forget("bob")
    assert "closed for being unused" in run(toolset, "total")[0]
    assert run(toolset, "total", conversation_id="bob") == ["0"]
    toolset.close()
