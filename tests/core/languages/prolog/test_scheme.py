"""Scheme calls Prolog, and Prolog calls Scheme."""

import asyncio

import pytest

import strobe
from strobe import EvalError, Pair, Suspended, Symbol
from strobe.logic import Term


@pytest.fixture
def env(kb):
    kb.environment.eval('(prolog-consult "size(a, 1). size(b, 2). size(c, 3).")')
    return kb.environment


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('(prolog-holds? "size(a, 1)")', "#t"),
        ('(prolog-holds? "size(a, N)" \'((N . 2)))', "#f"),
        ('(prolog-first "size(X, N), N > 1")', "((X . b) (N . 2))"),
        ('(prolog-first "size(a, 1)")', "()"),
        ('(prolog-first "size(d, _)")', "#f"),
        ('(prolog-first "size(X, N)" (prolog-first "N is 1 + 2"))', "((X . c))"),
        ("(prolog-all (term 'size (logic-variable 'x) (logic-variable '_)))", "(((x . a)) ((x . b)) ((x . c)))"),
        ('(prolog-all "size(d, _)")', "()"),
        ('(stream->list 2 (prolog-solutions "between(1, inf, X)"))', "(((X . 1)) ((X . 2)))"),
        ('(stream-length (prolog-solutions "size(_, _)"))', "3"),
        ('(term-arguments (cdar (prolog-first "X = f(1, [a])")))', "(1 (a))"),
        ('(prolog-first "scheme_call(map, [F, [1, 2]], X)" `((F . ,-)))', "((X -1 -2))"),
        ('(prolog-first "scheme_call(F, [false], X)" `((F . ,not)))', "((X . true))"),
        ("(with-output-to-string (lambda () (prolog-holds? \"write(f('A'))\")))", '"f(A)"'),
    ],
)
def test_queries(env, expression, expected):
    assert env.eval(expression) == env.eval(f"'{expected}")


def test_a_procedure_is_a_predicate_and_can_query_in_turn(env, kb):
    env.eval("""(define (big size) (> size 1))
                (define (size_of name) (cdar (prolog-first "size(X, N)" `((X . ,name)))))""")
    assert [each["N"] for each in kb.solutions("size(_X, _S), big(_S), N is size_of(_X)")] == [2, 3]


def test_the_two_languages_recurse_through_each_other_deeply(env, kb):
    env.eval('(define (depth n) (if (= n 0) 0 (cdar (prolog-first "D is 1 + depth(N - 1)" `((N . ,n))))))')
    assert kb.first("X is depth(3000)") == {"X": 3000}


def test_a_program_cannot_reach_the_library_s_private_names(kb):
    for goal in ("scheme_call('%query', [true], _)", "'$scheme'('%query', [true], _)", "_ is '%turn'"):
        with pytest.raises(EvalError, match=r"unbound variable|unknown procedure|is not a function"):
            kb.holds(goal)


def test_scheme_catches_what_prolog_throws(env):
    caught = env.eval("""(guard (e (#t (cons (error-object-message e) (error-object-irritants e))))
                           (prolog-first "throw(oops(1))"))""")
    assert caught == ["prolog-first: uncaught exception: oops(1)", Term("oops", 1)]
    assert env.eval('(guard (e ((read-error? e) \'unread)) (prolog-consult "p(."))') == Symbol("unread")


def test_prolog_catches_what_scheme_raises(env, kb):
    env.eval("""(define (complain) (error "too many:" 3 "cats"))
                (define (ball) (raise (term 'ball 1)))
                (define (relay) (prolog-holds? "throw(far(2))"))""")
    goal = "catch(complain, error(host_error(A), _), true), catch(ball, ball(B), true), catch(relay, far(C), true)"
    assert kb.first(goal) == {"A": 'too many: 3 "cats"', "B": 1, "C": 2}


@pytest.mark.parametrize("raised", ["'oops", "(guard (e (#t e)) (car 1))", "(vector 1)", "42"])
def test_what_scheme_raises_passes_through_a_proof_unchanged(env, raised):
    env.eval(f"(define raised {raised}) (define (bad) (raise raised))")
    assert env.eval('(guard (e (#t (eqv? e raised))) (prolog-holds? "catch(bad, other, true)"))') is True


def test_a_suspended_proof_forks_is_saved_and_backtracks(env):
    env.eval("(define (approved name) (suspend name))")
    assert env.eval('(prolog-first "size(X, N), approved(X)")') == Suspended(Symbol("a"))
    restored = strobe.Environment.restore(env.snapshot())
    assert env.fork().resume(True) == [Pair(Symbol("X"), Symbol("a")), Pair(Symbol("N"), 1)]
    for each in (env, restored):
        assert each.resume(False) == Suspended(Symbol("b"))
        assert each.resume(True) == [Pair(Symbol("X"), Symbol("b")), Pair(Symbol("N"), 2)]


def test_only_first_can_be_suspended_from_python(env, kb):
    env.eval("(define (approved name) (suspend name))")
    for query in (kb.holds, lambda goal: list(kb.solutions(goal)), lambda goal: asyncio.run(kb.holds_async(goal))):
        with pytest.raises(EvalError, match="only first can be suspended"):
            query("assertz(trace), approved(1)")
    assert not kb.holds("current_predicate(trace/0)")
    assert kb.first("X is approved(1) + 1") == Suspended(1)
    assert env.resume(2) == {"X": 3}


def test_a_proof_awaits_through_scheme(env):
    async def fetch(number):
        await asyncio.sleep(0)
        return 10 * number

    env["fetch"] = fetch
    env.eval("(define (priced size) (+ (fetch size) 1))")
    assert asyncio.run(env.eval_async('(map cdar (prolog-all "size(_, _S), X is priced(_S)"))')) == [11, 21, 31]


def test_a_continuation_can_leave_a_proof(env):
    env.eval("(define leave #f)")
    assert env.eval('(call/cc (lambda (k) (set! leave k) (prolog-holds? "size(_, N), N > 1, leave(N)")))') == 2


@pytest.mark.parametrize(
    "program",
    [
        '(define (pick) (amb 1 2)) (require (= 2 (cdar (prolog-first "X is pick"))))',
        """(define again #f) (define (pick) (call/cc (lambda (k) (set! again k) 1)))
           (when (= 1 (cdar (prolog-first "X is pick"))) (again 2))""",
    ],
)
def test_a_proof_cannot_be_entered_again(env, program):
    with pytest.raises(EvalError, match="prolog-first: a continuation or a choice cannot re-enter a proof"):
        env.eval(program)


def test_searches_around_a_proof_and_inside_one(env):
    env.eval("(define (pairs n) (length (all-solutions (amb 1 2) (one-of (iota n)))))")
    around = "(all-solutions (cdar (prolog-first \"size(X, _N), Y is pairs(_N)\" `((X . ,(amb 'a 'c))))))"
    assert env.eval(around) == [2, 6]


def test_backtracking_does_not_make_a_stream_skip_solutions(env):
    env.eval('(define sizes (prolog-solutions "size(_, N)"))')
    assert env.eval("(all-solutions (cdar (stream-ref sizes (amb 1 0 2 1))))") == [2, 1, 3, 2]


def test_a_stream_whose_step_raised_does_not_go_on(env):
    env.eval('(define bad (prolog-solutions "throw(oops) ; true")) (guard (e (#t #f)) (stream-car bad))')
    with pytest.raises(EvalError, match="cannot re-enter a proof"):
        env.eval("(stream-car bad)")


def test_a_stream_of_solutions_forks_and_is_saved(env):
    env.eval('(define sizes (prolog-solutions "size(_, N)")) (stream-car sizes)')
    for each in (env.fork(), strobe.Environment.restore(env.snapshot()), env):
        assert each.eval("(map cdar (stream->list sizes))") == [1, 2, 3]
