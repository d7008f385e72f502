"""Rewrites formulas into the forms that the grounder takes."""

from collections.abc import Iterator
from itertools import chain, product
from math import prod

from strobe.planning.budget import Budget, charge
from strobe.planning.model.formulas import (
    PART_FUEL,
    And,
    Atom,
    Comparison,
    Exists,
    Forall,
    Formula,
    Not,
    OneOf,
    Or,
    Parameter,
    When,
    atoms_in,
    conjuncts,
    substitute,
    terms_in,
    walk,
)
from strobe.planning.model.problems import Problem

OPPOSITES = {"<": (">=",), "<=": (">",), "=": ("<", ">"), ">=": ("<",), ">": ("<=",)}


def negation_normal_form(condition: Formula, negated: bool = False) -> Formula:
    """
    Returns the condition, or its negation, with `not` only on atoms and one variable to each quantifier.

    Each of its comparisons is an inequality.
    """
    charge(PART_FUEL)
    match condition:
        case Atom():
            return Not(condition) if negated else condition
        case Comparison(operator, left, right):
            operators = OPPOSITES[operator] if negated else ("<=", ">=") if operator == "=" else (operator,)
            sides = tuple(Comparison(each, left, right) for each in operators)
            return sides[0] if len(sides) == 1 else Or(sides) if negated else And(sides)
        case Not():
            return negation_normal_form(condition.operand, not negated)
        case And() | Or():
            junction = And if isinstance(condition, And) != negated else Or
            parts = [negation_normal_form(part, negated) for part in condition.parts]
            return junction(tuple(inner for part in parts for inner in _parts(part, junction)))
        case Exists() | Forall():
            body = negation_normal_form(condition.body, negated)
            quantifier, junction = (Exists, And) if isinstance(condition, Exists) != negated else (Forall, Or)
            for parameter in reversed(condition.parameters):
                # What does not depend on the variable goes outside, where it may save the whole loop.
                outside, inside = _split(_parts(body, junction), parameter.name)
                body = junction((*outside, quantifier((parameter,), junction(inside))))
            return body
    raise TypeError(f"not a condition: {condition}")


def clauses(parameters: tuple[Parameter, ...], body: Formula) -> Iterator[tuple[tuple[Parameter, ...], Formula]]:
    """
    Splits an axiom's body, in negation normal form, at its outer `or`, and makes parameters of what `exists` in it.

    A join then finds only the choices of objects that can hold, where a quantifier would try them all.
    """
    parts = list(conjuncts(body))
    if len(parts) == 1 and isinstance(parts[0], Or):
        for alternative in parts[0].parts:
            yield from clauses(parameters, alternative)
        return
    quantified = [part for part in parts if isinstance(part, Exists)]
    if len(quantified) != 1:  # As parameters, the variables of two would multiply the instances.
        yield parameters, body
        return
    ((name, types),) = quantified[0].parameters
    fresh = Parameter(f"{name} {len(parameters)}", types)
    rest = [substitute(part.body, {name: fresh.name}) if isinstance(part, Exists) else part for part in parts]
    yield from clauses((*parameters, fresh), And(tuple(rest)))


def miniscoped(effect: Forall) -> Formula:
    """Returns an equivalent effect with one variable to each quantifier, and each condition as far out as it can go."""
    body = effect.body
    for parameter in reversed(effect.parameters):
        if isinstance(body, When):
            outside, inside = _split(tuple(conjuncts(body.condition)), parameter.name)
            body = When(And(outside), Forall((parameter,), When(And(inside), body.effect)))
        else:
            body = Forall((parameter,), body)
    return body


def _parts(formula: Formula, junction: type[And] | type[Or]) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, junction) else (formula,)


def _split(parts: tuple[Formula, ...], variable: str) -> tuple[tuple[Formula, ...], tuple[Formula, ...]]:
    """Returns the parts that do not mention the variable, and the parts that do."""
    sides: tuple[list[Formula], list[Formula]] = ([], [])
    charge(PART_FUEL * len(parts))
    for part in parts:
        sides[any(variable in atom for atom in chain(atoms_in(part), terms_in(part)))].append(part)
    return tuple(sides[0]), tuple(sides[1])


def outcomes(problem: Problem, effect: Formula, budget: Budget) -> list[Formula]:
    """Returns an effect without `oneof` for each way that `effect` can turn out."""
    if not any(isinstance(part, OneOf) for part in walk(effect)):
        return [effect]
    match effect:
        case OneOf():
            return [outcome for part in effect.parts for outcome in outcomes(problem, part, budget)]
        case When():
            return [When(effect.condition, outcome) for outcome in outcomes(problem, effect.effect, budget)]
        case Forall((first, *rest), body):
            cases = [
                substitute(Forall(tuple(rest), body), {first.name: name}) for name in problem.objects_of(first.types)
            ]
            budget.spend(2_000 * len(cases))
            budget.hold(1_000 * len(cases))
            return outcomes(problem, And(tuple(cases)), budget)
        case Forall():
            return outcomes(problem, effect.body, budget)
        case And():
            choices = [outcomes(problem, part, budget) for part in effect.parts]
            budget.hold(prod(map(len, choices)) * (100 + 8 * len(choices)))
            combined: list[Formula] = []
            for chosen in product(*choices):
                budget.spend(100 + len(chosen))
                combined.append(And(chosen))
            return combined
    raise TypeError(f"not an effect: {effect}")
