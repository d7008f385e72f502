"""
Rewrites a temporal problem as one without time, whose actions are its events: starts, ends and timed literals.

A start makes a fact true that says that the action is running, and the end needs that fact. The names that this adds
have spaces in them, so no model can have them already.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from strobe.planning._classical import Role
from strobe.planning.budget import charge
from strobe.planning.model.formulas import (
    DURATION,
    PART_FUEL,
    TRUE,
    And,
    Arithmetic,
    Atom,
    AtStart,
    Comparison,
    Expression,
    Forall,
    Formula,
    Not,
    Parameter,
    Update,
    When,
    atoms_in,
    changed_by,
    conjuncts,
    substitute,
    terms_in,
    terms_of,
    walk,
)
from strobe.planning.model.problems import Action, DurativeAction, Metric, Problem
from strobe.planning.model.stratification import signed_atoms
from strobe.planning.temporal.plan import SEPARATION

STRICTNESS = 1e-6  # how far a duration keeps from a bound that it may not equal
ROUND_DURATIONS = (100, 10, 1)
OVERLAPPED, JUST_ENDED = Atom("an action overlaps itself"), Atom("an end may just have broken an invariant")
# What a condition may rely on: a predicate, and whether negated. One on numbers or derived facts relies on anything.
Reliance = tuple[str, bool]
ANYTHING = ("", False)


class Event(NamedTuple):
    """
    What an action of the rewritten problem stands for. `name` is that of the model's action.

    `condition`, `effect` and `invariant` are as the model has them, and `partner` names the action at the other end.
    """

    role: Role
    name: str
    condition: Formula
    effect: Formula
    invariant: Formula = TRUE
    partner: str = ""
    shortest: Expression = 0
    longest: Expression | None = None
    time: float = 0


def names_in(formulas: Iterable[Formula]) -> set[str]:
    """Returns the predicates and the functions that the formulas mention."""
    return {atom.name for formula in formulas for atom in (*atoms_in(formula), *terms_in(formula))}


def _changed_names(effects: Iterable[Formula]) -> set[str]:
    return {(part.term if isinstance(part, Update) else part).name for effect in effects for part in changed_by(effect)}


def _read_names(formulas: Iterable[Formula]) -> set[str]:
    """Returns the functions whose values a comparison or an update's amount reads."""
    parts = [part for formula in formulas for part in walk(formula)]
    compared = (term for part in parts if isinstance(part, Comparison) for term in terms_in(part))
    amounts = (term for part in parts if isinstance(part, Update) for term in terms_of(part.amount))
    return {term.name for term in (*compared, *amounts)}


class Events:
    """
    The rewritten `problem`, and the `events` that its actions stand for, by name.

    Made `lenient`, it allows the events of every valid plan in some order, unless it lets `OVERLAPPED` be reached or
    is not `exhaustive`. So it can prove that there is no plan.
    """

    def __init__(self, problem: Problem, lenient: bool = False) -> None:
        self._original, self._lenient, domain = problem, lenient, problem.domain
        self.events: dict[str, Event] = {}
        self.running: set[str] = set()  # the predicates
        self.timed: list[Atom] = []
        self.exhaustive = True
        self._actions: list[Action] = []
        end_effects = [action.end_effect for action in domain.durative_actions]
        self._in_invariants = self._relied_on(And(tuple(action.over_all for action in domain.durative_actions)))
        self._undone_at_ends = _undone(And(tuple(end_effects)))
        effects = [*map(problem.effect_of, domain.actions), *(each.start_effect for each in domain.durative_actions)]
        effects += [*end_effects, *(literal.effect for literal in problem.timed_literals)]
        self.changing = {*_changed_names(effects), *domain.axioms_by_name}
        self._metric = problem.objective or Metric(problem.clock)
        for number, action in enumerate(domain.actions):
            effect = problem.effect_of(action)
            self._add(
                f"instant {number}",
                action.parameters,
                action.precondition,
                effect,
                Event(Role.INSTANT, action.name, action.precondition, effect),
            )
        for number, durative in enumerate(domain.durative_actions):
            self._add_durative(number, durative)
        goal = And((problem.goal, *self._add_timed_literals()))
        self.problem = replace(
            problem,
            domain=replace(domain, actions=self._actions, durative_actions=()),
            goal=goal,
            values={**problem.values, problem.clock: 0},
            uses_costs=False,
            metric=self._metric,
            timed_literals=(),
        )

    def _add(self, name: str, parameters: tuple[Parameter, ...], needs: Formula, effect: Formula, event: Event) -> None:
        if self._lenient:
            undoes = event.role == Role.END and not self._in_invariants.isdisjoint(_undone(event.effect))
            effect &= JUST_ENDED if undoes else TRUE if event.role == Role.END else ~JUST_ENDED
        self._actions.append(Action(name, parameters, needs, effect))
        self.events[name] = event

    def _add_timed_literals(self) -> list[Formula]:
        """Adds an action for each time, which needs the one before. Returns what the goal needs of them."""
        problem, needed = self._original, list[Formula]()
        in_goal = names_in([problem.goal])
        if not in_goal.isdisjoint(problem.domain.axioms_by_name):
            in_goal |= names_in(axiom.body for axiom in problem.domain.axioms)
        for time, literals in groupby(
            sorted(problem.timed_literals, key=lambda each: each.time), lambda each: each.time
        ):
            done, effect = Atom(f"timed {len(self.timed)}"), And(tuple(literal.effect for literal in literals))
            event = Event(Role.TIMED, done.name, TRUE, effect, time=float(time))
            self._add(done.name, (), And((*self.timed[-1:], ~done)), effect & done, event)
            self.timed.append(done)
            if not in_goal.isdisjoint(names_in([effect])):
                needed = [done]
        return needed

    def _is_static(self, expression: Expression) -> bool:
        return all(term.name not in self.changing for term in terms_of(expression))

    def _range(self, action: DurativeAction) -> tuple[Expression, Expression | None, list[Formula]]:
        """Returns the least and the greatest duration, and the conditions under which there is any."""
        lowers, uppers = list[Expression](), list[Expression]()
        for limit in action.bounds:
            if limit.operator in ("<", ">") and not self._lenient:
                value: Expression = Arithmetic("+" if limit.operator == ">" else "-", (limit.right, STRICTNESS))
            else:
                value = limit.right
            lowers += [value] if "<" not in limit.operator else []
            uppers += [value] if ">" not in limit.operator else []
        is_fixed = any(limit.operator == "=" for limit in action.bounds)
        charge(PART_FUEL * len(lowers) * len(uppers))
        needs: list[Formula] = [Comparison("<=", low, high) for low in lowers for high in uppers if low is not high]
        needs += [] if uppers else [Comparison("<=", low, low) for low in lowers]  # which asks only for a value
        for high in uppers:
            # Models use a fixed duration of 0 for a step that takes no time. Any other must be positive.
            may_vanish = self._lenient or (is_fixed and self._is_static(high))
            needs.append(Comparison(">=" if may_vanish else ">", high, 0))
        if is_fixed:
            fixed = next(limit.right for limit in action.bounds if limit.operator == "=")
            return fixed, fixed, needs
        shortest = Arithmetic("min", (Arithmetic("max", (SEPARATION, *lowers)), *uppers))
        return shortest, Arithmetic("min", tuple(uppers)) if uppers else None, needs

    @cached_property
    def _functions_read(self) -> set[str]:
        return _read_names(self._original.formulas())

    def _reads_duration(self, action: DurativeAction) -> bool:
        """Returns whether `?duration` bears on anything but the metric."""
        read = self._functions_read
        for part in (part for formula in action.formulas for part in walk(formula)):
            matters = isinstance(part, Comparison) or (isinstance(part, Update) and part.term.name in read)
            if matters and DURATION in terms_in(part):
                return True
        return False

    def _add_durative(self, number: int, action: DurativeAction) -> None:
        shortest, longest, needs = self._range(action)
        ranges = [(shortest, longest)]
        if shortest is not longest and DURATION.name in names_in(action.formulas):
            self.exhaustive, limits = False, () if longest is None else (longest,)
            if self._reads_duration(action):
                # What can follow depends on how long the action lasts, so the search chooses among a few durations.
                wanted = (*(limit.right for limit in action.late_bounds), *ROUND_DURATIONS)
                between = (Arithmetic("min", (Arithmetic("max", (each, shortest)), *limits)) for each in wanted)
                ranges = [(duration, duration) for duration in (*limits, *between, shortest)]
            elif self._metric.maximize:
                ranges += [(limit, limit) for limit in limits]
        for variant, (shortest, longest) in enumerate(ranges):
            self._add_ends(f"{number} {variant}", action, shortest, longest, needs)

    def _add_ends(
        self, label: str, action: DurativeAction, shortest: Expression, longest: Expression | None, needs: list[Formula]
    ) -> None:
        """Adds the start and the end of an action."""
        variables = [parameter.name for parameter in action.parameters]
        start, end, running = f"start {label}", f"end {label}", Atom(f"running {label}", *variables)
        self.running.add(running.name)
        begins: list[Formula] = [
            running,
            Update("increase", self._original.clock, Arithmetic("+", (shortest, SEPARATION))),
        ]
        ends: list[Formula] = [~running]
        duration = shortest
        late = action.over_all, action.at_end, action.end_effect
        if DURATION.name in names_in(late) and not self._is_static(shortest):
            duration = Atom(f"duration {label}", *variables)
            begins.append(Update("assign", duration, shortest))
            ends.append(Update("assign", duration, 0))
        at_start, start_effect = (substitute(each, {}, shortest) for each in (action.at_start, action.start_effect))
        over_all, at_end, end_effect = (substitute(each, {}, duration) for each in late)
        notes = _Notes(label, variables)
        end_effect = notes.recalled(end_effect, ())
        start_effect = And((start_effect, *notes.taking))
        begins += [When(running, OVERLAPPED)] if self._lenient else []
        early = self._needed_early(over_all, at_end, And((start_effect, *begins)))
        self._add(
            start,
            action.parameters,
            And((at_start, *needs, *early, *(() if self._lenient else (~running,)))),
            And((start_effect, *begins)),
            Event(Role.START, action.name, And((at_start, *needs)), start_effect, over_all, end, shortest, longest),
        )
        self._add(
            end,
            action.parameters,
            And((running, *self._needed_late(over_all), at_end)),
            And((end_effect, *notes.clearing, *ends)),
            Event(Role.END, action.name, at_end, end_effect, over_all, start),
        )

    def _needed_early(self, over_all: Formula, at_end: Formula, start_effect: Formula) -> Iterator[Formula]:
        """Yields the later conditions that must hold before the start. They keep hopeless starts from being ground."""
        changed = _changed_names([start_effect])
        added = {atom.name for atom, negated in signed_atoms(start_effect) if not negated}
        for part in (*conjuncts(at_end), *conjuncts(over_all)):
            if changed.isdisjoint(names := names_in([part])) and self.changing.isdisjoint(names):
                yield part
        # Two actions that start together may each supply what the other needs, so a proof cannot use the rest.
        for part in () if self._lenient else conjuncts(over_all):
            names = names_in([part])
            is_supplied = not names.isdisjoint(added if isinstance(part, Atom) else changed)
            if not (is_supplied or self._is_derived(names) or self.changing.isdisjoint(names)):
                yield part

    def _needed_late(self, over_all: Formula) -> Iterator[Formula]:
        """Yields what an end needs of its invariant."""
        for part in conjuncts(over_all):
            # Two actions that end together may each undo what the other needed, so only the first has to meet it.
            is_fragile = self._lenient and not self._undone_at_ends.isdisjoint(self._relied_on(part))
            yield part | JUST_ENDED if is_fragile else part

    def _is_derived(self, names: Iterable[str]) -> bool:
        return any(name in self._original.domain.axioms_by_name for name in names)

    def _relied_on(self, condition: Formula) -> set[Reliance]:
        found = {(atom.name, negated) for atom, negated in signed_atoms(condition)}
        return found | {ANYTHING} if any(terms_in(condition)) or self._is_derived(names_in([condition])) else found


def _undone(effect: Formula) -> set[Reliance]:
    """Returns at least all that the effect can undo."""
    return {ANYTHING, *((atom.name, not negated) for atom, negated in signed_atoms(effect))}


class _Notes:
    """Replaces each `AtStart` in the effect at an action's end by a fact, in which the start notes whether it held."""

    def __init__(self, label: str, variables: list[str]) -> None:
        self._label, self._variables = label, variables
        self.taking: list[Formula] = []
        self.clearing: list[Formula] = []

    def recalled(self, formula: Formula, quantified: tuple[Parameter, ...]) -> Formula:
        if not any(isinstance(part, AtStart) for part in walk(formula)):
            return formula
        match formula:
            case And():
                return And(tuple(self.recalled(part, quantified) for part in formula.parts))
            case When():
                return When(self.recalled(formula.condition, quantified), self.recalled(formula.effect, quantified))
            case Forall():
                # The variables get names of their own, as they may hide the action's.
                fresh = tuple(Parameter(f"{name} {len(quantified)}", types) for name, types in formula.parameters)
                renaming = {old.name: new.name for old, new in zip(formula.parameters, fresh, strict=True)}
                return Forall(fresh, self.recalled(substitute(formula.body, renaming), (*quantified, *fresh)))
        assert isinstance(formula, AtStart)
        note = Atom(f"note {self._label} {len(self.taking)}", *self._variables, *(each.name for each in quantified))
        self.taking.append(Forall(quantified, When(formula.condition, note)))
        self.clearing.append(Forall(quantified, Not(note)))
        return note
