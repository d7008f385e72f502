"""Reads the `repr` of plain data without running it, and writes calls whose arguments are data.

`_parse_literal` gives a constant as it is, and any other node as a tuple of four. The first is a tag: a bracket, before
the items; ":", before keys and values; "j", before a float; "+" or "-", before two operands and whether there is a left
one; ".", before an owner or None and a name; "=", before a keyword and its value; "call", before the function, its
arguments and its keywords; or None, for what no literal has.
"""

NUMBERS = {"inf": float("inf"), "nan": float("nan"), "infj": complex(0, float("inf")), "nanj": complex(0, float("nan"))}
# The module of each class, by the name that its `repr` starts with.
CLASSES = {
    "Decimal": "decimal",
    "Fraction": "fractions",
    "UUID": "uuid",
    "zoneinfo.ZoneInfo": "zoneinfo",
    **{f"datetime.{name}": "datetime" for name in ("date", "datetime", "time", "timedelta", "timezone")},
    **dict.fromkeys(("Pair", "Symbol", "Term", "Variable"), "strobe"),
}
# The containers of `collections` are read as what they hold, which is how they cross to the host.
BUILT_IN = {kind.__name__: kind for kind in (bytearray, frozenset, range, set, slice)}
BUILT_IN |= {"Counter": dict, "OrderedDict": dict, "deque": lambda items, maxlen=None: list(items)}
DEEPEST_ARGUMENT = 50
STRING_OR_OBJECT = r"""'(?:[^'\\]++|\\.)*+'?|"(?:[^"\\]++|\\.)*+"?|<\w(?:<\w+>|[^>\n]){,200}+>"""


def read(text):
    if not text or text.isspace():
        return None
    try:
        tree = _parse_literal(text)
    except SyntaxError as error:
        raise ValueError(f"the text is not plain data: {describe_unparsed(text, error)}") from None
    try:
        return build(tree)
    except (ArithmeticError, LookupError, TypeError) as error:
        raise ValueError(f"the text is not plain data: {error}") from None


def describe_unparsed(text, error):
    """Says why a text could not be parsed. Most often it holds a `repr` such as `<function f at 0x10>`."""
    for match in _import("re").finditer(STRING_OR_OBJECT, text):
        if match[0].startswith("<"):
            return f"it has {match[0]}"
    return f"it is no Python literal ({error.msg})"


def refuse(what):
    raise ValueError(f"the text is not plain data: it has {what}")


def build(node):
    if type(node) is not tuple:
        return refuse("`...`, as a value that holds itself does") if node is ... else node
    tag, first, second, third = node
    if tag == "[" or tag == "(" or tag == "{":
        items = [build(each) for each in first]
        return items if tag == "[" else tuple(items) if tag == "(" else set(items)
    if tag == ":":
        return {build(key): build(value) for key, value in zip(first, second, strict=True)}
    if tag == "j":
        return complex(0, first)
    if tag == "+" or tag == "-":
        return build_number(tag, build(first) if third else None, build(second))
    if tag == "call":
        keywords = {keyword[1]: build(keyword[2]) for keyword in third if keyword[0] == "=" or refuse("`**`")}
        return constructor(dotted_name(first))(*[build(each) for each in second], **keywords)
    name = dotted_name(node)
    if name == "datetime.timezone.utc":
        return _import("datetime").timezone.utc
    return NUMBERS[name] if name in NUMBERS else refuse(f"the name {name}")


def build_number(sign, left, right):
    if left is None and type(right) in (int, float):
        return -right
    if type(right) is not complex or right.real or not (left is None or type(left) in (int, float)):
        refuse("arithmetic")
    return complex(left or 0.0, right.imag if sign == "+" else -right.imag)


def dotted_name(node):
    if type(node) is not tuple or node[0] != ".":
        refuse("an expression")
    return node[2] if node[1] is None else f"{dotted_name(node[1])}.{node[2]}"


def constructor(name):
    if name in CLASSES:
        return getattr(_import(CLASSES[name]), name.rpartition(".")[2])
    return BUILT_IN[name] if name in BUILT_IN else refuse(f"a call of {name}")


def needs_no_name(value, depth):
    """Whether the value's `repr` means the same whatever the receiver has bound."""
    kind = type(value)
    if kind is list or kind is tuple or kind is dict:
        parts = [*value, *value.values()] if kind is dict else value
        return depth < DEEPEST_ARGUMENT and all(needs_no_name(each, depth + 1) for each in parts)
    return (
        kind is str
        or kind is int
        or kind is bool
        or kind is bytes
        or value is None
        or (kind is float and value - value == 0)
    )


def write_call(name, arguments):
    texts = [
        repr(each) if needs_no_name(each, 0) else f"__import__('strobe').read({repr(each)!r})" for each in arguments
    ]
    function = name if all(part.isidentifier() for part in name.split(".")) else f"globals()[{name!r}]"
    return f"{function}({', '.join(texts)})"
