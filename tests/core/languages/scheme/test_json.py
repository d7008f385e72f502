"""JSON, against Python's `json` on seeded random values, and on text and values that it must refuse."""

import json
import random

import pytest

import strobe

CHARACTERS = 'ab "\\/\b\f\n\r\t\x00\x1f\x7fé字🚆'


def random_value(chance, depth):
    def text():
        return "".join(chance.choices(CHARACTERS, k=chance.randrange(6)))

    def parts():
        return [random_value(chance, depth - 1) for _ in range(chance.randrange(4))]

    makers = [
        text,
        lambda: chance.choice([None, True, False, 0, -0.0]),
        lambda: chance.randrange(-(10**25), 10**25),
        lambda: chance.uniform(-1, 1) * 10.0 ** chance.randrange(-30, 30),
    ]
    if depth:
        makers += [parts, lambda: {text(): part for part in parts()}] * 2
    return chance.choice(makers)()


def test_random_values_agree_with_python():
    chance, env = random.Random(1), strobe.Environment()
    for _ in range(500):
        value = random_value(chance, 4)
        text = json.dumps(value, ensure_ascii=chance.random() < 0.5, indent=chance.choice([None, 1, "\t"]))
        assert repr(env.call("string->json", text)) == repr(value)
        assert repr(json.loads(env.call("json->string", value))) == repr(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a value at line 1, column 1, got the end of the text"),
        ('{"a": 1,\n "b" 2}', "expected a colon at line 2, column 6, got #\\2"),
        ("[1,]", "a value"),
        ("[1 2]", "a comma or ]"),
        ("{a: 1}", "a string"),
        ("1 2", "nothing more"),
        ("01", "leading zero"),
        ("1.", "a digit"),
        ("-Infinity", "a digit"),
        ("nul", "null"),
        ('"a\nb"', "a closing quote"),
        ('"\\q"', "an escape letter"),
        ('"\\u12"', "a hexadecimal digit"),
        ('"\\ud800"', "surrogate pair"),
    ],
)
def test_bad_text_is_a_read_error(text, message):
    env = strobe.Environment()
    env["text"] = text
    assert env.eval("(guard (e (#t (read-error? e))) (string->json text))") is True
    with pytest.raises(strobe.StrobeError) as raised:
        env.eval("(string->json text)")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "expression",
    ["+nan.0", "+i", "car", "'(1 . 2)", "#\\a", "'#hash((1 . 2))", "(circular-list 1)", "'(0 (1 #0=#(2 (3 (#0#)))))"],
)
def test_values_that_json_cannot_hold(expression):
    with pytest.raises(strobe.EvalError, match="json->string: expected"):
        strobe.Environment().eval(f"(json->string {expression})")


def test_a_port_holds_a_sequence_of_values():
    program = """
    (define port (open-input-string (with-output-to-string (lambda () (json-write #(a 1/2)) (json-write 7)))))
    (list (json-read port) (json-read port) (eof-object? (json-read port)))
    """
    assert strobe.Environment().eval(program) == [["a", 0.5], 7, True]


@pytest.mark.heavy("millions of allocations")
def test_four_megabytes_fit_the_default_limits():
    rows = [{"id": n, "name": "hello world", "tags": ["a", "b"], "x": 1.5} for n in range(70_000)]
    env = strobe.Environment()
    env["text"] = json.dumps(rows)
    assert env.eval("(json->string (string->json text))") == json.dumps(rows, separators=(",", ":"))


def test_a_port_stops_at_the_fault():
    env = strobe.Environment()
    env.eval('(define port (open-input-string "[1, oops]\\n2"))')
    assert env.eval("(list (guard (e (#t #f)) (json-read port)) (read-line port) (json-read port))") == [
        False,
        "oops]",
        2,
    ]
