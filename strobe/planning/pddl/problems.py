"""Reads `(define (problem ...))`."""

from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import replace

from strobe.planning.budget import Budget
from strobe.planning.errors import shown
from strobe.planning.model.formulas import (
    DURATION,
    TOTAL_COST,
    TOTAL_TIME,
    And,
    Atom,
    Comparison,
    Formula,
    Not,
    OneOf,
    Update,
    atoms_in,
    conjuncts,
    terms_in,
    terms_of,
    walk,
)
from strobe.planning.model.problems import Domain, Metric, Problem, TimedLiteral
from strobe.planning.pddl.expressions import NETWORK_KEYS, Reader, as_number, members
from strobe.planning.pddl.syntax import Form

SECTIONS = (":domain", ":requirements", ":objects", ":init", ":goal", ":htn", ":metric")


class ProblemReader(Reader):
    def problem(self, domain: Domain, budget: Budget) -> Problem:
        name, sections = self.definition("problem", SECTIONS)
        self.functions, self.predicates = domain.functions, domain.predicates
        objects: dict[str, tuple[str, ...]] = {}
        init: list[Form] = []
        single: dict[str, Form] = {}
        for section in sections:
            if section.head == ":objects":
                self.declare(objects, section)
            elif section.head == ":init":
                for item in section[1:]:
                    init += [self.form(fact, section, "a fact") for fact in members(self.form(item, section, "a fact"))]
            elif single.setdefault(section.head, section) != section:
                raise self.error(f"{section.head} is given twice", section)
        goal, htn, metric = single.get(":goal"), single.get(":htn"), single.get(":metric")
        if goal is None and htn is None:
            raise self.error(f"problem {name} has neither a :goal nor an :htn", self.top, name)
        if goal is not None and len(goal) != 2:
            raise self.error(f"a goal is one formula, so join several with and: {shown(goal)}", goal)
        problem = Problem(
            name,
            domain,
            objects,
            goal=self.formula(goal and goal[1], self.top),
            network=None if htn is None else self.network(self.fields(htn, 1, NETWORK_KEYS), htn),
        )
        problem = self._with_init(problem, init, budget)
        if metric is not None:
            problem = self._with_metric(problem, metric)
        return _with_tallies_at_zero(problem, budget) if problem.features else problem

    def _with_metric(self, problem: Problem, form: Form) -> Problem:
        if len(form) != 3 or form[1] not in ("minimize", "maximize"):
            raise self.error(f"expected (:metric minimize VALUE), or maximize, not {shown(form)}", form)
        metric = self.placed(Metric(self.expression(form[2], form), form[1] == "maximize"), form)
        if metric == Metric(TOTAL_COST):
            return replace(problem, uses_costs=True)
        if metric == Metric(TOTAL_TIME) and not problem.features:  # Without durations, this counts the steps.
            return problem
        return replace(problem, metric=metric)

    def _value(self, form: Form) -> tuple[Atom, float]:
        """Reads `(= TERM NUMBER)`."""
        if (number := as_number(form[2])) is None:
            raise self.error(f"expected a number, not {shown(form[2])}; object fluents are not supported", form)
        return self.term(form[1], form), number

    def _is_value(self, form: Form) -> bool:
        return len(form) == 3 and form.head == "=" and (self.is_numeric(form) or as_number(form[2]) is not None)

    def _timed_literals(self, form: Form, effects: Form) -> Iterator[TimedLiteral]:
        if (time := as_number(form[1])) is None:
            raise self.error(f"expected (at TIME LITERAL), not {shown(form)}", form)
        for item in members(effects):
            part = self.form(item, form, "a literal")
            effect = Update("assign", *self._value(part)) if self._is_value(part) else self.formula(part, form)
            yield self.placed(TimedLiteral(time, effect), form)  # type: ignore[arg-type]

    def _with_init(self, problem: Problem, forms: list[Form], budget: Budget) -> Problem:
        known: list[Atom] = []
        unknown: list[Atom] = []
        constraints: list[Formula] = []
        denied: dict[Atom, Form] = {}
        values: dict[Atom, float] = {}
        timed: list[TimedLiteral] = []
        for form in forms:
            if self._is_value(form):
                term, number = self._value(form)
                if values.setdefault(term, number) != number:
                    raise self.error(f"{term} is said to be both {values[term]} and {number}", form)
            elif len(form) == 3 and form.head == "at" and isinstance(form[2], Form):
                timed += self._timed_literals(form, form[2])
            elif len(form) == 2 and form.head == "unknown" and isinstance(form[1], Form):
                unknown.append(self.placed(self.atom(form[1], form), form))
            else:
                match formula := self.formula(form, form):
                    case Atom():
                        known.append(formula)
                    case Not(Atom() as atom):
                        denied[atom] = form
                    case _:
                        constraints.append(formula)
        mentions = Counter(atom for constraint in constraints for atom in set(atoms_in(constraint)))
        own = {atom for atom, count in mentions.items() if count == 1}.difference(known, unknown)
        constraints = [_closed(constraint, own, budget) for constraint in constraints]
        for term in (TOTAL_COST, *(() if TOTAL_TIME.name in self.functions else (TOTAL_TIME,))):
            if values.get(term) == 0:  # These start at 0 anyway, and need not be declared.
                del values[term]
        values = _without_leftovers(problem, values)
        problem = replace(
            problem,
            init=frozenset(known),
            unknown=tuple(unknown),
            constraints=tuple(constraints),
            values=values,
            timed_literals=tuple(timed),
        )
        for atom in denied.keys() & problem.init:
            raise self.error(f"{atom} is said to be both true and false", denied[atom])
        # A negated fact says something only about an atom that would otherwise be uncertain.
        constraints += [Not(atom) for atom in problem.uncertain_atoms if atom in denied]
        return replace(problem, constraints=tuple(constraints))


def _without_leftovers(problem: Problem, values: dict[Atom, float]) -> dict[Atom, float]:
    """Drops the values of undeclared functions, unless one that is used has none, which points to a misspelling."""
    declared, given = {TOTAL_COST.name, *problem.domain.functions}, {term.name for term in values}
    if given <= declared or not problem.domain.functions:
        return values
    costs = (cost for action in problem.domain.actions for cost in action.costs if isinstance(cost, Atom))
    used = {term.name for term in (*costs, *(term for formula in problem.formulas() for term in terms_in(formula)))}
    if used <= {*given, TOTAL_COST.name, DURATION.name}:
        return {term: value for term, value in values.items() if term.name in declared}
    return values


def _with_tallies_at_zero(problem: Problem, budget: Budget) -> Problem:
    """
    Starts a function at 0, as `total-cost` does, if `:init` leaves it out and the actions only ever add to it.

    That is how people write a count for the metric. It goes for a function of at most one argument.
    """
    added, others = set[Atom](), {term.name for term in problem.values}
    for part in (part for formula in problem.formulas() for part in walk(formula)):
        if isinstance(part, Update) and part.operator in ("increase", "decrease"):
            added.add(part.term)
            others.update(term.name for term in terms_of(part.amount))
        elif isinstance(part, Update | Comparison):
            others.update(term.name for term in terms_in(part))
    zeros = {term: 0 for term in sorted(added) if term.name not in others and not term.arguments}
    for name in sorted({term.name for term in added} - others):
        zeros.update(dict.fromkeys(problem.small_terms(name, budget), 0))
    return replace(problem, values={**problem.values, **zeros}) if zeros else problem


def _closed(constraint: Formula, own: Set[Atom], budget: Budget) -> Formula:
    """
    Applies the closed-world assumption to each part of a `oneof` of conjunctions.

    In `(oneof (and a b) (and c d))` each part lists what is true, as `:init` does, so the first makes c and d false.
    That goes only for the atoms in `own`, about which nothing else is said.
    """
    if not isinstance(constraint, OneOf) or And not in map(type, constraint.parts):
        return constraint
    cases = [list(conjuncts(part)) for part in constraint.parts]
    if not all(isinstance(each.operand if isinstance(each, Not) else each, Atom) for case in cases for each in case):
        return constraint
    denials = {atom: Not(atom) for atom in atoms_in(constraint) if atom in own}
    budget.spend(300 * len(cases) * len(denials))
    budget.hold(100 * len(cases) * len(denials))
    closed: dict[frozenset[Formula], Formula] = {}
    for case in cases:
        said = set(case)
        literals = (*case, *(denial for atom, denial in denials.items() if atom not in said and denial not in said))
        closed.setdefault(frozenset(literals), And(literals))
    return OneOf(tuple(closed.values()))
