"""Cases in which a restore could once be seen, or could not be made."""

import bisect
import copy
import io
import pickle

import pytest

from strobe import Environment, LimitError, Limits, Pair, snapshots
from strobe.logic import Knowledge
from strobe.semantic import Embedding

RECORDS = "(define-record-type item (make n) item? (n n)) (define tea (make 1))"
# Enough for a fork's first commit to merge the slight segments of its base.
PADDING = "(define mine (iota 300))"


def after(environment, *turns):
    for turn in turns:
        environment.eval(turn)
    return environment


def test_a_base_that_forced_a_promise_in_a_later_turn(travel):
    base = after(Environment(), "(define next (delay (let ((n 0)) (lambda () (set! n (+ n 1)) n))))", "(force next)")
    restored = travel(after(base.fork(), PADDING, "((force next))"), base)
    assert restored.eval("((force next))") == 2


def test_what_the_base_has_overwritten_is_not_saved(travel):
    base = Environment()
    base["connect"] = object
    after(base, "(define held (list (connect)))", "(set-car! held 1)")
    assert travel(after(base.fork(), PADDING), base)["held"] == [1]


def test_a_version_that_holds_the_procedure_that_made_a_closure_of_the_base(travel):
    maker = "(let loop ((i 0) (made '())) (if (< i k) (loop (+ i 1) (cons (lambda () (list i k)) made)) made))"
    base = after(Environment(), f"(define pad (iota 5000)) (define held (list (lambda (k) {maker})))")
    environment = base.fork()
    base.eval("(set-car! held ((car held) 1))")
    twice = travel(travel(environment, base), base)
    assert twice.eval("(map (lambda (f) (f)) ((car held) 2))") == [[1, 2], [0, 2]]


def test_a_base_table_keeps_its_order(travel):
    turns = [
        "(define t (make-hash-table)) (define pad (iota 1000))",
        '(hash-table-set! t "k" 1)',
        "(hash-table-set! t 4 2)",
    ]
    base = after(Environment(), *turns)
    assert list(travel(after(base.fork(), PADDING), base)["t"]) == ["k", 4]


def test_a_table_keeps_its_order_against_a_base_that_has_since_lost_a_key(travel):
    base = Environment()
    base["t"] = {1: 1, 2: 2, 3: 3}
    environment = base.fork()
    base.eval("(hash-table-delete! t 1)")
    assert list(travel(environment, base)["t"]) == [1, 2, 3]


def test_a_base_keeps_its_host_functions_for_a_fork_that_merged_them():
    base = after(Environment(), "(define pad (iota 1000))")
    base["host"] = lambda: 1
    difference = after(base.fork(), PADDING).snapshot(base=base)
    assert Environment.restore(difference, base=base).call("host") == 1


def test_a_fork_of_a_base_that_is_in_use_saves_none_of_it():
    base = after(Environment(), "(define pad (iota 1000))", '(define text "a text of the base")')
    base.fork().snapshot(base=base)
    assert b"of the base" not in after(base.fork(), PADDING).snapshot(base=base)


def test_keys_that_were_changed_stay_apart_and_can_be_changed_back(travel):
    base = after(Environment(), "(define t (make-hash-table)) (define a (list 1)) (define b (list 2))")
    environment = after(base.fork(), "(hash-table-set! t a 'a) (hash-table-set! t b 'b) (set-car! a 2)")
    restored = travel(environment, base)
    assert restored.eval("(list (hash-table-size t) (symbol->string (hash-table-ref t '(2))))") == [2, "b"]
    assert restored.eval("(set-car! a 1) (symbol->string (hash-table-ref t '(1)))") == "a"


def test_a_key_that_was_changed_is_not_found_again_by_chance(travel):
    base = after(Environment(), RECORDS)
    environment = after(base.fork(), "(define key (list 0)) (define t (make-hash-table)) (define pad (iota 200))")
    after(environment, "(set! pad 0) (set-car! key (make 0)) (hash-table-set! t key 1) (set-car! key 0)")
    search = "(any (lambda (n) (set-car! key (make n)) (hash-table-ref/default t key #f)) (iota 600))"
    assert travel(travel(after(environment, *["(set! pad 1)"] * 8), base), base).eval(search) is False


@pytest.mark.parametrize("key", ["tea", "(list tea)", "car", "show", "own", "later"])
def test_hashes_last_and_the_next_are_the_same(travel, key):
    base = after(Environment(), f"{RECORDS} (define (show) 1) (hash show)")
    environment = after(base.fork(), "(define own (make 2)) (hash own) (define later (make 3))")
    hashes = f"(list (hash {key}) (hash-by-identity {key}) (hash (make 4)))"
    environment.eval(hashes)
    assert travel(environment, base).eval(hashes) == environment.eval(hashes)


def test_a_custom_table_keeps_its_keys(travel):
    base = after(Environment(), f"{RECORDS} (define t (make-hash-table (lambda (a b) (equal? a b)) hash))")
    environment = after(base.fork(), "(define k (make 2)) (hash-table-set! t k 5) (hash-table-set! t tea 6)")
    assert travel(environment, base).eval("(list (hash-table-ref t k) (hash-table-ref t tea))") == [5, 6]


def test_objects_have_different_hashes():
    hashes = after(Environment(), RECORDS).eval("(map (lambda (n) (hash (make n))) (iota 1000))")
    assert len(set(hashes)) == 1000


@pytest.mark.heavy("a million allocations")
def test_hashing_an_object_does_not_keep_it():
    environment = after(Environment(Limits(memory=1 << 20)), RECORDS, "(define first (hash tea))")
    environment.eval("(do ((i 0 (+ i 1))) ((= i 200000)) (hash (make i)))")
    for _ in range(300):
        after(environment, "(define some (map make (iota 500)))", "(for-each hash some) (set-cdr! some '())")
    assert environment.eval("(= first (hash tea))")


def test_embedded_texts_sort_alike(travel):
    base = Environment()
    knowledge = Knowledge(base.fork())
    knowledge.add_facts("note", [[Embedding(str(n), [1, n], model="plane", threshold=0.99)] for n in range(12)])
    query = "findall(X, note(X), Xs), msort(Xs, Sorted)"
    orders = [each.first(query)["Sorted"] for each in (knowledge, Knowledge(travel(knowledge.environment, base)))]
    assert list(map(str, orders[0])) == list(map(str, orders[1]))


@pytest.mark.parametrize("made_by_base", [False, True])
def test_a_closure_with_no_variables_stays_one_object(travel, made_by_base):
    make = "(define (f) (lambda () 1))"
    base = after(Environment(), make if made_by_base else "0")
    environment = after(base.fork(), "0" if made_by_base else make, "(define g (f))")
    assert travel(environment, base).eval("(eq? g (f))")


@pytest.mark.heavy("a long procedure")
def test_a_branch_that_is_too_long_for_a_comparison_that_has_been_redefined(travel):
    base = Environment()
    environment = after(
        base.fork(), "(define (< a b) #t)", f"(define (f x) (if (< x x) (begin {'(list) ' * 20_000} 1) x))"
    )
    assert travel(environment, base).call("f", 0) == 1


def test_restoring_with_an_output_takes_no_turn():
    environment = after(Environment(), "(define here (interaction-environment))")
    restored = Environment.restore(environment.snapshot(), output=io.StringIO())
    assert restored.eval("(environment-turn here)") == environment.eval("(environment-turn here)")


def test_garbage_that_was_charged_for_at_the_save_does_not_lower_the_limit():
    environment = after(
        Environment(Limits(memory=1 << 20)), "(define held (list (make-vector 90000 0)))", "(set-car! held 0)"
    )
    assert Environment.restore(environment.snapshot()).eval("(define v (make-vector 90000 0)) 1") == 1


def test_two_host_functions_that_have_had_one_name():
    environment, grants = Environment(), {}
    environment["f"] = lambda: 1
    environment.eval("(define earlier f) (define what-if (fork-environment))")
    environment["f"] = lambda: 2
    assert copy.deepcopy(environment).eval("(list (earlier) (f) (eval '(f) what-if))") == [1, 2, 1]
    snapshots.save(environment, None, grants)
    assert grants["f"]() == 2


def test_a_deep_copy_keeps_a_host_function_that_has_lost_its_name():
    environment = Environment()
    environment["f"] = lambda: 1
    environment.eval("(define held (list f))")
    del environment["f"]
    assert copy.deepcopy(environment).eval("((car held))") == 1


def test_a_long_chain_of_pairs_is_shown_compared_and_copied():
    chain = Environment().eval("(apply cons* (iota 1900))")
    assert repr(chain).startswith("Pair(0, Pair(1, ") and repr(chain).endswith("Pair(1898, 1899" + ")" * 1899)
    assert chain == copy.deepcopy(chain) == pickle.loads(pickle.dumps(chain)) != Pair(0, chain)
    assert hash(chain) == hash(copy.copy(chain))


NESTINGS = [
    ("(do () (x) ", ")"),
    ("(let loop ((y x)) ", ")"),
    ("(let loop ((y ", ")) y)"),
    ("(if ", " 1 (f x))"),
    ("(if x ", " (f x))"),
    ("(lambda () ", ")"),
    ("(case x ((1 2) 1 ", "))"),
    ("(cond (", " => f))"),
    ("`#(,", ")"),
    ("(not ", ")"),
]


@pytest.mark.heavy("deep programs")
@pytest.mark.parametrize(("opening", "closing"), NESTINGS)
def test_the_deepest_procedure_that_compiles_can_be_loaded(opening, closing):
    def is_too_deep(depth):
        try:
            environment.eval(f"(define (f x) {opening * depth}x{closing * depth})")
        except LimitError:
            return True
        return False

    environment = Environment()
    deepest = bisect.bisect(range(2001), False, key=is_too_deep) - 1
    assert deepest > 500 and not is_too_deep(deepest)
    assert Environment.restore(environment.snapshot()).eval("(procedure? f)")


@pytest.mark.heavy("hundreds of bases")
def test_a_base_that_is_built_again_has_the_same_digest_wherever_its_objects_are():
    turns = [f"(define v{n} (make-vector {9000 >> 2 * n} 0))" for n in range(3)]
    turns += ["(for-each (lambda (v) (vector-set! v 0 1) (vector-set! v 99 1)) (list v0 v1 v2))", RECORDS]
    bases = [after(Environment(), *turns) for _ in range(200)]
    assert len({snapshots.catalogue(base)[1] for base in bases}) == 1
