"""`Environment.usage`."""

import asyncio
import sys
import time

import pytest

import strobe

COUNT = "(do ((i 0 (+ i 1))) ((= i %d)))"


def test_fuel_is_that_of_the_last_turn_and_is_what_a_limit_counts():
    env = strobe.Environment()
    assert env.usage[1:] == (0, 0)
    env.eval(COUNT % 10_000)
    fuel = env.usage.fuel
    env.eval(COUNT % 10_000, limits=strobe.Limits(fuel=fuel + 100))
    asyncio.run(env.eval_async(COUNT % 10))
    assert 0 < env.usage.fuel < fuel // 10
    with pytest.raises(strobe.OutOfFuel):
        env.eval(COUNT % 10_000, limits=strobe.Limits(fuel=fuel // 2))
    assert env.usage.fuel == fuel // 2


def test_reading_and_binding_are_no_turns_and_a_fork_has_had_none():
    env = strobe.Environment(language="python")
    env.eval("x = 1")
    before = env.usage[1:]
    env["y"] = env["x"]
    assert (env.approvals(), "x" in env, env.usage[1:]) == ([], True, before)
    assert env.fork().usage == (0, 0, 0)


def test_a_callback_is_part_of_its_turn():
    env = strobe.Environment()
    env["call"] = lambda procedure: (procedure(), env.usage.fuel)[1]
    assert env.eval(f"(call (lambda () {COUNT % 10_000}))") == 0
    assert env.usage.fuel > 10_000


def test_seconds_agree_with_the_clock():
    env = strobe.Environment()
    env["nap"] = lambda: time.sleep(0.01)
    began = time.perf_counter()
    env.eval("(nap)")
    assert 0.0099 < env.usage.seconds < (time.perf_counter() - began) * 1.01


def test_memory_is_what_has_been_committed():
    env = strobe.Environment()
    env.eval("(define large (make-bytevector 100000 1))")
    with pytest.raises(strobe.EvalError):
        env.eval("(define larger (make-bytevector 900000 1)) (car 1)")
    assert 100_000 < env.usage.memory < 110_000
    assert sys.getsizeof(env.fork()) <= 224
