"""Checks that a model, read or built, is well-formed: its names are declared, and each formula suits its place."""

from collections.abc import Iterable, Mapping, Sequence, Set
from graphlib import CycleError, TopologicalSorter
from numbers import Real
from sys import float_info

from strobe.planning.budget import Budget, charge
from strobe.planning.errors import ModelError, shown
from strobe.planning.model.formulas import (
    COMPARISONS,
    DURATION,
    PART_FUEL,
    TOTAL_TIME,
    UPDATES,
    And,
    Arithmetic,
    Atom,
    AtStart,
    Comparison,
    Exists,
    Expression,
    Forall,
    Formula,
    Not,
    OneOf,
    Or,
    Parameter,
    Update,
    When,
    changed_by,
    children,
    conjuncts,
    terms_of,
    walk,
)
from strobe.planning.model.problems import Action, Axiom, DurativeAction, Network, Problem
from strobe.planning.model.stratification import signed_atoms, strata

MAX_VARIABLES = 100
# Fuel counts atoms, so an atom's size has to be bounded.
MAX_ARGUMENTS = 100
MAX_NAME_LENGTH = 1_000
MAX_TASK_VARIABLES = 2_000  # in the problem's own network, where each task may have a few
ANCESTOR_FUEL, ANCESTOR_BYTES, FACT_FUEL = 30, 40, 300
LEAST_OPERANDS = {"+": 1, "-": 1, "*": 1, "/": 2}
# Marks in a scope, which no variable can spell, for where `?duration` and `AtStart` may stand.
DURATION_IN_SCOPE, START_IN_SCOPE = "(duration)", "(start)"
CONNECTIVES = {
    "a condition": (Not, And, Or, Exists, Forall, Comparison),
    "an effect": (Not, And, OneOf, Forall, When, Update),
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
        budget.spend(ANCESTOR_FUEL * ancestors + FACT_FUEL * (len(problem.init) + len(problem.values)))
        budget.hold(ANCESTOR_BYTES * ancestors)
    _Checker(problem).check()


def _arities(signatures: Mapping[str, tuple[Parameter, ...]]) -> dict[str, int]:
    return {name: len(parameters) for name, parameters in signatures.items()}


class _Checker:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.domain = domain = problem.domain
        self.types = {"object", *domain.types, *(parent for parents in domain.types.values() for parent in parents)}
        # An undeclared type is accepted if both an object and some parameter have it, as that is no misspelling.
        actions: list[Action | DurativeAction] = [*domain.actions, *domain.durative_actions]
        taken = {name for action in actions for each in action.parameters for name in each.types}
        taken |= {name for signature in domain.predicates.values() for each in signature for name in each.types}
        objects = (*problem.objects.values(), *domain.constants.values())
        self.types |= {name for types in objects for name in types if name in taken}
        self.arities = {
            "predicate": {**_arities(domain.predicates), "=": 2},
            "function": {"total-cost": 0, **_arities(domain.functions)},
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
        for durative in domain.durative_actions:
            self.check_durative_action(durative)
        self.check_axioms(domain.axioms)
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
            self.check_number(value, term)
        self.check_timed_literals()
        self.check_formula(problem.goal, set(), "a condition")
        if problem.metric is not None:
            self.check_expression(problem.metric.expression, {TOTAL_TIME.name}, problem.metric)
        if not problem.features:
            self.check_costs()
        elif problem.kind not in ("derived", "numeric", "temporal"):
            feature, example = next(iter(problem.features.items()))
            raise Malformed(f"{feature} are not supported in a {problem.kind} problem", example)
        if problem.network is not None:
            self.check_network(problem.network, MAX_TASK_VARIABLES)
            effects = (part for action in domain.actions for part in walk(action.effect))
            for uncertain in (*problem.uncertain_atoms, *(part for part in effects if isinstance(part, OneOf))):
                raise Malformed(f"uncertainty is not supported in a hierarchical problem: {uncertain}", uncertain)

    def check_costs(self) -> None:
        for action in self.domain.actions:
            for cost in action.costs:
                if not isinstance(cost, Atom) and cost < 0:
                    raise Malformed(
                        f"a cost cannot be negative, but that of {action.name} is {cost}", action, str(cost)
                    )
        names = {cost.name for action in self.domain.actions for cost in action.costs if isinstance(cost, Atom)}
        for term, value in self.problem.values.items():
            if value < 0 and term.name in names:
                raise Malformed(f"a cost cannot be negative, but {term} is {value}", term)

    def check_timed_literals(self) -> None:
        said: dict[object, Formula] = {}
        for literal in self.problem.timed_literals:
            time, effect = literal
            self.check_number(time, literal)
            self.check_formula(effect, set(), "an effect")
            is_value = isinstance(effect, Update) and effect.operator == "assign" and not any(terms_of(effect.amount))
            if time < 0 or not (is_value or isinstance(effect, Atom | Not)):
                raise Malformed(f"expected a time from 0 and a literal or a value, not {time} and {effect}", literal)
            (changed,) = changed_by(effect)
            other = said.setdefault((time, is_value, changed.term if isinstance(changed, Update) else changed), effect)
            if other != effect:
                raise Malformed(f"{other} and {effect} are both said to come at {time}", literal)

    def check_name(self, name: str, node: object) -> None:
        if name != name.lower() or name.split() != [name] or not set(name).isdisjoint("();"):
            raise Malformed(f"a name is one word in lower case, unlike {name!r}", node)
        if len(name) > MAX_NAME_LENGTH:
            raise Malformed(f"a name has at most {MAX_NAME_LENGTH:,} characters, unlike {shown(name)}", node, name)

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
        scope = self.scope_of(action)
        self.check_formula(action.precondition, scope, "a condition")
        self.check_formula(action.effect, scope, "an effect")
        for atom in action.observes:
            self.check_atom(atom, scope, "predicate")
        for cost in action.costs:
            self.check_expression(cost, scope, action)

    def scope_of(self, action: Action | DurativeAction) -> set[str]:
        if len(scope := self.scope(action.parameters, set())) < len(action.parameters):
            raise Malformed(f"two parameters of {action.name} have the same name", action)
        return scope

    def check_durative_action(self, action: DurativeAction) -> None:
        self.check_name(action.name, action)
        domain, signature = self.domain, action.signature
        if domain.durative_by_signature[signature] is not action or signature in domain.actions_by_signature:
            raise Malformed(f"{action.name} is defined twice", action, action.name)
        if DURATION.name in (scope := self.scope_of(action)):
            raise Malformed(f"?duration cannot be a parameter of {action.name}", action, DURATION.name)
        for limit in action.bounds:
            if not isinstance(limit, Comparison) or limit.left != DURATION or limit.operator not in COMPARISONS:
                raise Malformed(f"expected a comparison that starts with ?duration, not {shown(limit)}", limit)
            self.check_expression(limit.right, scope, action)
        scope.add(DURATION_IN_SCOPE)
        for condition in (action.at_start, action.over_all, action.at_end):
            self.check_formula(condition, scope, "a condition")
        self.check_formula(action.start_effect, scope, "an effect")
        self.check_formula(action.end_effect, {*scope, START_IN_SCOPE}, "an effect")
        for part in (*walk(action.start_effect), *walk(action.end_effect)):
            if isinstance(part, OneOf):
                raise Malformed(f"uncertainty is not supported in a durative action: {shown(part)}", part)

    def check_axioms(self, axioms: Sequence[Axiom]) -> None:
        for axiom in axioms:
            scope = self.scope(axiom.parameters, set())
            if axiom.head.name == "=":
                raise Malformed("= cannot be derived", axiom)
            self.check_atom(axiom.head, scope, "predicate")
            self.check_formula(axiom.body, scope, "a condition")
        levels = strata(self.domain)
        for head, _, body in axioms:
            for atom, negated in signed_atoms(body):
                if negated and levels.get(atom.name) == levels[head.name]:
                    raise Malformed(
                        f"the derived predicates cannot be stratified: {head.name} depends on itself through {~atom}",
                        atom,
                    )

    def check_number(self, number: object, node: object) -> None:
        if not isinstance(number, Real) or isinstance(number, bool) or not abs(number) <= float_info.max:  # type: ignore[operator]
            raise Malformed(f"expected a finite number, not {shown(number)}", node)

    def check_expression(self, expression: Expression, scope: Set[str], node: object) -> None:
        if isinstance(expression, Arithmetic):
            operator, operands = expression
            if len(operands) < LEAST_OPERANDS.get(operator, len(operands) + 1):
                raise Malformed(f"expected arithmetic with + - * or /, not {shown(expression)}", expression)
            for operand in operands:
                self.check_expression(operand, scope, node)
        elif not isinstance(expression, Atom):
            self.check_number(expression, node)
        elif expression == DURATION:
            if DURATION_IN_SCOPE not in scope:
                raise Malformed("?duration has a value only in a durative action's conditions and effects", node)
        elif expression != TOTAL_TIME or TOTAL_TIME.name not in scope:
            self.check_atom(expression, scope, "function")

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
        charge(PART_FUEL)
        if isinstance(formula, Atom):
            self.check_atom(formula, scope, "predicate")
            if formula[0] == "=" and role != "a condition":
                raise Malformed(f"{formula} cannot stand in {role}", formula)
            if role != "a condition" and formula[0] in self.domain.axioms_by_name:
                raise Malformed(f"{formula[0]} is derived, so {formula} cannot stand in {role}", formula)
        elif not isinstance(formula, CONNECTIVES[role]) or formula == OneOf(()):
            raise Malformed(f"{shown(formula)} cannot stand in {role}", formula)
        elif isinstance(formula, Comparison | Update):
            is_update = isinstance(formula, Update)
            sides = (formula.term, formula.amount) if isinstance(formula, Update) else (formula.left, formula.right)
            if formula.operator not in (UPDATES if is_update else COMPARISONS):
                raise Malformed(f"{shown(formula)} cannot stand in {role}", formula)
            if is_update and (not isinstance(sides[0], Atom) or sides[0] in (DURATION, self.problem.clock)):
                raise Malformed(f"only a function of the domain can be changed: {shown(formula)}", formula)
            for side in sides:
                self.check_expression(side, scope, formula)
        elif isinstance(formula, When):
            for part in conjuncts(formula.condition):
                is_early = isinstance(part, AtStart) and START_IN_SCOPE in scope
                self.check_formula(children(part)[0] if is_early else part, scope, "a condition")
            self.check_formula(formula.effect, scope, role)
        elif isinstance(formula, Not) and role == "an effect" and not isinstance(formula.operand, Atom):
            raise Malformed(f"an effect can negate only an atom: {shown(formula)}", formula)
        else:
            inner = self.scope(formula.parameters, scope) if isinstance(formula, Exists | Forall) else scope
            for child in children(formula):
                self.check_formula(child, inner, role)

    def check_atom(self, atom: Atom, scope: Set[str], kind: str) -> None:
        name, arities = atom[0], self.arities[kind]
        if len(atom) > MAX_ARGUMENTS + 1:
            raise Malformed(f"an atom has at most {MAX_ARGUMENTS} arguments, unlike {shown(atom)}", atom)
        if len(name) > MAX_NAME_LENGTH:
            self.check_name(name, atom)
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
        raise ModelError(f"{purpose} is for classical problems, and this one {nature(problem)}")


def nature(problem: Problem) -> str:
    """Returns what sets the problem apart, for an error message: "is hierarchical", or "has numeric fluents"."""
    return f"has {' and '.join(problem.features)}" if problem.features else f"is {problem.kind}"
