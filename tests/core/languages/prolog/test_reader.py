"""Reading Prolog text: where mistakes are reported, the dialects, random text, and what the writer writes."""

import random
import struct

import pytest

import strobe
from strobe import Symbol
from strobe.logic import Term, Variable


@pytest.mark.parametrize(
    ("text", "line", "column", "complaint"),
    [
        ("a.\nb :- c d.", 2, 8, "operator or a full stop is missing"),
        ("a.\r\n\r\nb(1 2).", 3, 5, "a comma or a closing bracket is missing"),
        ("\ufeffa.\n'é'(x, ).", 2, 8, "a term is missing"),
        ("a :- f(b,\n  c.", 1, 7, "never closed"),
        ("a :- [b).", 1, 8, "does not match"),
        ("a :- b).", 1, 7, "closes nothing"),
        ("a.\nb('c).", 2, 3, "quotation is never closed"),
        ("a. /* b", 1, 4, "comment is never closed"),
        ("a('\\q').", 1, 4, "unknown escape"),
        ("a :- b = c = d.", 1, 12, "priorities clash"),
        ("a.\nb", 2, 2, "before the full stop"),
        ("a(\0).", 1, 3, "only between quotes"),
        (f"a({'1,' * 4000}1).", 1, 2, "more arguments"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_mistake_is_placed(kb, text, line, column, complaint):
    with pytest.raises(strobe.ReadError, match=complaint) as caught:
        kb.consult(text, file="my file.pl")
    assert (caught.value.file, caught.value.line, caught.value.column) == ("my file.pl", line, column)
    assert not kb.holds("current_predicate(_)")


@pytest.mark.parametrize("start", ["", "\ufeff", "#!/usr/bin/env strobe\n", "\ufeff#!strobe\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_as_it_is_saved(kb, start, newline):
    kb.consult((start + '% note\np(été,\n\t"a\\\nb\nc").% no final newline').replace("\n", newline))
    assert kb.first("p(X, Y)") == {"X": Symbol("été"), "Y": "ab\nc"}


@pytest.mark.parametrize(
    ("text", "dialect", "is_article"),
    [
        ("p(Paris).", "auto", False),
        ("p(Paris). q(X) :- X is 7 // 2, X == '?y', \"?z\" \\== 0'?. % ?w", "auto", False),
        (":- mode(q(?x)). p(Paris).", "auto", False),
        (":- op(200, fy, ?). q(?x). p(Paris).", "auto", False),
        ("p(Paris). q(?x).", "auto", True),
        ("// it's a comment\np(Paris).", "auto", True),
        (":- dialect(article).\np(Paris).", "auto", True),
        (":- dialect(article).\np(Paris).", "iso", True),
        ("p(Paris).", "article", True),
    ],
)
def test_the_dialect_says_whether_a_capital_starts_a_variable(kb, text, dialect, is_article):
    kb.consult(text, dialect=dialect)
    assert kb.holds("p('Paris')")
    assert kb.holds("p(lyon)") != is_article


def test_the_articles_dialect_calls_a_function_with_no_arguments(kb):
    kb.environment["seven"] = lambda: 7
    assert kb.first("?x is seven() + 1, nl()") == {"x": 8}


@pytest.mark.parametrize(
    ("opening", "closing"), [("f(", ")"), ("[", "]"), ("{", "}"), ("- ", ""), ("a^", ""), ("", "+a")]
)
def test_depth_costs_no_stack(kb, opening, closing):
    text = opening * 100_000 + "a" + closing * 100_000
    assert kb.holds("term_string(_T, Text), term_string(_T, _Again), term_string(_U, _Again), _T == _U", Text=text)


NAMES = [
    *"-+*^,|;!.=:\\",
    "a",
    "A",
    "",
    "a b",
    "{}",
    ":-",
    "\\+",
    "->",
    "mod",
    "dynamic",
    "/*",
    "%",
    "é",
    "'",
    "\n",
    "\x7f",
]
OWN_OPERATORS = (
    ":- op(200, xf, post), op(500, yf, ++), op(500, fy, pre), op(500, xfy, ~), op(700, fx, ~), op(9, xfx, 'I')."
)


def random_term(chance, depth):
    name = chance.choice([*NAMES, "post", "++", "pre", "~", "I"])
    if depth and chance.random() < 0.75:
        parts = [random_term(chance, depth - 1) for _ in range(chance.choice([1, 1, 2, 2, 2, 3]))]
        return parts if chance.random() < 0.1 else Term(name, *parts)
    (number,) = struct.unpack("d", chance.randbytes(8))
    leaves = [
        name,
        [],
        0,
        1,
        -1,
        -(10**20),
        -0.0,
        1e15,
        number if number == number else 1.5,
        Variable(chance.choice("XY")),
    ]
    return Symbol(name) if chance.random() < 0.5 else chance.choice(leaves)


@pytest.mark.parametrize("seed", range(8))
def test_what_is_written_reads_back(kb, seed):
    kb.consult(OWN_OPERATORS)
    kb.consult("""
        lost(Terms, Text) :-
            member(Term, Terms), member(Writer, [writeq, write_canonical, print]),
            with_output_to(string(Text), call(Writer, Term)),
            \\+ ( catch(term_string(Read, Text), _, fail), Read =@= Term ).
        lost(Terms, Text) :-
            member(Part, Terms), member(Term, [fact(Part), (head :- first, Part ; \\+ Part)]),
            with_output_to(string(Text), portray_clause(Term)),
            \\+ ( open_string(Text, Stream), catch(read(Stream, Read), _, fail), close(Stream), Read =@= Term ).
    """)
    chance = random.Random(seed)
    assert kb.first("lost(Terms, Text)", Terms=[random_term(chance, chance.randrange(5)) for _ in range(1000)]) is None
