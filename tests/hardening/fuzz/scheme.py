"""A damaged program gives a value or a StrobeError, and leaves its environment sound and fit to be saved."""

import re
from contextlib import suppress
from pathlib import Path

from strobe import Environment, LimitError, Limits, ReadError, StrobeError
from tests.hardening.fuzz.mangling import mangled, varied

TESTS = Path(__file__).parents[2]
LIMITS = Limits(fuel=100_000, memory=2 << 20)
PROGRAMS = [
    (TESTS / "core/heap/model.scm").read_text(encoding="utf-8") + "(resume (make-job (make-table 3 1)) 2)",
    "(define-syntax m (syntax-rules (in) ((_ (a b ...) ... in #(c) . d) '((b ... a) ... c d (... ...))))) "
    "(m (1 2) in #(3))",
    "(let*-values (((a . b) (values 1 2)) (c (values))) (define-values (d) a) `(,a ,@b #(,c) `(,,d)))",
    "(guard (e ((assq 'a e) => cdr) (else e)) (dynamic-wind list (lambda () (raise '((a . 1)))) list))",
    "((case-lambda ((x) x) ((x . y) (do ((i 0 (+ i 1))) ((= i 2) y) (case i ((0) => list) (else 1))))) 1 2)",
    "(letrec* ((f (lambda (x) (when x (g)))) (g list)) (let-syntax ((h (syntax-rules () ((_) f)))) ((h) 1)))",
    "(define p (make-parameter 1 -)) (parameterize ((p 2)) (let loop ((n (p))) (cond ((< n 0) (loop 1)) (n))))",
    """'(#0=(1 . #0#) #u8(1) #;x #\\x41 "a\\x41;" |b c| #e1.5 #x-F/2 1e3+2i)""",
    "(define (f) (let ((x (amb 1 2 3))) (* x (suspend x)))) (constrain! f '(require (odd? x))) (list 1.5 (f))",
    "(define r (reifier (e r k) (evaluate (car e) r k))) (let ((x 1)) (r (set! x 2)) (eval 'x (the-environment)))",
    "(define e (fork-environment)) (eval '(define (f x) (+ x 1)) e) (procedure-source (eval 'f e))",
]
WORDS = r"""
    . ... _ () ( ) ' ` , ,@ #; #| |# #( #u8( #0= #0# #0=(#0#) #1=(x . #1#) #\ #\x #\x110000 "\x41;" " | #e #i #x #b / e
    i + - @ 0 1 -1 1/0 -0.0 1e400 #e1e400 +inf.0 +nan.0 1@2 2305843009213693951 -2305843009213693952 9223372036854775808
    #t #f #!fold-case else => lambda define define-syntax define-values let letrec begin set! quote if and or do apply
    call/cc values (values) (call/cc list) (suspend 1) (amb 1 2) (amb) (the-environment) (make-vector 2000 1)
"""
FRAGMENTS = [*re.findall(r"\S*\([^\s()][^()]*\)|\S+", WORDS), " "]


def paragraphs():
    for path in sorted((TESTS / "core/languages/scheme/examples").glob("*.scm")):
        text = re.sub(r" *;[;=!].*", "", path.read_text(encoding="utf-8"))
        for paragraph in filter(str.strip, text.split("\n\n")):
            forms = re.split(r"\n(?=\S)", paragraph.strip())
            for place, form in enumerate(forms):
                yield [earlier for earlier in forms[:place] if earlier.startswith(("(define", "(import"))] + [form]


class Fuzzer:
    def __init__(self):
        self.base = Environment(limits=LIMITS)
        self.base.eval("(define witness (let ((kept (list 1 2.5))) (lambda () kept)))")
        self.examples = ["\n".join(forms) for forms in paragraphs()]

    def make(self, chance):
        program = chance.choice(self.examples if chance.random() < 0.7 else PROGRAMS)
        return mangled(program, chance, FRAGMENTS, self.examples)

    def vary(self, source, chance):
        return varied(source, chance, FRAGMENTS, self.examples)

    def attempt(self, source):
        environment = self.base.fork()
        witness = environment["witness"]
        try:
            environment.eval(source)
        except StrobeError as error:
            assert error.report() and (not isinstance(error, ReadError) or error.line >= 1)
            return not isinstance(error, ReadError)
        finally:
            assert witness() == [1, 2.5]
        snapshot = environment.snapshot(base=self.base)
        with suppress(LimitError):
            restored = Environment.restore(snapshot, base=self.base)
            with suppress(StrobeError):
                restored.resume(1)
        return True
