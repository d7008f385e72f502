"""Environments used from several threads: turns of one run one at a time, and others see only commits."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import strobe

# Only a deadlock waits this long.
PATIENCE = 60
# Long enough for the turn to give up the GIL.
DAWDLE = "(do ((i 0 (+ i 1))) ((= i 30000)) (cons i i))"


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as executor:
        yield executor


@pytest.mark.heavy("each turn allocates until it has let go of the GIL")
def test_concurrent_increments_are_not_lost(env, pool):
    env.eval(f"(define n 0) (define (increment!) (let ((seen n)) {DAWDLE} (set! n (+ seen 1)) n))")
    assert sorted(pool.map(lambda _: env.call("increment!"), range(200), timeout=PATIENCE)) == list(range(1, 201))


@pytest.mark.heavy("each turn allocates until it has let go of the GIL")
def test_failed_turns_among_concurrent_ones_leave_no_trace(env, pool):
    env.eval(f"(define log '()) (define (note! n) (set! log (cons n log)) {DAWDLE} (/ 1 (modulo n 2)))")
    turns = [pool.submit(env.call, "note!", n) for n in range(100)]
    assert [isinstance(turn.exception(PATIENCE), strobe.EvalError) for turn in turns] == [True, False] * 50
    assert sorted(env["log"]) == list(range(1, 100, 2))


def test_reads_and_forks_see_the_last_commit_while_a_turn_runs(env, pool):
    entered, finish = threading.Event(), threading.Event()
    env["pause"] = lambda: entered.set() or finish.wait(PATIENCE)
    env.eval("(define n 1) (define v (vector 1)) (define (read-n) n)")
    turn = pool.submit(env.eval, "(set! n 2) (vector-set! v 0 2) (define fresh 2) (pause)")
    assert entered.wait(PATIENCE)
    child, read_n = env.fork(), env["read-n"]
    seen = (env["n"], env["v"], "fresh" in env, env.history("n"), child.eval("(list n v)"))
    finish.set()
    assert turn.result(PATIENCE) is True
    assert seen == (1, (1,), False, [1], [1, (1,)])
    assert (env["n"], read_n(), child["n"]) == (2, 2, 1)


def test_a_handle_read_while_a_turn_compacts_the_heap_stays_valid(pool):
    env, handles = strobe.Environment(limits=strobe.Limits(memory=1 << 20)), []
    env["read-from-outside"] = lambda: handles.append(pool.submit(env.__getitem__, "one").result(PATIENCE))
    env.eval("(define (one) 1) (define old (vector (make-vector 70000)))")
    env.eval("""
        (read-from-outside)
        (vector-set! old 0 #f)
        (define new (make-vector 70000))
        (do ((i 0 (+ i 1))) ((= i 1000)) (make-vector 1000))
        (read-from-outside)""")
    assert [handle() for handle in handles] == [1, 1]


@pytest.mark.heavy("each turn allocates until it has let go of the GIL")
def test_forks_taken_during_transfers_always_balance(env, pool):
    env.eval(f"""
        (define accounts (vector 1000 0))
        (define (add! i n) (vector-set! accounts i (+ (vector-ref accounts i) n)))
        (define (transfer!) (add! 0 -1) {DAWDLE} (add! 1 1))""")

    def transfer_or_audit(number):
        if number % 2:
            env.call("transfer!")
        return sum(env.fork()["accounts"]), sum(env["accounts"])

    assert set(pool.map(transfer_or_audit, range(400), timeout=PATIENCE)) == {(1000, 1000)}
    assert env["accounts"] == (800, 200)


def test_forks_write_to_the_same_inherited_objects_in_parallel(env, pool):
    env.eval("""
        (define cells (map list (make-list 2000 0)))
        (define (add! n)
          (do ((round 0 (+ round 1))) ((= round 20) (apply + (map car cells)))
            (for-each (lambda (cell) (set-car! cell (+ (car cell) n))) cells)))""")
    assert list(pool.map(lambda n: env.fork().call("add!", n), range(16), timeout=PATIENCE)) == [
        40_000 * n for n in range(16)
    ]
    assert env.call("add!", 0) == 0


def test_threads_agree_on_symbols_while_the_table_is_swept(env, pool):
    env.eval("""
        (define (symbols from)
          (do ((n from (+ n 1)) (made '() (cons (string->symbol (number->string n)) made))) ((= n (+ from 5000)) made)))
        (define (agree? from) (equal? (symbols from) (symbols from)))""")
    assert all(pool.map(lambda n: env.fork().call("agree?", 2500 * n), range(24), timeout=PATIENCE))


@pytest.mark.parametrize("work", [DAWDLE, "(do ((i 0 (+ i 1))) ((= i 1000)) (expt 3 100))"])
def test_a_running_turn_lets_other_threads_run(env, pool, work):
    entered, stop = threading.Event(), threading.Event()
    env["entered"], env["stop?"] = entered.set, stop.is_set
    turn = pool.submit(
        env.eval,
        f"(entered) (let loop () {work} (or (stop?) (loop)))",
        limits=strobe.Limits(fuel=None, seconds=PATIENCE),
    )
    assert entered.wait(PATIENCE)
    assert env.fork().eval("(+ 1 2)") == 3
    stop.set()
    assert turn.result(PATIENCE) is True


def test_two_turns_that_would_wait_for_each_other_are_refused(python_output):
    outcomes = python_output("""
        import threading, strobe

        both_running = threading.Barrier(2)
        first, second = strobe.Environment(), strobe.Environment()
        outcomes = []

        def run(env, other):
            env["meet"], env["other"] = both_running.wait, other.eval
            try:
                outcomes.append(env.eval('(meet) (other "1")'))
            except strobe.EvalError:
                outcomes.append("refused")

        threads = [threading.Thread(target=run, args=pair) for pair in [(first, second), (second, first)]]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        print(*outcomes, first.eval("2"), second.eval("3"))
    """)
    assert sorted(outcomes) == ["1", "2", "3", "refused"]


def test_the_process_exits_cleanly_while_a_daemon_thread_runs_a_turn(python_output):
    assert python_output("""
        import threading, strobe

        env, entered = strobe.Environment(limits=strobe.Limits(fuel=None)), threading.Event()
        env["entered"] = entered.set
        threading.Thread(target=env.eval, args=["(entered) (let loop () (list 1) (loop))"], daemon=True).start()
        print(entered.wait())

        # The process lingers after Python has gone, so the thread is sure to want the GIL then.
        import ctypes
        libc = ctypes.CDLL(None)
        getattr(libc, "__cxa_atexit")(libc.usleep, ctypes.c_void_p(400_000), None)
    """) == ["True"]
