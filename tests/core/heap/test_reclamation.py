"""What an environment no longer reaches is freed, however many turns and forks go by.

Python objects placed in the heap act as tracers: they live exactly as long as the memory that mentions them.
"""

import contextlib
import sys
import tracemalloc
import weakref

import pytest

import strobe
from strobe import Limits

TURNS = 3000
WAYS_TO_OVERWRITE = [
    "(set! slot value)",
    "(vector-set! slots 500 value)",
    "(hash-table-set! table 'key value)",
    "(hash-table-delete! table (- n 1)) (hash-table-set! table n value)",
    "(call/cc (lambda (k) (set! slot k))) (list value)",
]


class Tracer:
    pass


@pytest.fixture
def tracers(env):
    """The tracers still alive, of those that `(tracer)` has made."""
    alive = weakref.WeakSet()

    def make():
        alive.add(tracer := Tracer())
        return tracer

    env["tracer"] = make
    env.eval("(define slot #f) (define slots (make-vector 1000 #f)) (define table (make-hash-table))")
    return alive


@pytest.mark.parametrize("overwrite", WAYS_TO_OVERWRITE)
@pytest.mark.parametrize("successor", [lambda env: env, strobe.Environment.fork], ids=["same", "forked"])
def test_overwritten_values_are_freed(env, tracers, overwrite, successor):
    env.eval(f"(define (step! n) (let ((value (make-vector 20 (tracer)))) {overwrite} n))")
    most = 0
    for turn in range(TURNS):
        env = successor(env)
        env.call("step!", turn)
        most = max(most, len(tracers))
    assert 0 < most < TURNS / 10


def test_a_failed_turn_frees_what_it_made(env, tracers):
    with pytest.raises(strobe.EvalError):
        env.eval("(set! slot (tracer)) (car '())")
    assert len(tracers) == 0


def test_a_dropped_fork_frees_what_it_made(env, tracers):
    child = env.fork()
    child.eval("(vector-set! slots 0 (tracer))")
    assert len(tracers) == 1
    del child
    assert len(tracers) == 0


def test_a_long_turn_frees_as_it_goes(env, tracers):
    env["alive"] = tracers.__len__
    assert env.eval("(do ((i 0 (+ i 1))) ((= i 50000) (alive)) (tracer))", limits=Limits(memory=1 << 20)) < 25_000


def test_dropped_handles_free_their_procedures(env, tracers):
    for _ in range(TURNS):
        env.eval("(let ((kept (tracer))) (lambda () kept))")
    assert len(tracers) < TURNS / 10


@pytest.mark.parametrize(
    "action",
    [lambda env: env["car"], lambda env: env.eval("(ignore car) (car 0)"), lambda env: env.eval("(ignore car)")],
    ids=["read", "failed turn", "turn"],
)
def test_dropped_handles_leave_nothing_behind(env, action):
    def size_after_many():
        for _ in range(TURNS):
            with contextlib.suppress(strobe.EvalError):
                action(env)
        return tracemalloc.get_traced_memory()[0]

    env["ignore"] = lambda procedure: None
    tracemalloc.start()
    try:
        first, second = size_after_many(), size_after_many()
    finally:
        tracemalloc.stop()
    assert second - first < 4 * TURNS


@pytest.mark.parametrize(
    "source",
    [
        "(define (version) {n})",
        "(define latest 'symbol-{n})",
        "(lambda () unbound-{n})",
        "(define-syntax latest (syntax-rules () ((_) {n})))",
        "(define-record-type point (make-point x) point? (x point-x))",
    ],
)
def test_a_long_conversation_fits_in_a_small_limit(source):
    env = strobe.Environment(limits=Limits(memory=64_000))
    assert [env.eval(f"{source.format(n=n)} {n}") for n in range(TURNS)] == list(range(TURNS))


@pytest.mark.skipif(sys.platform != "linux", reason="resident size is read from /proc")
def test_symbols_and_global_ids_are_reclaimed(python_output):
    # They live outside any environment, so only the size of the process shows them. Kept, these would take 200 MB.
    (growth,) = python_output("""
        import strobe

        def size_after(rounds):
            for round in rounds:
                strobe.Environment().eval("".join(f"(define name-{round}-{n}-{'x' * 200} 0)" for n in range(1000)))
            return int(open("/proc/self/statm").read().split()[1])

        before = size_after(range(20))
        print(size_after(range(20, 240)) / before)
    """)
    assert float(growth) < 1.5


def test_a_name_does_not_inherit_the_value_of_a_reclaimed_one(env):
    env.eval("(define (read-later) defined-later)")
    for batch in range(30):
        child = env.fork()
        assert not any(f"batch-{batch}-{n}" in child for n in range(1000))
        child.eval("".join(f"(define batch-{batch}-{n} {n})" for n in range(1000)))
        with pytest.raises(strobe.EvalError, match="defined-later"):
            child.call("read-later")
    env["defined-later"] = "mine"
    assert env.call("read-later") == "mine"


def test_large_objects_keep_their_parts_through_collections_and_commits(env):
    env.eval("""
        (define (filled size)
          (let ((made (make-vector size (list 'old))))
            (do ((i 0 (+ i 1000))) ((>= i size) made) (vector-set! made i (list (string->symbol (number->string i)))))))
        (define kept (do ((round 0 (+ round 1))
                          (last #f (vector (filled 600000) (make-string 2000000 #\\a) (filled 600000))))
                         ((= round 12) last)))""")
    assert env.fork().eval("""
        (vector-set! (vector-ref kept 0) 1 (filled 700000))
        (list (vector-ref (vector-ref (vector-ref kept 0) 1) 699000) (vector-ref (vector-ref kept 2) 599999)
              (vector-ref (vector-ref kept 2) 5000) (string-ref (vector-ref kept 1) 1999999))""") == [
        [strobe.Symbol("699000")],
        [strobe.Symbol("old")],
        [strobe.Symbol("5000")],
        strobe.Char("a"),
    ]


def test_finished_suspensions_do_not_count_against_the_limit():
    env = strobe.Environment(Limits(memory=1 << 20))
    env.eval("(define (wait) (let ((big (make-vector 40000 0))) (suspend 0) (vector-length big)))")
    for _ in range(10):
        env.eval("(wait)")
        assert env.resume() == 40_000
