"""Conditions and effects. Names are in lower case, as PDDL ignores case, and a variable starts with `?`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from strobe.planning.budget import charge

if TYPE_CHECKING:
    from fractions import Fraction

Binding = Mapping[str, str]
# For each part of a formula: to come to it, and to make something of it. A formula pays for its own parts.
VISIT_FUEL, PART_FUEL = 50, 150


class _Connectives:
    __slots__ = ()

    def __and__(self: Formula, other: Formula) -> And:  # type: ignore[misc]
        return And((*conjuncts(self), *conjuncts(other)))

    def __or__(self: Formula, other: Formula) -> Or:  # type: ignore[misc]
        return Or((self, other))

    def __invert__(self: Formula) -> Not:  # type: ignore[misc]
        return Not(self)


class Atom(_Connectives, tuple[str, ...]):
    """A name and its arguments, such as `Atom("on", "?x", "b")`: a fact, a step of a plan, or a task."""

    __slots__ = ()

    def __new__(cls, name: str, *arguments: str) -> Atom:
        return tuple.__new__(cls, [str.lower(word) for word in (name, *arguments)])

    def __getnewargs__(self) -> tuple[str, ...]:
        return tuple(self)

    @property
    def name(self) -> str:
        return self[0]

    @property
    def arguments(self) -> tuple[str, ...]:
        return self[1:]

    def bind(self, binding: Binding) -> Atom:
        return tuple.__new__(Atom, [binding.get(word, word) for word in self])

    def __str__(self) -> str:
        return f"({' '.join(self)})"

    def __repr__(self) -> str:
        return f"Atom({', '.join(map(repr, self))})"


class Parameter(NamedTuple):
    """A variable, which ranges over the objects that have any of its types."""

    name: str
    types: tuple[str, ...] = ("object",)

    def __str__(self) -> str:
        return f"{self.name} - {self.types[0] if len(self.types) == 1 else _form('either', *self.types)}"


def _form(*parts: object) -> str:
    charge(PART_FUEL * len(parts))
    return f"({' '.join(map(str, parts))})"


@dataclass(frozen=True, slots=True)
class Not(_Connectives):
    operand: Formula

    def __str__(self) -> str:
        return _form("not", self.operand)


@dataclass(frozen=True, slots=True)
class _Junction(_Connectives):
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return _form(type(self).__name__.lower(), *self.parts)


class And(_Junction):
    __slots__ = ()


class Or(_Junction):
    __slots__ = ()


class OneOf(_Junction):
    """As an effect, the world chooses one part. In an initial state, exactly one part holds."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class _Quantified(_Connectives):
    parameters: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return _form(type(self).__name__.lower(), _form(*self.parameters), self.body)


class Exists(_Quantified):
    __slots__ = ()


class Forall(_Quantified):
    __slots__ = ()


@dataclass(frozen=True, slots=True)
class When(_Connectives):
    """An effect that takes place only if the condition held before the action."""

    condition: Formula
    effect: Formula

    def __str__(self) -> str:
        return _form("when", self.condition, self.effect)


class Arithmetic(NamedTuple):
    """The sum, difference, product or quotient of `operands`, as `operator` is `+`, `-`, `*` or `/`."""

    operator: str
    operands: tuple[Expression, ...]

    def __str__(self) -> str:
        return _form(self.operator, *map(_operand, self.operands))


Number: TypeAlias = "float | Fraction"
# An atom in an expression is a term, such as `(fuel ?van)`, to which a state may give a value.
Expression: TypeAlias = "Number | Atom | Arithmetic"
DURATION, TOTAL_COST, TOTAL_TIME = Atom("?duration"), Atom("total-cost"), Atom("total-time")


def _operand(expression: Expression) -> str:
    if isinstance(expression, Atom | Arithmetic):
        return "?duration" if expression == DURATION else str(expression)
    return f"{float(expression):.15g}"


@dataclass(frozen=True, slots=True)
class Comparison(_Connectives):
    """A condition with `<`, `<=`, `=`, `>=` or `>`. If a side has no value, neither it nor its negation holds."""

    operator: str
    left: Expression
    right: Expression

    def __str__(self) -> str:
        return _form(self.operator, _operand(self.left), _operand(self.right))


@dataclass(frozen=True, slots=True)
class Update(_Connectives):
    """An effect on the value of `term`: `assign`, `increase`, `decrease`, `scale-up` or `scale-down`."""

    operator: str
    term: Atom
    amount: Expression

    def __str__(self) -> str:
        return _form(self.operator, self.term, _operand(self.amount))


@dataclass(frozen=True, slots=True)
class AtStart(_Connectives):
    """A conjunct of the condition of a `When` at the end of a durative action, which is tested at its start."""

    condition: Formula

    def __str__(self) -> str:
        return _form("at start", self.condition)


Formula = Atom | Not | And | Or | OneOf | Exists | Forall | When | Comparison | Update | AtStart
TRUE = And()
COMPARISONS = ("<", "<=", "=", ">=", ">")
UPDATES = ("assign", "increase", "decrease", "scale-up", "scale-down")


def conjuncts(formula: Formula) -> Iterator[Formula]:
    pending = [formula]
    while pending:
        if isinstance(part := pending.pop(), And):
            pending += reversed(children(part))
        else:
            yield part


def children(formula: Formula) -> tuple[Formula, ...]:
    """Returns the formulas just inside one, and charges for a visit to each."""
    parts: tuple[Formula, ...]
    if isinstance(formula, (Atom, Comparison, Update)):
        return ()
    if isinstance(formula, Not):
        parts = (formula.operand,)
    elif isinstance(formula, _Junction):
        parts = formula.parts
    elif isinstance(formula, When):
        parts = formula.condition, formula.effect
    else:
        parts = (formula.condition if isinstance(formula, AtStart) else formula.body,)
    if parts:
        charge(VISIT_FUEL * len(parts))
    return parts


def walk(formula: Formula) -> Iterator[Formula]:
    """Yields the formula and every formula inside it."""
    pending = [formula]
    while pending:
        yield (part := pending.pop())
        pending += reversed(children(part))


def atoms_in(formula: Formula) -> Iterator[Atom]:
    return (part for part in walk(formula) if isinstance(part, Atom))


def changed_by(effect: Formula) -> Iterator[Atom | Update]:
    """Yields the atoms that an effect may add or delete, and its updates."""
    pending = [effect]
    while pending:
        if isinstance(part := pending.pop(), (Atom, Update)):
            yield part
        else:
            pending += children(part)[1:] if isinstance(part, When) else reversed(children(part))


def terms_of(expression: Expression) -> Iterator[Atom]:
    pending = [expression]
    while pending:
        if isinstance(part := pending.pop(), Atom):
            yield part
        elif isinstance(part, Arithmetic):
            charge(VISIT_FUEL * len(part.operands))
            pending += reversed(part.operands)


def terms_in(formula: Formula) -> Iterator[Atom]:
    """Yields the terms that the comparisons and the updates in a formula mention."""
    for part in walk(formula):
        if isinstance(part, (Comparison, Update)):
            for side in (part.left, part.right) if isinstance(part, Comparison) else (part.term, part.amount):
                yield from terms_of(side)


def bound(expression: Expression, binding: Binding, duration: Expression = DURATION) -> Expression:
    """Returns the expression with its variables filled in, and with `duration` in the place of `?duration`."""
    if isinstance(expression, Arithmetic):
        charge(PART_FUEL * len(expression.operands))
        return Arithmetic(expression.operator, tuple(bound(each, binding, duration) for each in expression.operands))
    if isinstance(expression, Atom):
        return duration if expression == DURATION else expression.bind(binding)
    return expression


def substitute(formula: Formula, binding: Binding, duration: Expression = DURATION) -> Formula:
    """Returns the formula with its free variables filled in, and with `duration` in the place of `?duration`."""
    charge(PART_FUEL)
    match formula:
        case Atom():
            return formula.bind(binding)
        case Comparison(operator, left, right):
            return Comparison(operator, bound(left, binding, duration), bound(right, binding, duration))
        case Update(operator, term, amount):
            return Update(operator, term.bind(binding), bound(amount, binding, duration))
        case AtStart():
            return AtStart(substitute(formula.condition, binding, duration))
        case Not():
            return Not(substitute(formula.operand, binding, duration))
        case Exists() | Forall():
            hidden = {parameter.name for parameter in formula.parameters}
            free = {name: value for name, value in binding.items() if name not in hidden}
            return type(formula)(formula.parameters, substitute(formula.body, free, duration))
        case When():
            return When(substitute(formula.condition, binding, duration), substitute(formula.effect, binding, duration))
    return type(formula)(tuple(substitute(part, binding, duration) for part in formula.parts))
