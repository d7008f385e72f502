"""The parts that domains and problems have in common: typed lists, formulas and task networks."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from math import isfinite
from typing import TypeVar

from strobe.planning.errors import ModelError, shown
from strobe.planning.model.formulas import (
    COMPARISONS,
    DURATION,
    TRUE,
    UPDATES,
    And,
    Arithmetic,
    Atom,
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
)
from strobe.planning.model.problems import Network
from strobe.planning.pddl.syntax import Form, Source

Node = TypeVar("Node")

MAX_TYPES = 32
# Text pasted from slides has these. Read as names, they would leave the objects before them without a type.
TYPESET_DASHES = tuple("\u2010\u2011\u2012\u2013\u2014\u2212")
UNSUPPORTED = {
    **dict.fromkeys(["preference", "is-violated"], "preferences"),
    ":axiom": "axioms in another form than :derived",
    **dict.fromkeys([":process", ":event"], "processes and events"),
    **dict.fromkeys(["always", "sometime", "within", "at-most-once"], "trajectory constraints"),
    **dict.fromkeys(["sometime-after", "sometime-before", "always-within"], "trajectory constraints"),
    "probabilistic": "probabilistic effects",
    ":constraints": "trajectory constraints",
    ":sensor": "sensors other than :observe",
    ":vars": "local variables",
}
ORDERED_SUBTASKS = (":ordered-subtasks", ":ordered-tasks")
SUBTASKS = (":subtasks", ":tasks", *ORDERED_SUBTASKS)
NETWORK_KEYS = (":parameters", *SUBTASKS, ":ordering", ":order", ":constraints")


def members(form: Form) -> Iterator[Form | str]:
    """Yields the members of a form that may be empty, a single member, or an `and` of several."""
    if form.head == "and":
        for item in form[1:]:
            yield from members(item) if isinstance(item, Form) else [item]
    elif form:
        yield form


def as_number(item: Form | str) -> float | None:
    try:
        number = float(item) if isinstance(item, str) else None
    except ValueError:
        return None
    if number is None or not isfinite(number):
        return None
    return int(number) if number.is_integer() else number


class Reader(Source):
    """
    Reads the parts of a model. `places` keeps the form that each came from, so that a later check can point at it.
    """

    def __init__(self, text: str, file: str | None) -> None:
        super().__init__(text, file)
        self.places: list[tuple[object, Form]] = []
        # These tell `(> fuel 2)`, which compares a function written without parentheses, from an atom.
        self.functions: Collection[str] = ()
        self.predicates: Collection[str] = ()

    def placed(self, node: Node, form: Form) -> Node:
        self.places.append((node, form))
        return node

    def unsupported(self, feature: str, form: Form, word: str | None = None) -> ModelError:
        return self.error(f"{feature} are not supported: {shown(word or form)}", form, word)

    def unexpected(self, word: str, form: Form, expected: Collection[str]) -> ModelError:
        if word in UNSUPPORTED:
            return self.unsupported(UNSUPPORTED[word], form, word)
        return self.error(f"{shown(word)} is not supported here; expected one of {' '.join(expected)}", form, word)

    def definition(self, kind: str, keys: Collection[str]) -> tuple[str, list[Form]]:
        """Returns the name and the sections of the text's `(define (KIND name) ...)`."""
        forms = [self.form(item, self.top, "(define ...)") for item in self.top]
        forms = [form for form in forms if form.head != "in-package"]
        for form in forms:
            if form.head != "define" or len(form) < 2 or isinstance(form[1], str) or len(form[1]) != 2:
                raise self.error(f"expected (define ({kind} NAME) ...), not {shown(form)}", form)
        wanted = [form for form in forms if form[1][0] == kind]
        if len(wanted) != 1:
            found = f"found {len(wanted)}" if wanted or not forms else f"found {shown(forms[0][1])}"
            raise self.error(f"expected one (define ({kind} NAME) ...), but {found}", (forms or [self.top])[-1])
        (form,) = wanted
        sections = [self.form(item, form, "a section in parentheses") for item in form[2:]]
        for section in sections:
            if section.head not in keys:
                raise self.unexpected(section.head or str(section), section, keys)
            # Nothing else reads these two, so a section that a misplaced ) has put inside one would be lost.
            for item in section if section.head in (":requirements", ":domain") else ():
                self.word(item, section, f"a word in {section.head}")
        return self.word(form[1][1], form), sections

    def fields(self, form: Form, start: int, keys: Collection[str]) -> dict[str, Form]:
        """Returns the `:key (value)` pairs of a form, from the index `start` on."""
        found: dict[str, Form] = {}
        for index in range(start, len(form), 2):
            if (key := self.word(form[index], form, "a keyword")) not in keys:
                raise self.unexpected(key, form, keys)
            if key in found or index + 1 == len(form):
                raise self.error(f"{key} {'is given twice' if key in found else 'has no value'}", form, key)
            found[key] = self.form(form[index + 1], form, f"a list after {key}")
        return found

    def typed_list(self, items: Sequence[Form | str], form: Form) -> list[Parameter]:
        typed: list[Parameter] = []
        names: list[str] = []
        remaining = iter(items)
        for item in remaining:
            if (word := self.word(item, form)).startswith(TYPESET_DASHES):
                raise self.error(f"expected a plain - before a type, not {word[0]}", form, word)
            if not word.startswith("-"):
                names.append(word)
                continue
            if not (kind := word[1:] or next(remaining, "")):
                raise self.error(f"a type should follow - in {shown(form)}", form)
            if isinstance(kind, Form) and (kind.head != "either" or len(kind) < 2):
                raise self.error(f"expected a type, not {shown(kind)}", kind)
            if isinstance(kind, Form) and len(kind) > MAX_TYPES + 1:
                raise self.error(f"either has more than {MAX_TYPES} types", kind)
            types = (kind,) if isinstance(kind, str) else self.atom(kind, form).arguments
            typed += [Parameter(name, types) for name in names]
            names = []
        return [self.placed(parameter, form) for parameter in (*typed, *map(Parameter, names))]

    def declare(self, table: dict[str, tuple[str, ...]], section: Form) -> None:
        """Adds objects with their types, or types with their parents. A name may be given several."""
        for name, types in self.typed_list(section[1:], section):
            table[name] = self.placed(tuple(dict.fromkeys((*table.get(name, ()), *types))), section)
            if len(table[name]) > MAX_TYPES:
                raise self.error(f"{name} is given more than {MAX_TYPES} types", section, name)

    def variables(self, form: Form | None) -> tuple[Parameter, ...]:
        """Returns the typed variables that a form lists. One that is repeated counts once."""
        return () if form is None else tuple(dict.fromkeys(self.typed_list(form, form)))

    def formula(self, item: Form | str | None, within: Form) -> Formula:
        """Reads a condition or an effect. `check_problem` later checks that it suits its place."""
        if item is None:
            return TRUE
        form = self.form(item, within, "a formula in parentheses")
        return self.placed(self._formula(form), form) if form else TRUE

    def _formula(self, form: Form) -> Formula:
        head = form.head
        if head in ("and", "or", "oneof"):
            parts = tuple(self.formula(item, form) for item in form[1:])
            return And(parts) if head == "and" else Or(parts) if head == "or" else OneOf(parts)
        if head in ("not", "imply", "when", "forall", "exists"):
            if len(form) != (2 if head == "not" else 3):
                raise self.error(f"{head} takes {'one part' if head == 'not' else 'two parts'}: {shown(form)}", form)
            last = self.formula(form[-1], form)
            if head == "not":
                return Not(last)
            if head in ("imply", "when"):
                first = self.formula(form[1], form)
                return Or((Not(first), last)) if head == "imply" else When(first, last)
            variables = self.variables(self.form(form[1], form, "variables in parentheses"))
            return Forall(variables, last) if head == "forall" else Exists(variables, last)
        if (head in COMPARISONS or head in UPDATES) and self.is_numeric(form):
            if len(form) != 3:
                raise self.error(f"{head} takes two parts: {shown(form)}", form)
            if head in COMPARISONS:
                return Comparison(head, self.expression(form[1], form), self.expression(form[2], form))
            return Update(head, self.term(form[1], form), self.expression(form[2], form))
        if Form in map(type, form) and head in UNSUPPORTED:
            raise self.unsupported(UNSUPPORTED[head], form)
        if Form in map(type, form) and str(form).startswith(("(at start ", "(at end ", "(over all ")):
            raise self.error(f"{form[0]} {form[1]} belongs only in a :durative-action, outside not and or", form)
        return self.atom(form, form)

    def is_numeric(self, form: Form) -> bool:
        """Returns whether a form that starts like a comparison or an update is one, and not an atom."""
        if Form in map(type, form):
            return True
        if form.head in self.predicates:
            return False
        if any(word in self.functions or word == "total-cost" for word in form[1:]):
            return True
        return form.head != "=" and len(form) == 3 and "?" not in str(form) and as_number(form[2]) is not None

    def expression(self, item: Form | str, within: Form) -> Expression:
        if (number := as_number(item)) is not None:
            return number
        if isinstance(item, Form) and item.head in ("+", "-", "*", "/"):
            return self.placed(Arithmetic(item.head, tuple(self.expression(each, item) for each in item[1:])), item)
        if isinstance(item, Form) and len(item) == 1 and (number := as_number(item[0])) is not None:
            return number
        return self.term(item, within)

    def term(self, item: Form | str, within: Form) -> Atom:
        if isinstance(item, Form):
            if item.head in UNSUPPORTED and item.head not in self.functions:
                raise self.unsupported(UNSUPPORTED[item.head], item)
            return self.placed(self.atom(item, within), item)
        if item == "#t":
            raise self.unsupported("continuous effects", within)
        if (item.startswith("?") and item != DURATION.name) or as_number(item) is not None:
            raise self.error(f"expected a function such as (fuel ?x), not {shown(item)}", within, item)
        return self.placed(Atom(item), within)

    def network(self, fields: dict[str, Form], form: Form) -> Network:
        keys = [key for key in SUBTASKS if key in fields]
        if len(keys) > 1:
            raise self.error(f"{keys[0]} and {keys[1]} are both given", form, keys[1])
        subtasks: list[Atom] = []
        labels: dict[str, int] = {}
        for item in members(fields[keys[0]]) if keys else ():
            subtask = self.form(item, form, "a task in parentheses")
            if len(subtask) == 2 and isinstance(subtask[1], Form):
                if labels.setdefault(subtask.head, len(subtasks)) != len(subtasks):
                    raise self.error(f"two subtasks are called {subtask.head}", subtask)
                subtask = subtask[1]
            subtasks.append(self.placed(self.atom(subtask, form), subtask))
        orderings = list(pairwise(range(len(subtasks)))) if keys and keys[0] in ORDERED_SUBTASKS else []
        for key in (":ordering", ":order"):
            orderings += [self._ordering(item, labels, form) for item in members(fields.get(key, Form()))]
        variables = self.variables(fields.get(":parameters"))
        constraints = And(tuple(self._constraint(item, form) for item in members(fields.get(":constraints", Form()))))
        return self.placed(Network(tuple(subtasks), tuple(orderings), variables, constraints), form)

    def _ordering(self, item: Form | str, labels: dict[str, int], within: Form) -> tuple[int, int]:
        form = self.form(item, within, "(< TASK TASK)")
        names = [word for word in self.atom(form, within) if word != "<"]
        if len(form) != 3 or len(names) != 2 or form[2] == "<":
            raise self.error(f"expected (< TASK TASK), not {shown(form)}", form)
        for name in names:
            if name not in labels:
                raise self.error(f"no subtask is called {name}: {form}", form, name)
        return labels[names[0]], labels[names[1]]

    def _constraint(self, item: Form | str, within: Form) -> Formula:
        form = self.form(item, within, "a constraint in parentheses")
        if form.head == "not" and len(form) == 2:
            return Not(self._constraint(form[1], form))
        if form.head == "sortof" and len(typed := self.typed_list(form[1:], form)) == 1:
            witness = self.placed(Parameter(f"?{typed[0].name}", typed[0].types), form)
            return Exists((witness,), self.placed(Atom("=", witness.name, typed[0].name), form))
        if form.head != "=":
            raise self.unsupported("constraints other than = and sortof", form)
        return self.formula(form, within)
