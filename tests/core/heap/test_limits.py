"""Limits: how they are set and inherited, and that no kind of work or storage escapes them."""

import time

import pytest

import strobe
from strobe import Limits

MEGABYTE = 1 << 20
COUNT = "(do ((i 0 (+ i 1))) ((= i 100000) i))"
CYCLE = "(let ((x (list 1 2))) (set-cdr! (cdr x) x) x)"
# Sixty pairs that unfold into 2**60 leaves.
DOUBLED = "(do ((i 0 (+ i 1)) (x '() (cons x x))) ((= i 60) x))"


def fields(limits):
    return limits.fuel, limits.memory, limits.seconds


def test_fuel_and_memory_are_limited_by_default(env):
    assert fields(env.limits) == (100_000_000, 128 * MEGABYTE, None)


def test_all_errors_derive_from_one():
    assert all(issubclass(kind, strobe.LimitError) for kind in (strobe.OutOfFuel, strobe.OutOfMemory))
    kinds = (strobe.ReadError, strobe.EvalError, strobe.LimitError, strobe.ConversionError)
    assert all(issubclass(kind, strobe.StrobeError) for kind in kinds)


def test_forks_inherit_limits_and_override_only_what_they_name():
    env = strobe.Environment(limits=Limits(fuel=None, memory=1 << 30))
    assert fields(env.fork().limits) == (None, 1 << 30, None)
    assert fields(env.fork(limits=Limits(seconds=2)).fork().limits) == (None, 1 << 30, 2)


def test_limits_on_one_call_override_only_what_they_name_for_that_call():
    env = strobe.Environment(limits=Limits(fuel=10_000, memory=MEGABYTE))
    assert env.eval(COUNT, limits=Limits(fuel=None)) == 100_000
    with pytest.raises(strobe.OutOfFuel):
        env.eval(COUNT, limits=Limits(memory=None))
    with pytest.raises(strobe.OutOfMemory):
        env.call("make-vector", MEGABYTE, limits=Limits(fuel=None))
    assert fields(env.limits) == (10_000, MEGABYTE, None)


@pytest.mark.parametrize(
    "given", [{"fuel": -1}, {"memory": -1}, {"seconds": -1}, {"seconds": float("nan")}, {"fuel": "1"}]
)
def test_senseless_limits_are_refused(given):
    with pytest.raises((ValueError, TypeError)):
        Limits(**given)


def test_huge_limits_are_as_good_as_none(env):
    assert env.eval(COUNT, limits=Limits(fuel=10**30, memory=10**30, seconds=1e30)) == 100_000


def test_fuel_is_per_turn():
    env = strobe.Environment(limits=Limits(fuel=1_000_000))
    assert [env.eval(COUNT) for _ in range(30)] == [100_000] * 30


def test_a_turn_commits_whole_or_not_at_all_wherever_the_fuel_ends(env):
    env.eval("(define v (vector 0)) (define t (make-hash-table))")
    source = """(define-syntax twice (syntax-rules () ((_ e) (list e e))))
                (vector-set! v 0 (expt 7 30)) (hash-table-set! t (string->symbol "key") (twice "x"))
                (define done (guard (e (#t (map abs '(-1)))) (car 0)))"""
    outcomes = set()
    for fuel in [*range(1, 3000, 3), 1_000_000]:
        child = env.fork()
        try:
            child.eval(source, limits=Limits(fuel=fuel))
        except strobe.OutOfFuel:
            outcomes.add(("failed", child["v"], len(child["t"]), "done" in child))
        else:
            outcomes.add(("committed", child["v"], len(child["t"]), "done" in child))
    assert outcomes == {("failed", (0,), 0, False), ("committed", (7**30,), 1, True)}


@pytest.mark.parametrize(
    "source", ["(let loop () (loop))", "(let loop () (nap 0.01) (loop))", "(let loop () (expt 7 5000) (loop))"]
)
def test_seconds_end_a_turn_that_has_no_other_limit(env, source):
    env["nap"] = time.sleep
    with pytest.raises(strobe.OutOfTime):
        env.eval(f"(guard (e (#t 'caught)) {source})", limits=Limits(fuel=None, seconds=0.05))


def test_no_guest_code_runs_after_a_limit(env):
    ran = []
    env["ran"] = ran.append
    with pytest.raises(strobe.OutOfFuel):
        env.eval(
            """(with-exception-handler (lambda (e) (ran "handler"))
                 (lambda () (dynamic-wind list (lambda () (let loop () (loop))) (lambda () (ran "after")))))""",
            limits=Limits(fuel=100_000),
        )
    assert ran == []


@pytest.fixture(scope="module")
def large():
    env = strobe.Environment()
    env.eval("""
        (define items (iota 200000)) (define same-items (iota 200000)) (define pairs (map list items))
        (define vec (list->vector items)) (define bytes (make-bytevector 4000000 97))
        (define text (make-string 1000000 #\\a)) (define same-text (string-copy text))
        (define digits (make-string 30000 #\\1)) (define big (expt 7 100000)) (define other-big (+ (expt 3 100000) 1))
        (define table (make-hash-table)) (do ((i 0 (+ i 1))) ((= i 50000)) (hash-table-set! table i i))""")
    env["host"], env["many"] = lambda *arguments: None, lambda: [0] * 200_000
    return env


@pytest.mark.parametrize(
    "source",
    [
        "(length items)", "(list? items)", "(reverse items)", "(append items '())", "(list-tail items 199999)",
        "(memq 'x items)", "(member 'x items)", "(assv 'x pairs)", "(list-copy items)", "(apply + items)",
        "(equal? items same-items)", "(list->vector items)", "(vector->list vec)", "(vector-fill! vec 0)",
        "(vector-copy vec)", "(make-vector 200000)", "(make-string 1000000)", "(string-append text text)",
        "(string=? text same-text)", "(equal? text same-text)", "(string-upcase text)", "(string->symbol text)",
        "(string->list text)", "(string->utf8 text)", "(utf8->string bytes)", "(bytevector-copy bytes)",
        "(string->number digits)", "(number->string big)", "(* big big)", "(quotient big other-big)",
        "(gcd big other-big)", "(exact-integer-sqrt big)", "(/ big other-big)", "(expt 7 100000)",
        "(hash-table->alist table)", "(hash-table-ref/default table text 0)", "(write items (open-output-string))",
        "(display items)", "(read (open-input-string text))", "(host items)", "(host text)", "(many)",
    ],
)  # fmt: skip
def test_one_call_is_charged_for_all_its_work(large, source):
    assert large.eval(f"(if #f {source} 0)", limits=Limits(fuel=10_000)) == 0
    with pytest.raises(strobe.OutOfFuel):
        large.eval(f"{source} 0", limits=Limits(fuel=10_000))


def test_reading_the_source_is_charged(env):
    with pytest.raises(strobe.OutOfFuel):
        env.eval("'(" + "x " * 200_000 + ") 0", limits=Limits(fuel=10_000))


@pytest.mark.parametrize(
    "source",
    [
        "(let loop () (host) (loop))",
        "(let ((k (call/cc values))) (k k))",
        "(let loop () (guard (e (#t (loop))) (car 0)))",
        "(let loop () (with-exception-handler (lambda (e) (loop)) (lambda () (raise 0))))",
        "(define (again) (force (delay-force (again)))) (again)",
        "(define (again) (apply again '())) (again)",
        "(let loop ((n 3)) (loop (* n n)))",
        '(let loop ((s "ab")) (loop (string-append s s)))',
        "(make-string (expt 2 61))",
        "(make-bytevector (expt 10 12))",
        "(make-list (expt 10 12) 0)",
        '(exact (string->number "#e1e1000000000"))',
        "#e1e1000000000",
        "(expt 2/3 (expt 10 12))",
        f"(write-simple {CYCLE} (open-output-string))",
        f"(display {DOUBLED} (open-output-string))",
    ],
)
@pytest.mark.heavy("each collection scans a stack that keeps growing")
def test_endless_work_meets_a_limit(env, source):
    env["host"] = lambda: None
    with pytest.raises(strobe.LimitError):
        env.eval(source, limits=Limits(fuel=2_000_000, memory=16 * MEGABYTE))


@pytest.mark.parametrize(
    "use",
    ["(length {})", "(reverse {})", "(append {} '())", "(list->vector {})", "(apply + {})", "(memq 0 {})",
     "(list-copy {})", "(map - {})", "(eval (cons '+ {}) (interaction-environment))", "(list->string {})"],
)  # fmt: skip
def test_a_circular_list_ends_in_an_error(env, use):
    with pytest.raises((strobe.EvalError, strobe.LimitError)):
        env.eval(use.format(CYCLE), limits=Limits(fuel=2_000_000, memory=16 * MEGABYTE))


def test_a_value_cannot_explode_on_its_way_to_python(python_output):
    assert python_output(f"""
        import resource, strobe

        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        try:
            strobe.Environment().eval({DOUBLED!r}, limits=strobe.Limits(fuel=1_000_000))
        except strobe.LimitError:
            pass
        print("survived")
    """) == ["survived"]


@pytest.mark.parametrize(
    "source",
    [
        "(let loop ((x '())) (loop (cons 0 x)))",
        "(let deeper () (+ 1 (deeper)))",
        "(let deeper () (+ 1 (call/cc (lambda (k) (deeper)))))",
        "(let ((t (make-hash-table))) (do ((i 0 (+ i 1))) (#f) (hash-table-set! t i i)))",
        "(let ((port (open-output-string))) (do () (#f) (write 'word port)))",
        "(do ((i 0 (+ i 1)) (x '() (cons (string->symbol (number->string i)) x))) (#f))",
        "(do ((x '() (cons (thing) x))) (#f))",
    ],
)
def test_memory_ends_a_turn_that_has_no_other_limit(env, source):
    env["thing"] = object
    with pytest.raises(strobe.OutOfMemory):
        env.eval(source, limits=Limits(fuel=None, memory=2 * MEGABYTE, seconds=60))


def test_garbage_does_not_count(env):
    source = "(do ((i 0 (+ i 1))) ((= i 2000) i) (make-vector 10000 0))"
    assert env.eval(source, limits=Limits(memory=MEGABYTE)) == 2000


def test_memory_counts_what_earlier_turns_kept_until_it_is_released():
    env = strobe.Environment(limits=Limits(memory=MEGABYTE))
    env.eval("(define kept (list '())) (define (keep!) (set-car! kept (cons (make-bytevector 100000) (car kept))))")
    with pytest.raises(strobe.OutOfMemory):
        for _ in range(12):
            env.call("keep!")
    assert env.eval("(length (car kept))") >= 8
    env.eval("(set-car! kept '())")
    assert env.eval("(keep!) (keep!) (keep!) (length (car kept))") == 3


def test_a_value_from_python_counts():
    env = strobe.Environment(limits=Limits(memory=MEGABYTE))
    with pytest.raises(strobe.OutOfMemory):
        env["blob"] = bytes(2 * MEGABYTE)
    assert "blob" not in env


def test_a_fork_is_charged_for_its_writes_but_not_for_what_it_inherits(large):
    child = large.fork(limits=Limits(memory=100_000))
    assert child.eval("(vector-set! vec 7 'x) (hash-table-set! table 'new 1) (hash-table-size table)") == 50_001
    with pytest.raises(strobe.OutOfMemory):
        child.eval("(vector-fill! vec 0)")
