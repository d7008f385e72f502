"""Every kind of state comes back, whether the base or the conversation made it."""

import copy
import io
import pickle

import pytest

from strobe import Environment, EvalError, Limits, OutOfMemory, SnapshotError

# What makes it, what changes it, and an expression whose written value shows it.
STATES = {
    "numbers": (
        "(define x (list 0 -1 (expt 2 61) (- (expt 2 61)) (- (expt 7 90)) -2/3 1e300 -0.0 +nan.0 1+2i 1.5-.5i))",
        "(set-car! x (expt 3 50))",
        "x",
    ),
    "text": (
        r"(define x (list (make-string 70 #\é) #\x1F686 (quote |a b|) (make-bytevector 300 255) (eof-object)))",
        r"(string-set! (car x) 69 #\z) (bytevector-u8-set! (cadddr x) 299 1)",
        "x",
    ),
    "sharing": ("(define a (list 1)) (define x (vector a a))", "(define b (cons a x))", "(set-car! a 5) (list b x)"),
    "cycles": ("(define x (make-vector 40 0))", "(vector-set! x 33 x)", "x"),
    "closures": (
        "(define x (let ((n 0)) (cons (lambda () (set! n (+ n 1)) n) (lambda () n))))",
        "((car x))",
        "((car x)) (list ((cdr x)) (procedure-source (cdr x)))",
    ),
    "recursion": (
        "(define (make k) (define (e? n) (or (= n k) (o? (- n 1)))) (define (o? n) (and (> n k) (e? (- n 1)))) e?)",
        "(define x (make 1)) (define y (let self ((n 0)) (lambda () self)))",
        "(list (x 7) (x 8) (procedure? ((y) 1)))",
    ),
    "records": (
        "(define-record-type point (point y) point? (x px set-x!) (y py)) (define x (point 2))",
        "(set-x! x (point 3))",
        "(list x (point? x) (py (px x)) (point? (point 1)))",
    ),
    "tables": (
        """(define key (list 1)) (define x (make-hash-table eq?)) (define y (make-hash-table string-ci=?))
           (for-each (lambda (k) (hash-table-set! x k 0)) (cons* key car (iota 60)))""",
        """(hash-table-delete! x 3) (hash-table-delete! x 4) (hash-table-set! x 3 'back) (hash-table-set! x 5 x)
           (hash-table-set! x (list 1) 1) (hash-table-set! y "Ab" 1)""",
        '(list x (hash-table-ref x key) (hash-table-ref x car) (hash-table-ref y "aB"))',
    ),
    "macros": (
        """(define-syntax maker
             (syntax-rules ()
               ((_ name) (begin (define hidden 1)
                                (define-syntax name (syntax-rules () ((_ e) (let ((t hidden)) `#(,t ,e t)))))))))""",
        "(maker m) (define my-if 0) (define-syntax my-if if)",
        "(maker n) (let ((t 5) (hidden 6)) (my-if #t (list (m t) (n hidden))))",
    ),
    "library values": (
        """(define p (make-parameter 1 -)) (define f (case-lambda ((a) 1) (rest 2))) (define d (delay (list 1)))
           (define s (stream-map + (stream-from 0) (stream-from 0))) (define o (open-output-string))
           (define c (guard (e (#t e)) (error "no" 1 2))) (define v (list (values 1 2)))""",
        "(define first (force d)) (stream-ref s 3) (write 'x o)",
        """(write 'y o) (list (parameterize ((p 2)) (p)) (f 0) (f) (eq? first (force d)) (stream-ref s 9)
                              (get-output-string o) (error-object-irritants c) v)""",
    ),
    "redefinition": ("(define (f x) (+ (car x) 1))", "(define (car x) 10)", "(list (f 0) (map - '(1)))"),
    "history": ("(define x 1)", "(set! x (list x))", "(environment-history (interaction-environment) 'x)"),
    "libraries": (
        "(define-library (a) (export n up) (import (scheme base)) (begin (define n 0) (define (up) (set! n (+ n 1)))))",
        "(import (a)) (up)",
        "(up) (import (prefix (a) a:)) (list n a:n)",
    ),
    "choice": (
        "(define (f) (let* ((a (amb 1 2 3)) (b (one-of '(4 5)))) (list a b)))",
        "(constrain! f '(require (odd? (+ a b)))) (f)",
        "(list (try-again) (try-again) (all-solutions (f)))",
    ),
    "reflection": (
        "(define here (reifier (e r k) r)) (define r (let ((n 1)) (here)))",
        """(eval '(set! n 2) r) (define f (eval '(lambda () n) r))
           (set! evaluate (let ((old evaluate)) (lambda (e r k) (if (eq? e 'magic) (k 7) (old e r k)))))
           (define (g y) (+ y magic))""",
        "(eval '(set! n (+ n 1)) r) (list (f) (g 1) magic)",
    ),
    "forks": (
        "(define x (vector 1)) (define e (fork-environment))",
        "(eval '(vector-set! x 0 2) e) (define f (fork-environment)) (vector-set! x 0 3)",
        "(list x (eval 'x e) (eval 'x f) (eval '(eval 'x e) f))",
    ),
    "generators": (
        """(define (walker tree)
             (define return #f)
             (define (resume _) (for-each (lambda (x) (call/cc (lambda (k) (set! resume k) (return x)))) tree))
             (lambda () (call/cc (lambda (k) (set! return k) (resume #f)))))
           (define next (walker '(1 2 3 4))) (next)""",
        "(next)",
        "(let* ((a (next)) (b (next))) (list a b))",
    ),
}


def shown(environment, look):
    return environment.eval(
        f"(let ((port (open-output-string))) (write (eval '(begin {look})) port) (get-output-string port))"
    )


@pytest.mark.parametrize("made_by_base", [False, True])
@pytest.mark.parametrize("state", STATES)
def test_it_comes_back(travel, state, made_by_base):
    make, change, look = STATES[state]
    base = Environment()
    base.eval(make if made_by_base else "0")
    environment = base.fork()
    environment.eval("0" if made_by_base else make)
    environment.eval(change)
    twice = travel(travel(environment, base), base)
    assert shown(travel(environment, base), look) == shown(twice, look) == shown(environment, look)


@pytest.mark.parametrize("state", STATES)
def test_equal_states_give_equal_bytes(state):
    first, second = Environment(), Environment()
    for environment in (first, second):
        environment.eval(" ".join(STATES[state][:2]))
    snapshot = first.snapshot()
    assert snapshot[50:-16] == second.snapshot()[50:-16] == copy.deepcopy(first).snapshot()[50:-16]


def test_a_difference_is_small_however_large_its_base():
    base = Environment()
    base["table"], base["row"] = {n: n for n in range(20_000)}, tuple(range(20_000))
    environment = base.fork()
    environment.eval("(hash-table-set! table 5 0) (hash-table-delete! table 6) (vector-set! row 7 table)")
    assert len(environment.snapshot(base=base)) < 150


def test_any_environment_can_be_a_base(travel):
    base, stranger = Environment(), Environment()
    base.eval("(define x (vector 1)) (define car 0)")
    earlier = base.fork()
    base.eval("(vector-set! x 0 2) (define later 1)")
    assert (travel(earlier, base)["x"], "later" in travel(earlier, base)) == ((1,), False)
    assert travel(stranger, base).eval("(car '(3))") == 3


def test_a_wrong_base_is_refused():
    base = Environment()
    base.eval("(define (f) 1)")
    snapshot = base.fork().snapshot(base=base)
    base.eval("f")
    assert Environment.restore(snapshot, base=base).call("f") == 1
    base["x"] = 1
    for wrong in (base, Environment(), None):
        with pytest.raises(SnapshotError, match="base"):
            Environment.restore(snapshot, base=wrong)


def test_host_functions_are_granted_again_by_name(travel):
    base = Environment()
    base["lookup"] = lambda: 1
    environment = base.fork()
    environment["own"] = lambda: 2
    environment.eval("(define both (list lookup own))")
    restored = travel(environment, base, {"lookup": lambda: 1, "own": lambda: 20})
    assert restored.eval("(map (lambda (f) (f)) both)") == [1, 20]
    ungranted = travel(environment, base)
    with pytest.raises(EvalError, match=r"own: .*not granted"):
        ungranted.call("own")
    assert travel(ungranted, base, {"own": lambda: 3}).call("own") == 3


def test_a_host_function_that_the_base_lacks_can_be_granted_later():
    base = Environment()
    base["lookup"] = lambda: 1
    base.eval("(define same lookup)")
    difference, bare = base.fork().snapshot(base=base), Environment.restore(base.snapshot())
    restored = Environment.restore(difference, base=bare, grants={"lookup": lambda: 2})
    assert restored.eval("(list (lookup) (same))") == [2, 2]
    with pytest.raises(EvalError, match="not granted"):
        bare.call("same")
    bare["lookup"] = lambda: 3
    assert bare.call("same") == 3


@pytest.mark.parametrize(
    "holder",
    [
        "(lambda () x)",
        "(begin (set! x x) (lambda () x))",
        "(make-parameter x)",
        "(delay x)",
        '(guard (e (#t e)) (error "no" x))',
        "(car (list (call/cc values) x))",
    ],
)
def test_history_that_holds_a_python_object_is_left_out(holder):
    environment = Environment()
    environment["connect"] = object
    for value in ("1", f"(let ((x (connect))) {holder})", "2"):
        environment.eval(f"(define held {value})")
    assert Environment.restore(environment.snapshot()).history("held") == [1, 2]


@pytest.mark.parametrize("value", [object(), [1, {"deep": object()}], [lambda: 1]])
def test_a_python_object_is_an_error_that_names_its_binding(value):
    environment = Environment()
    environment["fine"], environment["connection"] = 1, value
    with pytest.raises(SnapshotError, match="cannot save connection"):
        environment.snapshot()
    environment["connection"] = 0
    assert Environment.restore(environment.snapshot())["connection"] == 0


def test_limits_output_and_the_charge_for_memory():
    base = Environment(output=io.StringIO())
    base.eval("(define large (make-vector 200000 0))")
    environment = base.fork(limits=Limits(fuel=None, memory=1 << 20, seconds=9))
    snapshot, output = environment.snapshot(), io.StringIO()
    restored = Environment.restore(snapshot)
    assert restored.limits == environment.limits
    assert restored.eval("(display 1) (define small (vector-length large)) small") == 200_000
    with pytest.raises(OutOfMemory):
        restored.eval("(define more (vector-copy large))")
    restored = Environment.restore(snapshot, limits=Limits(fuel=5000), output=output)
    restored.eval("(display 2)")
    assert (restored.limits.fuel, restored.limits.seconds, output.getvalue()) == (5000, 9, "2")


def test_pickle_and_copy():
    environment = Environment()
    environment["host"] = lambda: 4
    environment.eval("(define v (vector 1))")
    copies = [pickle.loads(pickle.dumps(environment)), copy.deepcopy(environment), copy.copy(environment)]
    environment.eval("(vector-set! v 0 2)")
    assert [each["v"] for each in copies] == [(1,)] * 3
    assert copies[1].call("host") == 4


def test_an_error_in_restored_code_has_its_place():
    environment = Environment()
    environment.eval("(define (f x)\n  (car x))", file="f.scm")
    with pytest.raises(EvalError, match=r"in f, f\.scm:2:3"):
        Environment.restore(environment.snapshot()).call("f", 1)


def test_long_and_deep_data_and_long_conditionals():
    environment = Environment()
    clauses = " ".join(f"((= x {n}) {n})" for n in range(3000))
    environment.eval(f"(define deep (fold list '() (iota 50000))) (define (f x) (cond {clauses}))")
    assert Environment.restore(environment.snapshot()).eval("(list (car deep) (f 2999))") == [49_999, 2999]


def test_forks_that_hold_each_other_are_saved_once():
    environment = Environment()
    for number in range(40):
        environment.eval(f"(define n {number}) (define e (fork-environment))")
    assert Environment.restore(environment.snapshot()).eval("(eval '(eval 'n e) e)") == 38
