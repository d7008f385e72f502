"""Random constraints have exactly the solutions that trying every value finds, in whatever order they are posted."""

import itertools
import operator
import random
import re
import shutil
import subprocess

import pytest

from strobe import Environment, EvalError, Limits, Message, OutOfFuel, Society, _core
from strobe.logic import Knowledge

NAMES = "ABCD"
BIG = 10**20


class Undefined(Exception):
    pass


def dividing(function):
    def checked(x, y):
        if y == 0:
            raise Undefined
        return function(x, y)

    return checked


def truncated(x, y):
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def exact(x, y):
    if x % y:
        raise Undefined
    return x // y


def power(x, y):
    if y < 0 and abs(x) != 1:
        raise Undefined
    return x ** abs(y)


FUNCTIONS = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} // {})": dividing(truncated),
    "({} rem {})": dividing(lambda x, y: x - y * truncated(x, y)),
    "({} div {})": dividing(operator.floordiv),
    "({} mod {})": dividing(operator.mod),
    "({} rdiv {})": dividing(exact),
    "min({}, {})": min,
    "max({}, {})": max,
    "abs({} - {})": lambda x, y: abs(x - y),
    "({} xor {})": operator.xor,
}
RELATIONS = {"#=": operator.eq, "#\\=": operator.ne, "#<": operator.lt, "#>": operator.gt, "#=<": operator.le}
CONNECTIVES = {
    "#/\\": operator.and_,
    "#\\/": operator.or_,
    "#\\": operator.xor,
    "#==>": operator.le,
    "#<==>": operator.eq,
}


def is_circuit(successors):
    node, seen = 1, set()
    while node not in seen and 1 <= node <= len(successors):
        seen.add(node)
        node = successors[node - 1]
    return node == 1 and len(seen) == len(successors)


class Model:
    """Each method gives a piece of Prolog, and a function from the variables' values to what that piece means."""

    def __init__(self, seed, scale=1):
        self.random, self.scale = random.Random(seed), scale

    def leaf(self):
        if self.random.random() < 0.7:
            name = self.random.choice(NAMES)
            return name, operator.itemgetter(name)
        number = self.random.randint(-3, 4)
        return f"({number})", lambda _: number

    def leaves(self, count):
        texts, meanings = zip(*(self.leaf() for _ in range(count)), strict=True)
        return f"[{', '.join(texts)}]", lambda values: [each(values) for each in meanings]

    def expression(self, depth):
        if depth == 0 or self.random.random() < 0.25:
            text, meaning = self.leaf()
            if self.random.random() < 0.5 and self.scale > 1:
                return f"({text} * {self.scale})", lambda values: meaning(values) * self.scale
            return text, meaning
        left, x = self.expression(depth - 1)
        if self.random.random() < 0.15:
            (right, y), (shape, function) = self.leaf(), ("({} ^ {})", power)
        else:
            (right, y), (shape, function) = self.expression(depth - 1), self.random.choice([*FUNCTIONS.items()])
        return shape.format(left, right), lambda values: function(x(values), y(values))

    def formula(self, depth):
        if depth and self.random.random() < 0.5:
            (left, p), (right, q) = self.formula(depth - 1), self.formula(depth - 1)
            name, connective = self.random.choice([*CONNECTIVES.items()])
            return f"({left} {name} {right})", lambda values: connective(p(values), q(values))
        (left, x), (right, y) = self.expression(2), self.expression(1)
        name, relation = self.random.choice([*RELATIONS.items()])

        def holds(values):
            try:
                return relation(x(values), y(values))
            except Undefined:
                return False

        return f"({left} {name} {right})", holds

    def global_constraint(self):
        (text, items), (more, others) = self.leaves(3), self.leaves(3)
        (one, x), (two, y) = self.leaf(), self.leaf()
        rows = [[self.random.randint(-2, 3) for _ in range(3)] for _ in range(40)]
        lengths = [self.random.randint(1, 3) for _ in range(3)]
        tasks = ", ".join(
            f"task({name}, {length}, _, {4 - length}, _)" for name, length in zip("ABC", lengths, strict=True)
        )

        def demand_at(time, v):
            return sum(
                4 - length for name, length in zip("ABC", lengths, strict=True) if v[name] <= time < v[name] + length
            )

        def are_apart(v):
            pairs = itertools.combinations(zip(items(v), lengths, strict=True), 2)
            return all(a + long <= b or b + other_long <= a for (a, long), (b, other_long) in pairs)

        return self.random.choice(
            [
                (f"all_different({text})", lambda v: len(set(items(v))) == 3),
                (f"all_distinct([{one}|{text}])", lambda v: len({x(v), *items(v)}) == 4),
                (f"sum({text}, #>=, {one})", lambda v: sum(items(v)) >= x(v)),
                (f"scalar_product([2, -3, 0], {text}, #=, {one})", lambda v: 2 * items(v)[0] - 3 * items(v)[1] == x(v)),
                (f"element({one}, {text}, {two})", lambda v: 1 <= x(v) <= 3 and items(v)[x(v) - 1] == y(v)),
                (f"tuples_in([{text}], {rows})", lambda v: items(v) in rows),
                (f"#\\ tuples_in([{text}], {rows[:9]})", lambda v: items(v) not in rows[:9]),
                (
                    f"global_cardinality({text}, [0-{one}, 1-_, 3-{two}])",
                    lambda v: {0, 1, 3} >= set(items(v)) and (items(v).count(0), items(v).count(3)) == (x(v), y(v)),
                ),
                ("circuit([A, B, C, D])", lambda v: is_circuit([v[name] for name in NAMES])),
                (f"lex_chain([{text}, {more}])", lambda v: items(v) <= others(v)),
                (f"cumulative([{tasks}], [limit(3)])", lambda v: all(demand_at(v[name], v) <= 3 for name in "ABC")),
                (f"serialized({text}, {lengths})", are_apart),
                (f"{one} = {two}", lambda v: x(v) == y(v)),
                (f"{one} in 0 \\/ 2..3 #<==> {two} #> 0", lambda v: (x(v) in (0, 2, 3)) == (y(v) > 0)),
            ]
        )

    def problem(self):
        """Gives the goals, in a random order, and the solutions."""
        domains = {name: sorted(self.random.sample(range(-3, 5), self.random.randint(3, 6))) for name in NAMES}
        constraints = [
            self.global_constraint() if self.random.random() < 0.45 else self.formula(2)
            for _ in range(self.random.randint(1, 2))
        ]
        goals = [text for text, _ in constraints]
        goals += [name + " in " + " \\/ ".join(map(str, values)) for name, values in domains.items()]
        self.random.shuffle(goals)
        rows = (dict(zip(NAMES, row, strict=True)) for row in itertools.product(*domains.values()))
        return ", ".join(goals), [[*row.values()] for row in rows if all(holds(row) for _, holds in constraints)]

    def options(self):
        kinds = [["leftmost", "ff", "min", "max"], ["up", "down"], ["step", "enum", "bisect"]]
        return f"[{', '.join(map(self.random.choice, kinds))}]"


@pytest.fixture
def solver(kb):
    kb.consult(":- use_module(library(clpfd)).")
    return lambda goal: kb.first(f"findall([A, B, C, D], ({goal}), All)")["All"]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("scale", [1, BIG])
def test_random_constraints(solver, seed, scale):
    model = Model(seed, scale)
    solved = 0
    for _ in range(30 if scale == 1 else 10):
        goals, expected = model.problem()
        solved += bool(expected)
        assert solver(f"{goals}, label([A, B, C, D])") == expected, goals
        search = f"labeling({model.options()}, [A, B, C, D])"
        assert sorted(solver(f"{goals}, {search}")) == expected, (goals, search)
    assert solved


@pytest.mark.parametrize("seed", range(3))
def test_a_copy_and_the_residual_goals_have_the_same_solutions(solver, seed):
    model = Model(100 + seed)
    for _ in range(20):
        goals, expected = model.problem()
        for copying in ("copy_term([A, B, C, D], _Vs)", "copy_term([A, B, C, D], _Vs, _Gs), maplist(call, _Gs)"):
            goal = f"findall(_Vs, ({goals}, {copying}, label(_Vs)), _All), member([A, B, C, D], _All)"
            assert solver(goal) == expected, goal


def test_constraints_on_known_values_agree_with_those_that_wait(solver):
    model = Model(150)
    for _ in range(60):
        goal, holds = model.formula(0)
        rows = [[model.random.randint(-3, 4) for _ in NAMES] for _ in range(12)]
        expected = [row for row in rows if holds(dict(zip(NAMES, row, strict=True)))]
        assert solver(f"member([A, B, C, D], {rows}), {goal}") == expected, goal
        assert solver(f"{goal}, member([A, B, C, D], {rows})") == expected, goal


def test_optimisation_gives_every_solution_from_best_to_worst(solver):
    model = Model(200)
    for _ in range(20):
        goals, expected = model.problem()
        found = solver(f"{goals}, labeling([max(A * B - C), min(D)], [A, B, C, D])")
        assert found == sorted(expected, key=lambda row: (row[2] - row[0] * row[1], row[3])), goals


QUEENS = """
:- use_module(library(clpfd)).
queens(N, Options, Qs) :- length(Qs, N), Qs ins 1..N, safe(Qs), labeling(Options, Qs).
safe([]).
safe([Q|Qs]) :- apart(Qs, Q, 1), safe(Qs).
apart([], _, _).
apart([R|Rs], Q, D) :- Q #\\= R, abs(Q - R) #\\= D, E is D + 1, apart(Rs, Q, E).
main :- forall(( member(S, [leftmost, ff, ffc, min, max]), member(O, [up, down]), member(B, [step, enum, bisect]) ),
               ( findall(Qs, limit(2, queens(6, [S, O, B], Qs)), All), writeq([S, O, B]-All), nl )).
"""


@pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")
def test_solutions_come_in_the_order_that_swi_prolog_gives(kb, output, tmp_path):
    (tmp_path / "queens.pl").write_text(QUEENS)
    expected = subprocess.check_output(
        ["swipl", "-q", "-g", "main", "-t", "halt", "queens.pl"], cwd=tmp_path, text=True
    )
    kb.consult(QUEENS + ":- main.")
    assert output.getvalue().splitlines() == expected.splitlines()


@pytest.fixture
def fd(kb):
    kb.consult(":- use_module(library(clpfd)).")
    return kb


def test_each_fork_narrows_its_own_problem_and_a_failed_turn_narrows_none(fd):
    fd.consult(":- constrain(p, [X, Y], ([X, Y] ins 1..4, X #< Y)).")
    left, right = fd.fork(), fd.fork()
    assert left.holds("constrain(p, [X, _], X #> 2)")
    assert right.holds("constrain(p, [X, Y], X + Y #= 5)")
    with pytest.raises(EvalError):
        right.holds("constrain(p, [1, _], true), throw(no)")
    restored = Knowledge(Environment.restore(right.environment.snapshot()))
    found = [each.first("findall(_P, (constrained(p, _P), label(_P)), All)")["All"] for each in (left, restored, fd)]
    assert found == [[[3, 4]], [[1, 4], [2, 3]], [[*pair] for pair in itertools.combinations(range(1, 5), 2)]]


def test_a_search_goes_on_across_turns(fd):
    found = fd.solutions("length(Vs, 4), Vs ins 1..4, all_distinct(Vs), label(Vs)")
    assert [tuple(each["Vs"]) for each in found] == list(itertools.permutations(range(1, 5)))


@pytest.mark.heavy("millions of steps")
def test_a_long_propagation_takes_no_memory_and_obeys_the_limit_on_fuel(fd):
    circle = "[X, Y] ins 1..N, X #< Y, Y #< X"
    assert not fd.holds(circle, N=200_000, limits=Limits(memory=256 << 10))
    with pytest.raises(OutOfFuel):
        fd.holds(circle, N=10**15, limits=Limits(fuel=1_000_000))


@pytest.mark.parametrize(
    "step",
    ["N #= _ + 1", "_ #= Y * Y + Z, Y = 2, Z = N", "X #> Y, Y = 0", "when((nonvar(X) ; nonvar(Y)), true), Y = 1"],
)
def test_a_loop_keeps_none_of_the_constraints_that_it_has_settled(fd, step):
    fd.consult(f"loop(0, _) :- !. loop(N, X) :- {step}, M is N - 1, loop(M, X).")
    assert fd.holds("loop(4000, _)", limits=Limits(memory=256 << 10))


@pytest.mark.heavy("thousands of constraints")
def test_counting_with_constraints_takes_linear_fuel(fd):
    fd.consult("size([], 0). size([_|Items], N) :- N #> 0, N #= M + 1, size(Items, M).")
    assert fd.first("length(_L, 2000), size(_L, N)", limits=Limits(fuel=40_000_000)) == {"N": 2000}


def test_goals_wake_in_the_same_order_whenever_the_machine_polls(fd, output):
    goal = """length(Vs, 5), Vs ins 1..6, chain(Vs, #<), Vs = [A, B, C, D, E], freeze(A, write(a)),
              freeze(B, write(b)), freeze(C, write(c)), freeze(E, write(e)), freeze(D, write(d)), A #> 1"""
    expected = fd.first(goal), output.getvalue()
    output.truncate(0), output.seek(0)
    _core.set_stress(True)
    try:
        found = fd.first(goal)
    finally:
        _core.set_stress(False)
    assert (found, output.getvalue()) == expected
    assert sorted(output.getvalue()) == list("abcde")


def test_a_reply_gives_the_constraints_that_an_instance_depends_on():
    society = Society()
    society.agent("solver", knowledge=":- use_module(library(clpfd)). small(X) :- X in 1..3.")
    question = Message("query-ref", sender="ann", receiver="solver", content="small(_)", language="prolog")
    assert re.fullmatch(r"\[\(small\((_\w+)\):-clpfd:\(\1 in 1\.\.3\)\)\]", society.ask(question).content)
