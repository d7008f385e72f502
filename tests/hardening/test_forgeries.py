"""Forged snapshots of the kinds that once got past the loader, or crashed it."""

import pytest

from strobe import ConversionError, Environment, EvalError, SnapshotError
from strobe.logic import Knowledge
from tests.hardening.fuzz.forgery import body_of, encoded_entry, entries_of, with_body
from tests.hardening.fuzz.procedures import binding

SAVED_SYMBOL, SAVED_VALUES, SAVED_CLOSURE, SAVED_STRUCTURE, SAVED_CLAUSE = 6, 17, 36, 45, 48


def with_field(environment, tag, place, referring_to):
    """A snapshot in which that field of each entry with the tag is the first entry with the other tag."""
    snapshot = environment.snapshot()
    entries = entries_of(body_of(snapshot))
    field = [entry[0] for entry in entries].index(referring_to) << 2 | 1
    parts = [
        encoded_entry(tag, [*fields[:place], field, *fields[place + 1 :]]) if found == tag else part
        for found, fields, part in entries
    ]
    return with_body(snapshot, b"".join(parts))


def test_an_error_does_not_print_what_is_half_loaded():
    environment = Environment()
    environment.eval("(define (f) 1)")
    Knowledge(environment).consult("p :- q.")
    with pytest.raises(SnapshotError, match="cannot be compiled"):
        Environment.restore(with_field(environment, SAVED_CLAUSE, 1, SAVED_CLOSURE))


def test_multiple_values_that_are_no_list():
    environment = Environment()
    environment.eval("(define both (values 1 2))")
    restored = Environment.restore(with_field(environment, SAVED_VALUES, 0, SAVED_SYMBOL))
    with pytest.raises(ConversionError, match="no list"):
        restored.eval("both")


@pytest.mark.parametrize("clause", ["p :- a, b.", "p(f(_, g)).", "p :- q(f(a, b))."])
def test_a_circular_clause_is_refused_before_it_is_compiled(clause):
    environment = Environment()
    Knowledge(environment).consult(clause)
    with pytest.raises(SnapshotError, match="a clause contains itself"):
        Environment.restore(with_field(environment, SAVED_STRUCTURE, 1, SAVED_STRUCTURE))


@pytest.mark.heavy("large clauses")
def test_clauses_that_were_made_of_shared_terms_are_loaded():
    kb = Knowledge(Environment())
    kb.consult("tree(0, a) :- !. tree(N, (T, T)) :- M is N - 1, tree(M, T). a.")
    assert kb.holds("tree(12, _T), forall(between(1, 20, N), assertz((p(N, _T, _) :- _T)))")
    assert Knowledge(Environment.restore(kb.environment.snapshot())).holds("p(20, _, _)")


def test_a_constructor_without_fields_needs_a_record_type():
    environment = Environment.restore(with_body(Environment().snapshot(), binding("%record-constructor", 0)))
    with pytest.raises(EvalError, match="expected"):
        environment.eval("(%record-constructor (list 1) 'make '())")
