"""A damaged model is refused with its line, or else any plan that is found for it is valid."""

from contextlib import suppress

from strobe import LimitError
from strobe.planning import Budget, ModelError, NoPlan, Undecided, parse, solve, validate
from tests.hardening.fuzz.mangling import mangled, replaced, varied
from tests.planning.numeric_models import CELLAR, FUSES, GRID, OUTAGE, POST, ROUND, VAN
from tests.planning.numeric_models import TRIP as DRIVE
from tests.planning.pddl.test_reader import CHORES, DOMAIN, HIERARCHY, PROBLEM

DOORS = """(define (domain doors) (:types door) (:predicates (open ?d - door) (safe ?d - door) (out))
(:action look :parameters (?d - door) :observe (safe ?d))
(:action push :parameters (?d - door) :effect (oneof (open ?d) (and)))
(:action leave :parameters (?d - door) :precondition (open ?d) :effect (when (safe ?d) (out))))"""
ESCAPE = "(define (problem p) (:domain doors) (:objects a b - door) (:init {}) (:goal (out)))"
DOUBT = "(unknown (safe a)) (unknown (safe b)) (oneof (safe a) (safe b)) (or (safe a) (not (open b)))"
TOLLS = """(define (domain tolls) (:predicates (at ?x)) (:functions (total-cost) - number (toll ?x ?y))
(:action go :parameters (?x ?y) :precondition (and (at ?x) (imply (= ?x ?y) (exists (?z) (at ?z))))
  :effect (and (at ?y) (increase (total-cost) (toll ?x ?y)))))"""
TRIP = """(define (problem p) (:domain tolls) (:objects a b) (:init (at a) (= (total-cost) 0) (= (toll a b) 2))
(:goal (at b)) (:metric minimize (total-cost)))"""
MODELS = [
    (DOMAIN, PROBLEM),
    (HIERARCHY, CHORES),
    (TOLLS, TRIP),
    (VAN, DRIVE),
    (GRID, OUTAGE),
    (CELLAR, FUSES),
    (POST, ROUND),
    (DOORS, ESCAPE.format(DOUBT)),
    (DOORS.replace(":observe (safe ?d)", ""), ESCAPE.format("(safe a)")),
    (DOORS.replace(":observe (safe ?d)", "").replace("oneof", "and"), ESCAPE.format(DOUBT)),
]
TEXTS = [text for model in MODELS for text in model]
WORDS = """
    ( ) () - ? ?x and or not imply when oneof forall exists either = < 1 -1 1e999 nan object :effect :init :observe
    :ordered-subtasks :constraints :derived :task unknown increase (and) (or) (oneof) (not) (either) ;
    :duration ?duration at start end over all #t assign decrease scale-up * / + 0 0.001 total-time :metric maximize
"""


class Fuzzer:
    def make(self, chance):
        texts, side = list(chance.choice(MODELS)), chance.random() < 0.35
        texts[side] = mangled(texts[side], chance, WORDS.split(), TEXTS)
        return texts

    def vary(self, case, chance):
        side = chance.random() < 0.35
        return replaced(case, side, varied(case[side], chance, WORDS.split(), TEXTS))

    def attempt(self, case):
        try:
            problem = parse(*case)
        except ModelError as error:
            assert error.line is not None, error
            return False
        with suppress(NoPlan, Undecided, LimitError, ModelError):
            validate(problem, solve(problem, Budget(fuel=10**7, memory=64 << 20)), Budget(fuel=10**7))
        return True
