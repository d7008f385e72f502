"""A forged snapshot is refused, or else is safe to run, to resume and to save again."""

from contextlib import suppress
from functools import partial

from strobe import Environment, Limits, SnapshotError, StrobeError, Suspended
from strobe.logic import Knowledge
from strobe.snapshots import HEADER, digest
from tests.core.snapshots import test_fixtures as fixtures
from tests.hardening.fuzz.forgery import body_of, edited, some_edits, with_another_edit

LIMITS = Limits(fuel=50_000, memory=2 << 20, seconds=None)
GRANTS = {"host": lambda *arguments: 1}
PROGRAM = """
(define-record-type point (point x y) point? (x px set-x!) (y py))
(define-syntax swap! (syntax-rules () ((_ a b) (let ((t a)) (set! a b) (set! b t)))))
(define data (list (point 1/3 2+i) "text" #u8(1 2) 1.5 (expt 7 40) (alist->hash-table '((a . 1))) (make-parameter 1)))
(define (f n . rest)
  (define (even n) (if (= n 0) rest (odd (- n 1))))
  (define (odd n) (swap! n rest) (swap! n rest) (even (- n 1)))
  (let loop ((i 0) (r (the-environment))) (if (< i n) (loop (+ i 1) r) (lambda () (list (even 2) (eval 'n r))))))
(define g (f 2))
(define (h a) (do ((i 0 (+ i 1)) (sum a (+ sum (suspend i)))) ((= i 2) (or (pair? sum) sum))))
"""
CHANGES = """
(set-x! (car data) g) (hash-table-set! (list-ref data 5) 'b h) (string-set! (cadr data) 0 #\\n) (h (amb 1 2))
"""
USES = [
    "(write data)",
    "(g)",
    "((f 3 4))",
    "(* (px (point 1 2)) (py (car data)) (list-ref data 4))",
    "(let ((a 1) (b 2)) (swap! a b))",
    "(try-again)",
    "(h 1)",
]
CLAUSES = """
:- op(700, xfx, likes).
:- dynamic(stock/2).
ann likes tea.
X likes Y :- stock(Y, N), N > 1, \\+ X = bob.
stock(cake, 2). stock("pie", 1.5). stock(f(_), 0).
greeting --> [hello], ( [world] -> [] ; [] ).
"""
PROOFS = [
    "catch((retract(stock(K, _)), ann likes Y, ( _ is wait(K-Y) *-> fail ; true )), _, true)",
    "findall(X, (between(1, 3, N), clause(stock(_, X), true), \\+ (_ is wait(N), fail)), L), assertz(stock(L, 2))",
    "setup_call_cleanup(true, (member(X, [a, f(Y)]), Y is wait(X), Y > 1), true) ; asserta(stock(X, 3))",
    "T = f(a), freeze(X, _ is wait(X)), dif(X, Y), member(Y, [1, 2]), setarg(1, T, X), X = 2, var(T)",
    "Vs = [A, B, C], ins(Vs, ..(1, 3)), all_distinct(Vs), #\\/(#<(A * B, C ^ A), #=(abs(A) mod B, max(A, C))),"
    "circuit(Vs), element(A, Vs, _), tuples_in([[A, _]], [[2, 3], [3, 1]]), serialized(Vs, [1, 1, 1]),"
    "global_cardinality(Vs, [1-_, 2-_, 3-_]), constrain(p, Vs, true), _ is wait(0), label(Vs), fail",
]
GOALS = ["likes(_, _), fail", "phrase(greeting, _), fail", "listing(stock/2)", "retract(stock(_, _)), fail"]
GOALS += ["constrained(p, _Vs), copy_term(_Vs, _, _), label(_Vs), fail"]


def evaluate(source, environment):
    environment.eval(source)


def prove(goal, environment):
    Knowledge(environment).holds(goal)


def resume(environment):
    for _ in range(8):
        if not isinstance(environment.resume(1), Suspended):
            break


def save_again(environment):
    Environment.restore(environment.snapshot(), grants=GRANTS)


def scenes():
    """Each is a base, a fork that has changed since, and what may be done with that."""
    for program, turns, uses in [(PROGRAM, [CHANGES], USES), (fixtures.BASE, fixtures.TURNS, fixtures.ANSWERS)]:
        base = Environment()
        base["host"] = GRANTS["host"]
        base.eval(program)
        environment = base.fork()
        for turn in turns:
            environment.eval(turn)
        yield base, environment, [partial(evaluate, use) for use in uses]
    base = Environment()
    base.eval("(define (wait x) (suspend x))")
    Knowledge(base).consult(CLAUSES)
    for goal in PROOFS:
        environment = base.fork()
        assert isinstance(Knowledge(environment).first(goal), Suspended)
        yield base, environment, [partial(prove, goal) for goal in GOALS]


class Fuzzer:
    """A case is a scene, whether the snapshot is a difference, another header if it has one, and edits to its body."""

    def __init__(self, others=None):
        self.scenes = list(others or scenes())
        self.snapshots = [[fork.snapshot(), fork.snapshot(base=base)] for base, fork, _ in self.scenes]

    def make(self, chance):
        scene, is_difference = chance.randrange(len(self.scenes)), chance.random() < 0.5
        snapshot = self.snapshots[scene][is_difference]
        if chance.random() < 0.01:
            return scene, is_difference, chance.scrambled(snapshot[: HEADER.size]), {}
        return scene, is_difference, None, some_edits(body_of(snapshot), chance)

    def vary(self, case, chance):
        scene, is_difference, header, edits = case
        body = body_of(self.snapshots[scene][is_difference])
        return scene, is_difference, header and chance.scrambled(header), with_another_edit(body, edits, chance)

    def snapshot_of(self, case):
        scene, is_difference, header, edits = case
        snapshot = self.snapshots[scene][is_difference]
        data = (header or snapshot[: HEADER.size]) + edited(body_of(snapshot), edits)
        return data + digest(data)

    def attempt(self, case):
        scene, snapshot = case[0], self.snapshot_of(case)
        base, _, uses = self.scenes[scene]
        try:
            restored = Environment.restore(snapshot, base=base, grants=GRANTS, limits=LIMITS)
        except SnapshotError:
            return False
        for use in [save_again, resume, *uses]:
            try:
                use(restored.fork())
            except StrobeError as error:
                assert error.report()
        with suppress(StrobeError):
            resume(restored)
            save_again(restored)
        return True
