"""Turns a hierarchy into the numbers that the search works on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from strobe.planning.hierarchical._progression import (
    ANY,
    EQUALITY,
    RETURN,
    ROOT,
    Effect,
    FixedRow,
    Junction,
    Literal,
    Operator,
    Subtask,
    Symbol,
    Test,
)
from strobe.planning.hierarchical.hierarchy import TOP, Hierarchy, Rule, Sort
from strobe.planning.hierarchical.task_analysis import (
    BLANK,
    Need,
    Supply,
    as_literal,
    find_hints,
    find_landmarks,
    find_supplies,
    reachable_tasks,
    recurring_early,
)
from strobe.planning.model.formulas import (
    PART_FUEL,
    And,
    Atom,
    Exists,
    Forall,
    Formula,
    Not,
    Or,
    Parameter,
    When,
    atoms_in,
    conjuncts,
)

Advice = Mapping[str, Sequence[Mapping[str, str]]]  # by the name of a method or an action, values for its variables
Scope = Mapping[str, int]
MOST_COST = 1 << 20


class Encoding:
    """
    A hierarchy as the compiled search reads it.

    `interleaved` says whether the actions of unordered tasks may alternate, in which case fewer hints are sound.
    """

    def __init__(self, hierarchy: Hierarchy, interleaved: bool, advice: Advice | None = None) -> None:
        problem = hierarchy.problem
        self.hierarchy, self.advised, self._advice = hierarchy, advice is not None, advice or {}
        self.objects = list(problem.types_of)
        self._objects = {name: number for number, name in enumerate(self.objects)}
        self._predicate_names = ["=", *sorted(hierarchy.consulted - {"="})]
        self._predicates = {name: number for number, name in enumerate(self._predicate_names, EQUALITY)}
        self._sorts: dict[Sort, int] = {}
        self._symbols = {"(return)": int(RETURN), TOP.name: int(ROOT)}
        for name in hierarchy.costs:
            self._symbols.setdefault(name, len(self._symbols))
        self._symbol_names = list(self._symbols)
        self.width = max(len(rule.head) for rule in hierarchy.rules)

        hierarchy.budget.spend(300 * len(problem.init))
        self.size = 100 * len(problem.init)
        hierarchy.budget.hold(self.size)
        self.rigid = self._initial(hierarchy.consulted - hierarchy.changeable)
        self.fluent = self._initial(hierarchy.consulted & hierarchy.changeable)
        goal = Rule("(goal)", Atom("(goal)"), {}, tuple(conjuncts(problem.goal)))
        goals = [part for part in goal.conditions if isinstance(part, Atom) and part.name in hierarchy.changeable]
        landmarks = find_landmarks(hierarchy, goals)
        goals, self.needed_for = list(landmarks), list(landmarks.values())
        self.goal_atoms = [FixedRow(self._atom(atom)) for atom in goals]
        self.goal = self._operator(-1, goal, [])
        self.symbols = self._encode_symbols(goals, interleaved)
        self.sorts = [tuple(sorted(self._objects[name] for name in sort)) for sort in self._sorts]
        hierarchy.budget.spend(50 * sum(map(len, self.sorts)))

    def _encode_symbols(self, goals: list[Atom], interleaved: bool) -> list[Symbol]:
        hierarchy, actions = self.hierarchy, self.hierarchy.problem.domain.actions_by_name
        reached = reachable_tasks(hierarchy)
        hints, tabled = find_hints(hierarchy, reached, interleaved), recurring_early(hierarchy, reached)
        supplies = find_supplies(hierarchy, goals)
        operators = defaultdict(list)
        for number, rule in enumerate(hierarchy.rules):
            operators[rule.head.name].append(self._operator(number, rule, hints[rule]))
        anything = [[goal] for goal in range(len(goals))]  # what a call's callers may go on to add
        return [
            Symbol(
                primitive=name in actions,
                tabled=name in tabled,
                cost=min(hierarchy.costs.get(name, 0), MOST_COST),
                operators=operators[name],
                leads_to={self._symbols[other] for other in reached.get(name, ()) if other in actions},
                supplies=anything if number == RETURN else list(self._supply_rows(supplies[name], goals)),
            )
            for name, number in self._symbols.items()
        ]

    def _supply_rows(self, supplies: set[Supply], goals: list[Atom]) -> Iterator[list[int]]:
        for predicate, terms in supplies:
            self.hierarchy.budget.spend(100 * len(goals))
            for number, goal in enumerate(goals):
                if goal.name == predicate and all(name in terms[at][1] for at, name in enumerate(goal.arguments)):
                    given = {terms[at][0]: self._objects[name] for at, name in enumerate(goal.arguments)}
                    yield [number, *(given.get(place, -1) for place in range(max(given, default=-1) + 1))]

    def atom(self, row: list[int]) -> Atom:
        return Atom(self._predicate_names[row[0]], *(self.objects[term] for term in row[1:]))

    def task(self, row: list[int]) -> Atom:
        return Atom(self._symbol_names[row[0]], *(BLANK if term < 0 else self.objects[term] for term in row[1:]))

    def _initial(self, predicates: set[str]) -> list[FixedRow]:
        atoms = [self._atom(atom) for atom in self.hierarchy.problem.init if atom[0] in predicates]
        return list(map(FixedRow, sorted(atoms)))

    def _atom(self, atom: Atom) -> tuple[int, ...]:
        return self._predicates[atom[0]], *map(self._objects.__getitem__, atom[1:])

    def _terms(self, atom: Atom, scope: Scope) -> list[int]:
        return [scope[term] if term in scope else self._objects[term] for term in atom[1:]]

    def _literal(self, positive: bool, atom: Atom, scope: Scope) -> Literal:
        return Literal(self._predicates[atom.name], positive, self._terms(atom, scope))

    def _operator(self, number: int, rule: Rule, hints: list[Need]) -> Operator:
        self.hierarchy.budget.spend(2_000 + 300 * (len(rule.conditions) + len(hints) + len(rule.subtasks)))
        scope = {name: ~place for place, name in enumerate(rule.sorts)}
        sorts = list(rule.sorts.values())
        matches, tests = [], []
        for condition in rule.conditions:
            if isinstance(condition, Atom) and condition.name != "=":
                matches.append(self._literal(True, condition, scope))
            else:
                free = {~scope[term] for atom in atoms_in(condition) for term in atom.arguments if term in scope}
                tests.append(Test(self._formula(condition, True, scope, sorts), sorted(free)))
        if rule.primitive:
            tests.append(Test(Junction(False, []), range(len(scope))))
        effects = list(self._effects(rule.effect, scope, sorts, [], []))
        self.width = max(self.width, len(sorts))
        read = {atom.name for condition in rule.conditions for atom in atoms_in(condition)}
        return Operator(
            number,
            self._terms(rule.head, scope),
            [self._sorts.setdefault(sort, len(self._sorts)) for sort in sorts],
            matches=matches,
            tests=tests,
            hints=[self._literal(*hint, {BLANK: int(ANY), **scope}) for hint in hints],
            subtasks=[
                Subtask(self._symbols[subtask.name], self._terms(subtask, scope), later)
                for subtask, later in zip(rule.subtasks, rule.successors, strict=True)
            ],
            effects=effects,
            advice=[
                [self._objects.get(values.get(name, ""), -1) for name in scope]
                for values in self._advice.get(rule.name, ())
            ],
            reads_state=not read.isdisjoint(self.hierarchy.changeable),
        )

    def _quantify(self, parameters: Sequence[Parameter], scope: Scope, sorts: list[Sort]) -> tuple[Scope, range]:
        """
        Adds quantified variables to an operator's `sorts`. Returns the wider scope, and the new variables' numbers.
        """
        added = range(len(sorts), len(sorts) + len(parameters))
        sorts += map(self.hierarchy.sort, parameters)
        return {**scope, **{parameter.name: ~added[at] for at, parameter in enumerate(parameters)}}, added

    def _formula(self, part: Formula, positive: bool, scope: Scope, sorts: list[Sort]) -> Literal | Junction:
        self.hierarchy.budget.spend(PART_FUEL)
        match part:
            case Atom():
                return self._literal(positive, part, scope)
            case Not():
                return self._formula(part.operand, not positive, scope, sorts)
            case And() | Or():
                parts = [self._formula(each, positive, scope, sorts) for each in part.parts]
                return Junction(isinstance(part, Or) == positive, parts)
            case Exists() | Forall():
                inner, variables = self._quantify(part.parameters, scope, sorts)
                body = self._formula(part.body, positive, inner, sorts)
                return Junction(isinstance(part, Exists) == positive, [body], variables)
        raise TypeError(f"not a condition: {part}")

    def _effects(
        self,
        effect: Formula,
        scope: Scope,
        sorts: list[Sort],
        variables: list[int],
        conditions: list[Literal | Junction],
    ) -> Iterator[Effect]:
        self.hierarchy.budget.spend(PART_FUEL + 5 * len(conditions))
        if (literal := as_literal(effect)) is not None:
            if literal[1].name in self.hierarchy.consulted:  # the others would only keep equal states apart
                yield Effect(variables, Junction(False, conditions), self._literal(*literal, scope))
        elif isinstance(effect, When):
            condition = self._formula(effect.condition, True, scope, sorts)
            yield from self._effects(effect.effect, scope, sorts, variables, [*conditions, condition])
        elif isinstance(effect, Forall):
            inner, added = self._quantify(effect.parameters, scope, sorts)
            yield from self._effects(effect.body, inner, sorts, [*variables, *added], conditions)
        elif isinstance(effect, And):
            for part in effect.parts:
                yield from self._effects(part, scope, sorts, variables, conditions)
