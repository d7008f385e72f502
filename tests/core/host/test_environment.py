"""eval, call, item access, history and output: what one environment does when nothing goes wrong."""

import io

import pytest

import strobe
from strobe import Symbol


def test_eval_returns_the_value_of_the_last_form(env):
    assert env.eval("(define x 2) (define (double n) (* 2 n)) (double x)") == 4


@pytest.mark.parametrize(
    "source", ["", " \n", "; a comment", "#| a block |#", "#;(car '())", "(define x 1)", "(begin)"]
)
def test_source_without_a_value_gives_none(env, source):
    assert env.eval(source) is None


def test_multiple_values_give_a_tuple(env):
    assert env.eval('(values 1 \'(2) "three")') == (1, [2], "three")
    assert env.eval("(values 1)") == 1


def test_a_macro_is_usable_in_its_own_turn_and_in_later_ones(env):
    assert (
        env.eval("(define-syntax twice (syntax-rules () ((_ e) (begin e e)))) (define n 0) (twice (set! n (+ n 1))) n")
        == 2
    )
    assert env.eval("(twice (set! n (* n 3))) n") == 18


def test_a_procedure_may_mention_a_name_that_a_later_turn_defines(env):
    env.eval("(define (total) (* price 2))")
    env["price"] = 21
    assert env.call("total") == 42


def test_environments_are_independent(env):
    env.eval("(define secret 1) (define (list . items) 'mine)")
    other = strobe.Environment()
    assert "secret" not in other
    assert other.eval("(list 1)") == [1]


def test_call_reaches_defined_and_standard_procedures(env):
    env.eval("(define (square x) (* x x)) (define (rest first . others) others)")
    assert env.call("square", 3) == 9
    assert env.call("rest", 1, 2, 3) == [2, 3]
    assert env.call("+") == 0
    assert env.call("reverse", [1, 2]) == [2, 1]


def test_call_takes_many_arguments(env):
    assert env.call("+", *range(100_000)) == sum(range(100_000))


@pytest.mark.parametrize(
    "argument", ['") (define stolen 1) ("', "(define stolen 1)", [Symbol("define"), Symbol("stolen"), 1]]
)
def test_arguments_of_call_are_never_evaluated(env, argument):
    assert env.call("list", argument) == [argument]
    assert "stolen" not in env


@pytest.mark.parametrize("name", ["missing", "number", "if", "(lambda () 1)"])
def test_call_of_what_is_not_a_procedure_is_an_error(env, name):
    env["number"] = 5
    with pytest.raises(strobe.EvalError):
        env.call(name)


def test_items_are_the_globals_of_scheme(env):
    env["rate"] = 0.2
    assert env.eval("(set! rate (* rate 2)) (define total 3) rate") == 0.4
    assert (env["rate"], env["total"]) == (0.4, 3)


@pytest.mark.parametrize("name", ["two words", "été", "😀", "(", "1", "Rate", "x" * 500])
def test_any_text_is_a_name(env, name):
    env[name] = 7
    assert env.eval(f"|{name}|") == 7
    assert name in env.names()


def test_a_missing_name_is_a_key_error(env):
    with pytest.raises(KeyError, match="missing"):
        env["missing"]


def test_mentioning_a_name_does_not_bind_it(env):
    env.eval("(define (later) missing)")
    assert "later" in env
    assert "missing" not in env
    assert "missing" not in env.names()


def test_a_name_bound_to_nothing_is_bound(env):
    env["nothing"] = None
    assert "nothing" in env
    assert env["nothing"] is None


def test_standard_names_can_be_read(env):
    assert "car" in env
    assert env["car"]([1, 2]) == 1
    assert env["map"](env["abs"], [-1, 2]) == [1, 2]


def test_names_lists_inherited_and_own_bindings_once(env):
    env.eval("(define inherited 1) (define both 1)")
    child = env.fork()
    child.eval("(define own 1) (define both 2)")
    assert [list(child.names()).count(name) for name in ("inherited", "both", "own")] == [1, 1, 1]
    assert "own" not in env.names()


def test_many_globals_keep_their_values(env):
    env.eval("".join(f"(define name-{n} {n})" for n in range(20_000)))
    assert [env[f"name-{n}"] for n in range(20_000)] == list(range(20_000))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda env: env.eval(b"1"),
        lambda env: env.eval(None),
        lambda env: env.call(5),
        lambda env: env[5],
        lambda env: env.eval("1", limits=5),
        lambda env: env.fork(limits={"fuel": 5}),
    ],
)
def test_an_argument_of_the_wrong_python_type_is_a_type_error(env, misuse):
    with pytest.raises(TypeError):
        misuse(env)
    assert env.eval("1") == 1


def test_history_holds_the_last_eight_bindings_oldest_first(env):
    for rate in range(12):
        env["rate"] = rate
        assert env.history("rate") == list(range(rate + 1))[-8:]


def test_history_of_an_unbound_name_is_empty(env):
    assert env.history("missing") == []


def test_history_holds_only_what_was_committed(env):
    env.eval("(define n 1) (set! n 2)")
    with pytest.raises(strobe.EvalError):
        env.eval("(set! n 3) (car '())")
    env.eval("(set! n 4) (set! n 5)")
    env.eval("n")
    assert env.history("n") == [2, 5]


def test_history_is_of_bindings_not_of_copies(env):
    env.eval("(define cell (vector 1)) (define alias cell)")
    env.eval("(set! cell 'gone)")
    env.eval("(vector-set! alias 0 2)")
    assert env.history("cell") == [(2,), Symbol("gone")]


def test_history_is_inherited_and_then_diverges(env):
    env["n"] = 1
    child = env.fork()
    child["n"], env["n"] = 2, 3
    assert (env.history("n"), child.history("n")) == ([1, 3], [1, 2])


def test_history_keeps_old_procedures_callable(env):
    env.eval("(define (version) 1)")
    env.eval("(define (version) 2)")
    assert [procedure() for procedure in env.history("version")] == [1, 2]


def test_output_goes_to_the_granted_stream_and_forks_inherit_it():
    stream = io.StringIO()
    env = strobe.Environment(output=stream)
    env.eval('(display "é") (write "b") (newline)')
    env.fork().eval("(display '(1 2))")
    assert stream.getvalue() == 'é"b"\n(1 2)'
