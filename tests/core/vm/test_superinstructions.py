"""Neighbouring instructions that share a handler do what they would do apart, whatever is rebound."""

import re

import pytest

import strobe

NAMES = ["+", "-", "*", "<", "<=", ">", ">=", "=", "eq?", "null?", "pair?", "not", "car", "cdr", "cons", "vector-ref"]
STEPS = ["x", "(+ x 1)", "(- x 1)", "(- x y)", "(car x)", "(cdr x)", "(+ x y)", "(+ x y x)", "(cons x y)", "(* x y)"]
TESTS = ["(< x 1)", "(<= x 1)", "(> x 1)", "(< x y)", "(= x y)", "(= x 0)", "(eq? x y)", "(null? x)", "(pair? x)"]
BODIES = [
    *STEPS,
    *[call.format(step) for step in STEPS for call in ["(both y {})", "(list (both y {}))"]],
    *[call.format(step) for step in ["x", "(car x)", "(cdr x)"] for call in ["(local y {})", "(list (local y {}))"]],
    *[
        shape.format(test)
        for test in TESTS
        for shape in ["(if {} y (list x))", "(if {} (list x) y)", "(if {} 5 (list x))", "(if (not {}) (list x) 5)"]
    ],
    *["(list (eq? x 'a))", "(if (not (eq? x 'a)) 1 2)", "(* x 2.5)", "(+ (* x y) y)", "(* (* x y) y)"],
    *["(+ y (* x y))", "(- (* x y) x)", "(- x (* x y))", "(+ (- x y) x)", "(- 1 (* x y))", "(- (* x x) (* y y))"],
    *["(let ((z (* x y))) (list (+ z x) z))", "(let* ((z (* x y)) (w (- x z))) (list z w))"],
    *["(cons (car x) y)", "(cdr (cdr x))", "(vector-ref x 1)", "(vector-ref (vector-ref x y) y)"],
    *["(vector-ref table x)", "(begin (+ x y) y)", "(begin (cons x y) x)"],
    *[
        f"(let loop ((x x) (sum 0)) (if {test} (if (eqv? sum 3) 'far (loop {step} (count sum))) sum))"
        for test, step in [("(> x 0)", "(- x 1)"), ("(< x y)", "(+ x 1)"), ("(not (null? x))", "(cdr x)")]
    ],
    *[
        f"(let loop ((sum 0) (x x)) (if {test} (if (eqv? sum 3) 'far (loop (count sum) {step})) sum))"
        for test, step in [("(> x 0)", "(- x 1)"), ("(< x 2)", "(+ x 1)"), ("(not (null? x))", "(cdr x)")]
    ],
]
PRELUDE = """
(define (both a b) (list a b))
(define (count n) (if (eqv? n 0) 1 (if (eqv? n 1) 2 3)))
(define table (vector 1 2 3))
(define samples (list 0 1 2.5 +nan.0 (- (expt 2 61) 1) 'a '() '(1 2) (vector (vector 3) 4)))
(define (outcomes use)
  (append-map (lambda (x)
                (map (lambda (y)
                       (call-with-output-string
                         (lambda (port) (write (guard (e (#t (error-object-message e))) (use both x y)) port))))
                     (list 0 2 -1.5)))
              samples))
"""


@pytest.mark.parametrize("body", BODIES)
def test_instructions_do_together_what_their_primitives_do(env, body):
    env.eval(f"{PRELUDE} (define (inlined local x y) {body})")
    used = [name for name in NAMES if re.search(rf"\({re.escape(name)} ", body)]
    # A local binding of a name is never inlined, so it shows what the global one must do.
    called = f"(let ({' '.join(f'({name} {name})' for name in used)}) (lambda (local x y) {body}))"
    for rebinding in ["", *(f"(define ({name} . operands) (and (memv 0 operands) 7))" for name in used)]:
        ours, expected = env.fork().eval(f"{rebinding} (list (outcomes inlined) (outcomes {called}))")
        assert ours == expected, rebinding


def test_a_call_follows_its_global_within_a_turn(env, collector):
    assert env.eval("""
        (define (f x) 1)
        (define (use) (list (f 0) (f 0)))
        (define (after new) (set! f new) (guard (e (#t 0)) (use)))
        (list (use) (after (lambda (x) 2)) (after (lambda (x y) 3)) (after abs) (after (lambda x 4)) (after 5))
    """) == [[1, 1], [2, 2], 0, [0, 0], [4, 4], 0]


@pytest.mark.parametrize(
    ("body", "rebinding", "expected"),
    [
        ("(+ x (wait) y (* x y))", "", 107.75),
        ("(- (* x y) (wait) x)", "", -97.75),
        ("(+ (* x y) (* (wait) y))", "", 253.75),
        ("(- (+ x y x) y)", "(define (+ . operands) (wait))", 97.5),
        ("(+ (* x y) y)", "(define (* . operands) (wait))", 102.5),
    ],
)
def test_a_frame_that_waits_inside_arithmetic_is_saved_whole(env, collector, body, rebinding, expected):
    env.eval(f"(define k #f) (define (wait) (call/cc (lambda (c) (set! k c) 7))) (define (f x y) {body})")
    env.eval(f"{rebinding} (f 1.5 2.5)")
    for each in (strobe.Environment.restore(env.snapshot()), env):
        assert each.eval("(k 100)") == expected
