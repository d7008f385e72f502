"""`Knowledge`: the three modes, values in and out, transactions, errors and limits."""

import asyncio
import contextlib
import gc
import pickle
import threading
from fractions import Fraction

import pytest

import strobe
from strobe import EvalError, Limits, ReadError, Symbol
from strobe.logic import Knowledge, Term, Variable

FAMILY = """
parent(george, sam). parent(george, andy). parent(sam, john).
ancestor(X, Y) :- parent(X, Y).
ancestor(X, Z) :- parent(X, Y), ancestor(Y, Z).
"""
GEORGE, SAM, ANDY, JOHN = map(Symbol, ["george", "sam", "andy", "john"])
X = Variable("X")


@pytest.fixture
def family(kb):
    kb.consult(FAMILY)
    return kb


def test_the_three_modes(family):
    assert family.holds("ancestor(george, john)") is True
    assert family.holds("ancestor(john, george).") is False
    assert family.first("ancestor(A, X)", A=GEORGE) == {"X": SAM}
    assert family.first("ancestor(john, X)") is None
    assert family.first("ancestor(george, john)") == {}
    assert list(family.solutions("ancestor(george, X)")) == [{"X": SAM}, {"X": ANDY}, {"X": JOHN}]
    assert list(family.solutions("ancestor(john, X)")) == []
    assert list(family.solutions("parent(george, _)")) == [{}, {}]


def test_a_solution_names_its_variables_in_order_but_for_those_with_an_underscore(kb):
    solution = kb.first("Z = 1, _Hidden = 2, A = f(B, _, B), Élan = 3")
    assert list(solution) == ["Z", "A", "B", "Élan"]
    first, second, third = solution["A"].args
    assert first == third == solution["B"] != second
    assert isinstance(second, Variable)


def test_a_goal_can_be_a_term(family):
    goal = Term(",", Term("parent", Variable("A"), X), Term("parent", X, Variable("_")))
    assert list(family.first(goal).items()) == [("A", GEORGE), ("X", SAM)]
    assert family.first(Term("parent", Variable("A"), X), X=JOHN) == {"A": SAM}
    assert family.holds(Symbol("true"))


@pytest.mark.parametrize(
    "value",
    [
        *(0, -(10**40), 2.5, Fraction(1, 3), "", "naïve\0😀", "x), halt, (", 'a"b\\', "?X"),
        *(Symbol("Two words"), Symbol("X"), [], [1, ["a", SAM]], strobe.Pair(1, 2), Term("f", 1, Term("g", "s"))),
        *(b"bytes", (1, 2), {"key": [1]}, None, object()),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_go_in_and_come_out_as_they_are(kb, value):
    assert kb.first("assertz(kept(V)), kept(X)", V=value) == {"X": value}


def test_a_str_is_a_string_and_a_boolean_an_atom(family):
    assert not family.holds("parent(A, _)", A="george")
    assert family.holds("A == true, B == false", A=True, B=False)


def test_variables_can_have_the_names_of_parameters(kb):
    goal = "?limits + ?goal + ?bindings + ?self = ?sum"
    assert kb.first(goal, {"limits": 1}, goal=2, bindings=3, self=4, limits=Limits(fuel=100_000)) == {
        "sum": Term("+", Term("+", Term("+", 1, 2), 3), 4)
    }


def test_a_binding_that_names_no_variable_is_an_error(family):
    with pytest.raises(EvalError, match="the goal has no variable named Who"):
        family.holds("parent(X, sam)", Who=JOHN)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda kb: Knowledge("p(1)."), "consult"),
        (lambda kb: kb.consult(b"p(1)."), "Prolog text"),
        (lambda kb: kb.holds(3), "a goal is"),
        (lambda kb: kb.solutions(None), "a goal is"),
        (lambda kb: kb.first("p(X)", [1]), "bindings must be"),
        (lambda kb: kb.first("p(X)", {X: 1}), "bindings must be"),
        (lambda kb: kb.first("p(X)", {"X": 1}, X=2), "'X'"),
        (lambda kb: kb.add_facts("p", ["ab"]), "a row is"),
        (lambda kb: kb.add_facts(3, []), "name must be"),
    ],
)
def test_wrong_arguments(kb, call, complaint):
    with pytest.raises(TypeError, match=complaint):
        call(kb)


def test_the_dialect_is_detected_or_chosen():
    article = Knowledge(dialect="article")
    article.consult("likes(Mary, wine).")
    assert not article.holds("likes(John, wine)")
    assert article.fork().first("likes(?who, wine)") == {"who": Symbol("Mary")}
    article.consult("knows(Anyone, wine).", dialect="iso")
    assert article.holds("knows(John, wine)")
    assert Knowledge(article.environment).first("likes(?who, wine)") == {"who": Symbol("Mary")}
    with pytest.raises(ReadError):
        Knowledge(dialect="iso").holds("likes(?who wine)")
    with pytest.raises(ValueError, match="dialect must be"):
        Knowledge(dialect="tamgu")


def test_solutions_are_lazy_and_each_is_a_turn(kb):
    numbers = kb.solutions("between(1, inf, X), assertz(seen(X))")
    assert not kb.holds("current_predicate(seen/1)")
    assert [next(numbers), next(numbers)] == [{"X": 1}, {"X": 2}]
    assert kb.first("findall(_X, seen(_X), All)") == {"All": [1, 2]}
    numbers.close()
    assert list(numbers) == []


def test_several_queries_are_open_at_once_and_see_the_clauses_of_their_start(family):
    outer = family.solutions("parent(george, X)")
    pairs = []
    for one in outer:
        pairs.append([one["X"], *(other["X"] for other in family.solutions("parent(george, X)"))])
        family.holds("retractall(parent(george, andy)), assertz(parent(george, john))")
    assert pairs == [[SAM, SAM, ANDY], [ANDY, SAM, JOHN]]


def test_a_closed_or_dropped_query_frees_its_memory():
    kb = Knowledge(strobe.Environment(Limits(memory=4 << 20)))
    gc.disable()
    try:
        for round in range(100):
            query = kb.solutions("numlist(1, 10000, _L), member(X, _L)")
            assert next(query) == {"X": 1}
            if round % 2:
                query.close()
    finally:
        gc.enable()


def test_an_open_query_is_no_part_of_a_fork_or_a_snapshot(family):
    query = family.solutions("ancestor(george, X)")
    assert next(query) == {"X": SAM}
    forked, restored = family.fork(), Knowledge(strobe.Environment.restore(family.environment.snapshot()))
    forked.holds("retract(parent(sam, john))")
    assert list(query) == [{"X": ANDY}, {"X": JOHN}]
    assert restored.holds("ancestor(george, john)")
    assert not forked.holds("ancestor(george, john)")


def test_a_step_that_fails_leaves_no_trace_and_ends_the_query(kb):
    query = kb.solutions("member(X, [1, 0, 2]), assertz(seen(X)), Y is 2 // X")
    assert next(query) == {"X": 1, "Y": 2}
    with pytest.raises(EvalError, match="zero divisor"):
        next(query)
    assert list(query) == []
    assert list(kb.solutions("seen(X)")) == [{"X": 1}]


def test_threads_share_a_knowledge_base(kb):
    kb.consult("count(0). bump :- retract(count(N)), M is N + 1, assertz(count(M)).")
    threads = [threading.Thread(target=lambda: [kb.holds("bump") for _ in range(200)]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert list(kb.solutions("count(N)")) == [{"N": 800}]


def test_facts_in_bulk(kb):
    kb.add_facts("price", ((f"item {number}", number % 3) for number in range(3000)))
    assert kb.first("price(Name, P)", Name="item 2999") == {"P": 2}
    assert kb.retract_facts("price", [(X, 0), ["item 1", X], ("absent", 1)]) == 1001
    assert kb.retract_facts("price", [(X, 0)]) == kb.retract_facts("nothing", [(1,)]) == 0
    assert len(list(kb.solutions("price(_, _)"))) == 1999


def test_only_the_facts_and_not_their_rows_count_against_memory(kb):
    kb.add_facts("square", [(number, number**2) for number in range(50_000)], limits=Limits(memory=6 << 20))
    assert kb.first("square(49999, X)") == {"X": 49999**2}


def test_facts_are_added_all_or_none(kb):
    with pytest.raises(EvalError, match="no permission to modify"):
        kb.add_facts("atom", [(1, 2)] * 2500 + [(1,)])
    assert not kb.holds("current_predicate(atom/2)")


def test_a_row_is_never_taken_for_a_rule(kb):
    with contextlib.suppress(EvalError):
        kb.add_facts(":-", [(Symbol("p"), Symbol("true"))])
    assert not kb.holds("current_predicate(p/0)")


def test_a_proof(family):
    proof = family.proof("ancestor(george, X)", X=JOHN)
    assert str(proof).splitlines() == [
        "ancestor(george,john)",
        "  parent(george,sam)",
        "  ancestor(sam,john)",
        "    parent(sam,john)",
    ]
    assert [premise.goal for premise in proof.premises] == [Term("parent", GEORGE, SAM), Term("ancestor", SAM, JOHN)]
    assert family.proof("ancestor(john, _)") is None


def test_a_proof_can_be_deep(kb):
    kb.consult("down(0) :- !. down(N) :- M is N - 1, down(M).")
    assert str(kb.proof("down(3000)")).splitlines()[-1] == "  " * 3000 + "down(0)"


def test_a_syntax_error_has_its_place_and_the_consult_leaves_no_trace(kb):
    with pytest.raises(ReadError) as caught:
        kb.consult("good(1).\n\nbad(1 2).\n", file="facts.pl")
    assert (caught.value.file, caught.value.line, caught.value.column) == ("facts.pl", 3, 7)
    assert "3 | bad(1 2)." in caught.value.report()
    assert not kb.holds("current_predicate(good/1)")


def test_a_syntax_error_in_a_goal(kb):
    with pytest.raises(ReadError, match="syntax error") as caught:
        kb.holds("X = 1,\n  f(a b)")
    assert (caught.value.file, caught.value.line, caught.value.column) == (None, 2, 7)


def test_text_that_the_program_itself_cannot_parse_is_no_read_error(kb):
    with pytest.raises(EvalError, match="syntax error"):
        kb.holds("atom_to_term('f(', _, _)")


@pytest.mark.parametrize(("directive", "complaint"), [("fail", "directive failed"), ("foo", "unknown procedure foo/0")])
def test_a_bad_directive_has_its_place(kb, directive, complaint):
    with pytest.raises(EvalError, match=complaint) as caught:
        kb.consult(f"good(1).\n:- {directive}.\n", file="facts.pl")
    assert (caught.value.file, caught.value.line) == ("facts.pl", 2)
    assert not kb.holds("current_predicate(good/1)")


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("throw(oops(\"it's\", 'A b'))", "uncaught exception: oops(\"it's\",'A b')"),
        ("throw(error(mine, _))", "uncaught exception: error(mine,_"),
        ("throw(error(_, _))", "uncaught exception: error(_"),
        ("parent(george)", "unknown procedure parent/1; there is parent/2"),
        ("X is foo + 1", "type error: foo/0 is not a function"),
        ("X is Y + 1", "an argument is not sufficiently instantiated"),
        ("X is 1 / 0", "arithmetic error: zero divisor"),
        ("functor(_, f, a)", "type error: expected integer, got a, in functor/3"),
        ("functor(_, f, -1)", "domain error: expected not less than zero, got -1"),
        ("assertz(atom(1))", "no permission to modify static procedure atom/1"),
    ],
)
def test_an_uncaught_exception_is_put_in_words(family, goal, message):
    with pytest.raises(EvalError) as caught:
        family.holds(f"assertz(trace), {goal}")
    assert caught.value.message.startswith(message)
    assert not family.holds("current_predicate(trace/0)")


def test_an_error_carries_its_term(kb):
    with pytest.raises(EvalError) as caught:
        kb.holds("throw(oops([1, N]))", N="two")
    assert caught.value.term == pickle.loads(pickle.dumps(caught.value)).term == Term("oops", [1, "two"])


@pytest.mark.parametrize(
    ("goal", "limits", "error"),
    [
        ("spin", Limits(fuel=100_000), strobe.OutOfFuel),
        ("grow(0)", Limits(fuel=None, memory=8 << 20), strobe.OutOfMemory),
        ("spin", Limits(fuel=None, seconds=0.05), strobe.LimitError),
        ("grow(0)", None, strobe.LimitError),
    ],
)
@pytest.mark.heavy("millions of allocations")
def test_a_program_cannot_catch_a_limit(kb, goal, limits, error):
    kb.consult("spin :- spin. grow(N) :- M is N + 1, grow(M), true(M).")
    with pytest.raises(error):
        kb.holds(f"assertz(trace), catch({goal}, _, true)", limits=limits)
    assert not kb.holds("current_predicate(trace/0)")


def test_limits_apply_to_each_step(kb):
    assert len(list(kb.solutions("between(1, 3000, X)", limits=Limits(fuel=5000)))) == 3000
    with pytest.raises(strobe.OutOfFuel):
        list(kb.solutions("true ; repeat, fail", limits=Limits(fuel=5000)))


def test_the_async_twins(kb):
    async def main():
        await kb.consult_async(FAMILY)
        await kb.add_facts_async("parent", [(JOHN, "baby"), (ANDY, "twin")])
        assert await kb.retract_facts_async("parent", [(ANDY, X)]) == 1
        assert await kb.holds_async("parent(john, B)", B="baby") is True
        assert await kb.holds_async("parent(andy, _)") is False
        assert await kb.first_async("parent(X, john)") == {"X": SAM}
        assert [each["X"] async for each in kb.solutions_async("ancestor(sam, X)")] == [JOHN, "baby"]
        assert (await kb.proof_async("parent(sam, _)")).goal == Term("parent", SAM, JOHN)
        with pytest.raises(ReadError):
            await kb.holds_async("f(")

    asyncio.run(main())


def test_a_long_proof_lets_the_event_loop_run_and_can_be_cancelled(kb):
    async def main():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(kb.holds_async("assertz(trace), repeat, fail", limits=Limits(fuel=None)), 0.05)

    asyncio.run(main())
    assert not kb.holds("current_predicate(trace/0)")


def test_retract_facts_finds_rows_that_hold_dicts(kb):
    def rows():
        details = [{"page": 1}, {"page": 2}, {}, ({"page": 1},), [{"page": 1}], (1,), (1.0,), "page"]
        return [("tea", each) for each in details]

    kb.add_facts("source", rows() + rows()[:1] + [("milk", {"page": 1})])
    assert [kb.retract_facts("source", [row]) for row in rows()] == [2, 1, 1, 1, 1, 1, 1, 1]
    assert kb.retract_facts("source", [(Variable("_"), {"page": 2})]) == 0
    assert list(kb.solutions("source(Topic, Detail)")) == [{"Topic": "milk", "Detail": {"page": 1}}]
    assert kb.retract_facts("source", [(Variable("_"), {"page": 1})]) == 1
    assert kb.retract_facts("unknown", rows()) == 0
