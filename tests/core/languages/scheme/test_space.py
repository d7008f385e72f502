"""Tail calls and lazy loops take constant space, and long or deep data takes linear fuel."""

import pytest

import strobe

SMALL_MEMORY = strobe.Limits(fuel=None, memory=2 << 20)
TURNS = 300_000

# Each is the body of `(again n)`, with NEXT for the call that goes round again.
TAIL_POSITIONS = [
    "(if #t NEXT 0)",
    "(cond (#f 0) (else NEXT))",
    "(cond ((- n 1) => again))",
    "(case 1 ((1) NEXT))",
    "(case (- n 1) ((x) 0) (else => again))",
    "(and #t NEXT)",
    "(or #f NEXT)",
    "(when #t 0 NEXT)",
    "(unless #f 0 NEXT)",
    "(let* ((a 1) (b a)) (letrec ((f (lambda () NEXT))) (f)))",
    "(let-values (((a b) (values 1 2))) NEXT)",
    "(let*-values (((a) 1)) NEXT)",
    "(let-syntax () (define a 1) NEXT)",
    "(do ((i 0 (+ i 1))) ((= i 1) NEXT))",
    "((case-lambda ((a) 0) (() NEXT)))",
    "(apply again (list (- n 1)))",
    "(call/cc (lambda (k) NEXT))",
    "(call-with-values (lambda () (- n 1)) again)",
    "(guard (e (#t NEXT)) (raise 0))",
    "(eval `(again ,(- n 1)) (interaction-environment))",
    "(any again (list (- n 1)))",
    "(every (lambda (a b) NEXT) '(1) '(2))",
    "(hash-table-ref (make-hash-table) 0 (lambda () NEXT))",
]


def loop_through(position):
    body = position.replace("NEXT", "(again (- n 1))")
    env = strobe.Environment(limits=SMALL_MEMORY)
    return env.eval(f"(define (again n) (if (= n 0) 0 {body})) (again {TURNS})")


@pytest.mark.parametrize("position", TAIL_POSITIONS)
@pytest.mark.heavy("millions of allocations")
def test_tail_position(position):
    assert loop_through(position) == 0


def test_the_limit_is_small_enough_to_catch_a_growing_stack():
    with pytest.raises(strobe.OutOfMemory):
        loop_through("(+ 0 NEXT)")


@pytest.mark.parametrize(
    "expression",
    [
        "(force (let next ((n 0)) (if (= n N) (delay n) (delay-force (next (+ n 1))))))",
        "(stream-ref (stream-from 0) N)",
        "(stream-length (stream-range 0 N))",
        "(stream-fold (lambda (total item) (+ total 1)) 0 (stream-take N (stream-from 0)))",
        "(stream-car (stream-filter (lambda (n) (= n N)) (stream-from 0)))",
        "(stream-car (stream-drop-while (lambda (n) (< n N)) (stream-map + (stream-from 0))))",
        "(stream-car (stream-of n (n in (stream-from 0)) (= n N)))",
        "(let ((total 0)) (stream-for-each (lambda (n) (set! total (+ total 1))) (stream-range 0 N)) total)",
    ],
)
@pytest.mark.heavy("millions of allocations")
def test_lazy_loop(expression):
    assert strobe.Environment(limits=SMALL_MEMORY).eval(f"(define N {TURNS}) {expression}") == TURNS


SIZE = 100_000
LONG_DATA = """
(define items (iota N))
(define words (map number->string items))
(define (written fill) (call-with-output-string fill))
(define (count-reads next text)
  (let ((port (open-input-string text)))
    (do ((total 0 (+ total 1))) ((eof-object? (next port)) total))))
(define (nested depth) (fold (lambda (n inner) (list inner)) '() (iota depth)))
(define (depth-of value) (if (null? value) 0 (+ 1 (depth-of (car value)))))
"""


@pytest.mark.parametrize(
    "expression",
    [
        "(length (fold-right cons '() (map + items items items)))",
        "(length (append-map list items))",
        "(length (apply append (map list items)))",
        "(length (delete-duplicates (append items items)))",
        "(length (sort (reverse items) <))",
        "(length (string-split (string-join words)))",
        "(hash-table-size (alist->hash-table (map cons words items) string-ci=?))",
        "(count-reads read-char (written (lambda (port) (for-each (lambda (n) (write-char #\\λ port)) items))))",
        "(count-reads read (written (lambda (port) (for-each (lambda (n) (write (list n) port)) items))))",
        '(count-reads read-line (string-join words "\\n"))',
        "(let ((port (open-output-bytevector)))"
        "  (for-each (lambda (n) (write-u8 7 port)) items) (bytevector-length (get-output-bytevector port)))",
        "(depth-of (read (open-input-string (written (lambda (port) (write (nested N) port))))))",
        "(depth-of (string->json (json->string (nested N))))",
        "(length (string->json (json->string words)))",
    ],
)
@pytest.mark.heavy("millions of allocations")
def test_long_data(expression):
    env = strobe.Environment(limits=strobe.Limits(fuel=1000 * SIZE, memory=None))
    assert env.eval(f"(define N {SIZE}) {LONG_DATA} {expression}") == SIZE
