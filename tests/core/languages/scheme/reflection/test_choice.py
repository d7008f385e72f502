"""amb, its trail, try-again across turns, and constrain!."""

import itertools
import random

import pytest

from strobe import Environment, EvalError, Limits, OutOfFuel, Symbol

TRIPLES = """
(define (between low high) (if (> low high) (amb) (amb low (between (+ low 1) high))))
(define (triple)
  (let* ((a (between 1 13)) (b (between a 13)) (c (between b 13)))
    (require (= (+ (* a a) (* b b)) (* c c)))
    (list a b c)))
"""


def test_try_again_gives_each_answer_and_then_says_why_it_fails(env):
    env.eval(TRIPLES)
    assert [env.eval("(triple)"), env.eval("(try-again)"), env.eval("(try-again)")] == [
        [3, 4, 5],
        [5, 12, 13],
        [6, 8, 10],
    ]
    for _ in range(2):
        with pytest.raises(EvalError, match="no more choices"):
            env.eval("(try-again)")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("(all-solutions (list (amb 1 2) (one-of '(3 4))))", [[1, 3], [1, 4], [2, 3], [2, 4]]),
        ("(all-solutions (amb))", []),
        ("(all-solutions (let ((x (amb 1 2))) (all-solutions (* x (amb 1 10)))))", [[1, 10], [2, 20]]),
        ("(let ((x (amb 1 (car '()) 3))) x)", 1),
        ("(first-solution (let ((x (amb 1 2 3))) (require (> x 1)) x))", 2),
        ("(first-solution (amb) 0)", 0),
        ("(all-solutions (first-solution (amb 1 2)))", [1]),
        ("(define x (amb 1 2 3)) (require (> x 2)) x", 3),
        ("(let ((n 0)) (guard (e (#t n)) (set! n (amb 1 2)) (require #f)))", 0),
        ("(all-solutions (guard (e (#t (- e))) (raise (amb 1 2))))", [-1, -2]),
        (
            "(define p (make-parameter 0)) (all-solutions (parameterize ((p (amb 1 2))) (amb (p) (* 10 (p)))))",
            [1, 10, 2, 20],
        ),
    ],
)
def test_searches(env, source, expected):
    assert env.eval(source) == expected


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize(
    ("made", "change", "look"),
    [
        ("0", "(set! it (+ it 1))", "it"),
        ("(let ((n 0)) (lambda (d) (set! n (+ n d)) n))", "(it 1)", "(it 0)"),
        ("(list 0)", "(set-car! it (+ (car it) 1))", "(car it)"),
        ("(list 0)", "(set-cdr! it (cons 0 (cdr it)))", "(length (cdr it))"),
        ("(make-vector 40 0)", "(vector-fill! it (+ (vector-ref it 39) 1))", "(vector-ref it 39)"),
        ("(bytevector 0)", "(bytevector-u8-set! it 0 (+ (bytevector-u8-ref it 0) 1))", "(bytevector-u8-ref it 0)"),
        ('(string-copy "0")', "(string-copy! it 0 (number->string (+ (string->number it) 1)))", "(string->number it)"),
        ("(make-hash-table)", "(hash-table-set! it (hash-table-size it) 0)", "(hash-table-size it)"),
        ("(make-cell 0)", "(set-cell! it (+ (cell-value it) 1))", "(cell-value it)"),
        ("0", "(bump)", "it"),
    ],
)
def test_backtracking_undoes_every_kind_of_assignment(env, committed, made, change, look):
    env["bump"] = lambda: env.eval("(set! it (+ it 1))")
    setup = f"(define-record-type cell (make-cell v) cell? (v cell-value set-cell!)) (define it {made})"
    search = f"(let ((x (amb 1 2 3))) {change} (require (= x 3)) {look})"
    if committed:
        env.eval(setup)
    assert env.eval(search if committed else setup + search) == 1


def test_backtracking_never_undoes_a_committed_turn(env):
    env.eval("(define seen '())")
    env.eval("(let ((x (amb 1 2 3))) (set! seen (cons x seen)) (require (odd? x)))")
    env.eval("(set! seen (cons 'between seen))")
    env.eval("(try-again)")
    assert env["seen"] == [3, Symbol("between"), 1]


def test_try_again_answers_its_own_caller(env):
    env.eval("(* 10 (amb 1 2 3))")
    assert env.eval("(let* ((a (try-again)) (b (try-again))) (list a b))") == [20, 30]
    assert env.eval("(guard (e (#t 0)) (try-again))") == 0


def test_a_search_that_runs_out_fails_where_try_again_was_called(env):
    env.eval("(let ((x (amb 1 2))) (require (= x 1)))")
    assert env.eval("(guard (e (#t 7)) (try-again))") == 7


def test_evaluate_content_leaves_out_what_its_caller_did(env):
    assert env.eval("(list 0 (evaluate-content '(amb 1 2)))") == [0, 1]
    assert env.eval("(try-again)") == 2


def test_the_pending_choice_forks_and_is_replaced(env):
    env.eval("(amb 1 2 3)")
    fork = env.fork()
    env.eval("(all-solutions (amb 8 9))")
    assert [fork.eval("(try-again)"), fork.eval("(try-again)"), env.eval("(try-again)")] == [2, 3, 2]
    with pytest.raises(EvalError, match="no more choices"):
        env.eval("(require #f)")
    env.eval("(amb 7)")
    with pytest.raises(EvalError, match="no more choices"):
        env.eval("(try-again)")


def test_an_endless_search_runs_out_of_fuel(env):
    with pytest.raises(OutOfFuel):
        env.eval("(define (from n) (amb n (from (+ n 1)))) (require (< (from 0) 0))", limits=Limits(fuel=50_000))


@pytest.mark.parametrize("seed", range(10))
def test_solutions_match_a_filtered_product(env, seed):
    chance = random.Random(seed)
    domains = [chance.sample(range(9), chance.randint(0, 4)) for _ in range(3)]
    env.eval("""(define (solve domains)
                  (let ((sum 0))
                    (all-solutions
                      (let ((chosen (map (lambda (d) (let ((x (one-of d))) (set! sum (+ sum x)) x)) domains)))
                        (require (even? sum))
                        chosen))))""")
    assert sorted(env.call("solve", domains)) == sorted(list(c) for c in itertools.product(*domains) if sum(c) % 2 == 0)


def test_constrain_changes_the_procedure_itself_in_one_environment(env):
    env.eval("""(define (pick) (let ((a (amb 1 2 3))) (let ((b (one-of '(4 5)))) (let ((sum (+ a b))) (list a b)))))
                (define alias pick)""")
    sibling = env.fork()
    env.eval("(pick)")
    env.eval("(constrain! pick '(require (> a 1)))")
    with pytest.raises(EvalError, match="no more choices"):
        env.eval("(try-again)")
    env.eval("(constrain! alias '(require (odd? b)))")
    assert env.eval("(all-solutions (alias))") == [[2, 5], [3, 5]]
    assert env.eval("(map car (cddr (caddr (caddr (procedure-source pick)))))") == [
        *map(Symbol, ["require"] * 2 + ["let"])
    ]
    assert (env.fork().eval("(pick)"), sibling.eval("(pick)")) == ([2, 5], [1, 4])


def test_constrain_sees_choices_made_by_helpers_and_captured_variables(env):
    env.eval(TRIPLES)
    env.eval("(define pick (let ((top 5)) (define (self n) (let ((x (between n top))) (if (= n 0) (self 1) x))) self))")
    env.eval("(constrain! pick '(require (> (* 2 x) top)))")
    assert env.eval("(pick 0)") == 3


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("(constrain! map '(require #t))", "a procedure that the program wrote"),
        ("(constrain! (let ((hidden 1)) (lambda () (amb 1))) '(require hidden))", "out of reach: hidden"),
        ("(constrain! (let ((n 1)) (lambda () n)) '(set! n 2))", "out of reach: n"),
        ("(let loop ((i 0)) (if (= i 0) (loop 1) (constrain! (lambda () i) '(loop 0))))", "out of reach: loop"),
        ("(one-of 5)", "one-of: expected a list"),
    ],
)
def test_refusals(env, source, problem):
    with pytest.raises(EvalError, match=problem):
        env.eval(source)


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("(alist->hash-table (list (cons 0 (amb 1 2))))", [{0: 1}, {0: 2}]),
        ("(let ((v (vector 0))) (vector-set! v 0 (amb 1 2)) (list v v))", [[(1,), (1,)], [(2,), (2,)]]),
        ("(begin (hash-table-set! table board (amb 1 2)) (vector-set! board 0 7) table)", [{(7,): 1}, {(7,): 2}]),
        (
            '(let ((s (string-copy "a"))) (string-set! s 0 (amb #\\b #\\c)) (append! (list s) \'(3)))',
            [["b", 3], ["c", 3]],
        ),
    ],
)
def test_all_solutions_keeps_each_as_it_was_found(env, search, expected):
    env.eval("(define board (vector 0)) (define table (make-hash-table))")
    assert env.eval(f"(all-solutions {search})") == expected
    assert env.eval("(list board table)") == [(0,), {}]


def test_all_solutions_copies_only_what_backtracking_changes(env):
    env.eval(
        """(define train (list 1))
           (define found (all-solutions (let ((n 0)) (set! n (amb 1 2)) (cons train (lambda () n)))))"""
    )
    assert env.eval("(map (lambda (each) (and (eq? (car each) train) ((cdr each)))) found)") == [1, 2]


def test_a_search_after_a_finished_one_fails_in_its_own_place(env):
    assert env.eval("(define a (amb 1)) (list a (guard (e (#t 2)) (require (> (amb 1 2) 5))))") == [1, 2]


def test_escaping_from_all_solutions_leaves_the_pending_choice(env):
    env.eval("(amb 1 2 3)")
    env.eval("(call/cc (lambda (k) (all-solutions (k (amb 7 8)))))")
    assert env.eval("(try-again)") == 2


@pytest.mark.heavy("a write is trailed if a collection has moved its object")
def test_a_loop_after_a_choice_runs_in_constant_space():
    source = "(define n 0) (amb 1 2) (do ((i 0 (+ i 1))) ((= i 300000) n) (set! n (+ n 1)) (set-car! (list 0) i))"
    assert Environment(Limits(memory=1 << 20)).eval(source) == 300_000


@pytest.mark.parametrize("committed", [False, True])
def test_backtracking_puts_a_deleted_key_back_in_its_place(env, committed):
    setup = "(define table (make-hash-table)) (for-each (lambda (n) (hash-table-set! table n n)) (iota 4))"
    search = "(all-solutions (let ((n (amb 0 2))) (hash-table-delete! table n) (hash-table-set! table n 'again)))"
    if committed:
        env.eval(setup)
    env.eval(search if committed else setup + search)
    assert list(env["table"].items()) == [(n, n) for n in range(4)]
