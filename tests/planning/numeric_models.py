"""Small models with numbers, axioms and time."""

from strobe.planning import parse

VAN = """(define (domain van) (:predicates (at ?p) (road ?a ?b) (pump ?p)) (:functions (fuel) (length ?a ?b) (driven))
  (:action drive :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b) (>= (fuel) (length ?a ?b)))
    :effect (and (not (at ?a)) (at ?b) (decrease (fuel) (length ?a ?b)) (increase (driven) (length ?a ?b))))
  (:action fill :parameters (?p) :precondition (and (at ?p) (pump ?p)) :effect (assign (fuel) 10)))"""
TRIP = """(define (problem trip) (:domain van) (:objects a b c)
  (:init (at a) (pump b) (road a b) (road b c) (road a c) (= (fuel) 9) (= (driven) 0)
         (= (length a b) 2) (= (length b c) 4) (= (length a c) 8))
  (:goal (at c)) (:metric minimize (driven)))"""

GRID = """(define (domain grid) (:predicates (source ?n) (line ?a ?b) (closed ?a ?b) (live ?n) (dark ?n) (mended ?n))
  (:derived (live ?n) (or (source ?n) (exists (?m) (and (live ?m) (or (closed ?m ?n) (closed ?n ?m))))))
  (:derived (dark ?n) (not (live ?n)))
  (:action close :parameters (?a ?b) :precondition (line ?a ?b) :effect (closed ?a ?b))
  (:action open :parameters (?a ?b) :precondition (closed ?a ?b) :effect (not (closed ?a ?b)))
  (:action mend :parameters (?n) :precondition (dark ?n) :effect (mended ?n)))"""
OUTAGE = """(define (problem outage) (:domain grid) (:objects s a b c)
  (:init (source s) (line s a) (line a b) (line b c) (line c a) (closed s a) (closed a b) (closed b c) (closed c a))
  (:goal (and (mended b) (mended c) (live c))))"""

CELLAR = """(define (domain cellar) (:types match fuse)
  (:predicates (unused ?m - match) (light) (free) (mended ?f - fuse))
  (:durative-action strike :parameters (?m - match) :duration (= ?duration 5)
    :condition (and (at start (unused ?m)) (at start (not (light))))
    :effect (and (at start (not (unused ?m))) (at start (light)) (at end (not (light)))))
  (:durative-action mend :parameters (?f - fuse) :duration (= ?duration 2)
    :condition (and (at start (free)) (over all (light)))
    :effect (and (at start (not (free))) (at end (free)) (at end (mended ?f)))))"""
FUSES = """(define (problem fuses) (:domain cellar) (:objects m1 m2 - match f1 f2 f3 - fuse)
  (:init (free) (unused m1) (unused m2)) (:goal (and (mended f1) (mended f2) (mended f3))))"""

POST = """(define (domain post) (:types van place)
  (:predicates (at ?v - van ?p - place) (road ?a ?b - place) (open ?p - place) (served ?p - place))
  (:functions (length ?a ?b - place))
  (:durative-action drive :parameters (?v - van ?a ?b - place) :duration (= ?duration (length ?a ?b))
    :condition (and (at start (at ?v ?a)) (over all (road ?a ?b)))
    :effect (and (at start (not (at ?v ?a))) (at end (at ?v ?b))))
  (:action deliver :parameters (?v - van ?p - place) :precondition (and (at ?v ?p) (open ?p)) :effect (served ?p)))"""
ROUND = """(define (problem round) (:domain post) (:objects red blue - van a b c d e - place)
  (:init (at red a) (at blue d) (open e) (at 10 (open c)) (at 20 (not (open c)))
         (road a b) (road b c) (road a c) (road d e)
         (= (length a b) 2) (= (length b c) 3) (= (length a c) 25) (= (length d e) 4))
  (:goal (and (served c) (served e))))"""


def model(actions, init, goal, metric=""):
    """Each action is a name and its fields. One that has a duration is durative."""
    actions = " ".join(f"({':durative-action' if ':duration' in each else ':action'} {each})" for each in actions)
    return parse(f"(define (domain d) {actions})", f"(define (problem p) (:init {init}) (:goal {goal}) {metric})")
