"""Writes every fixture of format 2, the store's too: `python -m tests.core.snapshots.format_2`.

Once the format is released, they never change.
"""

import asyncio
import json
import random
from base64 import b64encode
from contextlib import suppress

from strobe import Environment, EvalError
from strobe.logic import Knowledge
from tests.agents.storage.format_2 import write_store
from tests.core.snapshots import python_programs
from tests.core.snapshots.test_fixtures import write_fixtures
from tests.core.snapshots.test_format_2 import FIXTURES, WAITING, granted, library_names, reading, to_its_end
from tests.core.snapshots.test_python_state import PAUSES

# A base, and turns whose difference from it has the entries that no other fixture does.
RARITIES = {
    "scheme": (
        "(define-syntax keep (syntax-rules () ((_ name) (define (name) `#(a ,(values '#(b)))))))",
        """(keep quoted) (define several (list (values 1 2))) (define fault (guard (e (#t e)) (error "no" 7)))
           (define key (list 1)) (define table (make-hash-table))
           (hash-table-set! table key 'found) (set-car! key 2)""",
    ),
    "python": (
        "numbers = list(range(200)); letter = 'a' * 2000",
        "numbers += range(50); evens = range(0, 9, 2)",
        "letter += 'b' * 9",
        "letter += 'é'",
    ),
}
# Each kind of propagator has a part in the tour.
CONSTRAINTS = r"""
:- use_module(library(clpfd)).
:- forall(between(1, 100, N), assertz(price(N))).
tour([A, B, C, D], [Product, Quotient, Square, Gap, Most, Both, Fare, IsMiddle, Threes]) :-
    circuit([A, B, C, D]), all_distinct([A, B, C]), all_different([B, C, D]), A + B #=< 6, C #\= D,
    Product #= A * B, Quotient #= Product // C, Square #= A ^ D, Gap #= abs(A - D), Most #= max(B, C), Both #= A /\ B,
    element(A, [B, C, D, B], Fare), IsMiddle #<==> A in 2..3, serialized([A, B], [1, 1]),
    tuples_in([[A, C]], [[2, 1], [2, 4], [3, 2], [3, 4], [4, 2]]),
    global_cardinality([A, B], [1-_, 2-_, 3-Threes, 4-_]).
pick(X, Y, Z) :-
    X in 1..9, X #> Y, Y #> 2, dif(X, 5), freeze(X, Z = woken), put_attr(Y, note, kept),
    _ is wait(0), get_attr(Y, note, kept), Y = 4, label([X]).
note:attr_unify_hook(kept, _).
"""


def text_of(snapshot):
    return b64encode(snapshot).decode()


def conversations():
    base, differences = Environment(language="python"), []
    base.eval(python_programs.BASE)
    for seed in range(4):
        chance, env, readings = random.Random(seed), base.fork(), {}
        for _ in range(120):
            with suppress(EvalError):
                env.eval(python_programs.filled(chance.choice(python_programs.STATEMENTS), chance))
        for source in [python_programs.filled(each, chance) for each in python_programs.READINGS]:
            with suppress(EvalError):
                readings[source] = reading(env, source)
        differences.append([text_of(env.snapshot(base=base)), readings])
    return {"base": text_of(base.snapshot()), "differences": differences}


def paused():
    found = {}
    for name, (source, _) in PAUSES.items():
        env = granted("python")
        env.eval(f"from strobe import suspend\n{source}")
        found[name] = [text_of(env.snapshot()), to_its_end(env)]
    return found


def waiting():
    found = {}
    for language, source in WAITING.items():
        env = granted(language)
        (approval,) = asyncio.run(env.eval_async(source)).value
        found[language] = [text_of(env.snapshot()), approval.id]
    return found


def rarities():
    pairs = {}
    for language, (source, *turns) in RARITIES.items():
        (base := Environment(language=language)).eval(source)
        pairs[language] = base, (env := base.fork())
        for turn in turns:
            env.eval(turn)
    (base := Environment()).eval("(define (wait x) (suspend x))")
    Knowledge(base).consult(CONSTRAINTS)
    kb = Knowledge(base.fork())
    assert kb.holds("constrain(tour, S-F, tour(S, F)), retract(price(7)), assertz(price(101))")
    kb.first("pick(X, Y, Z)")
    pairs["prolog"] = base, kb.environment
    return {name: [text_of(base.snapshot()), text_of(env.snapshot(base=base))] for name, (base, env) in pairs.items()}


if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    write_fixtures(FIXTURES)
    for make in conversations, paused, waiting, rarities:
        (FIXTURES / f"{make.__name__}.json").write_text(json.dumps(make(), indent=1) + "\n", encoding="utf-8")
    write_store()
    (FIXTURES / "python-names.txt").write_text("\n".join(sorted(library_names())) + "\n", encoding="utf-8")
