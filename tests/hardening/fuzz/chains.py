"""A chain with a forged body is refused, or else is safe to run, to resume and to add a delta to."""

from contextlib import suppress
from functools import partial

from strobe import Environment, SnapshotError, StrobeError, snapshots
from strobe.environment import version_of
from strobe.logic import Knowledge
from tests.hardening.fuzz.forgery import edited, some_edits, with_another_edit
from tests.hardening.fuzz.snapshots import (
    CHANGES,
    CLAUSES,
    GOALS,
    GRANTS,
    LIMITS,
    PROGRAM,
    USES,
    evaluate,
    prove,
    resume,
)

TURNS = [
    PROGRAM,
    "(define k (f 1)) (hash-by-identity data) (hash-table-set! (list-ref data 5) data k) (define (later) (f 0))",
    "(hash-table-delete! (list-ref data 5) 'a) (set-car! (cddr data) (later)) (define l (later))",
    CHANGES,
]
PROOFS = [
    "forall(between(1, 9, N), (assertz(stock(N, 1)), asserta(stock(twin, 1))))",
    "retract(stock(cake, _)), retract(stock(4, _)), asserta(stock(_, 7)), assertz((stock(X, Y) :- X = Y))",
    "once(retract(stock(twin, _))), retract(stock(f(_), _)), assertz(stock(last, 1))",
    "retractall(stock(_, 1)), forall(between(1, 20, N), assertz(stock(N, 2)))",
    "retract(stock(K, _)), _ is wait(K), fail",
]


def recorded(base, turns, uses):
    environment = base.fork()
    body, chain = snapshots.checkpoint(environment, base)
    bodies = [body]
    for turn in turns:
        turn(environment)
        chain.advance(delta := chain.delta(version_of(environment)))
        bodies.append(delta.body)
    return base, bodies, uses


def scenes():
    """Each is a base, the bodies of a chain on it, and what may be done with the state that they leave."""
    yield recorded(Environment(), [partial(evaluate, turn) for turn in TURNS], [partial(evaluate, use) for use in USES])
    for is_in_base in (False, True):
        base = Environment()
        base.eval("(define (wait x) (suspend x))")
        turns = [lambda environment: Knowledge(environment).consult(CLAUSES)]
        turns += [lambda environment, goal=goal: Knowledge(environment).first(goal) for goal in PROOFS]
        if is_in_base:
            turns.pop(0)(base)
        yield recorded(base, turns, [partial(prove, goal) for goal in GOALS])


class Fuzzer:
    """A case is a scene, and a list of the numbers of its bodies, each with edits to it."""

    def __init__(self, others=None):
        self.scenes = list(others or scenes())

    def make(self, chance):
        scene = chance.randrange(len(self.scenes))
        bodies = self.scenes[scene][1]
        links, at = [(number, {}) for number in range(len(bodies))], chance.randrange(1, len(bodies))
        if chance.random() < 0.05:
            links[at : at + 1] = chance.choice([[], [links[at]] * 2, [chance.choice(links[1:])]])
        else:
            links[at] = at, some_edits(bodies[at], chance)
        return scene, links

    def vary(self, case, chance):
        scene, links = case[0], list(case[1])
        number, edits = links[at := chance.randrange(1, len(links))]
        links[at] = number, with_another_edit(self.scenes[scene][1][number], edits, chance)
        return scene, links

    def attempt(self, case):
        scene, links = case
        base, recorded_bodies, uses = self.scenes[scene]
        bodies = [edited(recorded_bodies[number], edits) for number, edits in links]
        try:
            restored, chain = snapshots.replay(bodies, base, GRANTS, LIMITS, 9)
        except SnapshotError:
            return False
        for use in [resume, *uses]:
            with suppress(StrobeError):
                use(restored)
        with suppress(SnapshotError):
            if (delta := chain.delta(restored)) is not None:
                snapshots.replay([*bodies, delta.body], base, GRANTS, LIMITS, 9)[0].diff(restored)
        return True
