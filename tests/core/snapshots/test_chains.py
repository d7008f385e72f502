"""
Random programs give the same answers run straight through as when they go on from a replayed chain of deltas, or are
moved to an equal base.

`python -m tests.core.snapshots.test_chains FIRST LAST` tries more seeds.
"""

import random
import sys

import pytest

from strobe import Environment, Limits, OutOfFuel, snapshots
from strobe.environment import revert, version_of
from strobe.logic import Knowledge
from tests.core.snapshots.programs import program
from tests.core.snapshots.test_differential import GRANTS, answer, built

BATCH = 50


class Log:
    """A conversation, with the bodies that restore it."""

    def __init__(self, base):
        self.base, self.environment = base, base.fork()
        self.checkpoint()

    def checkpoint(self):
        body, self.chain = snapshots.checkpoint(self.environment, self.base)
        self.bodies = [body]

    def save(self):
        """Gives the size of the delta."""
        delta = self.chain.delta(version_of(self.environment))
        self.chain.advance(delta)
        self.bodies.append(delta.body)
        return len(delta.body)

    def replayed(self):
        turns = snapshots.turns_behind(self.environment)
        return snapshots.replay(self.bodies, self.base, GRANTS, Limits(), turns)

    def reload(self):
        self.environment, self.chain = self.replayed()

    def take_back(self, detour):
        before = version_of(self.environment)
        answer(self.environment, detour)
        self.chain.advance(delta := self.chain.delta(version_of(self.environment)))
        self.chain.retreat(delta)
        revert(self.environment, before, None)


def check_chain(seed):
    base_turns, turns, detours = program(seed, most_turns=40)
    straight, log, chance = built(base_turns).fork(), Log(built(base_turns)), random.Random(seed)
    for turn, detour in zip(turns, detours, strict=True):
        if (draw := chance.random()) < 0.8:
            log.save()
        if draw < 0.1:
            log.reload()
        elif draw < 0.15:
            log.base = Environment.restore(log.base.snapshot(), grants=GRANTS)
            log.reload()
        elif draw < 0.2:
            log.checkpoint()
        elif draw < 0.3:
            log.take_back(detour)
        elif draw < 0.4:
            log.environment = log.environment.fork()
        elif draw < 0.6:
            copy, _ = log.replayed()
            assert not copy.diff(log.environment), f"seed {seed}: {copy.diff(log.environment)}"
            assert answer(copy, turn) == answer(straight.fork(), turn), f"seed {seed}, replayed: {turn}"
        assert answer(log.environment, turn) == answer(straight, turn), f"seed {seed}: {turn}"


def check_rebase(seed):
    base_turns, turns, _ = program(seed)
    straight, base = built(base_turns).fork(), built(base_turns)
    environment = base.fork()
    for number, turn in enumerate(turns):
        newer = built(base_turns)
        newer["a-new-name"] = [number]
        body, conflicts = snapshots.Rebase(snapshots.catalogue(base)[0], snapshots.catalogue(newer)[0]).move(
            environment
        )
        environment, _ = snapshots.replay([body], newer, GRANTS, Limits(), snapshots.turns_behind(environment))
        assert (conflicts, environment["a-new-name"]) == ([], [number]), f"seed {seed}: {conflicts}"
        assert answer(environment, turn) == answer(straight, turn), f"seed {seed}: {turn}"
        base = newer


@pytest.mark.heavy("thousands of turns")
@pytest.mark.parametrize("first", range(0, 200, BATCH))
@pytest.mark.parametrize("check", [check_chain, check_rebase])
def test_it_does_not_show(check, first):
    for seed in range(first, first + BATCH):
        check(seed)


@pytest.mark.parametrize("check", [check_chain, check_rebase])
def test_it_does_not_show_in_a_few_programs_that_stress_can_afford(check):
    for seed in range(-2, 0):
        check(seed)


def test_a_frame_that_two_deltas_have_each_written_is_no_difference():
    check_chain(7048)


FACTS = "forall(between(1, 5000, I), assertz(fact(I, f(I))))"
# What makes much state, and a turn that changes a little of it.
SMALL_CHANGES = {
    "table": ("(define t (make-hash-table)) (do ((i 0 (+ i 1))) ((= i 5000)) (hash-table-set! t i (list i)))",
              "(hash-table-set! t (* 7 n) n) (hash-table-delete! t (+ 4000 n)) (hash-table-set! t (- -1 n) n)"),
    "vector": ("(define v (make-vector 20000 'a))", "(vector-set! v (* 50 n) (list n))"),
    "list": ("(define l (iota 10000))", "(set-car! (list-tail l (* 9 n)) 'x) (set! l (cons n l))"),
    "string": ("(define s (make-string 40000 #\\a))", "(string-set! s (* 99 n) #\\b)"),
    "bytes": ("(define b (make-bytevector 90000 1))", "(bytevector-u8-set! b (* 99 n) 2)"),
    "port": ("(define p (open-output-string)) (write (iota 6000) p) (write 0 p)", "(write n p)"),
    "facts": (f'(prolog-all "{FACTS}")',
              """(prolog-all (string-append "M is 4000 - " (number->string n)
                                            ", retract(fact(M, _)), asserta(fact(x, M))"))"""),
    "names": (" ".join(f"(define n{number} 0)" for number in range(3000)),
              "(set! n7 n)"),
}  # fmt: skip


@pytest.mark.heavy("hundreds of turns on much state")
@pytest.mark.parametrize("in_base", [False, True])
@pytest.mark.parametrize("kind", SMALL_CHANGES)
def test_a_delta_holds_only_what_changed(kind, in_base):
    making, changing = SMALL_CHANGES[kind]
    base = Environment()
    base.eval(f"(define n 0) {making if in_base else ''} 0")
    log = Log(base)
    log.environment.eval(f"{'' if in_base else making} 0")
    assert (log.save() > 10_000) != in_base
    sizes = []
    for _ in range(300):
        log.environment.eval(f"(set! n (+ n 1)) {changing} 0")
        sizes.append(log.save())
    assert max(sizes) < 200
    assert not log.replayed()[0].diff(log.environment)
    assert len(log.environment.snapshot(base=base)) < 15_000 or not in_base


def test_each_of_two_equal_facts_can_be_the_one_that_goes():
    base = Environment()
    Knowledge(base).consult(":- dynamic seen/0. seen. seen :- fail. seen. seen :- 1 < 2. seen.")
    log = Log(base)
    Knowledge(log.environment).holds("nb_setval(k, 0), retract((seen :- true)), fail ; true")
    log.save()
    assert not log.replayed()[0].diff(log.environment)
    assert log.environment.diff(base).changed == ["seen/0"]


@pytest.mark.heavy("a large list")
def test_a_difference_does_not_take_in_its_base_after_the_conversation_was_large():
    base = Environment()
    base.eval("(define catalogue (iota 5000))")
    base["slight"] = 1
    log = Log(base)
    log.environment.eval("(define big (iota 2000000)) 0")
    for _ in range(9):
        log.environment.eval("(set! big (cdr catalogue)) 0")
    assert len(log.environment.snapshot(base=base)) < 200


def test_what_cannot_be_saved_gives_no_delta():
    log = Log(Environment())
    log.environment["thing"] = object()
    assert log.chain.delta(log.environment) is None


def test_a_checkpoint_stops_at_its_fuel():
    base = Environment()
    environment = base.fork()
    environment.eval("(define v (iota 2000))")
    with pytest.raises(OutOfFuel):
        snapshots.checkpoint(environment, base, 1000)


if __name__ == "__main__":
    chosen = range(int(sys.argv[1]), int(sys.argv[2]))
    for each in chosen:
        check_chain(each)
        check_rebase(each)
    print(f"{len(chosen):,} programs agree when replayed, and when rebased")
