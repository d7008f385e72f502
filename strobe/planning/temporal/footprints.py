"""Tells a timeline what each event reads and writes, going by the model's own formulas as validators do."""

from collections.abc import Hashable, Iterable

from strobe.planning._classical import Role
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.formulas import (
    Atom,
    Binding,
    Comparison,
    Exists,
    Expression,
    Forall,
    Formula,
    Update,
    When,
    bound,
    children,
    substitute,
    terms_in,
    terms_of,
)
from strobe.planning.model.ground import ALWAYS
from strobe.planning.model.semantics import bindings
from strobe.planning.temporal.events import Events, names_in

EVENT_FUEL, PART_FUEL, RESOURCE_BYTES = 4_000, 200, 200
DERIVED, AGENT = "the derived facts", "the one agent"


class Footprints:
    """With `one_at_a_time`, every action uses one more resource, so that none overlaps another that it follows."""

    def __init__(self, events: Events, grounding: Grounding, one_at_a_time: bool = False) -> None:
        self._events, self._grounding, self._one_at_a_time = events, grounding, one_at_a_time
        self._problem, self._budget = grounding.problem, grounding.budget
        self._numbers: dict[Hashable, int] = {}
        self._below_axioms = names_in(axiom.body for axiom in self._problem.domain.axioms)

    def __call__(self, operator: int) -> tuple[object, ...]:
        """Returns the fields of the core's `Footprint` for an operator."""
        self._budget.spend(EVENT_FUEL)
        grounding, step = self._grounding, self._grounding.step(operator)
        event, binding = self._events.events[step.name], self._problem.domain.action_for(step).binding(step)
        reads, writes, sums, guards = uses = [set[int](), set[int](), set[int](), set[int]()]
        self._read(event.condition, binding, reads)
        self._change(event.effect, binding, reads, writes, sums)
        self._read(event.invariant, binding, guards)
        if self._one_at_a_time and event.role != Role.TIMED:
            writes.add(self._number(AGENT))
        if event.role in (Role.INSTANT, Role.TIMED):
            return event.role, uses, -1, ALWAYS, -1, -1, event.time
        writes.add(self._number(("step", event.name, *step.arguments)))  # so that a step does not overlap itself
        start = event if event.role == Role.START else self._events.events[event.partner]
        if self._takes_no_time(bound(start.shortest, binding)):
            reads |= guards
        partner = grounding.find(Atom(event.partner, *step.arguments))
        if event.role == Role.END or partner is None:
            return event.role, uses, -1 if partner is None else partner, ALWAYS, *[grounding.expression(0)] * 2, 0
        invariant = grounding.condition(substitute(event.invariant, binding))
        shortest = grounding.expression(bound(event.shortest, binding))
        longest = -1 if event.longest is None else grounding.expression(bound(event.longest, binding))
        return event.role, uses, partner, invariant, shortest, longest, 0

    def _takes_no_time(self, duration: Expression) -> bool:
        return self._grounding.expression(duration) == self._grounding.expression(0)

    def _number(self, resource: Hashable) -> int:
        if resource not in self._numbers:
            self._budget.hold(RESOURCE_BYTES)
        return self._numbers.setdefault(resource, len(self._numbers))

    def _use(self, atom: Atom, binding: Binding, used: set[int]) -> None:
        if atom.name in self._problem.domain.axioms_by_name:
            used.add(self._number(DERIVED))
        elif atom.name in self._events.changing:
            used.add(self._number(("state", *atom.bind(binding))))

    def _cases(self, formula: Formula, binding: Binding) -> Iterable[tuple[Formula, Binding]]:
        self._budget.spend(PART_FUEL)
        if not isinstance(formula, Exists | Forall):
            return [(child, binding) for child in children(formula)]
        if self._events.changing.isdisjoint(names_in([formula])):
            return []
        return ((formula.body, case) for case in bindings(self._problem, formula.parameters, binding))

    def _read(self, condition: Formula, binding: Binding, reads: set[int]) -> None:
        if isinstance(condition, Atom | Comparison):
            for atom in [condition] if isinstance(condition, Atom) else terms_in(condition):
                self._use(atom, binding, reads)
        for part, case in self._cases(condition, binding):
            self._read(part, case, reads)

    def _change(self, effect: Formula, binding: Binding, reads: set[int], writes: set[int], sums: set[int]) -> None:
        if isinstance(effect, When):
            self._read(effect.condition, binding, reads)
            self._change(effect.effect, binding, reads, writes, sums)
            return
        if isinstance(effect, Atom | Update):
            changed = effect if isinstance(effect, Atom) else effect.term
            is_sum = isinstance(effect, Update) and effect.operator in ("increase", "decrease")
            self._use(changed, binding, sums if is_sum else writes)
            for term in terms_of(effect.amount) if isinstance(effect, Update) else ():
                self._use(term, binding, reads)
            if changed.name in self._below_axioms:
                sums.add(self._number(DERIVED))
        for part, case in self._cases(effect, binding):
            self._change(part, case, reads, writes, sums)
