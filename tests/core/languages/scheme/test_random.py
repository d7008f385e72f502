"""The random generator and the clock belong to the environment."""

import pytest

import strobe

DRAW = "(random 1000000000)"


def test_the_generator_forks_rolls_back_and_is_saved():
    environment = strobe.Environment()
    first = environment.eval(DRAW)
    fork, saved = environment.fork(), environment.snapshot()
    with pytest.raises(strobe.EvalError):
        environment.eval(f"{DRAW} (car 1)")
    second = environment.eval(DRAW)
    assert second != first
    assert fork.eval(DRAW) == strobe.Environment.restore(saved).eval(DRAW) == second
    assert strobe.Environment().eval(DRAW) == first


def test_the_clock_is_the_one_that_was_granted():
    assert strobe.Environment(clock=lambda: 2.5).eval("(list (runtime) (real-time-clock))") == [2.5, 2500.0]


def test_a_program_may_define_a_srfi_s_keyword_below_its_use():
    assert strobe.Environment().eval("(define (f) (cut 1)) (define (cut x) (+ x 1)) (f)") == 2
