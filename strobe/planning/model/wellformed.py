"""Checks that a model, read or built, is well-formed: its names are declared, and each formula suits its place."""

from collections.abc import Iterable, Mapping, Sequence, Set
from graphlib import CycleError, TopologicalSorter

from strobe.planning.budget import Budget
from strobe.planning.errors import ModelError, shown
from strobe.planning.model.formulas import (
    And,
    Atom,
    Exists,
    Forall,
    Formula,
    Not,
    OneOf,
    Or,
    Parameter,
    When,
    children,
    walk,
)
from strobe.planning.model.problems import Action, Network, Problem

MAX_VARIABLES = 100
MAX_TASK_VARIABLES = 2_000  # in the problem's own network, where each task may have a few
ANCESTOR_FUEL, ANCESTOR_BYTES, FACT_FUEL = 30, 40, 300
CONNECTIVES = {
    "a condition": (Not, And, Or, Exists, Forall),
    "an effect": (Not, And, OneOf, Forall, When),
    "an initial state": (Not, And, Or, OneOf),
}


class Malformed(ModelError):
    """A fault in the part `node` of a model. The reader that made the part can trace it to its line."""

    def __init__(self, message: str, node: object = None, word: str | None = None) -> None:
        super().__init__(message)
        self.node, self.word = node, word


def check_problem(problem: Problem, budget: Budget | None = None) -> None:
    """Raises `Malformed` at the first fault in the problem or its domain."""
    if budget is not None:
        # At worst, every object has every type.
        types = 1 + sum(map(len, problem.domain.types.values()))
        ancestors = (len(problem.objects) + len(problem.domain.constants)) * types
        budget.spend(ANCESTOR_FUEL * ancestors + FACT_FUEL * len(problem.init))
        budget.hold(ANCESTOR_BYTES * ancestors)
    _Checker(problem).check()


def _arities(signatures: Mapping[str, tuple[Parameter, ...]]) -> dict[str, int]:
    return {name: len(parameters) for name, parameters in signatures.items()}


class _Checker:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.domain = domain = problem.domain
        self.types = {"object", *domain.types, *(parent for parents in domain.types.values() for parent in parents)}
        # An undeclared type is accepted if both an object and an action's parameter have it, as that is no misspelling.
        taken = {name for action in domain.actions for each in action.parameters for name in each.types}
        self.types |= {name for types in problem.objects.values() for name in types if name in taken}
        self.arities = {
            "predicate": {**_arities(domain.predicates), "=": 2},
            "function": _arities(domain.functions),
            "task": _arities({**{action.name: action.parameters for action in domain.actions}, **domain.tasks}),
        }
        # Where a model declares none, the first use of each name fixes its number of arguments.
        self.declared = {"predicate": bool(domain.predicates), "function": bool(domain.functions), "task": True}

    def check(self) -> None:
        problem, domain = self.problem, self.domain
        for name, types in (*domain.constants.items(), *problem.objects.items()):
            self.check_name(name, types)
            if name.startswith("?") or isinstance(types, str):
                raise Malformed(f"expected an object and a tuple of its types, not {name} and {types!r}", types, name)
            if domain.types:
                self.check_types(types, types)
            self.types.update(types)
        for signature in (*domain.predicates.values(), *domain.tasks.values()):
            self.scope(signature, set())
        for action in domain.actions:
            self.check_action(action)
        for method in domain.methods:
            self.check_name(method.name, method)
            scope = self.check_network(method.network)
            self.check_atom(method.task, scope, "task")
            if method.task.name not in domain.tasks:
                raise Malformed(f"{method.task.name} is an action, so it has no methods", method.task)
            self.check_formula(method.precondition, scope, "a condition")
        for fact in (*problem.init, *problem.unknown, *problem.constraints):
            self.check_formula(fact, set(), "an initial state")
        for term, value in problem.values.items():
            self.check_atom(term, set(), "function")
            if not value >= 0:
                raise Malformed(f"a cost cannot be negative, but {term} is {value}", term)
        self.check_formula(problem.goal, set(), "a condition")
        if problem.network is not None:
            self.check_network(problem.network, MAX_TASK_VARIABLES)
            effects = (part for action in domain.actions for part in walk(action.effect))
            for uncertain in (*problem.uncertain_atoms, *(part for part in effects if isinstance(part, OneOf))):
                raise Malformed(f"uncertainty is not supported in a hierarchical problem: {uncertain}", uncertain)

    def check_name(self, name: str, node: object) -> None:
        if name != name.lower() or name.split() != [name] or not set(name).isdisjoint("();"):
            raise Malformed(f"a name is one word in lower case, unlike {name!r}", node)

    def check_types(self, types: Iterable[str], node: object) -> None:
        for name in types:
            if name not in self.types:
                raise Malformed(f"the type {name} is not declared", node, name)

    def scope(self, parameters: Sequence[Parameter], outer: Set[str], most: int = MAX_VARIABLES) -> set[str]:
        for parameter in parameters:
            if not parameter.name.startswith("?"):
                raise Malformed(f"a variable starts with ?, unlike {parameter.name}", parameter, parameter.name)
            self.check_types(parameter.types, parameter)
        if len(scope := {*outer, *(parameter.name for parameter in parameters)}) > most:
            raise Malformed(f"more than {most} variables are in scope", parameters[-1], parameters[-1].name)
        return scope

    def check_action(self, action: Action) -> None:
        self.check_name(action.name, action)
        domain = self.domain
        # A task is known by its name alone, but elsewhere actions may differ only in their number of parameters.
        is_task = domain.methods or self.problem.network is not None
        named = domain.actions_by_name[action.name] if is_task else domain.actions_by_signature[action.signature]
        if named is not action or action.name in domain.tasks:
            raise Malformed(f"{action.name} is defined twice", action, action.name)
        scope = self.scope(action.parameters, set())
        if len(scope) < len(action.parameters):
            raise Malformed(f"two parameters of {action.name} have the same name", action)
        self.check_formula(action.precondition, scope, "a condition")
        self.check_formula(action.effect, scope, "an effect")
        for atom in action.observes:
            self.check_atom(atom, scope, "predicate")
        for cost in action.costs:
            if isinstance(cost, Atom):
                self.check_atom(cost, scope, "function")
            elif not cost >= 0:
                raise Malformed(f"a cost cannot be negative, but that of {action.name} is {cost}", action, str(cost))

    def check_network(self, network: Network, most: int = MAX_VARIABLES) -> set[str]:
        scope = self.scope(network.parameters, set(), most)
        for subtask in network.subtasks:
            self.check_atom(subtask, scope, "task")
        self.check_formula(network.constraints, scope, "a condition")
        order: TopologicalSorter[int] = TopologicalSorter()
        for first, second in network.orderings:
            if not (0 <= first < len(network.subtasks) and 0 <= second < len(network.subtasks)):
                raise Malformed(f"the ordering {first, second} is not between two subtasks", network)
            order.add(second, first)
        try:
            order.prepare()
        except CycleError as cycle:
            subtask = network.subtasks[cycle.args[1][0]]
            raise Malformed(f"the orderings put {subtask} before itself", subtask) from None
        return scope

    def check_formula(self, formula: Formula, scope: Set[str], role: str) -> None:
        if isinstance(formula, Atom):
            self.check_atom(formula, scope, "predicate")
            if formula[0] == "=" and role != "a condition":
                raise Malformed(f"{formula} cannot stand in {role}", formula)
        elif not isinstance(formula, CONNECTIVES[role]) or formula == OneOf(()):
            raise Malformed(f"{shown(formula)} cannot stand in {role}", formula)
        elif isinstance(formula, When):
            self.check_formula(formula.condition, scope, "a condition")
            self.check_formula(formula.effect, scope, role)
        elif isinstance(formula, Not) and role == "an effect" and not isinstance(formula.operand, Atom):
            raise Malformed(f"an effect can negate only an atom: {shown(formula)}", formula)
        else:
            inner = self.scope(formula.parameters, scope) if isinstance(formula, Exists | Forall) else scope
            for child in children(formula):
                self.check_formula(child, inner, role)

    def check_atom(self, atom: Atom, scope: Set[str], kind: str) -> None:
        name, arities = atom[0], self.arities[kind]
        if name not in arities:
            if self.declared[kind]:
                raise Malformed(f"the {kind} {name} is not declared: {atom}", atom, name)
            self.check_name(name, atom)
            arities[name] = len(atom) - 1
        if len(atom) - 1 != (arity := arities[name]):
            raise Malformed(f"{name} takes {arity} argument{'s' * (arity != 1)}: {atom}", atom)
        for word in atom[1:]:
            if word not in self.problem.types_of and word not in scope:
                what = "variable" if word.startswith("?") else "object"
                raise Malformed(f"the {what} {word} is not declared: {atom}", atom, word)


def require_classical(problem: Problem, purpose: str) -> None:
    if problem.kind != "classical":
        raise ModelError(f"{purpose} is for classical problems, and this one is {problem.kind}")
