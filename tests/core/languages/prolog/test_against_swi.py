"""Random programs, and the cases of SWI-Prolog's libraries, have the solutions and exceptions that they have there."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest

PREDICATES = 40
QUERIES = 160

SHARED = """
:- dynamic d/2.
outcome(Template, Goal, Solutions-Facts) :-
    retractall(d(_, _)), forall(member(Fact, [d(a, 1), d(b, 2), d(f(_), 0), d(a, [])]), assertz(Fact)),
    findall(Template-Ball, limit(40, catch(Goal, Ball, true)), Found),
    copy_term_nat(Found, Plain), maplist(without_context, Plain, Solutions),
    findall(X-Y, d(X, Y), Facts).
without_context(Template-Ball, Template-Plain) :-
    ( nonvar(Ball), Ball = error(Formal, _) -> Plain = Formal ; Plain = Ball ).
"""

# Queries that make a cyclic term or take long are left out.
ORACLE = """
:- use_module([library(apply), library(lists), library(occurs), library(solution_sequences), library(yall)]).
:- use_module([library(dif), library(when)]).
:- set_prolog_flag(occurs_check, error).
:- set_prolog_flag(optimise_unify, false).
main :-
    forall(( query(Goal),
             call_with_inference_limit(outcome(Goal, Goal, Outcome), 20000, Result),
             Result \\== inference_limit_exceeded,
             \\+ ( sub_term(Part, Outcome),
                  ( subsumes_term(occurs_check(_, _), Part) ; Part == inference_limit_exceeded ) ) ),
           ( write_canonical(expected(Goal, Outcome)), write('.\\n') )).
"""


class Writer:
    """A predicate calls only earlier ones, so every query ends."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arities = []

    def variable(self):
        return self.random.choice("ABCDE")

    def term(self, depth=2):
        if self.random.random() < 0.5:
            return self.random.choice([*"ABCDE", "_"])
        if depth == 0 or self.random.random() < 0.65:
            return self.random.choice(["a", "b", "0", "1", "2", "[]", "1.5", '"s"', "12345678901234567890"])
        shape = self.random.choice(["f({})", "g({}, {})", "[{}|{}]", "[{}]"])
        return shape.format(self.term(depth - 1), self.term(depth - 1))

    def catcher(self, term):
        return term

    def head(self, number):
        arguments = ", ".join(self.term() for _ in range(self.arities[number]))
        return f"p{number}({arguments})" if arguments else f"p{number}"

    def simple_goal(self, callable_below):
        x, y, z, s, t = self.variable(), self.variable(), self.variable(), self.term(), self.term()
        if callable_below and self.random.random() < 0.3:
            return self.head(self.random.randrange(callable_below))
        pick = self.random.choice
        return pick(
            [
                *["!", "!", "true", "fail", f"{x} = {s}", f"{x} = {s}", f"{s} = {t}", f"{x} \\= {s}", f"{x} == {y}"],
                *[f"{x} \\== {s}", f"member({x}, [{s}, {t}, 1])", f"member({x}, [0, 1, 2])", f"d({x}, {t})"],
                f"{pick(['var', 'nonvar', 'integer', 'compound', 'atomic', 'ground'])}({x})",
                f"integer({x}), {y} is {x} {pick(['+', '*', '-', '//', 'mod'])} {pick('0123')}",
                f"number({x}), number({y}), {x} {pick(['<', '>=', '=:=', '=<'])} {y}",
                f"{pick(['assertz', 'asserta', 'retract'])}(d({s}, {t}))",
                pick([f"throw(ball({s}))", f"copy_term({x}, {y})", f"term_variables({x}-{y}, L), {z} = L"]),
            ]
        )

    def goal(self, callable_below, depth):
        if depth == 0 or self.random.random() < 0.4:
            return self.simple_goal(callable_below)
        a, b, c = (f"({self.body(callable_below, depth - 1)})" for _ in range(3))
        x, s, fresh = self.variable(), self.term(), f"L{self.random.randrange(10**9)}"
        return self.random.choice(
            [
                *[f"({a} ; {b})"] * 3,
                *[f"({a} -> {b} ; {c})"] * 3,
                *[f"(({a} -> {b}), true)", f"({a} *-> {b} ; {c})", f"\\+ {a}", f"\\+ \\+ {a}", f"call({a})"],
                *[f"once({a})", f"ignore({a})", f"forall({a}, {b})", f"catch({a}, ball({self.catcher(s)}), {b})"],
                *[f"findall({s}, {a}, {fresh}), {x} = {fresh}", f"{fresh} = {a}, {fresh}"],
            ]
        )

    def body(self, callable_below, depth):
        return ", ".join(self.goal(callable_below, depth) for _ in range(self.random.choice([1, 1, 2, 3])))

    def program(self):
        lines = []
        for number in range(PREDICATES):
            self.arities.append(self.random.randrange(5))
            # The largest have enough clauses for a hashed index.
            for _ in range(self.random.choice([1, 2, 3, 4, 24])):
                is_fact = self.random.random() < 0.3
                lines.append(f"{self.head(number)} :- {'true' if is_fact else self.body(number, 2)}.")
        for _ in range(QUERIES):
            is_call = self.random.random() < 0.7
            lines.append(
                f"query(({self.head(self.random.randrange(PREDICATES)) if is_call else self.body(PREDICATES, 2)}))."
            )
        return SHARED + "\n".join(lines) + "\n"


class CoroutiningWriter(Writer):
    """Its programs also have goals that wait, and terms that change."""

    def catcher(self, term):
        """SWI-Prolog matches a ball before it undoes the goal's bindings, and without waking anything."""
        return "_"

    def simple_goal(self, callable_below):
        if self.random.random() < 0.6:
            return super().simple_goal(callable_below)
        x, y, s, t, number = self.variable(), self.variable(), self.term(), self.term(), self.random.randrange(3)
        woken = self.random.choice(
            [f"member({y}, [0, 1, {s}])", f"{y} = {s}", "fail", f"{x} \\== {s}", "assertz(d(w, 0))"]
        )
        return self.random.choice(
            [
                *[f"freeze({x}, {woken})"] * 3,
                *[f"dif({x}, {s})", f"dif({s}, {t})", f"when(ground({x}-{y}), {x} \\== {y})"],
                *[f"when((nonvar({x}) ; ?=({y}, {s})), true)", f"{x} = cell(0)"],
                f"(nonvar({x}), {x} = cell(_) -> setarg(1, {x}, {number}) ; true)",
            ]
        )


@pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")
@pytest.mark.parametrize(
    ("writer", "seed"), [*((Writer, n) for n in range(12)), *((CoroutiningWriter, n) for n in range(4))]
)
def test_a_random_program_run_directly_and_for_its_proofs(kb, tmp_path, writer, seed):
    program = writer(seed).program()
    (tmp_path / "program.pl").write_text(ORACLE + program)
    command = ["swipl", "-q", "-g", "main", "-g", "halt(0)", "program.pl"]
    expected = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=True).stdout
    assert expected.count("\n") > QUERIES // 2
    kb.consult(program + expected)
    for run in ("_Goal", "proof(_Goal, _)"):
        difference = kb.first(
            f"expected(_Goal, _Wanted), outcome(_Goal, {run}, _Found), _Found \\=@= _Wanted,"
            "maplist(term_string, [_Goal, _Wanted, _Found], [Goal, Wanted, Found])"
        )
        assert difference is None, run


# SWI-Prolog's indexes leave other choice points, so those are not compared.
CHECK_CASES = """
:- use_module(library(dcg/high_order)).
call_det(Goal, true) :- call(Goal).
check(Line) :-
    term_string(Case, Line), ( mismatch(Case, Found) -> format("~s~n    ~q~n", [Line, Found]) ; true ).
"""


@pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")
@pytest.mark.parametrize("name", ["dates", "dicts", "libraries", "references", "regexps"])
def test_the_cases_of_its_libraries_hold_in_swi_prolog(tmp_path, name):
    here = Path(__file__).parent
    lines = (here / "cases" / f"{name}.pl").read_text(encoding="utf-8").splitlines()
    program = [(here / "outcomes.pl").read_text(), CHECK_CASES, *(line for line in lines if " ==> " not in line)]
    (tmp_path / "program.pl").write_text(":- encoding(utf8).\n" + "\n".join(program), encoding="utf-8")
    (tmp_path / "cases.txt").write_text("\n".join(line for line in lines if " ==> " in line), encoding="utf-8")
    goal = (
        "read_file_to_string('cases.txt', T, [encoding(utf8)]), string_lines(T, Ls), maplist(check, Ls), write(checked)"
    )
    command = ["swipl", "-q", "-g", goal, "-t", "halt", "program.pl"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True, timeout=60) == "checked"
