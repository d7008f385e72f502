"""A computation that is saved at every suspension ends as one that never was, whatever it was in the middle of."""

import random

import pytest

from strobe import Environment, SnapshotError, Suspended
from strobe.environment import call_library

SHAPES = [
    "(suspend {})",
    "(suspend {})",
    "(+ {} {})",
    "(- {} {} {})",
    "(+ 1 {})",
    "(helper {} {})",
    "(car (cons {} {}))",
    "(if (< {} {}) {} {})",
    "(if (not (= {} {})) {} {})",
    "(if (and (odd? {}) (or (zero? {}) (> {} 2))) {} {})",
    "(if (not (< {} 3)) 1 0)",
    "(or (and (> {} 4) 1) {})",
    "(let ((a {}) (b {})) {})",
    "(let* ((c {}) (a (+ c {}))) (set! c (+ c {})) (+ c {}))",
    "(begin (set! a {}) (set! total (+ total {})) {})",
    "((lambda (b . rest) (+ {} (car rest))) {} {})",
    "((if (odd? {}) + helper) {} {})",
    "(let loop ((i 0) (a {}) (b a)) (if (< i 2) (loop (+ i 1) {} {}) {}))",
    "(let deep ((i 2)) (if (= i 0) {} (+ {} (deep (- i 1)))))",
    "(let () (define (f n) (if (= n 0) d (g n))) (define d {}) (define (g n) (+ {} (f (- n 1)))) (f 1))",
    "(let ((v (vector 0 0))) (vector-set! v (modulo {} 2) {}) (vector-ref v 0))",
    "(apply + (map (lambda (c) {}) (list {} {})))",
    "(guard (e ((number? e) (+ e {}))) (+ {} (raise {})))",
    "(guard (e (#t {})) (cdr {}))",
    "(call/cc (lambda (k) (with-exception-handler (lambda (e) (k {})) (lambda () (+ 1 missing)))))",
    "(call/cc (lambda (k) (dynamic-wind (lambda () {}) (lambda () (k {})) (lambda () (set! total (+ total {}))))))",
    "(parameterize ((p {})) (+ {} (p)))",
    "(case (modulo {} 3) ((0) {}) (else {}))",
    "(do ((i 0 (+ i 1)) (b {}) (c {} {})) ((= i 2) {}) (let ((a {})) {}))",
    "(let outer ((i 0) (a {})) (let inner ((j 0)) (cond ((= j 0) {} (inner 1)) ((= i 0) (outer 1 {})) (else {}))))",
    "(let ((b {})) (define (f) (+ b e {})) (define e {}) (+ {} (f)))",
    "(cond ((odd? {}) => (lambda (yes) {})) ((and {} (even? {})) {}) (else {}))",
    "(let ((c {})) (+ {} (eval 'c (the-environment))))",
]
OVERRIDES = [
    "",
    """(define < (let ((old <)) (lambda (x y) (old (suspend x) y))))
       (define car (let ((old car)) (lambda (x) (suspend (old x)))))""",
    "(define (not x) (suspend 0) (if x #f #t))",
]


def expression(chance, depth):
    if depth == 0 or chance.random() < 0.15:
        return chance.choice(["a", "b", "c", "total", "2", "(suspend a)"])
    shape = chance.choice(SHAPES)
    return shape.format(*[expression(chance, depth - 1) for _ in range(shape.count("{}"))])


def transcript(environment, between):
    results = [environment.eval("(list (main 1 2 3) total)")]
    while isinstance(results[-1], Suspended) and len(results) < 30:
        environment = between(environment)
        results.append(environment.resume(results[-1].value % 7 + len(results)))
    return results


@pytest.mark.parametrize("seed", range(45))
def test_random_programs(travel, seed):
    chance = random.Random(seed)
    source = f"""(define total 0) (define p (make-parameter 0)) (define (helper x y) (- x (suspend y)))
                 (define (main a b c) {chance.choice(SHAPES[2:]).format(*[expression(chance, 2) for _ in range(7)])})"""
    steps = [source, OVERRIDES[seed % 3]]
    base, in_base = Environment(), chance.randint(0, 2)
    for step in steps[:in_base]:
        base.eval(step)
    environment = base.fork()
    for step in steps[in_base:]:
        environment.eval(step)
    expected = transcript(environment.fork(), lambda same: same)
    assert transcript(environment, lambda paused: travel(paused, base)) == expected


@pytest.mark.parametrize(
    "source",
    [
        "(let* ((page (fetch)) (size (measure page))) (+ (suspend size) size))",
        "(let ((page (fetch))) (if (= (measure page) 3) (+ 3 (suspend 3)) (measure page)))",
        "(let loop ((sum 3)) (if (> sum 3) sum (let ((page (fetch))) (loop (+ sum (suspend (measure page)))))))",
        "(define (approved page) (suspend (measure page))) (let ((page (fetch))) (+ 3 (approved page)))",
    ],
)
def test_a_python_object_that_a_computation_has_finished_with_is_not_saved(travel, source):
    base = Environment()
    base["fetch"], base["measure"] = object, lambda page: 3
    environment = base.fork()
    assert environment.eval(source) == Suspended(3)
    assert travel(environment, base).resume(4) == 7


@pytest.mark.parametrize(
    ("pause", "holder", "finish"),
    [("(suspend)", "suspended computation", Environment.resume), ("(amb 1 2)", "pending choices", None)],
)
def test_one_that_it_still_needs_is_an_error_until_it_is_over(pause, holder, finish):
    environment = Environment()
    environment["fetch"] = object
    environment.eval(f"(let ((page (fetch))) {pause} page)")
    with pytest.raises(SnapshotError, match=f"cannot save the {holder}"):
        environment.snapshot()
    finish(environment) if finish else environment.eval("(amb 3 4)")
    assert Environment.restore(environment.snapshot()).eval("(+ 1 2)") == 3


def test_earlier_suspensions_take_no_room():
    environment, sizes = Environment(), set()
    environment.eval("(let loop () (let ((big (make-list 1000 0))) (suspend) (length big) (loop)))")
    for _ in range(9):
        environment.resume()
        sizes.add(len(environment.snapshot()))
    assert len(sizes) == 1


def test_a_deep_computation_and_the_rest_of_its_text(travel):
    base = Environment()
    environment = base.fork()
    environment.eval("(define (deep n) (if (= n 0) (suspend 0) (+ 1 (deep (- n 1))))) (define x (deep 12000)) (* 2 x)")
    restored = travel(environment, base)
    assert (restored.fork().resume(0), restored.resume(1)) == (24_000, 24_002)


def test_a_continuation_from_a_callback_stays_unusable(travel):
    base = Environment()
    environment = base.fork()
    environment["back"] = lambda: environment.eval("(define k (call/cc values))")
    environment.eval("(back)")
    assert "cannot cross" in travel(environment, base).eval("(guard (e (#t (error-object-message e))) (k 1))")


def test_a_base_from_source_and_one_from_bytes_serve_each_others_differences():
    bases = [Environment()]
    bases[0].eval("(define k #f) (map (lambda (n) (call/cc (lambda (here) (set! k here) n))) '(1 2))")
    bases.append(Environment.restore(bases[0].snapshot()))
    for made_on, opened_on in (bases, bases[::-1]):
        environment = made_on.fork()
        environment.eval("(define same map)")
        call_library(environment, "%within", environment["k"], environment["suspend"], 0)
        restored = Environment.restore(environment.snapshot(base=made_on), base=opened_on)
        assert (restored.resume(3), restored.eval("(eq? same map)")) == ([1, 3], True)
