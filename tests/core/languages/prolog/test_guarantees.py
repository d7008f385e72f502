"""Clauses and queries fork, roll back and obey limits as the rest of an environment does."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from strobe import ConversionError, Environment, EvalError, LimitError, Limits, OutOfFuel, OutOfMemory, Symbol, _core
from strobe.logic import Knowledge

SMALL = Limits(fuel=2_000_000, memory=4 << 20)


def column(kb, goal):
    return kb.first(f"findall(X, ({goal}), Found)")["Found"]


@pytest.mark.parametrize("size", [3, 1000])
def test_forks_do_not_see_each_others_clauses(kb, size):
    kb.holds(f"forall(between(1, {size}, N), assertz(n(N)))")
    left, right = kb.fork(), kb.fork()
    left.holds("retract(n(1)), asserta(n(left))")
    right.holds("retract(n(2)), assertz(n(right)), assertz(only(right))")
    kb.holds("abolish(n/1)")
    assert column(left, "n(X)") == [Symbol("left"), *range(2, size + 1)]
    assert column(right, "n(X)") == [1, *range(3, size + 1), Symbol("right")]
    assert not left.holds("current_predicate(only/1) ; n(right)")
    assert not kb.holds("current_predicate(n/1)")


def test_a_fork_adds_to_a_large_predicate_without_copying_it(kb):
    kb.holds("forall(between(1, 50000, N), assertz(n(N, N)))")
    assert kb.fork(limits=Limits(memory=64 << 10, fuel=20_000)).holds("assertz(n(0, 0)), retract(n(7, _)), n(_, 0)")


def test_a_forks_own_definition_of_a_library_predicate_is_its_own(kb):
    other = kb.fork()
    other.consult("append(_, _, mine).")
    assert other.first("append([1], [2], X), flatten([[1], [2]], Y)") == {"X": Symbol("mine"), "Y": [1, 2]}
    assert kb.first("append([1], [2], X)") == {"X": [1, 2]}


@pytest.mark.parametrize(("ending", "error"), [("throw(oops)", EvalError), ("repeat, fail", OutOfFuel)])
def test_a_failed_turn_leaves_the_program_as_it_was(kb, ending, error):
    kb.consult("n(1). n(2).")
    before = kb.environment.snapshot()
    with pytest.raises(error):
        kb.holds(
            f"retract(n(1)), assertz(n(3)), assertz(m), op(700, xfx, likes), nb_setval(v, 1), {ending}", limits=SMALL
        )
    assert kb.environment.snapshot() == before
    assert column(kb, "n(X)") == [1, 2]


@pytest.mark.parametrize(
    ("change", "expected"),
    [("assertz(p(_, 2))", [1, 2]), ("asserta((p([_], X) :- X = 0))", [0, 1]), ("retract((p([_|_], _) :- _))", [])],
)
@pytest.mark.parametrize("other", ["", "p([], 9)."])
def test_a_call_sees_a_change_made_since_the_last_one(kb, change, expected, other):
    kb.consult(f"p([_|_], X) :- X = 1. {other}")
    assert kb.first(f"p([a], 1), {change}, findall(X, p([a], X), Found)")["Found"] == expected


def test_backtracking_does_not_undo_an_assertion(kb):
    assert not kb.holds("assertz(n(1)), fail")
    assert column(kb, "n(X)") == [1]


@pytest.mark.parametrize(
    "goal",
    [
        "forever",
        "deeper",
        "grow([])",
        "repeat, assertz(junk(f(1, 2, 3))), fail",
        "findall(X, repeat, _)",
        "length(_, N), N < 0",
        "length(_, 1000000000000)",
        "X is 7 ** (10 ** 10)",
        "X = (true, X), call(X)",
        "X = [a|X], member(b, X)",
        "doubled(60, T), copy_term(T, _)",
    ],
)
def test_runaways_end_in_a_limit_that_cannot_be_caught(kb, goal):
    kb.consult("""
        forever :- forever.
        deeper :- deeper, deeper.
        grow(List) :- grow([x|List]).
        doubled(0, leaf) :- !.
        doubled(N, f(T, T)) :- M is N - 1, doubled(M, T).""")
    with pytest.raises(LimitError):
        kb.holds(f"catch(({goal}), _, true)", limits=SMALL)


@pytest.mark.parametrize("cycle", ["_X = f(_X)", "_X = [g(_), 1|_X]", "_X = f(g(1), h(_Y, 2), 3), _Y = k(_X, _Y)"])
def test_cyclic_terms_compare_but_are_not_copied(kb, cycle):
    other = cycle.replace("_X", "_A").replace("_Y", "_B")
    assert kb.holds(f"{cycle}, {other}, _X = _A, _X == _A, _X \\= f(1), T = g(1), copy_term(f(T, T, [T, T]), _)")
    for copy in ("copy_term(_X, _)", "assertz(kept(_X))", "findall(_X, true, _)", "print(_X)", "portray_clause(_X)"):
        assert kb.holds(f"{cycle}, catch(({copy}, fail), error(representation_error(acyclic_term), _), true)")
    with pytest.raises(ConversionError, match="contains itself"):
        kb.first(f"{cycle}, X = _X")


@pytest.mark.heavy("a list of 50,000")
def test_reading_a_large_global_variable_does_not_copy_it(kb):
    assert kb.holds("numlist(1, 50000, _L), nb_setval(table, _L)")
    assert kb.fork().holds("forall(between(1, 1000, _), nb_getval(table, [1|_]))", limits=Limits(fuel=200_000))


@pytest.mark.heavy("millions of allocations")
def test_endless_recursion_ends_under_the_default_limits(kb):
    kb.consult("count(N) :- count(M), N is M + 1.")
    with pytest.raises(OutOfMemory):
        kb.holds("count(_)")


@pytest.mark.parametrize(
    "loop",
    [
        "loop(0) :- !. loop(N) :- M is N - 1, loop(M).",
        "loop(N) :- ( N =:= 0 -> true ; M is N - 1, loop(M) ).",
        "loop(0). loop(N) :- N > 0, member(X, [a, b]), X == a, !, M is N - 1, loop(M).",
        "loop(0) :- !. loop(N) :- catch(M is N - 1, _, fail), call(loop, M).",
        "loop(N) :- assertz(c(0)), between(1, N, I), retract(c(_)), assertz(c(I)), I =:= N.",
    ],
)
def test_a_deterministic_loop_runs_in_constant_space(kb, loop):
    kb.consult(loop)
    assert kb.holds("loop(200000)", limits=Limits(memory=256 << 10))


def test_deep_terms_and_deep_recursion_need_no_stack(kb):
    kb.consult("nest(0, end) :- !. nest(N, f(T, N)) :- M is N - 1, nest(M, T), true = true.")
    assert kb.holds("nest(100000, A), nest(100000, B), A = B, A == B, copy_term(A, C), assertz(kept(C)), kept(A)")


def test_a_proof_survives_a_collection_at_every_allocation(kb):
    kb.consult("""
        pick(X, [X|T], T).  pick(X, [H|T], [H|R]) :- pick(X, T, R).
        order([], []).  order(L, [X|R]) :- pick(X, L, T), order(T, R).""")
    goal = """findall(P, (order([1, 2.5, "c"], P), assertz(seen(P))), Ps),
              catch((retract(seen([2.5|R])), throw(ball(R))), ball(Rest), true), aggregate_all(count, seen(_), N)"""
    expected = kb.fork().first(goal)
    _core.set_stress(True)
    try:
        found = kb.first(goal)
    finally:
        _core.set_stress(False)
    assert found == expected
    assert (len(found["Ps"]), found["Rest"], found["N"]) == (6, [1, "c"], 5)


def test_threads_change_forks_of_one_program():
    base = Knowledge(Environment())
    base.holds("forall(between(1, 3000, N), assertz(n(N, 0)))")

    def total(mark):
        own = base.fork()
        for start in range(1, 3000, 500):
            own.holds(
                "End is S + 499, forall((between(S, End, N), retract(n(N, 0))), assertz(n(N, M)))", S=start, M=mark
            )
        return sum(column(own, "n(_, X)"))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(total, range(1, 17))) == [3000 * mark for mark in range(1, 17)]
    assert set(column(base, "n(_, X)")) == {0}


KEYS = ["_", "a", "b", "1", "2", "1.0", '"a"', "f(1)", "f(2)", "[]", "[1]", "100000000000000000000"]


def matching(rows, pattern):
    return [row for row in rows if all("_" in pair or pair[0] == pair[1] for pair in zip(row, pattern, strict=False))]


@pytest.mark.parametrize("seed", range(8))
def test_indexes_agree_with_a_list_across_forks_snapshots_and_open_queries(seed):
    chance = random.Random(seed)
    base = Knowledge()
    base.consult(":- dynamic(r/3).")
    worlds, open_queries = [(base.fork(), [])], []
    for number in range(700):
        kb, rows = chance.choice(worlds[-3:])
        pattern, action = tuple(chance.choices(KEYS, [4] + [1] * 11, k=2)), chance.random()
        goal = "r({}, {}, X)".format(*pattern)
        if action < 0.55:
            at_front, body = chance.random() < 0.2, chance.choice(["true", "1 < 2"])
            kb.holds(f"X = {number}, assert{'a' if at_front else 'z'}(({goal} :- {body}))")
            rows.insert(0 if at_front else len(rows), (*pattern, number))
        elif action < 0.7:
            count = chance.choice([1, 1, 1, 30])
            gone = matching(rows, pattern)[:count]
            assert column(kb, f"limit({count}, retract(({goal} :- _)))") == [row[2] for row in gone]
            rows[:] = [row for row in rows if row not in gone]
        elif action < 0.73:
            worlds.append((kb.fork(), rows.copy()))
        elif action < 0.75:
            against = chance.choice([None, *(other.environment.fork() for other, _ in worlds[-2:])])
            worlds.append(
                (Knowledge(Environment.restore(kb.environment.snapshot(base=against), base=against)), rows.copy())
            )
        elif action < 0.8 and (expected := [row[2] for row in matching(rows, pattern)]):
            solutions = kb.solutions(goal)
            assert next(solutions) == {"X": expected[0]}
            open_queries.append((solutions, expected[1:]))
        else:
            assert column(kb, goal) == [row[2] for row in matching(rows, pattern)]
    for solutions, expected in open_queries:
        assert [solution["X"] for solution in solutions] == expected


@pytest.mark.parametrize("seed", range(8))
def test_indexes_agree_with_a_list_within_one_proof(kb, seed):
    """There the newest rows wait to go into their buckets."""
    chance, tables, serial = random.Random(seed), {"r": [], "s": []}, itertools.count()
    kb.consult(":- dynamic(r/3), dynamic(s/3).")
    for _ in range(3):
        steps, expected = [], []
        for _ in range(60):
            name, action = chance.choice("rrrs"), chance.random()
            rows, pattern = tables[name], tuple(chance.choices(KEYS, [4] + [1] * 11, k=2))
            goal, found = "{}({}, {}, X)".format(name, *pattern), matching(rows, pattern)
            if action < 0.6:
                at_front, numbers = action < 0.08, [next(serial) for _ in range(chance.choice([1, 1, 5, 40]))]
                steps.append(f"(member(X, {numbers}), assert{'a' if at_front else 'z'}({goal}), fail)")
                added = [(*pattern, number) for number in numbers]
                rows[:] = added[::-1] + rows if at_front else rows + added
                found = []
            elif action < 0.7:
                found = found[: chance.choice([1, 30])]
                steps.append(f"limit({len(found) or 1}, retract({goal}))")
                rows[:] = [row for row in rows if row not in found]
            elif action < 0.8:
                # The open call must not see what is added under it.
                steps.append(f"limit(3, ({goal}, assertz({name}(a, _, -1))))")
                found = found[:3]
                rows += [("a", "_", -1)] * len(found)
                steps.append(f"(retractall({name}(_, _, -1)), fail)")
                rows[:] = [row for row in rows if row[2] != -1]
                expected.append([row[2] for row in found])
                found = []
            else:
                steps.append(goal)
            expected.append([row[2] for row in found])
        goal = f"findall(_Xs, (member(_Step, [{', '.join(steps)}]), findall(X, _Step, _Xs)), All)"
        assert kb.first(goal)["All"] == expected


@pytest.mark.parametrize("ending", ["true", "fail", "throw(up)"])
def test_rows_are_found_however_their_proof_ended(kb, ending):
    goal = f"forall(between(1, 100, N), assertz(r(N))), {ending}"
    kb.environment.eval(f'(guard (raised (#t #f)) (prolog-holds? "{goal}"))')
    with pytest.raises(OutOfFuel):
        kb.holds("between(101, inf, N), assertz(r(N)), fail", limits=Limits(fuel=5_000))
    assert column(kb.fork(), "between(90, 110, X), r(X)") == list(range(90, 101))


@pytest.mark.parametrize("goal", ["r(N, _, _)", "r(_, N, _)", "r(_, _, N)"])
def test_a_bound_argument_is_found_without_a_scan(kb, goal):
    kb.holds("forall(between(1, 20000, N), assertz(r(N, N, N)))")
    assert kb.holds(f"forall(between(1, 100, I), (N is 199 * I, {goal}))", limits=Limits(fuel=100_000))


@pytest.mark.parametrize("term", ["at(X, Y)", '[[X], 1.5, "s" | Y]', "f(g(h(X)), 100000000000000000000, Y)"])
@pytest.mark.parametrize("fact", ["seen(T)", "seen(same, [], T)"])
def test_a_ground_compound_argument_is_found_without_a_scan(kb, term, fact):
    kb.consult(":- dynamic(seen/1), dynamic(seen/3).")
    each = f"between(1, 70, X), between(1, 70, Y), T = {term}"
    assert kb.holds(f"forall(({each}), (\\+ {fact}, assertz({fact})))", limits=Limits(fuel=3_000_000))
    restored = Knowledge(Environment.restore(kb.environment.snapshot()))
    assert restored.holds(f"forall(({each}), retract({fact})), \\+ {fact}", limits=Limits(fuel=3_000_000))


def test_an_index_that_many_clauses_escape_gives_way(kb):
    kb.holds("forall((between(1, 3000, N), atom_concat(f, N, F), member(A, [a, b, _]), T =.. [F, A]), assertz(r(T)))")
    assert kb.holds("forall(between(1, 100, _), r(f2999(c)))", limits=Limits(fuel=20_000))


@pytest.mark.parametrize("seed", range(4))
def test_a_deep_index_finds_all_that_unifies(kb, seed):
    chance = random.Random(seed)
    kb.consult(":- dynamic(r/3).\nlong(Last, List) :- numlist(1, 150, Start), append(Start, [Last], List).")

    def term(depth=2):
        if depth == 0 or chance.random() < 0.1:
            return chance.choices(KEYS, [0.4] + [1] * 11)[0]
        return chance.choice(["f({}, {})", "[{}|{}]", "g({})"]).format(term(depth - 1), term(depth - 1))

    rows = [f"r({term()}, {term(1)}, {number})" for number in range(300)]
    kb.holds(f"forall(member(Row, [{', '.join(rows)}]), assertz(Row))")
    kb.holds("forall((member(Last, [a, b, _]), long(Last, List)), asserta(r(List, a, long)))")
    assert column(kb, "long(b, _List), r(_List, _, X), X == long") == [Symbol("long")] * 2
    assert column(kb, "_Cycle = h(_Cycle), r(_Cycle, _, X)") == column(kb, "r(h(_), _, X)")
    kb.holds("retractall(r(_, _, long))")
    for row in chance.sample(rows, 40):
        for goal in (row.rpartition(",")[0] + ", X)", f"r({term()}, _, X)", f"r(_, {term(1)}, X)"):
            assert column(kb, goal) == column(kb, f"r(_A, _B, X), r(_A, _B, X) = {goal}")


CLEANED = "call_cleanup(member(X, [1, 2]), assertz(cleaned))"


@pytest.mark.parametrize("mode", ["holds", "first", "proof"])
def test_a_query_for_one_solution_cleans_up(mode):
    kb = Knowledge()
    assert getattr(kb, mode)(CLEANED)
    assert kb.holds("findall(x, cleaned, [x])")


def test_a_cleanup_that_waits_for_a_cut_is_forked_and_saved():
    kb = Knowledge()
    kb.environment.eval("(define (pause) (suspend 'paused))")
    kb.first(f"dynamic(cleaned/0), {CLEANED}, pause, \\+ cleaned, !, findall(x, cleaned, L)")
    for env in (kb.environment.fork(), Environment.restore(kb.environment.snapshot())):
        assert env.resume(True) == {"X": 1, "L": [Symbol("x")]}
