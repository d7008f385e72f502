"""Prints the resident size after each tenth of the turns: `python -m bench.agents.soak conversations|lineage TURNS`."""

import json
import logging
import sys
from collections.abc import Iterator
from itertools import count, islice
from random import Random

import strobe
from bench.footprint import resident
from bench.timing import equals
from strobe.logic import Knowledge

PARTNERS = 500
SHOP = """
(define slots (make-vector 300 0))
(define table (make-hash-table))
(define (note! n value) (vector-set! slots (modulo n 300) value) (hash-table-set! table (modulo n 7) value) n)
"""
# Each gives {n}. No name, and so no text, comes twice.
SUCCESSES = [
    "(note! {n} 'name-{n})",
    '(note! {n} (string->symbol "made-{n}"))',
    "(note! {n} (lambda (x{n}) (free-{n} x{n})))",
    "(let-syntax ((m{n} (syntax-rules () ((_ x) x)))) (note! (m{n} {n}) (host (make-string 40))))",
    "(define latest (list 'latest-{n} (expt {n} 9))) {n}",
    "(call/cc (lambda (k{n}) (guard (e (#t {n})) (note! {n} (list 'k{n})) (raise k{n}))))",
]
FAILURES = [
    "(define lost-{n} (note! {n} 'lost)) (unbound-{n})",
    "(note! {n} 'unread-{n}",
    "(note! {n} 'huge-{n}) (make-vector 10000000000)",
    "(note! {n} 'refused-{n}) (host 'one 'too-many-{n})",
    "(let spin-{n} () (spin-{n}))",
]
GRANTS = {"host": lambda value: value}
LIMITS = strobe.Limits(fuel=10_000)


def conversations() -> Iterator[None]:
    """Partners come, fork and go. Those that fail, and those that are about to go, also define new globals."""
    chance, society = Random(0), strobe.Society()
    shop = society.agent("shop", SHOP, grants=GRANTS, limits=LIMITS)
    partners = [f"first-{number}" for number in range(PARTNERS)]
    for n in count():
        place, fate = chance.randrange(PARTNERS), chance.random()
        content = chance.choice(FAILURES if fate > 0.85 else SUCCESSES).format(n=n)
        content = f"(define parting-{n} 1) {content}" if fate < 0.02 else content
        reply = society.ask(strobe.Message("order", sender=partners[place], receiver="shop", content=content))
        equals(True)(reply.performative == "failure" if fate > 0.85 else reply.content == str(n))
        if fate < 0.02:
            shop.close(partners[place])
            partners[place] = f"new-{n}"
        elif fate < 0.04:
            shop.fork(partners[place], f"fork-{n}")
            shop.close(partners[place])
            partners[place] = f"fork-{n}"
        yield


def lineage() -> Iterator[None]:
    """Each turn is in a fork of the last, which is dropped. One in seven replaces a Prolog clause."""
    environment = strobe.Environment()
    environment["host"] = GRANTS["host"]
    environment.eval(SHOP)
    Knowledge(environment).holds("assertz(latest(none, 0))")
    for n in count():
        environment = environment.fork()
        if n % 7 < len(SUCCESSES):
            equals(n)(environment.eval(SUCCESSES[n % 7].format(n=n)))
        else:
            equals(True)(Knowledge(environment).holds(f"retract(latest(_, _)), assertz(latest(a{n}, f(X{n})))"))
        yield


def sizes(turns: Iterator[None], total: int) -> Iterator[int]:
    for _ in range(10):
        for _ in islice(turns, total // 10):
            pass
        yield resident()


if __name__ == "__main__":
    logging.disable()  # or each failure of a host function would be printed
    workload = {"conversations": conversations, "lineage": lineage}[sys.argv[1]]
    print(json.dumps(list(sizes(workload(), int(sys.argv[2])))))
