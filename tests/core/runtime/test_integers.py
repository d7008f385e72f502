"""Big integers against Python's, at every length at which a byte, a digit or a word begins."""

import math
import operator
import random
from fractions import Fraction

import numpy
import pytest

import strobe

EDGES = [sign * (2**bits + nudge) for bits in range(58, 500) for nudge in (-1, 0, 1) for sign in (1, -1)]
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "floor-quotient": operator.floordiv}


def drawn(chance, most_bits):
    return chance.choice(
        [chance.choice(EDGES), chance.choice([1, -1]) * chance.getrandbits(chance.randrange(most_bits))]
    )


def test_they_cross_unchanged_and_equal_numbers_are_eqv(env):
    assert env.call("map", env["-"], EDGES) == [-number for number in EDGES]
    env.eval("(define (comes-back? n) (let ((m (- (+ n n 1) n 1))) (and (eqv? n m) (= (hash n) (hash m)))))")
    assert env.call("every", env["comes-back?"], EDGES) is True


def test_they_are_saved_unchanged(env):
    env["edges"] = EDGES
    assert strobe.Environment.restore(env.snapshot())["edges"] == EDGES


@pytest.mark.parametrize("name", OPERATIONS)
def test_arithmetic(env, name):
    chance = random.Random(name)
    env.eval(f"(define (with-itself n) ({name} n n))")
    for _ in range(500):
        left, right = drawn(chance, 3000), drawn(chance, 3000) or 1
        assert env.call(name, left, right) == OPERATIONS[name](left, right)
        assert env.call("with-itself", right) == OPERATIONS[name](right, right)


def test_square_roots_with_their_rests(env):
    chance = random.Random(0)
    roots = [2**bits - nudge for bits in (*range(24, 34), *range(497, 505), 1001, 4002) for nudge in (0, 1)]
    roots += [abs(drawn(chance, 5000)) + 1 for _ in range(100)]
    for root in roots:
        for number in (root * root - 1, root * root, root * root + 2 * root, root * root + chance.randrange(2 * root)):
            assert env.call("exact-integer-sqrt", number) == (math.isqrt(number), number - math.isqrt(number) ** 2)


def test_a_fraction_of_numpys_integers(env):
    assert env.call("*", Fraction(numpy.int64(2**62 + 1), 3), 3) == 2**62 + 1
