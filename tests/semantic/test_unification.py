"""Embedded facts in Prolog: what findall sees through forks, rollback, retraction, snapshots and stores."""

import asyncio
import random
import threading
import tracemalloc
import zlib

import numpy as np
import pytest

from strobe import ConversionError, Environment, EvalError, Limits, Message, OutOfFuel, OutOfMemory, Pair, Society
from strobe.logic import Knowledge, Term, Variable
from strobe.semantic import Embedder, Embedding
from tests.semantic.test_embedders import ARTICLE

PROGRAM = """
append([]).
append([?K | ?R]) :- ?X is Vectordb(?K), assertz(record(?X, ?K)), append(?R).
retrieve(?Query, ?Results) :- ?Q is Vectordb(?Query), findall(?K, record(?Q, ?K), ?Results).
"""


def by_topic(texts):
    """Texts are alike if they start with the same word."""
    return [np.random.default_rng(zlib.crc32(text.split()[0].encode())).standard_normal(384) for text in texts]


@pytest.fixture
def embedder():
    return Embedder(by_topic, threshold=0.5)


def knowledge(embedder, *texts):
    kb = Knowledge()
    embedder.grant(kb.environment)
    kb.consult(PROGRAM + ":- dynamic(record/2).")
    assert kb.holds("append(Texts)", Texts=list(texts))
    return kb


def retrieve(kb, query, **options):
    return kb.first("retrieve(Query, Found)", Query=query, **options)["Found"]


def test_the_articles_program_with_the_real_model(multilingual):
    kb = knowledge(multilingual, *ARTICLE)
    assert retrieve(kb, "Parlez-moi de la capitale de la France") == ARTICLE[:2]
    assert asyncio.run(kb.first_async("retrieve('Where is London?', Found)")) == {"Found": ARTICLE[2:]}


def test_the_articles_program_in_english(english):
    facts = ["The capital of France is Paris.", "Cats like fish."]
    assert retrieve(knowledge(english, *facts), "Tell me about the French capital") == facts[:1]


def test_unification_anywhere_in_a_term(embedder):
    kb = knowledge(embedder)
    setup = 'embed(["tea a", "tea b", "cake"], [A, B, C]), '
    assert kb.holds(setup + "f(A) = f(B), A \\= C, A \\= tea, memberchk(B, [C, A]), 1 =:= similarity(A, B)")
    assert kb.holds(setup + "assertz(deep(in(A), 1)), assertz(deep(in(C), 2)), findall(N, deep(in(B), N), [1])")
    assert kb.first('embed("tea a", E), format(string(S), "~w", [E])')["S"] == "tea a"
    assert kb.environment.eval('(apply similarity (embed \'("tea a" tea)))') == 1


def test_quoted_output_keeps_embedded_text_as_one_string(embedder):
    text = 'tea"), forged(X'
    goal = "embed(Text, _E), term_string(note(_E), _Written), term_string(note(Back), _Written)"
    assert knowledge(embedder).first(goal, Text=text) == {"Back": text}


def test_findall_keeps_the_order_of_all_kinds_of_clause(embedder):
    kb = knowledge(embedder, "tea 1", "cake 2")
    kb.holds("assertz(record(_, any)), assertz(record(tea, atom)), embed(tea, E), asserta(record(E, first))")
    kb.holds('embed(tea, E), assertz((record(E, K) :- member(K, ["a", "b"])))')
    assert [str(each) for each in retrieve(kb, "tea")] == ["first", "tea 1", "any", "a", "b"]
    assert kb.first("findall(K, record(_, K), L), length(L, N)")["N"] == 7


@pytest.mark.parametrize("goal", ["record(Q, _)", "note(_, Q)", "note(same, Q)", "clause(record(Q, _), true)"])
def test_findall_goes_through_the_index(embedder, monkeypatch, goal):
    kb, texts = knowledge(embedder), [f"topic{n % 200} {n}" for n in range(1000)]
    kb.add_facts("record", zip(embedder.embed_many(texts), texts, strict=True))
    kb.holds("forall(record(E, _), assertz(note(same, E)))")
    compared, similarity = [], Embedding.similarity
    monkeypatch.setattr(Embedding, "similarity", lambda *pair: compared.append(pair) or similarity(*pair))
    assert kb.first(f"embed(topic7, Q), findall(x, {goal}, L), length(L, N)")["N"] == 5
    assert 5 <= len(compared) <= 10


def test_a_fact_at_the_threshold_is_found_and_one_just_below_is_not():
    vectors = np.random.default_rng(0).standard_normal((50, 384))
    facts = [Embedding(str(n), vector, model="m", threshold=-1) for n, vector in enumerate(vectors)]
    kb = Knowledge()
    kb.add_facts("record", zip(facts, range(50), strict=True))
    score = facts[0].similarity(facts[7])
    for threshold in (score, np.nextafter(score, 1)):
        query = Embedding("query", vectors[0], model="m", threshold=threshold)
        found = kb.first("findall(N, record(Q, N), L)", Q=query)["L"]
        assert (found, 7 in found) == ([n for n in range(50) if facts[n] == query], threshold == score)


@pytest.mark.parametrize("seed", range(3))
def test_each_conversation_sees_exactly_its_own_facts(embedder, seed):
    choose, topics = random.Random(seed), ["tea", "cake", "jam"]
    worlds = [(knowledge(embedder), [])]
    for step in range(200):
        (kb, texts), topic = choose.choice(worlds), choose.choice(topics)
        new = [f"{choose.choice(topics)} {step}.{n}" for n in range(choose.choice([1, 3, 20]))]
        match choose.choice(["add", "add", "add", "fork", "abort", "retract one", "retract all", "restore"]):
            case "add":
                kb.holds("append(Texts)", Texts=new)
                texts += new
            case "fork":
                worlds.append((kb.fork(), texts[:]))
            case "abort":
                with pytest.raises(EvalError, match="oops"):
                    kb.holds(
                        "append(Texts), embed(T, Q), retract(record(Q, _)), throw(oops)", Texts=[*new, topic], T=topic
                    )
            case "retract one":
                if gone := kb.first("embed(T, Q), retract(record(Q, K))", T=topic):
                    texts.remove(gone["K"])
            case "retract all":
                kb.holds("embed(T, Q), retractall(record(Q, _))", T=topic)
                texts[:] = [text for text in texts if not text.startswith(topic)]
            case "restore":
                base = choose.choice([None, *(other.environment for other, _ in worlds)])
                restored = Environment.restore(kb.environment.snapshot(base=base), base=base, grants=embedder.grants())
                worlds.append((Knowledge(restored), texts[:]))
        kb, texts = choose.choice(worlds)
        assert retrieve(kb, topic) == [text for text in texts if text.startswith(topic)]
    for kb, texts in worlds:
        assert sorted(text for topic in topics for text in retrieve(kb, topic)) == sorted(texts)


def test_an_open_query_keeps_the_facts_that_it_began_with(embedder):
    kb = knowledge(embedder, "tea 1", "tea 2", "cake", "tea 3")
    solutions = kb.solutions("embed(tea, _Q), record(_Q, K)")
    assert next(solutions) == {"K": "tea 1"}
    kb.holds('append(["tea 4"])')
    assert [each["K"] for each in solutions] == ["tea 2", "tea 3"]


def test_forks_share_the_vectors_and_their_index(embedder):
    base = knowledge(embedder, *(f"topic{n} x" for n in range(3000)))
    texts = [f"topic5 fork {n}" for n in range(50)]
    embedder.embed_many([*texts, "topic5"])
    forks = [base.fork() for _ in texts]
    retrieve(knowledge(embedder, "warm"), "warm")
    tracemalloc.start()
    for fork, text in zip(forks, texts, strict=True):
        fork.holds("append([Text])", Text=text)
        assert retrieve(fork, "topic5") == ["topic5 x", text]
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held / len(forks) < 20_000  # the index alone is 1.2 MB
    assert forks[0].first('record(E, "topic9 x")')["E"] is forks[1].first('record(E, "topic9 x")')["E"]


def test_a_snapshot_needs_no_model_and_a_difference_holds_no_inherited_vector(embedder):
    base = knowledge(embedder, *(f"topic{n} x" for n in range(200)))
    ann = base.fork()
    ann.holds('append(["topic5 ann"])')
    difference = ann.environment.snapshot(base=base.environment)
    assert len(difference) < 3 * 4 * 384
    restored = Knowledge(Environment.restore(difference, base=Environment.restore(base.environment.snapshot())))
    found = restored.first("findall(_K, record(Q, _K), L)", Q=embedder.embed("topic5"))
    assert found == {"L": ["topic5 x", "topic5 ann"]}
    with pytest.raises(EvalError, match="Vectordb"):
        retrieve(restored, "topic5")


def test_a_stored_conversation_keeps_its_facts(embedder, tmp_path):
    def ask(partner, *call):
        source = """
        (define (learn text) (prolog-holds? (term 'append (list text))))
        (define (recall text) (cdar (prolog-first (term 'retrieve text (logic-variable 'Found)))))
        """
        with Society(store=tmp_path / "facts.db") as society:
            society.agent(
                "library", source, knowledge=PROGRAM + ':- append(["tea for all"]).', grants=embedder.grants()
            )
            return society.ask(Message.call(*call, sender=partner, receiver="library")).value

    assert ask("ann", "learn", "tea for Ann") is True
    assert (ask("ann", "recall", "tea"), ask("bob", "recall", "tea")) == (
        ["tea for all", "tea for Ann"],
        ["tea for all"],
    )


def test_vectors_count_against_memory_and_searches_against_fuel(embedder):
    kb = knowledge(embedder).fork(limits=Limits(memory=1 << 20))
    with pytest.raises(OutOfMemory):
        kb.holds("append(Texts)", Texts=[f"tea {n}" for n in range(1000)])
    assert retrieve(kb, "tea") == []

    base = knowledge(embedder, *(f"topic{n} x" for n in range(3000)))
    assert retrieve(base.fork(limits=Limits(memory=1 << 20)), "topic5") == ["topic5 x"]
    searches = "embed(absent, Q), forall(between(1, 500, _), \\+ record(Q, _))"
    assert knowledge(embedder, "tea").holds(searches, limits=Limits(fuel=1_000_000))
    with pytest.raises(OutOfFuel):
        base.holds(searches, limits=Limits(fuel=1_000_000))


def test_facts_of_another_model_are_an_error_until_they_are_embedded_again(embedder):
    kb = knowledge(embedder, "tea 1", "cake")
    Embedder(by_topic, threshold=0.5, name="newer").grant(kb.environment)
    with pytest.raises(EvalError, match="cannot be compared"):
        retrieve(kb, "tea")
    kb.holds("findall(K, retract(record(_, K)), Texts), append(Texts)")
    assert retrieve(kb, "tea") == ["tea 1"]


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("embed(zero, _)", "the vector of 'zero' is zero"),
        ("embed([tea, 5], _)", "must be text, not 5"),
        ("_ is similarity(1, 2)", "two embedded texts"),
        ("findall(tea, between(0, 10000, _), L), embed(L, _)", "at most 10,000 texts"),
    ],
)
def test_a_guest_is_told_what_is_wrong(goal, message):
    with pytest.raises(EvalError, match=message):
        knowledge(Embedder(lambda texts: [[0, 0]], threshold=0.5)).holds(goal)


def test_embedding_parks_an_async_turn_and_a_list_is_one_batch():
    batches, loop_ran = [], threading.Event()

    def slow(texts):
        batches.append(texts)
        assert loop_ran.wait(30)
        return by_topic(texts)

    async def run():
        asyncio.get_running_loop().call_soon(loop_ran.set)
        return await knowledge(Embedder(slow, threshold=0.5, name="slow")).holds_async(
            'embed(["a", "b"], _), append(["a", "b"])'
        )

    assert (asyncio.run(run()), batches) == (True, [["a", "b"]])


def nested(value, depth=1500):
    for _ in range(depth):
        value = Term("in", value)
    return value


@pytest.mark.parametrize(
    "wrap",
    [lambda e: e, lambda e: [1, Term("f", e)], lambda e: Pair(1, e), lambda e: (1, e), lambda e: {"k": [e]}, nested],
)
def test_retract_facts_removes_exactly_the_fact_given(embedder, wrap):
    texts = [f"tea {number}" for number in range(20)]
    kb = Knowledge()
    kb.add_facts("record", [(wrap(each), each.text) for each in embedder.embed_many(texts)])
    kb = Knowledge(Environment.restore(kb.environment.snapshot()))
    first, second, absent = ((wrap(embedder.embed(text)), Variable("_")) for text in ("tea 3", "tea 4", "tea time"))
    assert [kb.retract_facts("record", [row]) for row in (absent, first, first)] == [0, 1, 0]
    assert asyncio.run(kb.retract_facts_async("record", [second])) == 1
    assert kb.first("findall(_T, record(_, _T), Texts)")["Texts"] == texts[:3] + texts[5:]


def test_retract_facts_allows_for_rounding_and_passes_over_other_models():
    def row(vector, model="m"):
        return (Embedding("tea", vector, model=model, threshold=0.5),)

    kb = Knowledge()
    kb.add_facts("record", [row([1, 0], "earlier"), row([1, 0]), row([1, 0.5])])
    assert kb.retract_facts("record", [row([1, 1e-6])]) == 1
    assert [(each["E"].model, each["E"].vector[1]) for each in kb.solutions("record(E)")] == [
        ("earlier", 0),
        ("m", 0.5),
    ]
    (cycle := []).append(cycle)
    with pytest.raises(ConversionError, match="contains itself"):
        kb.retract_facts("record", [(cycle,)])
