"""The continuation is data: depth is bounded by memory, never by the C stack, and computations can be kept."""

import pytest

import strobe
from strobe import Limits

DEPTH = "(define (depth n) (if (= n 0) 0 (+ 1 (depth (- n 1)))))"
NEST = "(define (nest wrap) (do ((i 0 (+ i 1)) (x 0 (wrap x))) ((= i 300000) x)))"


def test_recursion_a_million_deep_works_under_the_default_limits(env):
    env.eval(DEPTH)
    assert env.call("depth", 1_000_000) == 1_000_000


def test_recursion_is_as_deep_as_memory_allows(env):
    env.eval(DEPTH)
    with pytest.raises(strobe.OutOfMemory):
        env.call("depth", 1_000_000, limits=Limits(memory=1 << 20))
    assert env.call("depth", 6_000_000, limits=Limits(memory=None)) == 6_000_000


def test_an_error_a_million_deep_can_be_caught(env):
    assert env.eval("(guard (e (#t e)) (let down ((n 0)) (if (= n 1000000) (raise n) (+ 1 (down (+ n 1))))))") == 10**6


def test_a_deep_continuation_is_kept_forked_and_resumed(env):
    env.eval(
        "(define k #f) (let down ((n 0)) (if (= n 200000) (call/cc (lambda (c) (set! k c) 0)) (+ 1 (down (+ n 1)))))"
    )
    assert [env.fork().eval("(k 1)"), env.eval("(k 2)"), env.eval("(k 3)")] == [200_001, 200_002, 200_003]


def test_a_generator_advances_across_turns_and_forks(env, collector):
    env.eval("""
        (define return #f)
        (define (resume _) (for-each (lambda (n) (call/cc (lambda (k) (set! resume k) (return n)))) '(1 2 3))
          (return #f))
        (define (next) (call/cc (lambda (k) (set! return k) (resume #f))))""")
    assert env.call("next") == 1
    child = env.fork()
    assert [env.call("next") for _ in range(3)] == [child.call("next") for _ in range(3)] == [2, 3, False]


@pytest.mark.parametrize("wrap", ["list", "vector"])
def test_deep_data_is_compared_hashed_printed_read_and_committed(env, wrap):
    env.eval(f"{NEST} (define deep (nest {wrap})) (define table (make-hash-table)) (hash-table-set! table deep 1)")
    assert env.eval(f"(hash-table-ref table (nest {wrap}))") == 1
    assert (
        env.eval("""
        (let ((port (open-output-string)))
          (write deep port)
          (equal? deep (read (open-input-string (get-output-string port)))))""")
        is True
    )


@pytest.mark.parametrize(
    "action",
    [
        "env.eval('(list ' * N + ')' * N)",
        "env.eval('(lambda () ' * N + '0' + ')' * N)",
        "env.eval('(let ((x 0)) ' * N + 'x' + ')' * N)",
        "env.eval('(begin ' * N + '0' + ')' * N)",
        "env.eval('(+ 1 ' * 1900 + '0' + ')' * 1900)",
        "env.eval('(lambda () ' * 900 + '0' + ')' * 900)",
        "env.eval('(and ' + '1 ' * N + ')')",
        "env.eval('(cond ' + '(#f 1)' * N + ')')",
        "env.eval('(let* (' + '(x 1)' * N + ') x)')",
        "env.eval('(list ' + '1 ' * N + ')')",
        "env.eval('`' + '(' * N + ',1' + ')' * N)",
        "env.eval('`(' + '1 ' * N + ',1)')",
        "env.eval(chr(39) * N + 'x')",
        "env.eval('#;' * N + '1 ' * N)",
        "env.eval('(' * N)",
        "env.eval('(define-syntax m (syntax-rules () ((_ ' + '(' * N + ')' * N + ') 1))) (m 1)')",
        f"env.eval('{NEST} (nest list)')",
        f"env.eval('{NEST} (car (nest vector))')",
        "env.call('list', functools.reduce(lambda inner, _: [inner], range(N), []))",
    ],
)
def test_deep_input_gives_a_value_or_an_error_on_a_small_thread_stack(python_output, action):
    assert python_output(f"""
        import contextlib, functools, os, threading, strobe

        def run():
            env, N = strobe.Environment(), 100_000
            with contextlib.suppress(strobe.StrobeError):
                {action}
            print(env.eval("(+ 1 2)"))

        # AddressSanitizer makes frames several times as large.
        threading.stack_size((8 if "ASAN_OPTIONS" in os.environ else 1) << 20)
        threading.Thread(target=run).start()
    """) == ["3"]
