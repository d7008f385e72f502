"""Forks share nothing observable and failed turns leave no trace, for every kind of thing that can change."""

from typing import NamedTuple

import pytest

import strobe


class Mutable(NamedTuple):
    """`read` gives 0 after `setup`, and n after `write` with n in place of N."""

    setup: str
    write: str
    read: str


PUT_IN_TABLE = "(hash-table-set! x key N)", "(hash-table-ref/default x key 0)"
MUTABLES = {
    "global": Mutable("(define x 0)", "(set! x N)", "x"),
    "redefined global": Mutable("(define x 0) (define (get) x)", "(define x N)", "(get)"),
    "global set by an inherited procedure": Mutable("(define x 0) (define (put! n) (set! x n))", "(put! N)", "x"),
    "procedure": Mutable("(define (x) 0) (define (get) (x))", "(define (x) N)", "(get)"),
    "standard procedure": Mutable("(define (get) (length '()))", "(define (length items) N)", "(get)"),
    "captured variable": Mutable(
        "(define-values (get put!) (let ((x 0)) (values (lambda () x) (lambda (n) (set! x n)))))", "(put! N)", "(get)"
    ),
    "car": Mutable("(define x (list 0))", "(set-car! x N)", "(car x)"),
    "cdr": Mutable("(define x (list 0))", "(set-cdr! x (list N))", "(apply + x)"),
    "list item": Mutable("(define x (make-list 50 0))", "(list-set! x 40 N)", "(list-ref (reverse x) 9)"),
    "association": Mutable("(define x (list (cons 'a 0)))", "(set-cdr! (assq 'a x) N)", "(cdr (assoc 'a x))"),
    "vector": Mutable("(define x (vector 0))", "(vector-set! x 0 N)", "(vector-ref x 0)"),
    "large vector": Mutable("(define x (make-vector 5000 0))", "(vector-set! x 4999 N)", "(apply + (vector->list x))"),
    "filled vector": Mutable(
        "(define x (make-vector 99 0))", "(vector-fill! x N 9)", "(vector-ref (vector-copy x) 70)"
    ),
    "copied-into vector": Mutable(
        "(define x (make-vector 99 0))",
        "(vector-copy! x 10 (make-vector 40 N))",
        "(vector-ref (vector-append x x) 140)",
    ),
    "string": Mutable("(define x (make-string 1 #\\0))", "(string-set! x 0 #\\N)", "(string->number x)"),
    "filled string": Mutable(
        "(define x (make-string 200 #\\0))", "(string-fill! x #\\N 30)", "(string->number (substring x 150 151))"
    ),
    "copied-into string": Mutable(
        "(define x (make-string 99 #\\0))", '(string-copy! x 97 "0N")', '(string->number (string-append "0" x))'
    ),
    "bytevector": Mutable(
        "(define x (make-bytevector 999 0))", "(bytevector-u8-set! x 998 N)", "(bytevector-u8-ref x 998)"
    ),
    "copied-into bytevector": Mutable(
        "(define x (make-bytevector 999 0))",
        "(bytevector-copy! x 100 (make-bytevector 300 N))",
        "(bytevector-u8-ref (bytevector-copy x 200) 0)",
    ),
    "record": Mutable(
        "(define-record-type box (box value) box? (value unbox put!)) (define x (box 0))", "(put! x N)", "(unbox x)"
    ),
    "hash table": Mutable('(define x (make-hash-table)) (define key "k")', *PUT_IN_TABLE),
    "identity table": Mutable("(define x (make-hash-table eq?)) (define key (list 1))", *PUT_IN_TABLE),
    "table with its own equivalence": Mutable(
        '(define x (make-hash-table string-ci=?)) (define key "k")', *PUT_IN_TABLE
    ),
    "deletion from a table": Mutable(
        "(define x (make-hash-table)) (do ((i 0 (+ i 1))) ((= i 100)) (hash-table-set! x i i))",
        "(do ((i 0 (+ i 1))) ((= i N)) (hash-table-delete! x i))",
        "(- 100 (hash-table-size x))",
    ),
    "value of a parameter": Mutable("(define x (make-parameter (list 0)))", "(set-car! (x) N)", "(car (x))"),
    "macro": Mutable(
        "(define-syntax x (syntax-rules () ((_) 0)))", "(define-syntax x (syntax-rules () ((_) N)))", "(x)"
    ),
    "input port": Mutable(
        '(define x (open-input-string "0123456789"))',
        "(do () ((char=? (peek-char x) #\\N)) (read-char x))",
        "(digit-value (peek-char x))",
    ),
    "output port": Mutable(
        "(define x (open-output-string)) (write 0 x)",
        "(write N x)",
        "(modulo (string->number (get-output-string x)) 10)",
    ),
    "variable of a continuation": Mutable(
        """(define x (call/cc (lambda (return)
                       (let* ((kept 0) (request (call/cc return)))
                         (if (cdr request) (set! kept (cdr request)))
                         ((car request) kept)))))
           (define (resume n) (call/cc (lambda (k) (x (cons k n)))))""",
        "(resume N)",
        "(resume #f)",
    ),
}


@pytest.fixture(params=MUTABLES)
def mutable(request, env, collector):
    thing = MUTABLES[request.param]
    env.eval(thing.setup)
    return thing


def writing(mutable, digit):
    return mutable.write.replace("N", str(digit))


def test_writes_show_only_where_they_were_made(env, mutable):
    untouched, child, sibling = env.fork(), env.fork(), env.fork()
    child.eval(writing(mutable, 1))
    heir, changed_heir = child.fork(), child.fork()
    for digit, writer in [(2, sibling), (3, env), (4, changed_heir), (5, child)]:
        assert writer.eval(f"{writing(mutable, digit)} {mutable.read}") == digit
    family = [untouched, heir, sibling, env, changed_heir, child]
    assert [member.eval(mutable.read) for member in family] == [0, 1, 2, 3, 4, 5]


def test_a_failed_turn_leaves_no_trace(env, mutable):
    for before in (0, 1):
        with pytest.raises(strobe.EvalError, match="abandoned"):
            env.eval(f'{writing(mutable, 5)} (error "abandoned")')
        assert env.eval(mutable.read) == before
        env.eval(writing(mutable, 1))


def test_a_promise_is_forced_separately_on_each_side(env):
    env.eval("(define n 0) (define promise (delay (begin (set! n (+ n 1)) n)))")
    child = env.fork()
    with pytest.raises(strobe.EvalError):
        env.eval("(set! n 50) (force promise) (car '())")
    assert child.eval("(set! n 10) (force promise)") == 11
    assert env.eval("(force promise)") == 1
    assert child.eval("(force promise)") == 11


def test_a_failed_turn_leaves_no_parameter_handler_or_wind_behind(env):
    env.eval("(define p (make-parameter 0)) (define exits 0)")
    with pytest.raises(strobe.OutOfFuel):
        env.eval(
            """(parameterize ((p 1))
                 (with-exception-handler (lambda (e) 'handled)
                   (lambda () (dynamic-wind list (lambda () (let loop () (loop))) (lambda () (set! exits 1))))))""",
            limits=strobe.Limits(fuel=100_000),
        )
    assert env.eval("(list (call/cc (lambda (k) (k (p)))) exits)") == [0, 0]
    with pytest.raises(strobe.EvalError):
        env.eval("(raise-continuable 'unhandled)")


def test_an_error_that_the_guest_catches_undoes_nothing(env):
    assert env.eval("(define n 0) (guard (e (#t n)) (set! n 1) (car '()))") == 1
    assert env["n"] == 1


def test_identities_survive_forks_writes_and_collections(env):
    env.eval("""
        (define things (list (list 1) (vector 1) (string #\\a) (bytevector 1) (lambda () 1) (make-hash-table)))
        (define aliases (list->vector things))
        (define places (make-hash-table eq?))
        (for-each (lambda (thing n) (hash-table-set! places thing n)) things '(0 1 2 3 4 5))""")
    for generation in range(100):
        env = env.fork()
        env.eval(f"(set-car! (car things) {generation}) (define ballast (make-vector {10 * generation} 0))")
        assert env.eval("(map eq? things (vector->list aliases))") == [True] * 6
        assert env.eval("(map (lambda (thing) (hash-table-ref places thing)) things)") == list(range(6))


def test_python_reads_the_writes_of_the_environment_that_it_asks(env):
    env["all"] = [[0], (0,), "0", b"\0", {"k": 0}]
    child = env.fork()
    child.eval("""
        (apply (lambda (pair vector string bytes table)
                 (set-car! pair 1) (vector-set! vector 0 1) (string-set! string 0 #\\1)
                 (bytevector-u8-set! bytes 0 1) (hash-table-set! table "k" 1))
               all)""")
    assert child["all"] == [[1], (1,), "1", b"\1", {"k": 1}]
    assert env["all"] == [[0], (0,), "0", b"\0", {"k": 0}]


def test_every_generation_of_a_long_line_keeps_its_own_state(env):
    env.eval("(define seen (make-vector 300 #f))")
    line = []
    for generation in range(300):
        env = env.fork()
        env.eval(f"(vector-set! seen {generation} #t) (define name-{generation} {generation})")
        line.append(env)
    for generation, member in enumerate(line):
        assert member["seen"] == (True,) * (generation + 1) + (False,) * (299 - generation)
        assert member[f"name-{generation // 2}"] == generation // 2
        assert f"name-{generation + 1}" not in member
