"""Seeded random programs give the same output here and in Guile.

Guile may evaluate operands in any order, so whatever can have an effect is first bound by `let*`. No
`dynamic-wind` is inside another, because on a jump across the inner one Guile 3.0 leaves and re-enters the outer too.
"""

import io
import random
import re
import shutil
import subprocess

import pytest

import strobe

PRELUDE = """
(import (scheme base) (scheme write))
(define trace '())
(define (note value) (set! trace (cons value trace)))
(define setting (make-parameter 0))
(define (report thunk)
  (set! trace '())
  (let ((result (guard (e (#t (list 'raised e))) (thunk))))
    (write (list result trace))
    (newline)))
"""
CONSTANTS = [0, 1, 2, 3, -1, -7, 100, "1/2", "-5/3", 2**31, 2**60 - 1, -(2**60), 2**62, -(2**63), 10**25]
# E is a new expression and V a variable in scope. Inside braces, X and Y are in scope too. Every value is exact.
TEMPLATES = [
    "(let* ((a E) (b E)) (+ a b))",
    "(let* ((a E) (b E)) (- a b 1))",
    "(let* ((a E) (b E)) (* a b))",
    "(let* ((a E) (b E)) (/ a (if (zero? b) 3 b)))",
    "(let* ((a E) (b E)) (modulo (round a) (if (zero? (floor b)) -3 (floor b))))",
    "(let* ((a E) (b E)) (quotient (ceiling a) (+ 1 (abs (truncate b)))))",
    "(let* ((a E) (b E)) (if (< a b) E E))",
    "(if (or (> V 1) (and (not (= V 0)) (eqv? V V))) E E)",
    "(cond ((and (<= V 2) E) => (lambda (X) (let ((Y 1)) {E}))) (else E))",
    "(case E ((0 1) E) ((2 1/2) E) (else E))",
    "(let* ((X E) (Y E)) {E})",
    "(let ((X V) (Y V)) {(begin E E)})",
    "(let* ((a E)) (set! V a) E)",
    "(let* ((a E)) (note a) a)",
    "(let ((f (lambda (X Y) {E}))) (let* ((a E) (b (f a V))) (f b 2)))",
    "(let () (define (f X . r) (let ((Y (length r))) {E})) (define a E) (apply f a (list V V)))",
    "(let loop ((n 2) (X V) (Y V)) (if (= n 0) X (let ((a {E})) (loop (- n 1) Y a))))",
    "(let deep ((n 2) (X V) (Y 1)) (if (= n 0) X (let* ((a (deep (- n 1) Y X)) (b {E})) (+ a b))))",
    "(do ((n 0 (+ n 1)) (fs '() (cons (let ((X n) (Y V)) (lambda () {E})) fs))) ((= n 2) ((cadr fs))))",
    "(let ((p (list V))) (for-each (lambda (X Y) (let ((a {E})) (set-car! p a))) '(1 2) '(3 4)) (car p))",
    "(call-with-values (lambda () (let* ((a E) (b E)) (values a b))) (lambda (X Y) {E}))",
    "(call/cc (lambda (k) (let ((a E)) (dynamic-wind (lambda () (note 'in)) (lambda () (if (< a 2) (k E) E))"
    " (lambda () (note 'out))))))",
    "(let* ((n 0) (back #f) (b (call/cc (lambda (k) (set! back k) 1))) (a E))"
    " (set! n (+ n 1)) (note b) (if (< n 2) (back a) a))",
    "(let* ((n 0) (back #f) (a (dynamic-wind (lambda () (note n)) (lambda () (call/cc (lambda (k) (set! back k) 1)) E)"
    " (lambda () (note 'left))))) (set! n (+ n 1)) (if (< n 2) (back 0) a))",
    "(guard (X (#t (let ((Y (setting))) {E}))) (let ((a E)) (if (< a 1) (raise a) a)))",
    "(let ((a E)) (with-exception-handler (lambda (e) (if (pair? e) (+ (car e) (setting)) (raise e)))"
    " (lambda () (let ((b E)) (raise-continuable (list (+ a b)))))))",
    "(let ((a E)) (parameterize ((setting a)) (let ((b E)) (+ b (setting)))))",
    "(let-syntax ((m (syntax-rules () ((_ e) (let* ((x V) (y e)) (- x y)))))) (let ((X 5) (Y 6)) (m {E})))",
]
WINDLESS = [template for template in TEMPLATES if "dynamic-wind" not in template]
TOKEN = re.compile(r"[EVXY{}]|[^EVXY{}]+")


def expression(chance, depth, scope, templates=TEMPLATES):
    if depth == 0 or chance.random() < 0.1:
        return str(chance.choice(scope if chance.random() < 0.6 else CONSTANTS))
    # Few names, so that they often shadow each other.
    fresh = dict(zip("XY", chance.sample(["x", "y", "z", "w"], 2), strict=True))
    visible, parts = scope, []
    template = chance.choice(templates)
    for token in TOKEN.findall(template):
        if token in "{}":
            visible = [*scope, *fresh.values()] if token == "{" else scope
        elif token == "E":
            parts.append(expression(chance, depth - 1, visible, templates if template in WINDLESS else WINDLESS))
        else:
            parts.append(chance.choice(visible) if token == "V" else fresh.get(token, token))
    return "".join(parts)


@pytest.mark.skipif(shutil.which("guile") is None, reason="guile is not installed")
@pytest.mark.parametrize("seed", range(3))
def test_random_programs(seed, tmp_path):
    chance = random.Random(seed)
    programs = [f"(report (lambda () (let ((x 2) (y -3)) {expression(chance, 4, ['x', 'y'])})))" for _ in range(100)]
    source = tmp_path / "programs.scm"
    source.write_text(PRELUDE + "\n".join(programs))
    guile = subprocess.run(["guile", "--no-auto-compile", source], capture_output=True, text=True, check=True)
    output = io.StringIO()
    strobe.Environment(limits=strobe.Limits(fuel=None), output=output).eval(source.read_text())
    for program, ours, theirs in zip(programs, output.getvalue().splitlines(), guile.stdout.splitlines(), strict=True):
        assert ours == theirs, program
