"""What every kind of plan offers, and the parts that their written forms share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

from strobe.planning.errors import ModelError
from strobe.planning.model.formulas import Atom
from strobe.planning.pddl.syntax import Source


class Plan(ABC):
    """A plan of any kind. `read_plan` reads its text and its JSON back."""

    kind: ClassVar[str]

    @abstractmethod
    def to_text(self) -> str:
        """Returns the plan as lines for a person to read, with no newline at the end."""

    @abstractmethod
    def to_data(self) -> dict[str, Any]:
        """Returns the plan as lists, dicts, text and numbers. A step or a fact is text such as `(move a b)`."""

    @abstractmethod
    def to_dot(self) -> str:
        """Returns a drawing of the plan, in Graphviz's language."""

    def to_gantt(self) -> str:
        """Returns a Gantt chart in plain text, if the plan has times."""
        raise ModelError(f"only a temporal plan or a schedule has a Gantt chart, and this plan is {self.kind}")

    def to_json(self) -> str:
        import json

        return json.dumps({"kind": self.kind, **self.to_data()}, indent=2, ensure_ascii=False)

    def __str__(self) -> str:
        return self.to_text()


def dot_text(text: object) -> str:
    """Returns `text` as a quoted label, escaped so that Graphviz shows it unchanged."""
    escaped = str(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n")
    return f'"{escaped}"'


def digraph(statements: Iterable[str]) -> str:
    return "\n".join(["digraph plan {", "  node [shape=box];", *(f"  {line};" for line in statements), "}"])


def read_steps(text: str, file: str | None = None) -> list[Atom]:
    """Returns the `(action argument ...)` forms of a text. Each may have `TIME:` before it and `[DURATION]` after."""
    source, steps, latest = Source(text, file), [], 0.0
    for item in source.top:
        if isinstance(item, str) and re.fullmatch(r"\d+(\.\d+)?:", item):
            if latest > (latest := float(item[:-1])):
                raise source.error("the steps are not in the order of their times", source.top, item)
        elif not (isinstance(item, str) and re.fullmatch(r"\[[\d.]+]", item)):
            steps.append(source.atom(item, source.top))
    return steps


def read_atom(text: object) -> Atom:
    if not isinstance(text, str) or len(steps := read_steps(text)) != 1:
        raise ModelError(f"expected one (name argument ...), not {text!r}")
    return steps[0]
