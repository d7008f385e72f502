"""What each format stored of Scheme and Prolog must always open. format_2.py has `write_fixtures` make the newest's."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from strobe import Environment, EvalError, Limits, StrobeError, Symbol
from strobe.environment import call_library
from strobe.logic import Knowledge, Term
from strobe.semantic import Embedding

ROOT = Path(__file__).parents[3]
FIXTURES = Path(__file__).parent / "fixtures"

BASE = """
(define-record-type item (item name price) item? (name item-name) (price item-price set-price!))
(define stock (vector (item "thé" 3/2) (item "🚆" (expt 10 30)) 1.5-2i #u8(0 255) #\\a))
(define prices (alist->hash-table '((tea . 1) (cake . 2))))
(define-syntax swap! (syntax-rules () ((_ a b) (let ((t a)) (set! a b) (set! b t)))))
(define-library (tally) (export count!) (import (scheme base))
  (begin (define n 0) (define (count!) (set! n (+ n 1)) n)))
(define (wait x) (suspend x))
(define width (make-parameter 1))
(define (pick) (let ((x (amb 1 2 3 4))) x))
"""
CLAUSES = """
:- op(700, xfx, likes).
:- table path/2.
ann likes "tea". Who likes Item :- stock(Item, N), N > 1, \\+ Who = bob.
stock(cake, 2). stock(pie, 3.5). stock(f(_), 0).
path(A, B) :- path(A, C), path(C, B). path(a, b). path(b, a).
"""
CHANGES = "retract(stock(cake, _)), asserta(stock(jam, 9)), nb_setval(till, 5)"
QUERY = "catch((ann likes X, ( member(Y, [1, 2]) *-> A is wait(Y) ; true ), A > 1, throw(got(X, Y))), got(P, Q), true)"
TURNS = [
    "(import (tally)) (count!) (define ring (list stock)) (set-cdr! ring ring) (define budget 1)",
    "(set-price! (vector-ref stock 0) 2) (set! budget 2)",
    "(hash-table-delete! prices 'tea) (hash-table-set! prices stock 3)",
    "(define what-if (fork-environment)) (eval '(set! budget 9) what-if) (define later (delay (count!)))",
    "(define either (case-lambda ((a) 1) (rest (length rest)))) (define quoted (reifier (e r k) (k e)))",
    "(constrain! pick '(require (even? x))) (pick)",
    """(guard (e (#t (list 'caught e)))
         (parameterize ((width 5)) (map (lambda (n) (+ n (width) (host (suspend n)))) '(10))))""",
    "(set! evaluate (let ((old evaluate)) (lambda (e r k) (if (eq? e 'magic) (k 7) (old e r k)))))",
]
ANSWERS = {
    "(list (item-name (vector-ref stock 1)) (item-price (vector-ref stock 0)) (item-price (vector-ref stock 1)))": [
        "🚆",
        2,
        10**30,
    ],
    "(vector->list stock 2 4)": [1.5 - 2j, b"\0\xff"],
    "(list (eq? (cadr ring) stock) (hash-table-ref prices stock) (hash-table-size prices))": [True, 3, 2],
    "(let ((t 1) (u 2)) (swap! t u) (list t u (force later) (count!) (either 1 2 3) magic))": [2, 1, 2, 3, 3, 7],
    "(list (eval 'budget what-if) (environment-history (interaction-environment) 'budget) (quoted 1))": [
        9,
        [1, 2],
        [1],
    ],
    "(try-again)": 4,
}


@pytest.fixture(params=["format-1", "format-2"])
def folder(request):
    return FIXTURES / request.param


@pytest.mark.parametrize("name", ["whole", "difference"])
def test_a_conversation_opens_whole(folder, name):
    grants = {"host": lambda answer: 100 * answer}
    base = Environment.restore((folder / "base.snapshot").read_bytes(), grants=grants)
    restored = Environment.restore((folder / f"{name}.snapshot").read_bytes(), base=base, grants=grants)
    assert {source: restored.fork().eval(source) for source in ANSWERS} == ANSWERS
    assert restored.resume(2) == [215]


def test_clauses_and_a_proof_under_way_are_kept(folder):
    base = Environment.restore((folder / "base.snapshot").read_bytes())
    restored = Environment.restore((folder / "logic.snapshot").read_bytes(), base=base)
    found = Knowledge(restored.fork()).first("findall(X, ann likes X, L), nb_getval(till, T), setof(B, path(a, B), S)")
    assert (found["L"], found["T"], len(found["S"])) == (["tea", Symbol("jam"), Symbol("pie")], 5, 2)
    near = Embedding("tea", [1, 0.1], model="plane", threshold=0.9)
    assert Knowledge(restored.fork()).first("note(Near, N)", Near=near) == {"N": 7}
    assert [restored.resume(0).value for _ in range(2)] == [2, 1]
    answer = restored.resume(2)
    assert (answer["P"], answer["Q"]) == (Symbol("jam"), 1)


def is_in_library(name):
    try:
        call_library(Environment(), "%evaluate-forms", [Symbol(name), 0], True, [], keep=False)
    except EvalError as error:
        return "keyword" in error.message
    return True


def test_the_library_has_every_name_that_a_snapshot_may_mention(folder):
    names = (folder / "library-names.txt").read_text(encoding="utf-8").split()
    assert [name for name in [*names, "%absent-name"] if not is_in_library(name)] == ["%absent-name"]


def is_library_predicate(indicator):
    name, arity = indicator.rsplit("/", 1)
    goal = Term(name, *[Symbol("a")] * int(arity)) if int(arity) else Symbol(name)
    try:
        call_library(Environment(), "%run-goal", goal, keep=False, limits=Limits(fuel=20_000))
    except StrobeError as error:
        return not ("unknown procedure" in error.message and f"{name}/{arity}" in error.message.replace("'", ""))
    return True


def test_the_library_has_every_private_predicate_that_a_snapshot_may_mention(folder):
    indicators = [*(folder / "library-predicates.txt").read_text(encoding="utf-8").split(), "$absent/2"]
    assert [each for each in indicators if not is_library_predicate(each)] == ["$absent/2"]


@pytest.mark.parametrize(("word", "printed"), [("yes", "Paying 245.\npaid\n"), ("no", "refused\n")])
def test_the_approval_example_survives_a_restart(tmp_path, word, printed):
    def run(*arguments):
        command = [sys.executable, ROOT / "examples" / "approval.py", *arguments]
        return subprocess.check_output(command, text=True, env={**os.environ, "PYTHONPATH": str(ROOT)})

    assert run("ask", tmp_path / "pending", "250").startswith("Refund 250?")
    assert run("answer", tmp_path / "pending", word) == printed


def write_fixtures(folder):
    base = Environment()
    base["host"] = print
    base.eval(BASE)
    Knowledge(base).consult(CLAUSES)
    conversation, reasoning = base.fork(), Knowledge(base.fork())
    reasoning.holds(CHANGES)
    reasoning.add_facts("note", [[Embedding("thé", [1, 0], model="plane", threshold=0.9), 7]])
    reasoning.first(QUERY)
    for source in TURNS:
        conversation.eval(source)
    (folder / "base.snapshot").write_bytes(base.snapshot())
    (folder / "whole.snapshot").write_bytes(conversation.snapshot())
    (folder / "difference.snapshot").write_bytes(conversation.snapshot(base=base))
    (folder / "logic.snapshot").write_bytes(reasoning.environment.snapshot(base=base))
    sources = [*ROOT.glob("strobe/library/*.scm"), *ROOT.glob("core/**/*.pxi")]
    private = {name for path in sources for name in re.findall(r"%[^\s()\"]+", path.read_text(encoding="utf-8"))}
    names = [name for name in sorted(private | set(Environment().names())) if is_in_library(name)]
    (folder / "library-names.txt").write_text("\n".join(names) + "\n", encoding="utf-8")
    sources = [*ROOT.glob("strobe/library/logic/*.pl"), *ROOT.glob("core/languages/prolog/**/*.pxi")]
    private = {name for path in sources for name in re.findall(r"\$\w+", path.read_text(encoding="utf-8"))}
    indicators = filter(is_library_predicate, [f"{name}/{arity}" for name in sorted(private) for arity in range(16)])
    (folder / "library-predicates.txt").write_text("\n".join(indicators) + "\n", encoding="utf-8")
