"""What formulas and actions mean, on sets of atoms. Checkers rest on this alone: no planner uses it to search."""

from abc import abstractmethod
from collections.abc import Container, Iterator, Set
from itertools import product
from math import prod

from strobe.planning.budget import charge
from strobe.planning.errors import InvalidPlan
from strobe.planning.model.formulas import (
    PART_FUEL,
    And,
    Atom,
    Binding,
    Comparison,
    Exists,
    Forall,
    Formula,
    Not,
    OneOf,
    Or,
    Parameter,
    When,
    conjuncts,
    substitute,
)
from strobe.planning.model.problems import Action, DurativeAction, Problem, State

Change = tuple[State, State]  # what is added, and what is deleted
NOTHING: State = frozenset()


class Valued(Container[Atom]):
    """A state that also gives terms their values."""

    @abstractmethod
    def compare(self, comparison: Comparison, binding: Binding) -> bool | None:
        """Returns whether the comparison holds, or None if one of its sides has no value."""


def bindings(problem: Problem, parameters: tuple[Parameter, ...], outer: Binding) -> Iterator[dict[str, str]]:
    names = [parameter.name for parameter in parameters]
    for values in product(*(problem.objects_of(parameter.types) for parameter in parameters)):
        charge(PART_FUEL + 5 * (len(outer) + len(names)))
        yield {**outer, **dict(zip(names, values, strict=True))}


def holds(problem: Problem, formula: Formula, state: Container[Atom], binding: Binding, truth: bool = True) -> bool:
    """Returns whether the formula has the value `truth`. A comparison of a term without a value has neither."""
    charge(PART_FUEL)
    match formula:
        case Atom():
            atom = formula.bind(binding)
            return (atom[1] == atom[2] if atom[0] == "=" else atom in state) == truth
        case Not():
            return holds(problem, formula.operand, state, binding, not truth)
        case And() | Or():
            quantify = all if isinstance(formula, And) == truth else any
            return quantify(holds(problem, part, state, binding, truth) for part in formula.parts)
        case OneOf():
            return (sum(holds(problem, part, state, binding) for part in formula.parts) == 1) == truth
        case Comparison() if isinstance(state, Valued):
            return state.compare(formula, binding) is truth
        case Exists() | Forall():
            cases = bindings(problem, formula.parameters, binding)
            quantify = all if isinstance(formula, Forall) == truth else any
            return quantify(holds(problem, formula.body, state, case, truth) for case in cases)
    raise TypeError(f"not a condition: {formula}")


def unmet(problem: Problem, formula: Formula, state: Container[Atom], binding: Binding) -> Formula | None:
    """Returns the first conjunct that does not hold, with its variables filled in, or None if all hold."""
    for part in conjuncts(formula):
        if not holds(problem, part, state, binding):
            return substitute(part, binding)
    return None


def changes(problem: Problem, effect: Formula, state: Set[Atom], binding: Binding) -> list[Change]:
    """Returns the atoms that are added and deleted, for each way that the effect can turn out."""
    charge(PART_FUEL)
    match effect:
        case Atom():
            return [(frozenset([effect.bind(binding)]), NOTHING)]
        case Not(Atom() as atom):
            return [(NOTHING, frozenset([atom.bind(binding)]))]
        case When():
            applies = holds(problem, effect.condition, state, binding)
            return changes(problem, effect.effect, state, binding) if applies else [(NOTHING, NOTHING)]
        case OneOf():
            return [change for part in effect.parts for change in changes(problem, part, state, binding)]
        case And():
            parts = [changes(problem, part, state, binding) for part in effect.parts]
        case Forall():
            cases = bindings(problem, effect.parameters, binding)
            parts = [changes(problem, effect.body, state, case) for case in cases]
        case _:
            raise TypeError(f"not an effect: {effect}")
    size = sum(max(len(added) + len(deleted) for added, deleted in part) + 1 for part in parts)
    charge(prod(map(len, parts)) * (PART_FUEL + 10 * size))
    return [
        (NOTHING.union(*(added for added, _ in chosen)), NOTHING.union(*(deleted for _, deleted in chosen)))
        for chosen in product(*parts)
    ]


def resolve(problem: Problem, step: Atom) -> tuple[Action, Binding]:
    """Returns the action that a step names, and its binding. Raises `InvalidPlan` for a wrong name or argument."""
    action = schema_for(problem, step)
    assert isinstance(action, Action)
    return action, action.binding(step)


def schema_for(problem: Problem, step: Atom) -> Action | DurativeAction:
    """Returns the action, durative or not, that a step names. Raises `InvalidPlan` for a wrong name or argument."""
    plain, durative = problem.domain.actions_by_signature, problem.domain.durative_by_signature
    signature = step.name, len(step.arguments)
    if (action := plain.get(signature) or durative.get(signature)) is None:
        if arities := [str(arity) for name, arity in sorted((*plain, *durative)) if name == step.name]:
            raise InvalidPlan(f"{step}: {step.name} takes {' or '.join(arities)} arguments")
        raise InvalidPlan(f"{step}: there is no action {step.name}")
    for argument, parameter in zip(step.arguments, action.parameters, strict=True):
        if problem.types_of.get(argument, set()).isdisjoint(parameter.types):
            raise InvalidPlan(f"{step}: {argument} is not an object of type {' or '.join(parameter.types)}")
    return action


def successors(problem: Problem, step: Atom, state: State) -> list[State]:
    """Returns the states that a step can lead to. An atom that is both added and deleted ends up true."""
    action, binding = resolve(problem, step)
    if (missing := unmet(problem, action.precondition, state, binding)) is not None:
        raise InvalidPlan(f"{step} needs {missing}, which does not hold")
    outcomes = changes(problem, action.effect, state, binding)
    charge(5 * len(state) * len(outcomes))
    return [(state - deleted) | added for added, deleted in outcomes]


def cost_of(problem: Problem, step: Atom) -> float:
    if not problem.uses_costs:
        return 1
    action, binding = resolve(problem, step)
    terms = [term.bind(binding) if isinstance(term, Atom) else term for term in action.costs]
    for term in terms:
        if isinstance(term, Atom) and term not in problem.values:
            raise InvalidPlan(f"{step} costs {term}, which has no value")
    return sum(problem.values[term] if isinstance(term, Atom) else term for term in terms)  # type: ignore[misc]
