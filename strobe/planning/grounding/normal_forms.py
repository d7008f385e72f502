"""Rewrites formulas into the forms that the grounder takes."""

from itertools import product
from math import prod

from strobe.planning.budget import Budget
from strobe.planning.model.formulas import (
    And,
    Atom,
    Exists,
    Forall,
    Formula,
    Not,
    OneOf,
    Or,
    When,
    conjuncts,
    substitute,
    walk,
)
from strobe.planning.model.problems import Problem


def negation_normal_form(condition: Formula, negated: bool = False) -> Formula:
    """Returns the condition, or its negation, with `not` only on atoms and one variable to each quantifier."""
    match condition:
        case Atom():
            return Not(condition) if negated else condition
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
    for part in parts:
        sides[any(isinstance(inner, Atom) and variable in inner for inner in walk(part))].append(part)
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
                budget.spend(100)
                combined.append(And(chosen))
            return combined
    raise TypeError(f"not an effect: {effect}")
