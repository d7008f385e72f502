"""Reads back the text and the JSON of sensorless and conditional plans."""

from typing import Any

from strobe.planning.errors import ModelError, shown
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem
from strobe.planning.pddl.syntax import Form, Source
from strobe.planning.plans.plan import Plan, read_atom
from strobe.planning.plans.sequential import SequentialPlan
from strobe.planning.uncertain.plan import Branch, ConditionalPlan, Node, Test


def read_plan(problem: Problem, text: str, file: str | None = None) -> Plan:
    source = Source(text, file)
    if problem.kind == "sensorless" and all(isinstance(item, Form) for item in source.top):
        return SequentialPlan(tuple(source.atom(form, source.top) for form in source.top))
    return _Reader(source).plan()


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.rest = source.top[::-1]
        self.last = source.top  # an error is placed at the first such word after this form

    def plan(self) -> ConditionalPlan:
        labels: dict[str, int] = {}
        entries: list[tuple[Atom, list[tuple[Test, str | None, Form]]]] = []
        while self.rest:
            if isinstance(label := self.rest[-1], str) and label.endswith(":"):
                if labels.setdefault(label[:-1], len(entries) + 1) <= len(entries):
                    raise self.source.error(f"two steps are labelled {shown(label[:-1])}", self.last, label)
                self.rest.pop()
            entries.append((self.source.atom(self.form("a step"), self.last), self.jumps()))
        nodes = []
        for number, (step, jumps) in enumerate(entries, 1):
            branches = []
            for test, name, place in jumps:
                if name is not None and name not in labels:
                    raise self.source.error(f"no step is labelled {shown(name)}", place, name)
                branches.append(Branch(test, None if name is None else labels[name]))
            if not branches or branches[-1].test:
                branches.append(Branch((), number + 1 if number < len(entries) else None))
            nodes.append(Node(step, tuple(branches)))
        return ConditionalPlan(tuple(nodes))

    def jumps(self) -> list[tuple[Test, str | None, Form]]:
        found: list[tuple[Test, str | None, Form]] = []
        while self.rest and self.rest[-1] in ("if", "goto", "stop") and (not found or found[-1][0]):
            test = self.test() if self.accept("if") else ()
            if self.accept("stop"):
                found.append((test, None, self.last))
            elif not self.accept("goto"):
                raise self.unexpected("goto or stop")
            elif self.rest and isinstance(label := self.rest[-1], str):
                self.rest.pop()
                found.append((test, label, self.last))
            else:
                raise self.unexpected("a label")
        return found

    def test(self) -> Test:
        literals: list[tuple[Atom, bool]] = []
        while not literals or (self.rest and isinstance(self.rest[-1], Form)):
            form = self.form("a fact")
            negated = len(form) == 2 and form.head == "not" and isinstance(form[1], Form)
            literals.append((self.source.atom(form[1] if negated else form, form), not negated))
        return tuple(literals)

    def accept(self, word: str) -> bool:
        return bool(self.rest and self.rest[-1] == word and self.rest.pop())

    def form(self, expected: str) -> Form:
        if not self.rest or not isinstance(form := self.rest[-1], Form):
            raise self.unexpected(expected)
        self.rest.pop()
        self.last = form
        return form

    def unexpected(self, expected: str) -> ModelError:
        item = self.rest[-1] if self.rest else None
        return self.source.error(
            f"expected {expected}, not {'the end' if item is None else shown(item)}", self.last, item
        )


def plan_from_data(problem: Problem, data: dict[str, Any]) -> Plan:
    if data["kind"] == SequentialPlan.kind:
        return SequentialPlan(tuple(map(read_atom, _listed(data, "steps"))))
    if data["kind"] != ConditionalPlan.kind:
        raise ModelError(f"a plan of kind {data['kind']!r} is not for a {problem.kind} problem")
    nodes = _listed(data, "nodes")
    return ConditionalPlan(
        tuple(Node(read_atom(n["step"]), tuple(map(_branch, _listed(n, "branches")))) for n in nodes)
    )


def _listed(data: dict[str, Any], field: str) -> list[Any]:
    if not isinstance(items := data[field], list):
        raise TypeError(f"{field} is a list, not {shown(repr(items))}")
    return items


def _branch(data: dict[str, Any]) -> Branch:
    test, target = data["if"], data["goto"]
    if not isinstance(test, dict) or not all(isinstance(value, bool) for value in test.values()):
        raise TypeError(f"if gives each fact true or false, unlike {shown(repr(test))}")
    if target is not None and type(target) is not int:
        raise TypeError(f"goto is a step's number or null, not {shown(repr(target))}")
    return Branch(tuple((read_atom(text), value) for text, value in test.items()), target)
