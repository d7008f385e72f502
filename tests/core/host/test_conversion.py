"""Values crossing between Python and Scheme: the table of conversions, and what cannot be converted."""

import contextlib
import enum
import math
import weakref
from collections import OrderedDict, namedtuple
from fractions import Fraction

import numpy
import pytest

import strobe
from strobe import Symbol

EQUIVALENTS = [
    ("0", 0),
    ("-7", -7),
    ("2/3", Fraction(2, 3)),
    ("(/ (expt 10 30) -7)", Fraction(-(10**30), 7)),
    ("1.5", 1.5),
    ("2.0", 2.0),
    ("-0.0", -0.0),
    ("+inf.0", math.inf),
    ("1.5+2.0i", complex(1.5, 2)),
    ("#t", True),
    ("#f", False),
    ('""', ""),
    ('"é\\x0;\\n😀"', "é\0\n😀"),
    ("#u8()", b""),
    ("#u8(0 1 255)", b"\0\1\xff"),
    ("'()", []),
    ("'(1 (2.0 (#t)) ())", [1, [2.0, [True]], []]),
    ("#()", ()),
    ("#(1 (2) #(3))", (1, [2], (3,))),
    ("'x", Symbol("x")),
    ("'|two words|", Symbol("two words")),
    ("'||", Symbol("")),
    ("(if #f #f)", None),
    ("(list (if #f #f))", [None]),
    ("#\\λ", strobe.Char("λ")),
    ("'(1 . 2)", strobe.Pair(1, 2)),
]


class Opaque:
    pass


@pytest.mark.parametrize(("source", "value"), EQUIVALENTS)
def test_each_kind_of_value_converts_both_ways(env, collector, source, value):
    # Comparing the printed forms tells 1 from 1.0 and True, and 0.0 from -0.0.
    assert repr(env.eval(source)) == repr(value)
    env["given"] = value
    assert env.eval(f"(equal? given {source})") is True
    assert repr(env["given"]) == repr(value)


@pytest.mark.parametrize("bits", [31, 32, 59, 60, 61, 62, 63, 64, 65, 128, 20_000])
def test_integers_are_exact_around_every_word_size(env, bits):
    for offset in (-1, 0, 1):
        for sign in (1, -1):
            number = sign * 2**bits + offset
            env["given"] = number
            assert env.eval(f"(eqv? given (+ (* {sign} (expt 2 {bits})) {offset}))") is True
            assert env.eval("(list given (- given) (+ given 1))") == [number, -number, number + 1]


def test_a_whole_fraction_is_an_integer(env):
    assert env.call("eqv?", Fraction(4, 2), 2) is True


def test_not_a_number_converts(env):
    assert math.isnan(env.call("+", math.nan, 1))


@pytest.mark.parametrize("value", [0, 0.0, "", b"", [], (), {}, None])
def test_only_false_is_false(env, value):
    assert env.call("not", value) is False
    assert env.call("not", False) is True


def test_a_symbol_is_not_a_string():
    assert Symbol("x") != "x"
    assert str(Symbol("x")) == "x"
    assert len({Symbol("x"), Symbol("x"), Symbol("y"), "x"}) == 3


def test_a_dict_is_a_hash_table_in_the_same_order(env, collector):
    table = {"b": 1, Symbol("b"): [2], 3: {"inner": None}, (1, "x"): 4, b"k": 5, 2**80: 6, strobe.Char("b"): 7}
    env["table"] = table
    assert env.eval("""(map (lambda (key) (hash-table-ref table key)) '("b" b #(1 "x")))""") == [1, [2], 4]
    assert list(env["table"].items()) == list(table.items())


def test_containers_are_copied_both_ways(env):
    items = [1, [2]]
    env["items"] = items
    items[1].append(3)
    env["items"].append(4)
    env.eval("(set-car! items 0)")
    assert (env["items"], items) == ([0, [2]], [1, [2, 3]])


def test_a_string_from_python_is_mutable_in_scheme(env):
    env["text"] = "abc"
    env.eval("(string-set! text 1 #\\😀)")
    assert env["text"] == "a😀c"


@pytest.mark.parametrize("source", ["'(1 2 . 3)", "'((a . 1) (b . #(2)))", "'((1 . 2) . #\\x)"])
def test_dotted_pairs_convert_back(env, source):
    env["back"] = env.eval(source)
    assert env.eval(f"(equal? back {source})") is True


def test_a_record_converts_back(env, collector):
    env.eval("(define-record-type point (make-point x y) point? (x point-x) (y point-y))")
    point = env.eval("(make-point 1 '(2))")
    assert isinstance(point, strobe.Record)
    assert "point" in repr(point)
    assert (env.call("point?", point), env.call("point-y", point)) == (True, [2])


def test_an_edited_record_converts_back_by_field_name_or_is_refused(env):
    env.eval("(define-record-type point (make-point x y) point? (x point-x) (y point-y))")
    point = env.eval("(make-point 1 2)")
    point.fields["y"] = 5
    assert env.call("point-y", point) == 5
    del point.fields["x"]
    with pytest.raises(strobe.StrobeError):
        env.call("point-y", point)
    point.fields["x"] = 1
    with contextlib.suppress(strobe.StrobeError):
        assert env.call("point-y", point) == 5


def test_a_record_is_not_taken_for_one_of_another_type_with_the_same_name(env):
    env.eval("(define-record-type point (make-point x y) point? (x point-x) (y point-y))")
    point = env.eval("(make-point 1 2)")
    env.eval("(define-record-type point (make-point z) point? (z point-z))")
    with pytest.raises(strobe.StrobeError):
        env.call("point-z", point)


@pytest.mark.parametrize(
    ("scalar", "native"),
    [
        (numpy.int8(-3), -3),
        (numpy.uint64(2**64 - 1), 2**64 - 1),
        (numpy.float32(0.5), 0.5),
        (numpy.float64(0.1), 0.1),
        (numpy.complex64(1 + 2j), 1 + 2j),
        (numpy.bool_(False), False),
        (numpy.str_("x"), "x"),
    ],
)
def test_numpy_scalars_become_native_values(env, scalar, native):
    assert repr(env.call("list", scalar)) == repr([native])


def test_subclasses_of_native_types_convert_as_their_base(env):
    size, point = enum.IntEnum("Size", "SMALL LARGE"), namedtuple("Point", "x y")
    assert env.call("+", size.LARGE, 1) == 3
    assert env.call("vector-ref", point(1, 2), 1) == 2
    assert env.call("hash-table-ref", OrderedDict(a=1), "a") == 1


@pytest.mark.parametrize("thing", [Opaque(), {1, 2}, numpy.zeros(3), numpy.zeros(1), range(3), math, ValueError("x")])
def test_other_objects_are_opaque_and_keep_their_identity(env, collector, thing):
    env["thing"] = thing
    assert env.eval("(vector (list thing))")[0][0] is thing
    assert env.fork()["thing"] is thing
    assert env.call("eq?", thing, thing) is True
    assert env.call("equal?", thing, Opaque()) is False


def test_an_environment_keeps_an_object_alive_for_as_long_as_it_lives():
    env, thing = strobe.Environment(), Opaque()
    watch = weakref.ref(thing)
    env["thing"] = thing
    child = env.fork()
    del thing, env
    assert child["thing"] is watch() is not None
    del child
    assert watch() is None


@pytest.mark.parametrize(
    "source",
    [
        "(let ((x (list 1 2))) (set-cdr! (cdr x) x) x)",
        "(let ((x (list 1 2))) (set-car! x x) x)",
        "(let ((x (vector 1))) (vector-set! x 0 (list x)) x)",
        "(let ((x (make-hash-table))) (hash-table-set! x 1 x) x)",
        "(let () (define-record-type node (make next) node? (next next link!)) (define x (make 0)) (link! x x) x)",
    ],
)
def test_a_cycle_in_scheme_does_not_convert(env, source):
    env.eval(f"(define cycle {source})")
    with pytest.raises(strobe.ConversionError):
        env["cycle"]
    assert env.eval("(eq? cycle cycle)") is True


def test_a_cycle_in_python_does_not_convert(env):
    items, table = [], {}
    items.append((items,))
    table["self"] = table
    for cycle in (items, table):
        with pytest.raises(strobe.ConversionError):
            env["cycle"] = cycle
    assert "cycle" not in env


def test_sharing_is_not_a_cycle(env):
    shared = [1]
    assert env.call("list", [shared, shared], shared) == [[[1], [1]], [1]]
    assert env.eval("(let ((x (list 1))) (list x x (cons 0 x)))") == [[1], [1], [0, 1]]


@pytest.mark.parametrize("keys", ["1 1.0", "1 #t", "0 #f", "1/2 0.5", "#(1) #(1.0)"])
def test_keys_that_python_cannot_tell_apart_do_not_convert(env, keys):
    with pytest.raises(strobe.ConversionError):
        env.eval(f"(let ((t (make-hash-table))) (for-each (lambda (key) (hash-table-set! t key 0)) '({keys})) t)")


def test_keys_that_scheme_cannot_tell_apart_do_not_convert(env):
    class Distinct(str):
        __eq__, __hash__ = object.__eq__, object.__hash__

    with pytest.raises(strobe.ConversionError):
        env["table"] = {Distinct("a"): 1, Distinct("a"): 2}


def test_a_key_that_python_cannot_hash_does_not_convert(env):
    with pytest.raises(strobe.ConversionError):
        env.eval("(let ((t (make-hash-table))) (hash-table-set! t '(1 2) 0) t)")


def test_a_turn_whose_value_does_not_convert_is_rolled_back(env):
    with pytest.raises(strobe.ConversionError):
        env.eval("(define x (list 1)) (set-cdr! x x) x")
    assert "x" not in env


def test_long_values_convert(env):
    items, text = list(range(300_000)), "é" * 1_000_000
    assert env.call("list", items, tuple(items), text) == [items, tuple(items), text]
