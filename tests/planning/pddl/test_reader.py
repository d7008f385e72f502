"""Reading PDDL and HDDL: the variety of real files, and what errors say."""

import re
from random import Random

import pytest

from strobe.planning import (
    And,
    Atom,
    InvalidPlan,
    ModelError,
    Not,
    OneOf,
    Or,
    load,
    parse,
    read_plan,
    solve,
    validate,
)
from tests.planning.classical_models import atoms

SECTIONS = [
    "(:requirements :strips :typing :negative-preconditions)",
    "(:types room - place)",
    "(:constants hall - room)",
    "(:predicates (at ?x - place) (lit ?x - place) (tired))",
    """(:action go
  :parameters (?from ?to - room)
  :precondition (and (at ?from) (not (at ?to)))
  :effect (and (at ?to) (not (at ?from))))""",
    "(:action light :parameters () :effect (forall (?x - place) (when (at ?x) (lit ?x))))",
]
DOMAIN = "(define (domain house)\n" + "\n".join(SECTIONS) + ")\n"
PROBLEM = """(define (problem evening)
(:domain house)
(:objects den - room)
(:init (at hall))
(:goal (and (lit den) (at hall))))
"""
PLAN = atoms("go hall den, light, go den hall")
HIERARCHY = """(define (domain chores) (:predicates (clean ?x))
(:task tidy :parameters (?x))
(:method by-hand :parameters (?x) :task (tidy ?x)
  :subtasks (and (first (sweep ?x)) (second (mop ?x))) :ordering (and (< first second)))
(:action sweep :parameters (?x)) (:action mop :parameters (?x) :effect (clean ?x)))
"""
CHORES = "(define (problem p) (:objects den) (:htn :parameters () :subtasks (tidy den)) (:init))"


def changed(old, new, texts=(DOMAIN, PROBLEM)):
    assert any(old in text for text in texts)
    return parse(*(text.replace(old, new) for text in texts))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SECTIONS[0], ""),
        (SECTIONS[0], "(:requirements :strips)"),
        (SECTIONS[0], "(:requirements :adl :fluents :durative-actions)"),
        (SECTIONS[3], ""),
        (":parameters () ", ""),
        (":parameters () ", ":precondition () "),
        ("(:init (at hall))", "(:init (and (at hall) (not (at den))))"),
        ("(:domain house)", ""),
        ("(at ?", "(at?"),
        ("?from ?to - room", "?from?to -room"),
        ("?from ?to - room", "?from - (either room place) ?to"),
        ("(?x - place) (when", "(?x ?x - place) (when"),
        ("(tired)", "(tired) (between ?x ?x - place)"),
        ("(not (at ?to))", "(imply (at ?to) (exists (?y) (not (= ?y ?y))))"),
        ("(not (at ?to))", "(or (tired) (not (= ?from ?to)))"),
        ("\n", "\r\n"),
        ("\n", " ; (un commentaire, écrit à la main\r"),
        (" ", "\t"),
        (" ", "\xa0"),
        ("(define", "\ufeff(define"),
        ("(define", '(in-package "PDDL")\n(define'),
    ],
)
def test_variety(old, new):
    assert solve(changed(old, new)).steps == PLAN


def test_any_letter_case():
    assert parse(DOMAIN.upper(), PROBLEM.title()) == parse(DOMAIN, PROBLEM)


def test_sections_in_any_order():
    for seed in range(10):
        domain = f"(define (domain house) {' '.join(Random(seed).sample(SECTIONS, len(SECTIONS)))})"
        problem = "(define (problem p) (:goal (and (lit den) (at hall))) (:init (at hall)) (:objects den - room))"
        assert solve(parse(domain, problem)).steps == PLAN


def test_no_objects():
    assert solve(parse(DOMAIN, "(define (problem p) (:init (at hall)) (:goal (lit hall)))")).steps == atoms("light")


def test_one_file_with_both():
    assert parse(DOMAIN + PROBLEM, DOMAIN + PROBLEM) == parse(DOMAIN, PROBLEM)


def test_a_repeated_parameter_keeps_its_place():
    problem = changed(":parameters () :effect", ":parameters (?r ?r - room) :precondition (at ?r) :effect")
    assert solve(problem).steps[1] == Atom("light", "den", "den")


def test_files_as_people_save_them(tmp_path):
    paths = tmp_path / "my domain.pddl", tmp_path / "problème.pddl"
    for path, text in zip(paths, (DOMAIN, PROBLEM), strict=True):
        path.write_text(text.replace("den", "Séjour").rstrip(), encoding="utf-8-sig", newline="\r\n")
    assert solve(load(*paths)).steps[0] == Atom("go", "hall", "séjour")
    paths[1].write_text(PROBLEM.replace("den", "séjour"), encoding="latin-1")
    with pytest.raises(ModelError, match=r"the byte 0xe9 is not UTF-8.*problème\.pddl") as caught:
        load(*paths)
    assert caught.value.line == 1 + PROBLEM[: PROBLEM.index("den")].count("\n")
    caught.value.report().encode()


def test_a_byte_that_is_not_utf8_is_ignored_in_a_comment(tmp_path):
    paths = tmp_path / "domain", tmp_path / "problem"
    for path, text in zip(paths, (DOMAIN, PROBLEM), strict=True):
        path.write_text(f"; séjour (\n{text} ; déjà", encoding="latin-1")
    assert load(*paths) == parse(DOMAIN, PROBLEM)
    assert read_plan(load(*paths), "(go hall den) ; s\udce9jour").steps == (Atom("go", "hall", "den"),)
    with pytest.raises(ModelError, match="0xe9 is not UTF-8"):
        read_plan(load(*paths), "(go hall s\udce9jour)")


@pytest.mark.parametrize(
    ("init", "connective"),
    [
        ("(oneof (at hall) (at den))", OneOf),
        ("(unknown (at hall)) (unknown (at den)) (oneof (at hall) (at den))", OneOf),
        ("(and (oneof (at hall) (at den)))", OneOf),
        ("(or (at hall) (at den))", Or),
    ],
)
def test_uncertain_starts(init, connective):
    problem = changed("(:init (at hall))", f"(:init {init})")
    assert (problem.kind, problem.init, problem.uncertain_atoms) == ("sensorless", set(), atoms("at hall, at den"))
    assert problem.constraints == (connective(atoms("at hall, at den")),)


def test_uncertain_effects_and_sensing():
    problem = changed(":effect (and (at ?to)", ":effect (and (oneof (tired) (and)) (at ?to)")
    assert problem.kind == "fully-observable"
    assert problem.domain.actions[0].effect.parts[0] == OneOf((Atom("tired"), And()))
    sensing = DOMAIN.replace("(:action light", "(:action look :observe (tired)) (:action light")
    problem = changed("(:init", "(:init (unknown (tired)) (not (lit den))", (sensing, PROBLEM))
    assert (problem.kind, problem.domain.actions[1].observes) == ("partially-observable", atoms("tired"))
    assert problem.constraints == ()
    assert Not(Atom("tired")) in changed("(:init", "(:init (not (tired)) (or (tired) (lit den))").constraints


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(< first second)", "(first < second)"),
        (":ordering (and (< first second))", ":order (< first second) :constraints ()"),
        (":subtasks (and (first", ":tasks (and (first"),
        (
            ":subtasks (and (first (sweep ?x)) (second (mop ?x))) :ordering (and (< first second))",
            ":ordered-subtasks (and (sweep ?x) (mop ?x))",
        ),
    ],
)
def test_task_networks(old, new):
    problem = changed(old, new, (HIERARCHY, CHORES))
    network = problem.domain.methods[0].network
    assert (problem.kind, network.subtasks, network.orderings) == ("hierarchical", atoms("sweep ?x, mop ?x"), ((0, 1),))


@pytest.mark.parametrize(
    ("old", "new", "place", "message"),
    [
        ("(not (at ?to))", "(not (near ?to))", ("domain", 8), "the predicate near is not declared"),
        ("(not (at ?to))", "(not (at ?too))", ("domain", 8), "the variable ?too is not declared"),
        ("(not (at ?to))", "(not (at ?to ?to))", ("domain", 8), "at takes 1 argument: (at ?to ?to)"),
        ("(not (at ?to))", "(not)", ("domain", 8), "not takes one part"),
        ("(not (at ?to))", "(when (tired) (tired))", ("domain", 8), "cannot stand in a condition"),
        ("(not (at ?from))", "(or (tired))", ("domain", 9), "(or (tired)) cannot stand in an effect"),
        ("?to - room", "?to - rom", ("domain", 7), "the type rom is not declared"),
        ("(?from ?to", "(from ?to", ("domain", 7), "a variable starts with ?, unlike from"),
        (":precondition", ":precondtion", ("domain", 8), ":precondtion is not supported here"),
        (":action light :parameters ()", ":action go :parameters (?a ?b)", ("domain", 6), "go is defined twice"),
        ("(:init", "(:init (= (toll) 1) (= (toll) 2)", ("problem", 4), "(toll) is said to be both 1 and 2"),
        ("(lit den)", "(lit attic)", ("problem", 5), "the object attic is not declared"),
        ("(:init (at hall))", "(:init (at hall) (not (at hall)))", ("problem", 4), "both true and false"),
        ("(:init (at hall))", "(:init (at hall)))", ("problem", 5), "this ) closes nothing"),
        ("(:init (at hall))", "(:init (at hall)", ("problem", 1), "this ( is never closed"),
        ("(and (lit den) (at hall))", "(lit den) (at hall)", ("problem", 5), "join several with and"),
        ("(lit den)", "(not " * 200 + "(lit den)" + ")" * 200, ("problem", 5), "nested more than 100 deep"),
        ("- room)\n(:init", f"- (either{' room' * 33}))\n(:init", ("problem", 3), "more than 32 types"),
        ("(?from", f"({' '.join(f'?v{n}' for n in range(100))} ?from", ("domain", 7), "more than 100 variables"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_shows_its_line(old, new, place, message):
    with pytest.raises(ModelError, match=re.escape(message)) as caught:
        changed(old, new)
    error = caught.value
    assert (error.file, error.line) == place
    text = {"domain": DOMAIN, "problem": PROBLEM}[error.file].replace(old, new)
    if len(line := text.splitlines()[error.line - 1]) < 100:
        assert line in error.report()


@pytest.mark.parametrize("effect", ["(q ?x)", "(oneof (q ?x) (and))"])
def test_actions_may_differ_only_in_their_number_of_parameters(effect):
    actions = f"(:action go :effect (p)) (:action go :parameters (?x) :precondition (p) :effect {effect})"
    problem = parse(f"(define (domain d) {actions})", "(define (problem p) (:objects a) (:goal (q a)))")
    plan = solve(problem)
    validate(problem, plan)
    assert re.findall(r"\(go.*?\)", plan.to_text())[:2] == ["(go)", "(go a)"]
    with pytest.raises(InvalidPlan, match="go takes 0 or 1 arguments"):
        validate(problem, read_plan(problem, "(go a a)"))
    with pytest.raises(ModelError, match="go is defined twice"):
        parse(f"(define (domain d) {actions})", "(define (problem p) (:htn :subtasks (go)))")


def test_methods_may_have_one_name():
    methods = " ".join(f"(:method m :task (t) :subtasks ({name})) (:action {name} :effect ({name}))" for name in "abc")
    for name in "abc":
        task = f"(define (problem p) (:htn :subtasks (t)) (:goal ({name})))"
        problem = parse(f"(define (domain d) (:task t) {methods})", task)
        validate(problem, solve(problem))


def test_files_in_the_wrong_order():
    with pytest.raises(ModelError, match=re.escape("(define (domain NAME) ...), but found (problem evening)")):
        parse(PROBLEM, DOMAIN)


@pytest.mark.parametrize(
    ("old", "new", "feature"),
    [
        (SECTIONS[0], "(:durative-action a :duration (= ?duration 1) :effect (increase (f) (* #t 2)))", "continuous"),
        ("(:domain house)", "(:metric minimize (is-violated nice))", "preferences"),
        (SECTIONS[0], "(:process fade)", "processes and events"),
        (SECTIONS[0], "(:functions (owner ?x) - room)", "object fluents"),
        (":parameters () ", ":vars (?y) ", "local variables"),
        ("(not (at ?from))", "(probabilistic 0.5 (tired))", "probabilistic effects"),
        ("(lit den)", "(sometime (lit den))", "trajectory constraints"),
        ("(lit den)", "(preference nice (lit den))", "preferences"),
        ("(:domain house)", "(:constraints (always (tired)))", "trajectory constraints"),
    ],
)
def test_an_unsupported_feature_is_refused_by_name(old, new, feature):
    with pytest.raises(ModelError, match=f"^{feature}.* are not supported") as caught:
        changed(old, new)
    assert caught.value.line is not None


def test_a_type_that_an_action_and_an_object_agree_on_need_not_be_declared():
    domain = "(define (domain d) (:types ball) (:action use :parameters (?b - bin) :effect (used ?b)))"
    problem = parse(domain, "(define (problem p) (:objects red - bin) (:goal (used red)))")
    assert problem.objects_of(("bin",)) == ("red",)


def test_every_public_problem_loads(shared_planning):
    kinds = {
        "classical": "classical",
        "hierarchical": "hierarchical",
        "fond": "fully-observable",
        "conformant": "sensorless",
        "contingent": "partially-observable",
    }
    paths = sorted(shared_planning.glob("*/*/p[0-9]*"))
    assert len(paths) == 100
    for path in paths:
        assert load(next(path.parent.glob("domain.*")), path).kind == kinds[path.parent.parent.name], path


@pytest.mark.parametrize(
    ("domain", "problem", "message"),
    [
        ("(:predicates (q) (assign ?a ?b))", "(:init (assign ann 2))", "the object ann is not declared"),
        ("(:functions (f)) (:action a :precondition (> fuel 2))", "", "the function fuel is not declared"),
        (
            "(:functions (fuel)) (:action a :precondition (> fuel 0))",
            "(:init (= (fule) 2))",
            "the function fule is not declared",
        ),
        ("(:action a :precondition (increase (f) 1))", "", "cannot stand in a condition"),
        ("(:action a :effect (> (f) 1))", "", "cannot stand in an effect"),
        ("(:action a :effect (assign (f) (/ 2)))", "", "expected arithmetic"),
        ("(:action a :effect (assign (f) ?duration))", "", "has a value only in a durative"),
        ("(:action a :parameters (?x) :effect (assign (f) ?x))", "", "expected a function such as"),
        ("(:action a :precondition (at start (q)))", "", "at start belongs only in a :durative-action"),
        ("(:durative-action a :effect (at end (q)))", "", "a has no :duration"),
        ("(:durative-action a :duration (= ?duration 1) :effect (q))", "", r"expected \(at start ...\) or \(at end"),
        ("(:derived (q) (not (r))) (:derived (r) (q))", "", r"cannot be stratified: q depends on itself through \(not"),
        ("(:derived (q) (r)) (:action a :effect (q))", "", "q is derived, so .* cannot stand in an effect"),
        ("(:derived (q) (r))", "(:init (q))", "q is derived, so .* cannot stand in an initial state"),
        ("", "(:init (at 2 (q)) (at 2 (not (q))))", "are both said to come at 2"),
        ("(:derived (q) (r))", "(:init (unknown (r)))", "derived predicates are not supported in a sensorless"),
        ("(:action a :effect (oneof (q) (assign (f) 1)))", "", "numeric fluents are not supported in a fully-obs"),
        ("(:action a :effect (assign (f) 1))", "(:htn :tasks (a))", "numeric fluents are not supported in a hierarch"),
        ("(:durative-action a :duration (= ?duration 1))", "(:htn)", "durative actions are not supported in a hier"),
        ("(:task t :precondition (q))", "", "preconditions and effects of compound tasks are not supported"),
        ("(:sensor s :sense (q))", "", "sensors other than :observe are not supported"),
        ("(:requirements :strips (:action a :effect (q)))", "", r"expected a word in :requirements, not \(:action"),
        ("", "(:domain d (:init (q)))", r"expected a word in :domain, not \(:init"),
        ("\0", "", r"not \\x00"),
    ],
)
def test_what_could_be_mistaken_or_lost_is_named(domain, problem, message):
    with pytest.raises(ModelError, match=message):
        parse(f"(define (domain d) {domain})", f"(define (problem p) {problem} (:goal (q)))")


def test_total_cost_needs_no_parentheses():
    problem = parse(
        "(define (domain d) (:action a :effect (and (q) (increase total-cost 2))))",
        "(define (problem p) (:init (= total-cost 0)) (:goal (q)) (:metric minimize total-cost))",
    )
    assert (problem.uses_costs, problem.domain.actions[0].costs, problem.init) == (True, (2,), frozenset())


def test_a_task_may_have_an_empty_precondition_and_effect():
    domain = "(define (domain d) (:task t :parameters (?x) :precondition () :effect (and)))"
    assert len(parse(domain, "(define (problem p) (:htn))").domain.tasks["t"]) == 1
