"""Crossing between Python and the guest, against lupa: a small `eval`, a host call, and a C primitive."""

import ctypes.util
from importlib.metadata import version
from itertools import count, islice

import cffi
import pytest
from lupa import LuaRuntime

from bench.report import duration
from bench.timing import equals, timed
from strobe import Environment
from strobe.integrations.native import primitive

EVALS, CALLS = 10_000, 100_000
ROUNDS = (5, 25)
SCHEME = """
(define (square x) (* x x))
(define (sum-calls n) (do ((i 1 (+ i 1)) (sum 0 (+ sum (magnitude-of (- i))))) ((> i n) sum)))
"""
LUA = """
function square(x) return x * x end
function sum_calls(n) local sum = 0; for i = 1, n do sum = sum + magnitude_of(-i) end; return sum end
"""


def magnitude_of(number):
    return -number if number < 0 else number


@pytest.fixture
def env():
    env = Environment()
    env["magnitude-of"] = magnitude_of
    env.eval(SCHEME)
    return env


@pytest.fixture
def lua(peer):
    peer("lupa", version("lupa"))
    lua = LuaRuntime()
    lua.globals().magnitude_of = magnitude_of
    lua.execute(LUA)
    return lua


@pytest.fixture
def compare(race, figure):
    def run(name, ours, rival, theirs, times, expected, at_most):
        check = equals(expected)
        ours, theirs = (each / times for each in race(ours, timed(theirs, check), rounds=ROUNDS, check=check))
        detail = f"{duration(ours)}; {rival} {duration(theirs)}"
        figure(f"{name}, time over {rival}'s", ours / theirs, "×", detail, at_most=at_most)

    return run


def test_the_same_text(env, lua, compare):
    scheme_texts, lua_texts = ["(square 3)"] * EVALS, ["square(3)"] * EVALS
    ours, theirs = lambda: sum(map(env.eval, scheme_texts)), lambda: sum(map(lua.eval, lua_texts))
    compare('`eval("(square 3)")`', ours, "lupa", theirs, EVALS, 9 * EVALS, at_most=1)


def test_new_texts(env, lua, compare):
    def side(evaluate, template):
        numbers = count()
        batches = [[template.format(n, n - 3) for n in islice(numbers, EVALS)] for _ in range(max(ROUNDS))]
        return lambda: sum(map(evaluate, batches.pop()))

    ours, theirs = side(env.eval, "(square (- {} {}))"), side(lua.eval, "square({} - {})")
    compare("`eval` of a text not seen before", ours, "lupa", theirs, EVALS, 9 * EVALS, at_most=2)


def test_host_call(env, lua, compare):
    ours, theirs = lambda: env.call("sum-calls", CALLS), lambda: lua.globals().sum_calls(CALLS)
    compare("Host call", ours, "lupa", theirs, CALLS, sum(range(CALLS + 1)), at_most=1)


def test_c_primitive(env, compare):
    ffi, native = cffi.FFI(), env.fork()
    ffi.cdef("long labs(long);")
    libc = ffi.dlopen(ctypes.util.find_library("c"))
    native["magnitude-of"] = primitive(libc.labs)
    ours, theirs = lambda: native.call("sum-calls", CALLS), lambda: env.call("sum-calls", CALLS)
    compare("C primitive", ours, "a host call", theirs, CALLS, sum(range(CALLS + 1)), at_most=0.5)
