"""Prolog in a Python environment: from the guest, from the host, and in messages."""

import asyncio

import pytest

import strobe
from strobe import Message, Symbol
from strobe.logic import Knowledge, Term

FAMILY = "parent(george, sam). parent(george, andy). parent(sam, john)."


@pytest.fixture
def env():
    env = strobe.Environment(language="python")
    env.eval(f"from strobe import prolog, Symbol, Term, Variable, suspend\nprolog.consult({FAMILY!r})")
    return env


def test_queries(env):
    assert env.eval("prolog.holds('parent(sam, _)'), prolog.holds('parent(john, _)')") == (True, False)
    assert env.eval("prolog.first('parent(P, C)', P=Symbol('sam'))") == {"C": Symbol("john")}
    assert env.eval("prolog.first('parent(P, C)', {'P': 'sam'})") is None
    assert env.eval(
        "[str(each['X']) for each in prolog.solutions(Term('parent', Symbol('george'), Variable('X')))]"
    ) == [
        "sam",
        "andy",
    ]
    assert env.eval("list(prolog.first('Z = [1, f(\"a\")], A = L', L=[2]).items())") == [
        ("Z", [1, Term("f", "a")]),
        ("A", [2]),
    ]


def test_facts_roll_back_and_fork(env):
    env.eval("prolog.add_facts('says', [('ann', 'x), halt, ('), ('bob', 2)])")
    fork = env.fork()
    assert fork.eval("prolog.retract_facts('says', [('bob', Variable('_'))])") == 1
    with pytest.raises(strobe.EvalError):
        env.eval("prolog.consult('says(cy, 3).'); 1 / 0")
    assert [len(each.eval("list(prolog.solutions('says(_, X)'))")) for each in (env, fork)] == [2, 1]


def test_solutions_outlast_the_turn_and_fork(env):
    env.eval("def digits(n):\n    yield from range(3)\neach = prolog.solutions('digits(N)'); next(each)")
    assert [version.eval("[s['N'] for s in each]") for version in (env.fork(), env)] == [[1, 2], [1, 2]]


def test_the_programs_functions(env):
    env.eval("""
def even(n): return n % 2 == 0
def city(name, thousands): yield from {"Paris": 2100, "Lyon": 520}.items()
def shout(text, loud): loud.bind(text.upper())
def careful(text):
    try: return int(text)
    except ValueError: return [text]
def child(parent): return prolog.first("parent(P, C)", P=parent)["C"]
""")
    assert env.eval("prolog.first('member(X, [1, 2]), even(X)')") == {"X": 2}
    assert env.eval("prolog.first('city(_N, S), S < 1000, shout(_N, L)')") == {"S": 520, "L": "LYON"}
    assert env.eval('prolog.first(\'X is careful("a"), Y is careful("2") + 1\')') == {"X": ["a"], "Y": 3}
    assert env.eval("prolog.first('X is child(sam), scheme_call(careful, [\"4\"], Y)')") == {
        "X": Symbol("john"),
        "Y": 4,
    }
    assert Knowledge(env).first("city(N, 520)") == {"N": "Lyon"}


def test_granted_functions(env):
    async def slow(text):
        return text.split()

    env["pairs"], env["words"], env["slow"] = lambda a, b: (each for each in [(1, [2]), (3, "x")]), str.split, slow
    assert env.eval("[*prolog.solutions('pairs(A, B)')]") == [{"A": 1, "B": [2]}, {"A": 3, "B": "x"}]
    assert env.eval("prolog.first('W is words(\"a b\"), length(W, N)')") == {"W": ["a", "b"], "N": 2}
    assert asyncio.run(env.eval_async("prolog.first('[_, W] is slow(\"a b\")')")) == {"W": "b"}
    Knowledge(env).add_facts("size", [("a", 1)])
    assert env.eval("prolog.first('size(_, N)')") == {"N": 1}


def test_errors_cross_both_ways(env):
    env.eval("""
class Mine(Exception): pass
def broken(): raise Mine("no")
def caught(goal):
    try: prolog.holds(goal)
    except Exception as error: return type(error).__name__, getattr(error, "term", None)
""")
    assert env.eval("caught('broken')") == ("Mine", None)
    assert env.eval("caught('throw(ball(1))')") == ("PrologError", Term("ball", 1))
    assert env.eval("caught('a b')")[0] == "SyntaxError"
    assert env.eval("prolog.first('catch(broken, error(host_error(M), _), true)')") == {"M": "Mine: no"}
    with pytest.raises(strobe.EvalError, match="Mine: no"):
        Knowledge(env).holds("broken")
    with pytest.raises(strobe.EvalError, match="unknown procedure"):
        Knowledge(env).holds("len([])")
    with pytest.raises(strobe.OutOfFuel):
        env.eval("caught('repeat, fail')", limits=strobe.Limits(fuel=100_000))


def test_a_predicate_can_suspend(env):
    env.eval("def approved(x): return suspend(x)")
    assert env.eval("prolog.first('member(X, [1, 2]), approved(X)')") == strobe.Suspended(1)
    assert (env.resume(False), env.resume(True)) == (strobe.Suspended(2), {"X": 2})


def test_messages_in_prolog():
    society = strobe.Society()
    society.agent(
        "family",
        "from strobe import prolog\ndef short(name): return len(str(name)) < 4",
        language="python",
        knowledge=FAMILY,
    )

    def say(performative, content, language="prolog"):
        reply = society.ask(Message(performative, sender="ann", receiver="family", content=content, language=language))
        return reply.content, reply.language

    assert say("query-ref", "parent(george, X), short(X)") == ("[(parent(george,sam),short(sam))]", "prolog")
    assert say("assertion", "likes(ann, tea).") == ("true", "prolog")
    assert say("request", "prolog.holds('likes(ann, _)')", None) == ("True", "python")
    assert society.query("ann", "family", "likes(ann, X)", language="prolog").result.content == "[likes(ann,tea)]"
