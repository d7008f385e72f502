"""Conditions and effects. Names are in lower case, as PDDL ignores case, and a variable starts with `?`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

Binding = Mapping[str, str]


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


Formula = Atom | Not | And | Or | OneOf | Exists | Forall | When
TRUE = And()


def conjuncts(formula: Formula) -> Iterator[Formula]:
    if isinstance(formula, And):
        for part in formula.parts:
            yield from conjuncts(part)
    else:
        yield formula


def children(formula: Formula) -> tuple[Formula, ...]:
    match formula:
        case Atom():
            return ()
        case Not():
            return (formula.operand,)
        case Exists() | Forall():
            return (formula.body,)
        case When():
            return formula.condition, formula.effect
    return formula.parts


def walk(formula: Formula) -> Iterator[Formula]:
    """Yields the formula and every formula inside it."""
    yield formula
    for child in children(formula):
        yield from walk(child)


def atoms_in(formula: Formula) -> Iterator[Atom]:
    return (part for part in walk(formula) if isinstance(part, Atom))


def substitute(formula: Formula, binding: Binding) -> Formula:
    match formula:
        case Atom():
            return formula.bind(binding)
        case Not():
            return Not(substitute(formula.operand, binding))
        case Exists() | Forall():
            hidden = {parameter.name for parameter in formula.parameters}
            free = {name: value for name, value in binding.items() if name not in hidden}
            return type(formula)(formula.parameters, substitute(formula.body, free))
        case When():
            return When(substitute(formula.condition, binding), substitute(formula.effect, binding))
    return type(formula)(tuple(substitute(part, binding) for part in formula.parts))
