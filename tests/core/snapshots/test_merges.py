"""
Rebasing on to a base that really differs, against a model of the three-way merge.

`python -m tests.core.snapshots.test_merges FIRST LAST` tries more seeds.
"""

import random
import sys

import pytest

from strobe import Limits, snapshots
from tests.core.snapshots.programs import KINDS, PRELUDE, Kind, Writer
from tests.core.snapshots.test_differential import GRANTS, answer, built

DEFINER = """
(define-syntax define-counter
  (syntax-rules () ((_ name start) (begin (define n start) (define (name step) (set! n (+ n step)) n)))))
"""
# An environment holds every other definition.
APART = {name: kind for name, kind in KINDS.items() if name not in ("fork", "place")}
APART["keyed"] = Kind(
    ["(let ((t (make-hash-table (lambda (a b) (eq? a b)) hash-by-identity))) (hash-table-set! t (list $n) 1) t)"],
    ["(hash-table-set! $x (list $n) 2)"],
    ["(map (lambda (key) (hash-table-ref/default $x key 'missing)) (hash-table-keys $x))"],
)


def base_from(source):
    """Its catalogue is made before any fork, as in a store, so that no fork copies its objects."""
    snapshots.catalogue(base := built([source]))
    return base


def moved(environment, old, new):
    body, conflicts = snapshots.Rebase(snapshots.catalogue(old)[0], snapshots.catalogue(new)[0]).move(environment)
    return snapshots.replay([body], new, GRANTS, Limits(), snapshots.turns_behind(environment))[0], conflicts


class Definition:
    """A variable that shares no object with any other, but for a second name that holds it."""

    def __init__(self, name, chance):
        self.name, self._chance, self._writer = name, chance, Writer(chance.random())
        self._kind = APART[chance.choice(sorted(APART))]
        self.revise()

    def revise(self):
        self.source = f"(define {self.name} {self._pick(self._kind.makers)}) (define {self.name}* (list {self.name}))"

    def change(self):
        return self._pick(self._kind.changes)

    def look(self):
        return f"(show (list {self._pick(self._kind.looks)} (eq? {self.name} (car {self.name}*))))"

    def _pick(self, templates):
        return self._writer.filled(self._chance.choice(templates), self.name)


def base_of(definitions, chance):
    sources = [each.source for each in chance.sample(definitions, len(definitions))]
    return base_from(f"{PRELUDE} {' '.join(sources)} 0")


def check_merge(seed):
    chance = random.Random(seed)
    definitions = [Definition(f"d{number}", chance) for number in range(8)]
    old = base_of(definitions, chance)
    environment, acted = old.fork(), set()
    for _ in range(3):
        for each in chance.choices(definitions, k=4):
            answer(environment, f"{each.change()} 0")
            acted.add(each.name)
        revised = {each.name for each in chance.sample(definitions, 3)}
        for each in definitions:
            each.revise() if each.name in revised else None
        new = base_of(definitions, chance)
        merged, conflicts = moved(environment, old, new)
        ours, theirs = set(environment.diff(old).changed), set(new.diff(old).changed)
        assert ours & theirs <= set(conflicts), f"seed {seed}"
        assert {name.rstrip("*") for name in conflicts} <= acted & {name.rstrip("*") for name in theirs}, f"seed {seed}"
        for each in definitions:
            # Where only one of its two names is in conflict, they no longer hold the same object.
            if (each.name in conflicts) == (f"{each.name}*" in conflicts):
                model = new if each.name in theirs and each.name not in conflicts else environment
                look = each.look()
                assert answer(merged.fork(), look) == answer(model.fork(), look), f"seed {seed}: {look}"
        environment, old = merged, new


@pytest.mark.heavy("hundreds of bases")
def test_each_definition_is_the_conversation_s_or_the_source_s():
    for seed in range(60):
        check_merge(seed)


@pytest.mark.parametrize(
    ("old", "turn", "new", "counts"),
    [
        ("(define-counter a 0) (define-counter b 0)", "(a 5)", "(define-counter b 0) (define-counter a 0)", [5, 0, 0]),
        ("(define-counter a 0)", "(a 5)", "(define-counter b 1) (define-counter a 0)", [5, 1, 0]),
        ("(define-counter a 0)", "(define-counter b 7)", "(define-counter a 2) (define-counter other 3)", [2, 7, 0]),
        ("", "(define-counter b 7)", "(define-counter x 1) (define-counter y 1) (define-counter a 2)", [2, 7, 0]),
    ],
)
def test_the_names_that_macros_hide_are_never_mistaken_for_each_other(old, turn, new, counts):
    old, new = base_from(DEFINER + old), base_from(DEFINER + new)
    (environment := old.fork()).eval(turn)
    merged, conflicts = moved(environment, old, new)
    merged.eval("(define-counter c 0) (define-counter d 9)")
    assert (conflicts, merged.eval("(list (a 0) (b 0) (c 0))")) == ([], counts)


def test_a_hidden_name_does_not_pass_from_a_dropped_definition_to_a_new_one():
    old, new = base_from(f"{DEFINER} (define-counter a 0)"), base_from(f"{DEFINER} (define-counter b 0)")
    (environment := old.fork()).eval("(a 5) (define kept a)")
    assert moved(environment, old, new)[0].eval("(list (b 0) (kept 0))") == [0, 5]


def test_tables_that_hash_by_identity_still_find_their_keys():
    keys = "(define j (list 1)) (define k (list 2))"
    table = "(define {0} (make-hash-table (lambda (a b) (eq? a b)) hash-by-identity)) (hash-table-set! {0} {1} 1)"
    old = base_from(f"{keys} (hash-by-identity k)")
    new = base_from(f"(hash-by-identity (list 0)) {keys} {table.format('theirs', 'j')} (hash-table-set! theirs k 1)")
    (environment := old.fork()).eval(f"{table.format('ours', 'j')} (hash-table-set! ours k 1)")
    look = (
        "(map (lambda (t) (list (hash-table-ref/default t j #f) (hash-table-ref/default t k #f))) (list ours theirs))"
    )
    assert moved(environment, old, new)[0].eval(look) == [[1, 1], [1, 1]]


@pytest.mark.heavy("thousands of definitions")
@pytest.mark.parametrize("length", [50_000, 50_001])
def test_thousands_of_definitions_that_share_one_large_structure(length):
    """Reading the structure once for each would take minutes."""
    names = [f"d{number}" for number in range(4000)]
    definitions = " ".join(f"(define {name} (list '{name} large))" for name in names)
    old, new = (base_from(f"(define large (iota {each})) {definitions} 0") for each in (50_000, length))
    (environment := old.fork()).eval("(set-car! (list-tail large 40000) 'x)")
    assert environment.diff(old).changed == sorted(["large", *names])
    merged, conflicts = moved(environment, old, new)
    assert len(conflicts) == (0 if length == 50_000 else 4001)
    assert merged.eval("(list (eq? (cadr d7) large) (symbol? (list-ref large 40000)))") == [True, True]


@pytest.mark.heavy("thousands of definitions")
def test_thousands_of_definitions_whose_structure_one_other_no_longer_shares():
    definitions = " ".join(f"(define d{number} (list {number} large))" for number in range(4000))
    source = f"(define large (map list (iota 30000))) {definitions} (define best {{}}) 0"
    old, new = base_from(source.format("(list-ref large 9000)")), base_from(source.format("(list 9000)"))
    merged, conflicts = moved(old.fork(), old, new)
    assert (bool(new.diff(old)), conflicts, merged.eval("(eq? best (list-ref large 9000))")) == (False, [], False)


if __name__ == "__main__":
    chosen = range(int(sys.argv[1]), int(sys.argv[2]))
    for number in chosen:
        check_merge(number)
    print(f"{len(chosen):,} merges agree with the model")
