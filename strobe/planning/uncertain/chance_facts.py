"""
Turns each `oneof` effect into conditional effects on chance facts: unknown atoms that are drawn anew at every step.

An action then has one outcome, however many independent choices the world makes in it.
"""

from dataclasses import replace
from itertools import count, product

from strobe.planning.budget import Budget
from strobe.planning.model.formulas import And, Atom, Forall, Formula, Not, OneOf, Parameter, When, substitute
from strobe.planning.model.problems import Problem


def with_chance_facts(problem: Problem, budget: Budget) -> tuple[Problem, list[Atom]]:
    """Returns the problem without `oneof` effects, and the chance facts that it has in their place."""
    chance_facts: list[Atom] = []
    serials = count()

    def rewrite(effect: Formula, quantified: tuple[Parameter, ...]) -> Formula:
        match effect:
            case OneOf((only,)):
                return rewrite(only, quantified)
            case OneOf(parts):
                name = f"chance {next(serials)}"  # no predicate's name has a blank
                for objects in product(*(problem.objects_of(parameter.types) for parameter in quantified)):
                    budget.spend(200)
                    budget.hold(200)
                    chance_facts.append(Atom(name, *objects))
                chance, half = Atom(name, *(parameter.name for parameter in quantified)), len(parts) // 2
                first, second = (rewrite(OneOf(some), quantified) for some in (parts[:half], parts[half:]))
                return And((When(Not(chance), first), When(chance, second)))
            case And(parts):
                return And(tuple(rewrite(part, quantified) for part in parts))
            case When(condition, inner):
                return When(condition, rewrite(inner, quantified))
            case Forall(parameters, body):
                # A variable may hide an outer one of the same name, whose values need chance facts of their own.
                fresh = {each.name: Parameter(f"{each.name} {next(serials)}", each.types) for each in parameters}
                body = substitute(body, {name: parameter.name for name, parameter in fresh.items()})
                return Forall(tuple(fresh.values()), rewrite(body, (*quantified, *fresh.values())))
        return effect

    actions = tuple(replace(action, effect=rewrite(action.effect, ())) for action in problem.domain.actions)
    return replace(
        problem, domain=replace(problem.domain, actions=actions), unknown=(*problem.unknown, *chance_facts)
    ), chance_facts
