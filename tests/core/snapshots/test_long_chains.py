"""
A chain replays to the live state whatever its turns do with large objects, handles, pauses, embeddings and memory.

`python -m tests.core.snapshots.test_long_chains FIRST LAST` tries more seeds.
"""

import asyncio
import random
import re
import sys
from contextlib import suppress

import pytest

from strobe import Environment, Limits, StrobeError, snapshots
from strobe.environment import version_of
from strobe.semantic import Embedding
from tests.core.snapshots.programs import PRELUDE
from tests.core.snapshots.test_differential import answer

LARGE = """
(define vec (make-vector 30000 0)) (define text (make-string 40000 #\\a)) (define table (make-hash-table))
(define port (open-output-string)) (define bulk '()) (define held #f) (define near '())
(do ((i 0 (+ i 1))) ((= i 500)) (hash-table-set! table i (list i)))
(ask-prolog "forall(between(1, 600, I), (J is I mod 7, assertz(row(I, J)), assertz(twin(J))))")
(ask-prolog "forall(between(1, 40, I), (E is embed(I), assertz(note(E, I))))")
"""
# $n is a small integer, and $m a larger one.
CHANGES = [
    "(vector-set! vec (* 50 $m) (list $n))",
    "(vector-fill! vec (vector $n) $m (* 9 600))",
    "(let ((item (vector-ref vec 5000))) (when (vector? item) (vector-set! item 0 $m)))",
    "(string-set! text (* 60 $m) #\\λ)",
    "(set! vec (vector-copy vec))",
    "(hash-table-update!/default table $m list 0)",
    "(do ((i $m (+ i 1))) ((>= i 500)) (hash-table-delete! table i))",
    "(do ((i 0 (+ i 1))) ((= i $m)) (hash-table-set! table i (list i)))",
    "(when (= $n 0) (hash-table-clear! table))",
    "(write (iota $m) port)",
    *["(set! bulk (make-vector (* 100 $m) $n))", "(set! bulk (iota (* 30 $m)))"] * 2,
    "(length (iota (* 100 $m)))",
    "(set! near (cons (embed $n) near))",
    "(when held (held))",
    "(pause $n)",
    "(pause-and-call (lambda () (vector-set! vec $m (iota $m)) (set! bulk (iota (* 20 $m))) 0))",
    "(guard (e (#t 0)) (call (lambda () (hash-table-set! table $m 'called) (car $n))))",
    *[
        f'(ask-prolog "{goal}")'
        for goal in [
            "retract(row($m, _))",
            "retractall(row(_, $n))",
            "forall((row(I, _), I > $m), retract(row(I, _)))",
            "forall(between(1, $m, I), assertz(row(I, $n)))",
            "forall(between(1, $n, I), asserta(row(I, $n)))",
            "asserta(row(_, $n)), assertz(row(f($n), _))",
            "once(retract(twin($n))), asserta(twin($n))",
            "once((retract(twin(J)), J = $n)), assertz(twin(J))",
            "findall(I-J, retract(row(I, J)), L), forall(member(I-J, L), assertz(row(I, J)))",
            "E is embed($m), assertz(note(E, $m))",
            "E is embed($n), once(retract(note(E, _)))",
        ]
    ],
]
WHOLE_TURNS = [
    "(let ((a (amb 1 2 3 4 5 6))) $c $c a)",
    *["(try-again)"] * 2,
    "(begin $c (car 0))",
    "(begin $c (suspend 1) $c 0)",
    "resume",
]
SURVEY = """
(show (list (environment-history (interaction-environment) 'held)
            (length (environment-history (interaction-environment) 'bulk))
            (ask-prolog "findall(I, row(I, 3), A), findall(J, row(5, J), B), findall(J, twin(J), C)")
            (ask-prolog "E is embed(2), findall(I, note(E, I), L)") (hash-table-keys table)))
"""


async def pause_and_call(procedure):
    await asyncio.sleep(0)
    return procedure()


GRANTS = {
    "embed": lambda number: Embedding(str(number), [number % 5, 1, number % 3], model="test", threshold=0.95),
    "pause": lambda _: asyncio.sleep(0),
    "pause-and-call": pause_and_call,
    "call": lambda procedure: procedure(),
}


class Conversation:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.limits, is_in_base = Limits(memory=chance.choice([2, 3, 64]) << 20), chance.random() < 0.5
        self.base = Environment()
        for name, function in GRANTS.items():
            self.base[name] = function
        self.base.eval(f"{PRELUDE} {LARGE * is_in_base} 0")
        self.environment, self.handles = self.base.fork(limits=self.limits), []
        self.environment.eval(f"{LARGE * (not is_in_base)} 0")
        self.checkpoint()

    def checkpoint(self):
        body, self.chain = snapshots.checkpoint(self.environment, self.base)
        self.bodies = [body]

    def save(self):
        if (delta := self.chain.delta(version_of(self.environment))) is None:
            return self.checkpoint()
        self.chain.advance(delta)
        return self.bodies.append(delta.body)

    def replayed(self):
        return snapshots.replay(self.bodies, self.base, GRANTS, self.limits, snapshots.turns_behind(self.environment))

    def filled(self, template):
        def filling(hole):
            if hole[1] == "c":
                return self.filled(self.chance.choice(CHANGES))
            return str(self.chance.randrange(7 if hole[1] == "n" else 600))

        return re.sub(r"\$([cnm])", filling, template)

    def take_turn(self):
        chance, environment, draw = self.chance, self.environment, self.chance.random()
        if draw < 0.1:
            self.handles.append(environment.eval(self.filled("(maker $n)" if draw < 0.07 else "held")) or None)
        elif draw < 0.25 and (handle := chance.choice([*self.handles, None])) is not None:
            handle() if draw < 0.18 else environment.__setitem__("held", handle)
        elif draw < 0.3:
            environment.eval("(set! held #f)")
        elif (turn := self.filled(chance.choice(WHOLE_TURNS) if draw < 0.45 else "$c $c 0")) == "resume":
            asyncio.run(environment.resume_async(1))
        else:
            asyncio.run(environment.eval_async(turn))


def check(seed, turns=60):
    conversation = Conversation(seed)
    for number in range(turns):
        with suppress(StrobeError):
            conversation.take_turn()
        conversation.save()
        if (draw := conversation.chance.random()) < 0.15 or number == turns - 1:
            (copy, chain), live = conversation.replayed(), conversation.environment
            assert not copy.diff(live), f"seed {seed}, turn {number}: {copy.diff(live)}"
            for look in (SURVEY, "(try-again)", "resume"):
                answers = [answer(each.fork(limits=Limits(memory=None)), look) for each in (copy, live)]
                assert answers[0] == answers[1], f"seed {seed}, turn {number}: {look}"
            if draw < 0.04:
                conversation.environment, conversation.chain, conversation.handles = copy, chain, []


@pytest.mark.heavy("hundreds of turns on much state")
@pytest.mark.parametrize("seed", range(8))
def test_it_replays_to_the_live_state(seed):
    check(seed)


if __name__ == "__main__":
    chosen = range(int(sys.argv[1]), int(sys.argv[2]))
    for each in chosen:
        check(each)
    print(f"{len(chosen):,} conversations agree when replayed")
