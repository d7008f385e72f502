"""Python's parser, held against the host's `ast`."""

import random
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import strobe
from strobe import _core
from tests.core.languages.python.syntax_trees import FOUND_BY_COMPILING, expected_tree, named_tree

ROOT = Path(__file__).parents[4]
# Versions of CPython differ over f-strings, and over type parameters.
UNSETTLED = re.compile(r"""(?i)(\bf|\bfr|\brf|[0-9]f)['"]|type\s+\w|(def|class)\s+\w+\s*\[""")

EXPRESSIONS = r"""
a or b and not c < d | e ^ f & g << h + i * -j ** ~k ** l
a - b - c // d % e @ f / g >> h
a < b <= c == d != e > f >= g is h is not i in j not in k
(a or b) or (c, d) and (e)
a if b else c if d else lambda: e
await a.b(c)[d] ** 2
(yield), (yield a, *b), (yield from c)
(a := 1), [b := 2, c], {d := 3}, e[f := 4], g(h := 5)
(), (a,), (*a, b), [], [*a | b, c,], {}, {a}, {*a, b}, {a: b, **c | d,}, {**a}
[a for b, *c in d if e if f async for g.h in i or j], {a for a in b}, {a: b for (a, b) in c}, (a for a, in b)
f(a, *b or c, d=1, *e, **g, h=2,), f(a for a in b), f((a for a in b), c)
a[:], a[::], a[b:c:d], a[b,], a[:b, c::d, ...], a[*b], a[lambda: 1 : 2]
lambda a, b=1, /, c=2, *d, e, f=3, **g: 0, lambda *, a: 0, lambda a,: 0, lambda a=lambda: 1: a
0, 00, 0_0, 1_000, 0xFf, 0X_1, 0o17, 0b1_0, 2305843009213693951, 2305843009213693952, 0x1234567890abcdef0123
1., .5, 1.5e3, 1E-3, 1_0.0_1e+1_0, 09.5, 0.1234567890123456789, 1e23, 5e-324, 1e999,
1e99999999999999999999, 3j, 09J, 1.e2j
1if a else 2, 1or 2, 0x1for a, 1 .real, 1..real, [1for a in b], 1in a, 1is a
None, True, False, ..., match, case, type, _, print, nonlocally, xcontinue
'', "a" 'b', '''a'b''c''', u'é', R'\'\n', '😀', ''''a'''
'\a\b\t\n\v\f\r\\\'\"\0\18\101\1011\777\x41\u00e9\U0001F600\ud800\N{EM DASH}\N{latin small letter a}\q\{'
b'\xff\777\u1234\N{x}' Br'\n' rb'', b''
f'', f'a' 'b', 'a' f'{b}' 'c' F'{d!r:>{e}.{f}x}', f'{{{a}}}}}', rf'\n{a}\N{b}', f'\N{EM DASH}{a}\{b}'
f'{a=}', f'x{ a + b = }', f'{a=!s}', f'{a=:5}', f'{a:}', f'{a:=5}', f'{(a:=5)}', f'{a!=b}', f'{ {1: 2}[1] }', f'{a, b}'
ﬁ, ｘ.ª, été, 变量, a·b
""".strip().splitlines()

STATEMENTS = [
    "",
    "# only\n\n   \n",
    "a = b, c = [d, *e] = (f.g, h[0]) = () = yield i; j += 1, 2; k //= l; m **= n; o >>= p; q @= r;",
    "a: int; (b): c = yield; d.e: f = 1, *g; h[0]: i",
    "del a, (b, [c.d]), e[0],\ndel (a)\nglobal x, y\nassert a\nassert a, b\nraise\nraise a\nraise a from b",
    "import a, b.c . d as e\nfrom . import a\nfrom ....b.c import (d as e, f,)\nfrom a import *",
    "if a: b\nelif c := d:\n  e\nelif f: pass\nelse:\n  if g: h\n",
    "while a:\n\tbreak\nelse: pass\nfor a, *b in *c, d:\n  continue\nelse:\n  pass",
    "try: a\nexcept b: c\nexcept (d, e) as f: g\nexcept: h\nelse: i\nfinally: j\ntry: a\nfinally: b",
    "try: a\nexcept* b as c: d\nexcept *e: f",
    "with a, b as c, d as (e, *f): g\nwith (a, b): c\nwith (a as b, c,): d\nwith (a, b) as c: d\nwith (a).b, (c): d",
    "with (a, *b): c\nwith (a := b): c\nwith (a for a in b): c\nwith (): a\nwith ((a, b)): c\nwith (yield): a",
    "with (lambda a, *b: c, d * e, [*f]): g",
    "@a.b\n@c := d\ndef f(a, b: int = 1, /, c=2, *d: *e, f: (g), h=3, **i: j,) -> k:\n  return *a, b;\n\n# end\n",
    "async def f():\n  async for a in b: return\n  async with c as d:\n    def g(): nonlocal a\n",
    "class A: pass\n@b\nclass C(): d\nclass E(f, *g, h=i, **j):\n  def k(self): ...\nl",
    "match = case = type = 1\nmatch(a)\nmatch[a]: b\nmatch -a\nmatch * a\nmatch not in a\ntype(a)\nprint >> a, b",
    "match (a):\n  case 1 | -2.5 | 3j | -1 - 2j | 'a' 'b' | b'' | None | True | a.b.c: pass\n  case _: pass",
    "match *a, b:\n  case a, *_: pass\n  case [] | () | [[_]] if c: pass\n  case (a,) | [(a), *_] as b: pass",
    "match -a:\n  case {1: a, 1.5: _, 1j: _, '1': _, b'1': _, None: _, b.c: {}, b.c: _, **d,}: pass\n  case case: pass",
    "match [a]:\n  case A() | b.C(1, [2], d=3, e=F(),): pass\n  case a if b: pass\n  case (1 as match): pass",
    "\ufeffif a:\r\n  b = '''c\r\nd\\\r\ne'''\r\n",
    "if a:\r  b = r'''c\rd'''  # e\r  f",
    "\fif a:\n  \f    b\n    c\f= (1,  # d\n\n2) + \\\n3\n \t # e\n",
    "if a:\n  \\\n      b\n  c = 'd\\\ne'\n   ",
]

# These are new in Python 3.12.
NEW_STATEMENTS = [
    "type A = b\ntype type[T: (a, b), *U, **V,] = c\ndef f[T](): pass\nclass C[T: d](e): pass",
    """f'{a['b']}', f"{f"{f"{a}"}"}", f'{'\\n'.join(a)}', f'{a!r }', f'{*a,}', f'{yield}', f'{a:{b:{c}}}'""",
    "f'{a +  # b }\n c\n}', f'''{a\n=\n}'''",
]

REFUSALS = [
    ("a b", "invalid syntax", 1, 3),
    ("a = $", "invalid syntax", 1, 5),
    ("a\nelse: b", "invalid syntax", 2, 1),
    ("a <> b", "invalid syntax", 1, 4),
    ("a := 1", "invalid syntax", 1, 3),
    ("class A(b for b in c): d", "invalid syntax", 1, 11),
    ("a = (1,\n  [2]", "'(' was never closed", 1, 5),
    ("a)", "unmatched ')'", 1, 2),
    ("[a\n)", "closing parenthesis ')' does not match opening parenthesis '[' on line 1", 2, 1),
    ("f(a, b.c d)", "invalid syntax. Perhaps you forgot a comma?", 1, 6),
    ("if a = 1: b", "invalid syntax. Maybe you meant '==' or ':=' instead of '='?", 1, 4),
    ("print 'a'", "Missing parentheses in call to 'print'. Did you mean print(...)?", 1, 1),
    ("if a\n  b", "expected ':'", 1, 5),
    ("def f() a: b", "expected ':'", 1, 9),
    ("a if b", "expected 'else' after 'if' expression", 1, 1),
    ("a = 'b\nc'", "unterminated string literal (detected at line 1)", 1, 5),
    ("a = '''b\nc\n", "unterminated triple-quoted string literal (detected at line 2)", 1, 5),
    ("a = “b”", "invalid character '“' (U+201C)", 1, 5),
    ("a\xa0b", "invalid non-printable character U+00A0", 1, 2),
    ("a # \0", "source code string cannot contain null bytes", 1, 5),
    ("a \\ b", "unexpected character after line continuation character", 1, 4),
    ("a \\\n", "unexpected EOF while parsing", 1, 4),
    ("1_", "invalid decimal literal", 1, 1),
    ("1e+", "invalid decimal literal", 1, 1),
    ("0x", "invalid hexadecimal literal", 1, 2),
    ("0o18", "invalid digit '8' in octal literal", 1, 4),
    ("017", "leading zeros in decimal integer literals are not permitted", 1, 1),
    ("9" * 4301, "Exceeds the limit (4300 digits)", 1, 1),
    (r"'C:\Users'", r"(unicode error) 'unicodeescape' codec can't decode bytes in position 2-3: truncated \UXXX", 1, 1),
    (r"'\U00110000'", "(unicode error)", 1, 1),
    (r"'\N{no such}'", "(unicode error)", 1, 1),
    (r"'\N{'", "(unicode error)", 1, 1),
    (r"b'\x1'", r"(value error) invalid \x escape at position 0", 1, 1),
    ("b'é'", "bytes can only contain ASCII literal characters", 1, 1),
    ("b'' ''", "cannot mix bytes and nonbytes literals", 1, 1),
    ("f'{}'", "f-string: valid expression required before '}'", 1, 4),
    ("f'{a'", "f-string: expecting '}'", 1, 5),
    ("f'a}'", "f-string: single '}' is not allowed", 1, 4),
    ("f'{a!x}'", "f-string: invalid conversion character 'x': expected 's', 'r', or 'a'", 1, 6),
    ("f'{lambda a: a}'", "f-string: lambda expressions are not allowed without parentheses", 1, 4),
    ("f'{a:{b:{c:{d}}}}'", "f-string: expressions nested too deeply", 1, 11),
    ("1 = a", "cannot assign to literal here. Maybe you meant '==' instead of '='?", 1, 1),
    ("for a, f() in b: c", "cannot assign to function call", 1, 8),
    ("None = 1", "cannot assign to None", 1, 1),
    ("a, b += 1", "'tuple' is an illegal expression for augmented assignment", 1, 1),
    ("a, b: c", "only single target (not tuple) can be annotated", 1, 1),
    ("(a.b := 1)", "cannot use assignment expressions with attribute", 1, 2),
    ("del a, *b", "cannot delete starred", 1, 8),
    ("a = *b", "can't use starred expression here", 1, 5),
    ("*a = b", "starred assignment target must be in a list or tuple", 1, 1),
    ("*a, *b = c", "multiple starred expressions in assignment", 1, 1),
    ("[*a for a in b]", "iterable unpacking cannot be used in comprehension", 1, 2),
    ("{a: 1, b}", "':' expected after dictionary key", 1, 8),
    ("f(a=1, b)", "positional argument follows keyword argument", 1, 8),
    ("f(**a, *b)", "iterable argument unpacking follows keyword argument unpacking", 1, 8),
    ("f(a=1, a=2)", "keyword argument repeated: a", 1, 8),
    ("f(a for a in b, c)", "Generator expression must be parenthesized", 1, 3),
    ("def f(a, *, a): b", "duplicate argument 'a' in function definition", 1, 13),
    ("def f(a=1, b): c", "parameter without a default follows parameter with a default", 1, 12),
    ("lambda *, **a: b", "named arguments must follow bare *", 1, 8),
    ("def f[T, *T](): a", "duplicate type parameter 'T'", 1, 10),
    ("from a import b,", "trailing comma not allowed without surrounding parentheses", 1, 17),
    ("try: a\nb", "expected 'except' or 'finally' block", 2, 1),
    ("try: a\nexcept: b\nexcept c: d", "default 'except:' must be last", 2, 1),
    ("try: a\nexcept b, c: d", "multiple exception types must be parenthesized", 2, 8),
    ("try: a\nexcept b: c\nexcept* d: e", "cannot have both 'except' and 'except*' on the same 'try'", 3, 1),
    ("match a:\n case b: c\n case 1: d", "name capture 'b' makes remaining patterns unreachable", 2, 7),
    ("match a:\n case [(1 | _) | 2]: c", "wildcard makes remaining patterns unreachable", 2, 13),
    ("match a:\n case [b, {**b}]: c", "multiple assignments to name 'b' in pattern", 2, 8),
    ("match a:\n case [b] | [c]: d", "alternative patterns bind different names", 2, 7),
    ("match a:\n case [b, c] | [b]: d", "alternative patterns bind different names", 2, 7),
    ("match a:\n case *b, *c: d", "multiple starred names in sequence pattern", 2, 7),
    ("match a:\n case B(c=1, c=2): d", "attribute name repeated in class pattern: c", 2, 14),
    ("match a:\n case {'b': 1, 'b': 2}: c", "mapping pattern checks duplicate key ('b')", 2, 16),
    ("match a:\n case {True: 1, 1.0 - 0j: 2}: c", "mapping pattern checks duplicate key (1)", 2, 17),
    ("match a:\n case 1 + 2: b", "imaginary number required in complex literal", 2, 11),
    ("match a:\n case f'': b", "patterns may only match literals and attribute lookups", 2, 7),
    (" a", "IndentationError: unexpected indent", 1, 2),
    ("\nif a:\nb", "IndentationError: expected an indented block after 'if' statement on line 2", 3, 1),
    ("if a:\n   b\n  c", "IndentationError: unindent does not match any outer indentation level", 3, 3),
    ("if a:\n\tb\n        c", "TabError: inconsistent use of tabs and spaces in indentation", 3, 9),
]


def parsed(text: str) -> Any:
    return named_tree(_core.python_syntax(text))


def refusal(text: str, is_expression: bool = False) -> strobe.ReadError:
    with pytest.raises(strobe.ReadError) as caught:
        _core.python_syntax(text, is_expression)
    return caught.value


@pytest.mark.parametrize("text", EXPRESSIONS + STATEMENTS)
def test_the_tree_is_that_of_ast(text: str) -> None:
    assert parsed(text) == expected_tree(text)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="does not apply before 3.12, which cannot parse these")
@pytest.mark.parametrize("text", NEW_STATEMENTS)
def test_the_tree_of_new_syntax_is_that_of_ast(text: str) -> None:
    assert parsed(text) == expected_tree(text)


def test_new_syntax_is_read_on_every_host() -> None:
    assert parsed("type A[T: b, *U] = c")[2] == [
        (
            "TypeAlias",
            1,
            "A",
            [("TypeVar", 8, "T", ("Name", 11, "b"), 0), ("TypeVar", 14, "U", False, 1)],
            ("Name", 20, "c"),
        )
    ]
    assert parsed("f'{a['\\n']  # b }\n!r }'") == expected_tree("f'''{a[0]!r}'''".replace("0", '"""\n"""'))
    assert parsed("f'{'#' # a\n=}'")[2][0][2][2][0][3] == "'#' \n="


def test_an_annotation_knows_its_text() -> None:
    text = "a: (b) | c  = 1"
    _, start, _, end = _core.python_syntax(text)[2][0][3]
    assert text[start - 1 : end - 1] == "(b) | c"


@pytest.mark.parametrize("text", ["a", " \ta, b,\n\n# c\n", "\n(a +\n b)", "lambda: (yield)"])
def test_an_expression_is_read_as_eval_reads_it(text: str) -> None:
    ((_, _, expression),) = _core.python_syntax(text, True)[2]
    assert named_tree(expression, placed=False) == expected_tree(text, is_expression=True)


@pytest.mark.parametrize("text", ["", "a = 1", "a; b", "a\nb", "*a, b", "yield", "pass"])
def test_eval_takes_only_an_expression(text: str) -> None:
    assert refusal(text, is_expression=True).args[0] == "SyntaxError: invalid syntax"


@pytest.mark.parametrize(("text", "message", "line", "column"), REFUSALS, ids=lambda value: str(value)[:30])
def test_a_refusal_says_what_and_where(text: str, message: str, line: int, column: int) -> None:
    error = refusal(text)
    assert error.args[0].startswith(message if "Error: " in message else f"SyntaxError: {message}")
    assert (error.line, error.column) == (line, column)
    with pytest.raises((SyntaxError, ValueError)):
        expected_tree(text)


@pytest.mark.heavy("parses much text")
def test_files_of_this_repository() -> None:
    files = sorted([*ROOT.glob("strobe/**/*.py"), *ROOT.glob("examples/**/*.py")])
    for path in random.Random(1).sample(files, 30):
        text = path.read_text(encoding="utf-8")
        assert parsed(text) == expected_tree(text), path


@pytest.mark.heavy("parses much text")
def test_mutations_are_read_or_refused_as_by_ast() -> None:
    samples = [re.findall(r"\w+|\s+|.", text) for text in EXPRESSIONS + STATEMENTS if text]
    pieces = [piece for sample in samples for piece in sample]
    chance, accepted = random.Random(2), 0
    for _ in range(4000):
        sample = chance.choice(samples).copy()
        at = chance.randrange(len(sample))
        sample[at : at + chance.randrange(3)] = chance.sample(pieces, chance.randrange(3))
        text = "".join(sample)
        if UNSETTLED.search(text):
            continue
        try:
            expected = expected_tree(text)
        except SyntaxError:
            refusal(text)
            continue
        try:
            assert parsed(text) == expected, text
            accepted += 1
        except strobe.ReadError as error:
            # CPython's compiler may have stopped at an earlier fault, such as a `yield` outside a function.
            assert FOUND_BY_COMPILING.search(error.args[0]), text
    assert accepted > 500


def on_a_small_stack(function: Callable[[], object]) -> object:
    """Returns what the function returns or the ReadError that it raises, on a thread with a stack of 512 kB."""
    outcome: list[object] = []

    def run() -> None:
        try:
            outcome.append(function())
        except strobe.ReadError as error:
            outcome.append(error)

    before = threading.stack_size(512 << 10)
    try:
        thread = threading.Thread(target=run)
        thread.start()
    finally:
        threading.stack_size(before)
    thread.join()
    return outcome[0]


NESTINGS = [
    ("", "(", ")"),
    ("", "{1: ", "}"),
    ("", "f(a=", ")"),
    ("", "a[1:", "]"),
    ("", "[1 for a in ", "]"),
    ("", "f'{", "}'"),
    ("", "-", ""),
    ("", "not ", ""),
    ("", "2 ** ", ""),
    ("", "lambda: ", ""),
    ("", "lambda a=", ": 1"),
    ("", "1 if 1 else ", ""),
    ("", "1 + 2 * (", ")"),
    ("match a:\n case ", "A(b=1 | ", ")"),
]


@pytest.mark.parametrize(("start", "opening", "closing"), NESTINGS)
def test_nesting_is_limited_to_200(start: str, opening: str, closing: str) -> None:
    def nested(depth: int) -> object:
        text = start + opening * depth + "1" + closing * depth + (": b" if start else "")
        return on_a_small_stack(lambda: _core.python_syntax(text))

    assert isinstance(nested(200), tuple)
    assert "nested" in str(nested(201))
    assert "nested" in str(nested(20_000))


def test_the_deepest_text_fits_a_small_stack() -> None:
    blocks = "".join(" " * depth + "try:\n" for depth in range(99)) + " " * 99
    for opening in ["a or b and c < d | e ^ f & g << h + i * f'{", "a or b and c < f'{"]:
        text = blocks + opening * 200 + "-1" + "}'" * 200
        assert "nested" in str(on_a_small_stack(lambda text=text: _core.python_syntax(text)))  # type: ignore[misc]
    assert "too many levels of indentation" in refusal(blocks + "try:\n" + " " * 100 + "a").args[0]


@pytest.mark.heavy("parses much text")
@pytest.mark.parametrize(
    ("start", "repeated", "end"),
    [
        ("if a: b\n", "elif a{}: b\n", ""),
        ("a", " + a{}", ""),
        ("a", ".b{}()[0]", ""),
        ("a", " = a{}", ""),
        ("f(", "a{}=1, ", ")"),
        ("def f(", "a{}, ", "): b"),
        ("with (", "a{}, ", "): b"),
        ("a = ", "'{}' f'{{a=}}' ", ""),
        ("match a:\n case {", "{0}: a{0}, ", "}: b"),
        ("match a:\n case 0", " | {}", ": b"),
    ],
)
def test_long_chains_take_no_stack_and_fuel_in_proportion(start: str, repeated: str, end: str) -> None:
    text = start + "".join(map(repeated.format, range(3000))) + end
    limits = strobe.Limits(fuel=40 * len(text))
    assert isinstance(on_a_small_stack(lambda: _core.python_syntax(text, limits=limits)), tuple)
    with pytest.raises(strobe.OutOfFuel):
        _core.python_syntax(text, limits=strobe.Limits(fuel=2 * len(text)))


def test_a_long_line_is_held_to_the_memory_limit() -> None:
    with pytest.raises(strobe.OutOfMemory):
        _core.python_syntax("1," * 100_000, limits=strobe.Limits(memory=1 << 20))
