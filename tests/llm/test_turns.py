"""Models and the sandbox as guests use them: from Scheme and Prolog, in plain and async turns."""

import asyncio
import threading

import pytest

from strobe import Environment, EvalError, LimitError, Limits, Message, Society, Symbol
from strobe.llm import LanguageModel, ModelError, Sandbox
from strobe.logic import Knowledge, Term
from tests.llm.server import answers, hangs, says


def fenced(code):
    return f"Here you are:\n```python\n{code}\n```"


@pytest.fixture
def grants(server):
    return LanguageModel(server.url, "small", other_models=["large"], retries=0).grants() | Sandbox().grants()


@pytest.fixture
def env(grants):
    environment = Environment()
    for name, function in grants.items():
        environment[name] = function
    return environment


def test_scheme_generates_and_runs_in_plain_and_async_turns(env, server):
    server.otherwise = fenced("result = [n * n for n in range(3)]")
    program = '(run-python (extract-code (prompt "Squares?")))'

    async def both():
        return await env.eval_async(program), env.eval(program)

    assert (env.eval(program), *asyncio.run(both())) == ([0, 1, 4],) * 3
    assert env.eval('(try-python "x = 1" "x")') == [Symbol("ok"), 1]
    assert "ZeroDivisionError" in env.eval('(guard (e (#t (error-object-message e))) (run-python "1 / 0"))')


def test_prolog_generates_and_runs(env, server):
    server.otherwise = fenced("total = 6 * 7")
    kb = Knowledge(env)
    kb.consult(
        """
        create(?Prompt, ?Result) :-
            prompt("large", ?Prompt, ?Generation),
            extract_code(?Generation, ?Code),
            run_python(?Code, total, ?Result).
        """
    )
    assert kb.first("create(P, R)", P='"). halt.') == asyncio.run(kb.first_async("create(hi, R)")) == {"R": 42}
    assert (server.prompts, server.requests[0].body["model"]) == (['"). halt.', "hi"], "large")
    assert kb.first('try_python("x = 1", x, Outcome)') == {"Outcome": Term("ok", 1)}


def test_turns_wait_together_while_they_are_parked(env, server):
    everyone = threading.Barrier(40, timeout=30)

    def answer_when_all_have_asked(handler):
        everyone.wait()
        says(handler.body["messages"][0]["content"].upper())(handler)

    async def crowd():
        asking = [Knowledge(env.fork()).first_async("prompt(P, R)", P=f"p{n}") for n in range(40)]
        return await asyncio.gather(*asking)

    server.otherwise = answer_when_all_have_asked
    assert asyncio.run(crowd()) == [{"R": f"P{n}"} for n in range(40)]


def test_cancelling_a_turn_ends_its_request_and_leaves_no_trace(env, server):
    async def cancel():
        turn = asyncio.create_task(env.eval_async('(define asked #t) (prompt "hi")'))
        await asyncio.to_thread(server.waiting.wait, 30)
        turn.cancel()
        await asyncio.wait([turn])

    server.will(hangs)
    asyncio.run(cancel())
    assert (server.abandoned.wait(30), "asked" in env) == (True, False)


@pytest.mark.parametrize("program", ['(prompt "hi")', '(run-python "while True: pass")'])
def test_a_turns_seconds_stop_the_call(env, server, program):
    server.otherwise = hangs
    guarded, limits = f"(guard (e (#t 'caught)) {program})", Limits(seconds=0.2)
    with pytest.raises(LimitError):
        env.eval(guarded, limits=limits)
    with pytest.raises(LimitError):
        asyncio.run(env.eval_async(guarded, limits=limits))


def test_an_agent_prompts_under_every_way_of_asking(grants, server):
    server.otherwise = "hello"
    with Society() as society:
        society.agent("oracle", "", grants=grants)
        message = Message.call("prompt", "hi", sender="ann", receiver="oracle")
        replies = [society.ask(message), asyncio.run(society.ask_async(message)), *society.ask_many([message])]
        society.send(message)
        assert [reply.value for reply in replies + society.run()] == ["hello"] * 4


def test_a_fault_reaches_the_guest_and_the_host_with_the_endpoints_name(env, server):
    server.otherwise = answers(500, {"error": "out of memory"})
    with pytest.raises(EvalError, match=f"prompt: the model at {server.url} answered 500") as caught:
        env.eval('(prompt "hi")')
    assert isinstance(caught.value.__cause__, ModelError)
    assert server.url in str(Knowledge(env).first("catch(prompt(hi, _), error(Fault, _), true)"))


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("prompt(huge, hi, _)", "'huge' is not granted, only small, large"),
        ("prompt(f(x), _)", "the prompt must be text"),
        ("prompt(_, _)", "not sufficiently instantiated"),
        ('run_python("x = 1", "x; y", _)', "not the name of a Python variable"),
        ("generate_and_run(task, 0, _)", "positive integer"),
        ("generate_and_run(_, 1, _)", "not sufficiently instantiated"),
    ],
)
def test_a_bad_call_reaches_no_server(env, server, goal, message):
    with pytest.raises(EvalError, match=message):
        Knowledge(env).holds(goal)
    assert server.requests == []


def test_authority_is_only_by_grant_and_returns_by_name(env, grants, server):
    for goal in ("prompt(hi, _)", 'run_python("x = 1", x, _)', "embed(hi, _)"):
        with pytest.raises(EvalError, match="unknown grant"):
            Knowledge().holds(goal)
    with pytest.raises(EvalError, match="prompt"):
        Knowledge(Environment.restore(env.snapshot())).holds("prompt(hi, _)")
    assert server.requests == []
    server.will("hello")
    assert Knowledge(Environment.restore(env.snapshot(), grants=grants)).first("prompt(hi, R)") == {"R": "hello"}


def test_the_model_is_shown_its_code_and_the_error(env, server):
    server.will(fenced("result = 1 / 0"), "I am sorry.", fenced("result = 42"))
    assert list(Knowledge(env).solutions('generate_and_run("Find ~w.", 3, R)')) == [{"R": 42}]
    first, second, third = server.prompts
    assert first.startswith("Find ~w.")
    assert all(part in second for part in (first, "result = 1 / 0", "ZeroDivisionError"))
    assert ("SyntaxError" in third, "ZeroDivisionError" in third) == (True, False)


@pytest.mark.parametrize(
    ("unusable", "reason"),
    [
        (says("```python\nresult = 1\n# Now square it", "length"), "it was cut off"),
        (says(fenced("result = 1"), "content_filter"), "a content filter"),
        (says(None, refusal="No ~w."), "it refused: No ~w."),
        (says(""), "it was empty"),
    ],
)
def test_an_unusable_reply_is_a_failed_attempt(env, server, unusable, reason):
    kb = Knowledge(env)
    server.will(unusable, fenced("result = 42"), unusable, fenced("result = 43"), unusable, unusable)
    assert list(kb.solutions("generate_and_run(task, 2, R)")) == [{"R": 42}]
    assert reason in server.prompts[1]
    assert asyncio.run(kb.first_async("generate_and_run(task, 2, R)")) == {"R": 43}
    with pytest.raises(EvalError, match=f"not enough attempts: the reply could not be used: {reason}"):
        kb.holds("generate_and_run(task, 2, _)")


def test_the_attempts_are_bounded(env, server):
    server.otherwise = fenced("answer = 1")
    with pytest.raises(EvalError, match="not enough attempts: the code did not set the variable result"):
        Knowledge(env).holds("generate_and_run(task, 4, _)")
    assert len(server.requests) == 4


def test_neither_another_value_nor_a_servers_fault_is_corrected(env, server):
    server.will(fenced("result = 1"), answers(500, {}))
    assert not Knowledge(env).holds("generate_and_run(task, 3, 2)")
    with pytest.raises(EvalError, match="answered 500"):
        Knowledge(env).holds("generate_and_run(task, 3, _)")
    assert len(server.requests) == 2
