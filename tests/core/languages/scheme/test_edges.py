"""Cases at the edges of scope, space, range and error reports."""

import math
import weakref

import pytest

from strobe import Environment, EvalError, Limits


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("(sqrt (/ (expt 10 400) 3))", 1e200 / math.sqrt(3)),
        ("(sqrt (/ 2 (expt 10 400)))", math.sqrt(2) * 1e-200),
        ("(expt -1. (+ (expt 2 60) 1))", -1),
        ("(expt (expt 10 400) .5)", 1e200),
        ("(log (/ 1 (expt 10 400)))", -400 * math.log(10)),
        ("(atan (expt 10 400) (expt 10 401))", math.atan(0.1)),
    ],
)
def test_exact_numbers_beyond_the_range_of_floats(env, source, expected):
    assert env.eval(source) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("name", ["assert", "receive", "amb", "stream"])
def test_a_program_may_define_an_extensions_keyword_below_its_use(env, name):
    assert env.eval(f"(define (main) ({name} #f)) (define ({name} x) 7) (main)") == 7


def test_a_global_that_a_macro_introduces_belongs_to_one_expansion(env):
    env.eval("""(define-syntax define-counter
                  (syntax-rules () ((_ name) (begin (define (name) (set! n (+ n 1)) n) (define n 0)))))
                (define n 100) (define-counter a) (define-counter b)""")
    assert env.eval("(a) (list (a) (b) n)") == [2, 1, 100]


def test_a_loop_does_not_keep_the_head_of_the_stream_that_it_walks():
    source = """(define (from n) (cons-stream n (from (+ n 1))))
                (define (nth s n) (let loop ((s s) (n n)) (if (= n 0) (stream-car s) (loop (stream-cdr s) (- n 1)))))
                (nth (from 0) 100000)"""
    assert Environment(Limits(memory=1 << 20)).eval(source) == 100_000


@pytest.mark.heavy("each collection empties the cache that this measures")
def test_a_write_to_a_long_string_does_not_make_searching_it_costly():
    base = Environment(Limits(fuel=1_000_000))
    base.eval("""(define s (make-string 200000 #\\a))
                 (define (work) (do ((i 1 (+ i 1))) ((= i 2000) (string-contains s "b")) (string-contains s "a" i)))""")
    reader, writer = base.fork(), base.fork()
    assert writer.eval("(string-set! s 9 #\\b) (work) (string-set! s 5 #\\b) (work)") == 5
    assert reader.call("work") is False


def test_a_stored_error_does_not_keep_its_python_exception(env):
    class Failure(Exception):
        def __init__(self):
            raised.add(self)

    def fail():
        raise Failure

    raised = weakref.WeakSet()
    env["fail"] = fail
    assert env.eval("(define kept (guard (e (#t e)) (fail))) (error-object? kept)")
    assert not raised


@pytest.mark.parametrize("first", ["", "(list 1)"])
def test_a_misspelt_name_is_placed_wherever_it_stands(env, first):
    with pytest.raises(EvalError) as caught:
        env.eval(f"(define (f x) {first}\n  (if x\n    lenght 0))\n(f 1)")
    assert (caught.value.procedure, caught.value.line, caught.value.column) == ("f", 3, 5)
    assert "Did you mean length?" in caught.value.report()


def test_a_name_can_be_unbound(env):
    env["x"] = 1
    del env["x"]
    assert "x" not in env
    with pytest.raises(KeyError):
        del env["x"]


@pytest.mark.parametrize("count", [3_999, 4_000, 8_000, 50_000])
def test_a_call_may_have_any_number_of_operands(env, count):
    assert env.eval(f"(list {' '.join(map(str, range(count)))})") == list(range(count))
