"""Scheme's values that have no built-in equivalent in Python. Each converts back to what it came from."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["Char", "Pair", "Record", "Suspended", "Symbol", "Term", "Variable"]


class _Value:
    """Equal by its fields, like a dataclass; importing `dataclasses` would take longer than all of Strobe."""

    __slots__: tuple[str, ...] = ()

    def _fields(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.__slots__)

    def __eq__(self, other: object) -> bool:
        return self._fields() == other._fields() if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash((type(self), self._fields()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._fields()))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._fields()


class _Tree(_Value):
    """A value that may nest thousands deep, and so is compared, shown and copied without recursion."""

    __slots__ = ()

    def _flattened(self) -> tuple[tuple[type[_Tree] | None, Any], ...]:
        """Lists the nodes in prefix order: each tree as its type and its number of fields, each leaf after None."""
        nodes: list[tuple[type[_Tree] | None, Any]] = []
        waiting: list[Any] = [self]
        while waiting:
            node = waiting.pop()
            if isinstance(node, _Tree):
                fields = node._fields()
                nodes.append((type(node), len(fields)))
                waiting += reversed(fields)
            else:
                nodes.append((None, node))
        return tuple(nodes)

    def __eq__(self, other: object) -> bool:
        return self._flattened() == other._flattened() if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._flattened())

    def __repr__(self) -> str:
        texts: list[str] = []
        for kind, detail in reversed(self._flattened()):
            texts.append(
                f"{kind.__name__}({', '.join([texts.pop() for _ in range(detail)])})" if kind else repr(detail)
            )
        return texts[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return _tree_from, (self._flattened(),)


def _tree_from(nodes: tuple[tuple[type[_Tree] | None, Any], ...]) -> Any:
    """Rebuilds a tree from its nodes in prefix order. Pickles refer to this function by name."""
    built: list[Any] = []
    for kind, detail in reversed(nodes):
        built.append(kind(*[built.pop() for _ in range(detail)]) if kind else detail)
    return built[0]


class Symbol(_Value):
    """A symbol. It is not equal to the string of its name, which `str()` gives."""

    __slots__ = __match_args__ = ("name",)

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a symbol's name must be a string, not {name!r}")
        self.name = name

    def __str__(self) -> str:
        return self.name


class Char(_Value):
    """A character, as opposed to a string of length one."""

    __slots__ = __match_args__ = ("text",)

    def __init__(self, text: str) -> None:
        if not isinstance(text, str) or len(text) != 1:
            raise ValueError(f"expected one character, got {text!r}")
        self.text = text

    def __str__(self) -> str:
        return self.text


class Pair(_Tree):
    """A pair that does not start a proper list: `(1 2 . 3)` is `Pair(1, Pair(2, 3))`."""

    __slots__ = __match_args__ = ("car", "cdr")

    def __init__(self, car: Any, cdr: Any) -> None:
        self.car = car
        self.cdr = cdr


class Record(_Value):
    """A copy of a record: the name of its `type`, and its `fields` by name. Only an environment makes these."""

    __slots__ = ("type", "fields", "_layout")  # noqa: RUF023 (the order of the arguments)
    __match_args__ = ("type", "fields")

    def __init__(self, type: str, fields: dict[str, Any], _layout: tuple[int, tuple[str, ...]]) -> None:
        self.type = type
        self.fields = fields
        self._layout = _layout

    def __getitem__(self, field: str) -> Any:
        return self.fields[field]

    def __repr__(self) -> str:
        return f"Record({self.type!r}, {self.fields!r})"


class Suspended(_Value):
    """What a turn returns when it ends in `(suspend value)`. `Environment.resume` continues it."""

    __slots__ = __match_args__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


class Term(_Tree):
    """A compound term of Prolog: `parent(tom, "Ann")` is `Term("parent", Symbol("tom"), "Ann")`."""

    __slots__ = __match_args__ = ("name", "args")

    def __init__(self, name: str, *args: Any) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a term's name must be a string, not {name!r}")
        self.name = name
        self.args = args

    def _fields(self) -> tuple[Any, ...]:
        return self.name, *self.args


class Variable(_Value):
    """An unbound variable of Prolog. Within one term, those of one name are the same; each `_` is new."""

    __slots__ = __match_args__ = ("name",)

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a variable's name must be a string, not {name!r}")
        self.name = name

    def __str__(self) -> str:
        return self.name
