"""`Environment.diff`."""

import pytest

from strobe import Environment
from strobe.logic import Knowledge

SOURCE = """
(define n 1) (define items (list (vector 1 "a") 2.5)) (define alias items) (define table (make-hash-table))
(define next! (let ((count 0)) (lambda () (set! count (+ count 1)) count)))
(define (plain) n) (define-record-type box (box v) box? (v unbox set-box!)) (define b (box 1))
(define port (open-output-string)) (define inner (fork-environment)) (define (pick) (let ((a (amb 1 2))) a))
"""


@pytest.fixture
def old():
    environment = Environment()
    environment.eval(SOURCE)
    Knowledge(environment).consult(":- dynamic likes/1. likes(tea). price(3).")
    return environment


@pytest.mark.parametrize(
    ("turn", "changed"),
    [
        ("(plain)", []),
        ("(set! n 1) (set-car! (cdr items) 2.5) (hash-table-set! table 1 1) (hash-table-delete! table 1)", []),
        ("(define (plain)    n)", []),
        ("(set! n 2)", ["n"]),
        ("(vector-set! (car items) 0 9)", ["alias", "items"]),
        ("(hash-table-set! table 1 1)", ["table"]),
        ("(next!)", ["next!"]),
        ("(define (plain) (+ n 1))", ["plain"]),
        ("(set-box! b 2) (write 1 port)", ["b", "port"]),
        ("(eval '(set! n 5) inner)", ["inner"]),
        ("(constrain! pick '(require (= a 2)))", ["pick"]),
        ("(define (car x) x)", ["car"]),
        ('(prolog-all "assertz(likes(jam))")', ["likes/1"]),
    ],
)
@pytest.mark.parametrize("is_restored", [False, True])
def test_a_name_has_changed_if_anything_that_it_holds_has(old, turn, changed, is_restored):
    new = old.fork()
    new.eval(turn)
    new = Environment.restore(new.snapshot()) if is_restored else new
    assert new.diff(old) == old.diff(new) == ([], changed, [])
    assert bool(new.diff(old)) == bool(changed)


def test_added_and_removed(old):
    new = old.fork()
    new.eval('(define z 1) (define a 2) (prolog-all "assertz(fresh(1, 2))")')
    del new["n"]
    difference = new.diff(old)
    assert (difference.added, difference.changed, difference.removed) == (["a", "fresh/2", "z"], [], ["n"])
    assert old.diff(new) == (["n"], [], ["a", "fresh/2", "z"])


def test_python_objects_are_compared_by_identity(old):
    old["things"] = [object(), 1]
    new = old.fork()
    new.eval("(next!)")
    assert new.diff(old).changed == ["next!"]
    new["things"] = [object(), 1]
    assert new.diff(old).changed == ["next!", "things"]


def test_a_host_function_that_was_bound_again_has_changed(old):
    old["host"] = abs
    new = old.fork()
    new["host"] = round
    assert new.diff(old).changed == ["host"]


def test_it_takes_an_environment(old):
    with pytest.raises(TypeError, match="takes an Environment"):
        old.diff({})


def test_sharing_counts_within_a_value_and_not_between_names():
    old = Environment()
    old.eval("(define one (list 1)) (define same one) (define twice (list one one))")
    new = old.fork()
    new.eval("(set! same (list 1)) (set! twice (list one (list 1)))")
    assert new.diff(old).changed == old.diff(new).changed == ["twice"]
