"""The environment's Prolog clauses.

A goal is text or a `Term`. Keywords, or a dict after the goal, give values to its variables, and are never parsed.
"""

import _traceback

import strobe as _strobe

__all__ = ["PrologError", "add_facts", "consult", "first", "holds", "retract_facts", "solutions"]


class PrologError(Exception):
    """An exception that a proof did not catch. What it threw is `term`."""


def _prove(procedure, *arguments):
    try:
        return _granted(procedure)(*arguments)
    except RuntimeError as error:
        condition = _traceback.field(error, "_<condition>")
        if _granted("%logic-error?")(condition) is False:
            raise
        failure = PrologError(*error.args)
    (failure.term,) = _from_scheme(_granted("error-object-irritants")(condition))
    raise failure


def _open(mode, goal, bindings, named):
    if not isinstance(goal, (str, _strobe.Term, _strobe.Symbol)):
        raise TypeError(f"a goal is text, a Term or a Symbol, not {type(goal).__name__}")
    given = [_strobe.Pair(_strobe.Symbol(name), value) for name, value in dict(**(bindings or {}), **named).items()]
    parts = _strobe.Symbol(mode), goal, _strobe.Symbol("auto"), given
    return _granted("%open-query")(*[_to_scheme(each) for each in parts])


def _next_solution(query):
    answer = _prove("%next-answer", False, query)
    return None if answer is False else dict(_from_scheme(_granted("%answer->rows")(answer)))


def consult(text):
    """Adds the clauses and runs the directives."""
    _prove("%consult", _to_scheme(_strobe._checked_text("text", text)), False, _to_scheme(_strobe.Symbol("auto")))


def holds(goal, bindings=None, /, **named):
    return _prove("%next-answer", False, _open("holds", goal, bindings, named)) is True


def first(goal, bindings=None, /, **named):
    """The other variables' values in the first solution, which may be an empty dict, or else None."""
    return _next_solution(_open("first", goal, bindings, named))


def solutions(goal, bindings=None, /, **named):
    """A generator of the solutions, which can outlast the turn, fork and be saved."""
    return _each(_open("each", goal, bindings, named))


def _each(query):
    while (solution := _next_solution(query)) is not None:
        yield solution


def _change_facts(action, name, rows):
    rows = [*rows]
    for row in rows:
        if not isinstance(row, (tuple, list)):
            raise TypeError(f"a row is a tuple or a list of a fact's arguments, not {row!r}")
    return _prove("%run-goal", _to_scheme(_strobe.Term(action, [[*row] for row in rows], _strobe.Symbol(name))))


def add_facts(name, rows):
    """Asserts a fact of that name with each row as its arguments."""
    _change_facts("$add_facts", name, rows)


def retract_facts(name, rows):
    """Retracts every fact that unifies with a row, and gives their number."""
    return _change_facts("$retract_facts", name, rows)
