"""What a model reads after a program has run."""

import asyncio
from functools import partial

import pytest

import strobe
from strobe.environment import grant
from strobe.integrations import guide, programs
from strobe.integrations.output import write_output


@pytest.fixture
def environment():
    made = strobe.Environment(strobe.Limits(fuel=1_000_000))
    grant(made, "%write-output", write_output)
    return made


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("(list 3 3.0 1/3 (+ (expt 2 64) 1))", "(3 3.0 1/3 18446744073709551617)"),
        ("(define x 1)", "; no value"),
        ("; only a comment", "; no value"),
        ('(values 1 "a")', '1 "a"'),
        ('"two\nlines"', r'"two\nlines"'),
        ('(display "é") 1', "é\n1"),
        ('(display "a") (newline) 1', "a\n1"),
        ("\ufeff(+ 1\r\n 2)\r\n", "3"),
        ('(display "\ud800") 1', "\\ud800\n1"),
    ],
)
def test_the_last_line_is_the_value(environment, source, text):
    assert programs.run(environment, source) == programs.Outcome(text)
    assert asyncio.run(programs.run_async(environment, source, limit=100)) == programs.Outcome(text)


def test_a_later_call_can_try_again(environment):
    assert [programs.run(environment, each).text for each in ('(amb 1 "b")', "(try-again)")] == ["1", '"b"']


def test_an_error_is_placed_and_a_spelling_offered(environment):
    text, error, _ = programs.run(environment, '(display "so far")\n(define x 1)\n(sqare 2)')
    assert text.splitlines() == [
        "so far",
        "error: unbound variable: sqare (line 3, column 2)",
        "  3 | (sqare 2)",
        "    |  ^",
        "Did you mean square?",
        "No definition or change of this call was kept.",
    ]
    assert isinstance(error, strobe.EvalError)
    assert "x" not in environment


def test_a_python_exception_goes_to_the_log_alone(environment, caplog):
    environment["look-up"] = lambda: {}["the password"]
    assert "password" not in programs.run(environment, "(look-up)").text
    assert "the password" in caplog.text


def test_a_suspension_commits_nothing(environment):
    assert "suspend: nothing here can resume" in programs.run(environment, "(define x 1) (suspend 1)").text
    assert "x" not in environment


def test_a_continuation_from_outside_cannot_be_the_answer(environment):
    environment.eval("(define k #f) (call/cc (lambda (c) (set! k c)))")
    assert "captured outside" in programs.run(environment, "(k 5)").text


def test_long_output_and_long_values_are_cut_and_say_so(environment):
    source = '(do ((i 0 (+ i 1))) ((= i 30)) (display "abc")) (expt 10 30)'
    text, *_ = asyncio.run(programs.run_async(environment, source, limit=4))
    assert text == "abca ...[86 more characters]\n1000 ...[27 more characters]"


def test_bindings_are_those_beyond_the_standard(environment):
    def price(item, count=1, *rest, unit="kg"):
        """What it costs,
        in cents.

        More."""

    environment["price"] = price
    environment.eval("(define (square x . more) x) (define basket '(tea 1/2))")
    expected = [
        "basket = (tea 1/2)",
        "(price item [count] rest ... ['unit: unit]) ; What it costs, in cents.",
        "(square x . more)",
    ]
    assert guide.bindings(environment) == expected
    assert guide.bindings(strobe.Environment.restore(environment.snapshot(), grants={"price": price})) == expected
    assert guide.bindings(strobe.Environment()) == []


def test_the_example_that_a_model_is_given_runs(environment):
    assert programs.run(environment, guide.SCHEME.partition("Example: ")[2]).text == "2025"


@pytest.mark.parametrize(
    ("source", "told"), [("\n```scheme\n1\n```", "Markdown fence"), ("#lang racket\n1", "#lang line")]
)
def test_a_habit_of_models_is_named(environment, source, told):
    assert told in programs.run(environment, source).text.splitlines()[-1]


def test_a_repeated_fault_has_one_traceback(environment, caplog, logs_content):
    environment["look-up"] = lambda key: {}[key]
    environment["divide"] = lambda: 1 / 0
    for source in ("(look-up 1)", "(look-up 2)", "(divide)"):
        programs.run(environment, source)
    assert [bool(record.exc_info) for record in caplog.records] == [True, False, True]
    assert "KeyError(2)" in caplog.messages[1]


def test_any_callable_is_described(environment):
    def price(shop, item):
        """In cents."""

    environment["price"] = partial(price, "north")
    assert guide.bindings(environment) == ["(price item) ; In cents."]
