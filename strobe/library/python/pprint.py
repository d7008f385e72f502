"""Prints nested values over several lines, where one would be too wide."""

__all__ = ["PrettyPrinter", "isreadable", "isrecursive", "pformat", "pp", "pprint", "saferepr"]


def pprint(
    object, stream=None, indent=1, width=80, depth=None, *, compact=False, sort_dicts=True, underscore_numbers=False
):
    """Prints `object` to `stream`, or to the standard output."""
    options = {"compact": compact, "sort_dicts": sort_dicts, "underscore_numbers": underscore_numbers}
    PrettyPrinter(indent, width, depth, stream, **options).pprint(object)


def pformat(object, indent=1, width=80, depth=None, *, compact=False, sort_dicts=True, underscore_numbers=False):
    """Returns what `pprint` would print, without the last newline."""
    options = {"compact": compact, "sort_dicts": sort_dicts, "underscore_numbers": underscore_numbers}
    return PrettyPrinter(indent, width, depth, **options).pformat(object)


def pp(object, *args, sort_dicts=False, **kwargs):
    """Like `pprint`, but leaves dicts in their own order."""
    pprint(object, *args, sort_dicts=sort_dicts, **kwargs)


def saferepr(object):
    """Returns one line for `object`, which marks where it holds itself."""
    return PrettyPrinter().format(object, {}, None, 0)[0]


def isreadable(object):
    """Whether `eval` could read back what is printed for `object`."""
    return PrettyPrinter().isreadable(object)


def isrecursive(object):
    """Whether `object` holds itself."""
    return PrettyPrinter().isrecursive(object)


class _AnyOrder:
    """A sort key for values that may not be comparable, which then go by their classes' names."""

    __slots__ = ("value",)

    def __init__(self, value):
        self.value = value

    def __lt__(self, other):
        try:
            return self.value < other.value
        except TypeError:
            return str(type(self.value)) < str(type(other.value))


def _key_order(pair):
    return _AnyOrder(pair[0])


def _recursion_mark(object):
    return f"<Recursion on {type(object).__name__} with id={id(object)}>"


def _printed_as(object):
    """Returns the name of the built-in or `collections` class whose `__repr__` the object uses, or None."""
    owner = next(cls for cls in type(object).__mro__ if "__repr__" in cls.__dict__)
    if owner.__module__ == "_user_collections":
        return "UserList"
    return owner.__name__ if owner.__module__ in ("builtins", "collections") else None


class PrettyPrinter:
    def __init__(
        self, indent=1, width=80, depth=None, stream=None, *, compact=False, sort_dicts=True, underscore_numbers=False
    ):
        self._indent, self._width = int(indent), int(width)
        if self._indent < 0:
            raise ValueError("indent must be >= 0")
        if depth is not None and depth <= 0:
            raise ValueError("depth must be > 0")
        if not self._width:
            raise ValueError("width must be != 0")
        self._depth, self._stream, self._compact = depth, stream, compact
        self._sort_dicts, self._underscore_numbers = sort_dicts, underscore_numbers

    def pprint(self, object):
        print(self.pformat(object), file=self._stream)

    def pformat(self, object):
        return _Layout(self).text(object, 0, 0, 0)

    def isrecursive(self, object):
        return self.format(object, {}, 0, 0)[2]

    def isreadable(self, object):
        _, readable, recursive = self.format(object, {}, 0, 0)
        return readable and not recursive

    def _pairs(self, mapping):
        return sorted(mapping.items(), key=_key_order) if self._sort_dicts else list(mapping.items())

    def format(self, object, context, maxlevels, level):
        """Returns one line for `object`, whether `eval` could read it, and whether the object holds itself.

        The keys of `context` are the ids of the containers that it is within.
        """
        if type(object) in (str, float, bool, _NoneType):
            return repr(object), True, False
        kind = _printed_as(object)
        if kind == "int" and self._underscore_numbers:
            return f"{object:_d}", True, False
        if kind not in ("dict", "list", "tuple"):
            text = repr(object)
            return text, bool(text) and not text.startswith("<"), False
        opening, closing = (
            "{}" if kind == "dict" else "[]" if kind == "list" else ("(", ",)" if len(object) == 1 else ")")
        )
        if not object:
            return opening + closing, True, False
        if maxlevels and level >= maxlevels:
            return f"{opening}...{closing}", False, id(object) in context
        if id(object) in context:
            return _recursion_mark(object), False, True
        context[id(object)] = 1
        members = [part for pair in self._pairs(object) for part in pair] if kind == "dict" else object
        results = [self.format(member, context, maxlevels, level + 1) for member in members]
        del context[id(object)]
        texts, readable, recursive = zip(*results, strict=True)
        if kind == "dict":
            texts = [f"{key}: {value}" for key, value in zip(texts[::2], texts[1::2], strict=True)]
        return opening + ", ".join(texts) + closing, all(readable), any(recursive)


def _has_generated_repr(object):
    parameters, method = getattr(type(object), "__dataclass_params__", None), type(object).__repr__
    if parameters is None or not parameters.repr:
        return False
    return type(method) is _FunctionType and _written_module(method) == "dataclasses"


def _words(line):
    """Splits `line` after each run of white space."""
    starts = [at for at in range(len(line)) if at == 0 or (line[at - 1].isspace() and not line[at].isspace())]
    return [line[start:end] for start, end in zip(starts, [*starts[1:], len(line)], strict=True)]


def _filled(pieces, room, last_room):
    """Joins pieces of a string, or of bytes, into the reprs of runs that fit in `room`."""
    runs, run = [], pieces[0]
    for position in range(1, len(pieces)):
        longer = run + pieces[position]
        if len(repr(longer)) > (last_room if position == len(pieces) - 1 else room):
            runs.append(repr(run))
            run = pieces[position]
        else:
            run = longer
    return [*runs, repr(run)]


def _newline(column):
    return "\n" + " " * column


class _Layout:
    """Lays out one value. A method for a kind of value returns its text over several lines.

    That starts at `column`, and must leave room for `tail` characters after it. `level` counts the containers around.
    """

    def __init__(self, printer):
        self.printer = printer
        self.indent, self.width = printer._indent, printer._width
        self.within = {}

    def line(self, object, level):
        return self.printer.format(object, self.within.copy(), self.printer._depth, level)[0]

    def text(self, object, column, tail, level):
        if id(object) in self.within:
            return _recursion_mark(object)
        line = self.line(object, level)
        if len(line) <= self.width - column - tail:
            return line
        method = _Layout.dataclass if _has_generated_repr(object) else _METHODS.get(_printed_as(object))
        if method is None:
            return line
        self.within[id(object)] = 1
        text = method(self, object, column, tail, level + 1)
        del self.within[id(object)]
        return text

    def items(self, items, column, tail, level):
        """Returns what goes between the brackets of a sequence."""
        column += self.indent
        parts = [" " * (self.indent - 1)]
        full = room = self.width - column + 1
        items = list(items)
        for position, item in enumerate(items):
            last = position == len(items) - 1
            separator = "," + _newline(column) if position else ""
            if self.printer._compact:
                if last:
                    full, room = full - tail, room - tail
                line = self.line(item, level)
                needed = len(line) + 2
                if position and needed <= room:
                    parts.append(f", {line}")
                    room -= needed
                    continue
                if needed <= full:
                    parts.append(separator + line)
                    room = full - needed
                    continue
                room = 0
            parts.append(separator + self.text(item, column, tail if last else 1, level))
        return "".join(parts)

    def labelled(self, entries, column, tail, level):
        """Returns each value after its label, one to a line."""
        texts = [
            label + self.text(value, column + len(label), tail if position == len(entries) else 1, level)
            for position, (label, value) in enumerate(entries, 1)
        ]
        return ("," + _newline(column)).join(texts)

    def pairs(self, pairs, column, tail, level):
        entries = [(f"{self.line(key, level)}: ", value) for key, value in pairs]
        return f"{{{' ' * (self.indent - 1)}{self.labelled(entries, column + self.indent, tail + 1, level)}}}"

    def dict(self, object, column, tail, level):
        return self.pairs(self.printer._pairs(object), column, tail, level)

    def list(self, object, column, tail, level):
        return f"[{self.items(object, column, tail + 1, level)}]"

    def tuple(self, object, column, tail, level):
        closing = ",)" if len(object) == 1 else ")"
        return f"({self.items(object, column, tail + len(closing), level)}{closing}"

    def set(self, object, column, tail, level):
        if not object:
            return repr(object)
        opening, closing = ("{", "}") if type(object) is set else (f"{type(object).__name__}({{", "})")
        members = sorted(object, key=_AnyOrder)
        return opening + self.items(members, column + len(opening) - 1, tail + len(closing), level) + closing

    def str(self, object, column, tail, level):
        if not object:
            return repr(object)
        if level == 1:
            column, tail = column + 1, tail + 1
        room, lines, runs = self.width - column, object.splitlines(True), []
        for position, line in enumerate(lines, 1):
            runs += _filled(_words(line), room, room - tail if position == len(lines) else room)
        if len(runs) == 1:
            return runs[0]
        text = _newline(column).join(runs)
        return f"({text})" if level == 1 else text

    def bytes(self, object, column, tail, level):
        if len(object) <= 4:
            return repr(object)
        if level == 1:
            column, tail = column + 1, tail + 1
        room = self.width - column
        pieces = [object[start : start + 4] for start in range(0, len(object), 4)]
        # CPython leaves no room for the tail when the last piece is a whole one.
        text = _newline(column).join(_filled(pieces, room, room - tail if len(object) % 4 else room))
        return f"({text})" if level == 1 else text

    def bytearray(self, object, column, tail, level):
        return f"bytearray({self.bytes(bytes(object), column + len('bytearray('), tail + 1, level + 1)})"

    def mappingproxy(self, object, column, tail, level):
        return f"mappingproxy({self.text(object.copy(), column + len('mappingproxy('), tail + 1, level)})"

    def ordered_dict(self, object, column, tail, level):
        name = type(object).__name__
        if not object:
            return repr(object)
        return f"{name}({self.text(list(object.items()), column + len(name) + 1, tail + 1, level)})"

    def defaultdict(self, object, column, tail, level):
        if not object:
            return repr(object)
        name = type(object).__name__
        column += len(name) + 1
        factory = self.line(object.default_factory, level)
        return f"{name}({factory},{_newline(column)}{self.dict(object, column, tail + 1, level)})"

    def counter(self, object, column, tail, level):
        name = type(object).__name__
        if not object:
            return repr(object)
        return f"{name}({self.pairs(object.most_common(), column + len(name) + 1, tail + 1, level)})"

    def chain_map(self, object, column, tail, level):
        name = type(object).__name__
        entries = [("", mapping) for mapping in object.maps]
        return f"{name}({self.labelled(entries, column + len(name) + 1, tail + 1, level)})"

    def deque(self, object, column, tail, level):
        if not object:
            return repr(object)
        name = type(object).__name__
        column += len(name) + 1
        if object.maxlen is None:
            return f"{name}([{self.items(object, column, tail + 2, level)}])"
        return f"{name}([{self.items(object, column, 2, level)}],{_newline(column)}maxlen={object.maxlen})"

    def wrapper(self, object, column, tail, level):
        return self.text(object.data, column, tail, level - 1)

    def dataclass(self, object, column, tail, level):
        from dataclasses import fields

        name = type(object).__name__
        entries = [(f"{field.name}=", getattr(object, field.name)) for field in fields(object) if field.repr]
        return f"{name}({self.labelled(entries, column + len(name) + 1, tail, level)})"


_METHODS = {
    "dict": _Layout.dict, "list": _Layout.list, "tuple": _Layout.tuple, "set": _Layout.set, "frozenset": _Layout.set,
    "str": _Layout.str, "bytes": _Layout.bytes, "bytearray": _Layout.bytearray, "mappingproxy": _Layout.mappingproxy,
    "OrderedDict": _Layout.ordered_dict, "defaultdict": _Layout.defaultdict, "Counter": _Layout.counter,
    "ChainMap": _Layout.chain_map, "deque": _Layout.deque, "UserDict": _Layout.wrapper, "UserList": _Layout.wrapper,
}  # fmt: skip
