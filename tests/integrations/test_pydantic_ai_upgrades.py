"""Upgrading and erasing a toolset's conversations, and what a model is told of its own."""

import asyncio
from contextlib import closing

import pytest

pytest.importorskip("pydantic_ai", reason="needs the pydantic-ai extra")

from pydantic_ai import Agent, FunctionToolset, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from strobe.integrations.pydantic_ai import StrobeToolset
from tests.integrations.test_pydantic_ai import find, run

OLD = "(define total 0) (define (price) 3) (define (buy!) (set! total (+ total (price))) total) (define (gone) 0)"
NEW = OLD.replace("(price) 3", "(price) 4").replace("(gone) 0", "(refund! amount) 0")


@pytest.fixture
def opened(tmp_path):
    return lambda *tools, **options: closing(StrobeToolset(tools, store=tmp_path / "chats.db", **options))


def told(toolset, *programs, conversation_id="ann", **options):
    """The tool's description at each step of a run that sends the programs."""
    descriptions = []

    async def respond(_messages, info):
        step = len(descriptions)
        descriptions.append(info.function_tools[0].description)
        part = ToolCallPart("scheme", {"source": programs[step]}) if step < len(programs) else TextPart("done")
        return ModelResponse([part])

    asyncio.run(Agent(FunctionModel(respond), toolsets=[toolset]).run("go", conversation_id=conversation_id, **options))
    return descriptions


def stock(item: str) -> int:
    return 7


def test_an_upgrade_merges_and_names_conversations_as_the_toolset_does(opened):
    with opened(find, source=OLD) as toolset:
        run(toolset, '(define (twice!) (buy!) (buy!)) (buy!) (find "tea")')
        run(toolset, "(define (price) 1)", user_id="bob")
    with opened(find, stock, source=NEW) as toolset:
        assert toolset.upgrade(dry_run=True).upgraded == [("ann", None), ("ann", "bob")]
        assert run(toolset, "(buy!)") == ["6"]
        report = toolset.upgrade()
        assert (len(report.upgraded), report.conflicts, report.failed) == (2, {("ann", "bob"): ["price"]}, {})
        assert run(toolset, '(list (twice!) (length (find "tea")) (stock "tea"))') == ["(14 2 7)"]
        assert run(toolset, "(list (buy!) (refund! 1))", user_id="bob") == ["(1 0)"]
        assert toolset.upgrade().upgraded == []


def test_the_model_is_told_of_its_own_source_and_host_functions(opened):
    with opened(source=OLD, grants={"rate": lambda: 2, "fax": lambda number: 0}) as toolset:
        run(toolset, "(buy!)")
    with opened(stock, source=NEW, grants={"rate": lambda: 5, "mail": lambda address: 1}) as toolset:
        names = ["(gone)", "(refund! amount)", "(rate)", "fax", "(mail address)", "(stock item)"]
        (old,), (new,) = told(toolset), told(toolset, conversation_id="new")
        assert [name for name in names if name in old] == ["(gone)", "(rate)", "(stock item)"]
        assert [name for name in names if name in new] == [
            "(refund! amount)",
            "(rate)",
            "(mail address)",
            "(stock item)",
        ]
        assert run(toolset, '(list (gone) (rate) (stock "tea"))') == ["(0 5 7)"]
        toolset.upgrade()
        assert told(toolset) == [new]
        assert run(toolset, "(list (rate) (mail 1))") == ["(5 1)"]
        assert "unbound" in run(toolset, "(fax 1)")[0]


def test_the_description_changes_only_with_names_and_parameters(opened):
    programs = ["(buy!)", "(define (cube x) x) (define notes '())", "(set! notes '(secret))", "(define (cube x) 1)"]
    with opened(stock, source=OLD) as toolset:
        first, bought, defined, assigned, mended = told(toolset, *programs)
    assert first == bought
    assert defined == assigned == mended
    assert "It has defined these itself:\n(cube x)\nnotes\n\n" in defined
    with opened(stock, source=OLD) as toolset:
        assert told(toolset) == [defined]
        assert told(toolset, conversation_id="bob") == told(toolset, user_id="other") == [first]


def test_a_tool_that_the_conversation_has_replaced_is_not_described():
    toolset = StrobeToolset([stock, find])
    _, replaced = told(toolset, "(define (stock . arguments) 0)")
    assert [text in replaced for text in ("(stock item)", "(stock . arguments)", "(find name")] == [False, True, True]
    del toolset.environment("ann")["find"]
    assert "(find name" not in told(toolset)[0]
    assert run(toolset, "(stock)") == ["0"]


def test_a_tool_hides_the_sources_name_only_while_it_is_offered():
    tools = FunctionToolset([stock]).filtered(lambda context, _: context.deps)
    toolset = StrobeToolset(tools, source="(define (stock a b) 1)")
    for is_offered in (True, False, True):
        for description in told(toolset, "1", deps=is_offered):
            assert ("(stock item)" in description, "(stock a b)" in description) == (is_offered, not is_offered)
        assert run(toolset, '(stock "a")' if is_offered else "(stock 1 2)", deps=is_offered) == [
            "7" if is_offered else "1"
        ]


@pytest.mark.parametrize("moved", [{"source": "(define (stock item) 8)"}, {"grants": {"stock": lambda item: 8}}])
def test_a_tool_that_has_moved_into_the_source(opened, moved):
    with opened(stock) as toolset:
        assert run(toolset, '(define (check) (stock "tea")) (check)') == ["7"]
    with opened(**moved) as toolset:
        toolset.upgrade()
        assert run(toolset, "(check)") == ["8"]
    with opened(**moved) as toolset:
        assert run(toolset, "(check)") == ["8"]


def test_erasing_a_user(opened, tmp_path):
    with opened(source=OLD) as toolset:
        for name in ("first", "second"):
            run(toolset, '(define card "4111-1111")', conversation_id=name, user_id="ann")
        run(toolset, "(buy!)", user_id="bob")
        toolset.erase("ann")
        assert not any(b"4111-1111" in path.read_bytes() for path in tmp_path.iterdir())
        assert "unbound" in run(toolset, "card", conversation_id="first", user_id="ann")[0]
        assert run(toolset, "total", user_id="bob") == ["3"]
        with pytest.raises(TypeError, match="user_id"):
            toolset.erase(None)
