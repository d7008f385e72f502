"""JSON. Plain data is read and written by compiled code; what needs a hook or a method goes through here."""

__all__ = ["JSONDecodeError", "JSONDecoder", "JSONEncoder", "dump", "dumps", "load", "loads"]

_MAX_DEPTH = 1000
_HOOKS = ("object_hook", "object_pairs_hook", "parse_constant", "parse_float", "parse_int")


class JSONDecodeError(ValueError):
    """Says what is wrong with a document, and where."""

    __module__ = "json.decoder"

    def __init__(self, msg, doc, pos):
        self.msg, self.doc, self.pos = msg, doc, pos
        self.lineno, self.colno = doc.count("\n", 0, pos) + 1, pos - doc.rfind("\n", 0, pos)
        super().__init__(f"{msg}: line {self.lineno} column {self.colno} (char {pos})")

    def __reduce__(self):
        return type(self), (self.msg, self.doc, self.pos)


def _refuse(message, document, position):
    """The reader calls this to raise what it has found."""
    raise JSONDecodeError(message, document, position)


class JSONDecoder:
    """Reads JSON, and gives objects, numbers and constants to the hooks that it was made with."""

    def __init__(
        self, *, object_hook=None, parse_float=None, parse_int=None, parse_constant=None, strict=True,
        object_pairs_hook=None,
    ):  # fmt: skip
        self.object_hook, self.object_pairs_hook, self.strict = object_hook, object_pairs_hook, strict
        self.parse_float, self.parse_int = parse_float or float, parse_int or int
        self.parse_constant = parse_constant or float

    def decode(self, s):
        """Returns the value of a whole document."""
        value, end = self.raw_decode(s, len(s) - len(str.lstrip(s, " \t\n\r")))
        rest = s[end:].lstrip(" \t\n\r")
        if rest:
            raise JSONDecodeError("Extra data", s, len(s) - len(rest))
        return value

    def raw_decode(self, s, idx=0):
        """Returns the value that starts at `idx`, and where it ends."""
        if (
            self.object_hook is self.object_pairs_hook is None
            and self.parse_float is self.parse_constant is float
            and self.parse_int is int
        ):
            return _json_read(s, _index(idx), bool(self.strict), False)
        tree, end = _json_read(s, _index(idx), bool(self.strict), True)
        return _apply_hooks(self, tree), end


def _apply_hooks(decoder, node):
    """Returns the value of a raw tree, which core/languages/python/modules/json_reader.pxi describes."""
    if type(node) is list:
        return [_apply_hooks(decoder, item) for item in node]
    if type(node) is not tuple:
        return node
    mark, content = node
    if mark != "{":
        parse = decoder.parse_int if mark == "0" else decoder.parse_float if mark == "." else decoder.parse_constant
        return parse(content)
    pairs = [(content[at], _apply_hooks(decoder, content[at + 1])) for at in range(0, len(content), 2)]
    if decoder.object_pairs_hook is not None:
        return decoder.object_pairs_hook(pairs)
    return dict(pairs) if decoder.object_hook is None else decoder.object_hook(dict(pairs))


def _style(indent, separators, sort_keys, ensure_ascii, allow_nan):
    """Returns the settings as `_json_write` takes them."""
    item_separator, key_separator = (", " if indent is None else ",", ": ") if separators is None else separators
    if indent is not None and not isinstance(indent, str):
        indent = " " * indent
    return indent, item_separator, key_separator, bool(sort_keys), bool(ensure_ascii), bool(allow_nan)


class JSONEncoder:
    """Writes JSON. A subclass overrides `default` to write more types."""

    item_separator = ", "
    key_separator = ": "

    def __init__(
        self, *, skipkeys=False, ensure_ascii=True, check_circular=True, allow_nan=True, sort_keys=False, indent=None,
        separators=None, default=None,
    ):  # fmt: skip
        self.skipkeys, self.ensure_ascii, self.check_circular = skipkeys, ensure_ascii, check_circular
        self.allow_nan, self.sort_keys, self.indent = allow_nan, sort_keys, indent
        if separators is not None:
            self.item_separator, self.key_separator = separators
        elif indent is not None:
            self.item_separator = ","
        if default is not None:
            self.default = default

    def default(self, o):
        """Returns something that can be written in place of `o`, or raises TypeError."""
        raise TypeError(f"Object of type {type(o).__name__} is not JSON serializable")

    def encode(self, o):
        """Returns the JSON of a value."""
        return "".join(self.iterencode(o, True))

    def iterencode(self, o, _one_shot=False):
        """Returns an iterator of the parts of a value's JSON."""
        separators = self.item_separator, self.key_separator
        style = _style(self.indent, separators, self.sort_keys, self.ensure_ascii, self.allow_nan)
        parts = []
        _write_value(self, o, 0, style, parts, [])
        return filter(None, parts)


def _write_value(encoder, value, level, style, parts, enclosing):
    written = _json_write(value, level, style)
    if type(written) is str:
        parts.append(written)
        return
    text, done = written[0], 0
    for gap in range(1, len(written), 3):
        parts.append(text[done : written[gap]])
        done = written[gap]
        _fill_gap(encoder, written[gap + 1], written[gap + 2], style, parts, enclosing)
    parts.append(text[done:])


def _fill_gap(encoder, value, level, style, parts, enclosing):
    """Writes a value that is not plain. `enclosing` has the others that it is inside of."""
    if isinstance(value, float):
        raise ValueError(f"Out of range float values are not JSON compliant: {value!r}")
    for outer in enclosing if encoder.check_circular else ():
        if outer is value:
            raise ValueError("Circular reference detected")
    if level >= _MAX_DEPTH or len(enclosing) >= _MAX_DEPTH:
        raise RecursionError("maximum recursion depth exceeded while encoding a JSON object")
    enclosing.append(value)
    if isinstance(value, (dict, list, tuple)):
        _write_container(encoder, value, level, style, parts, enclosing)
    else:
        _write_value(encoder, encoder.default(value), level, style, parts, enclosing)
    enclosing.pop()


def _write_container(encoder, container, level, style, parts, enclosing):
    indent, item_separator, key_separator, sort_keys, _, _ = style
    is_object = isinstance(container, dict)
    if not container:
        parts.append("{}" if is_object else "[]")
        return
    items = container if not is_object else sorted(container.items()) if sort_keys else list(container.items())
    line = "" if indent is None else "\n" + indent * (level + 1)
    before, between = "", item_separator + line
    parts.append(("{" if is_object else "[") + line)
    for item in items:
        if is_object:
            key, item = item
            key = _json_write(key, 0, style) if type(key) is str else _other_key(encoder, key, style)
            if key is None:
                continue
            before += key + key_separator
        parts.append(before)
        _write_value(encoder, item, level + 1, style, parts, enclosing)
        before = between
    parts.append(("" if indent is None else "\n" + indent * level) + ("}" if is_object else "]"))


def _other_key(encoder, key, style):
    """Returns the JSON of a key, or None if it is to be left out."""
    if key is None or isinstance(key, (str, int, float)):
        parts = []
        _write_value(encoder, key, 0, style, parts, [])
        return parts[0] if isinstance(key, str) else f'"{parts[0]}"'
    if encoder.skipkeys:
        return None
    raise TypeError(f"keys must be str, int, float, bool or None, not {type(key).__name__}")


def dumps(
    obj, *, skipkeys=False, ensure_ascii=True, check_circular=True, allow_nan=True, cls=None, indent=None,
    separators=None, default=None, sort_keys=False, **kw,
):  # fmt: skip
    """Returns the JSON of a value."""
    if cls is None and default is None and not kw:
        text = _json_write(obj, 0, _style(indent, separators, sort_keys, ensure_ascii, allow_nan))
        if type(text) is str:
            return text
    return (cls or JSONEncoder)(
        skipkeys=skipkeys, ensure_ascii=ensure_ascii, check_circular=check_circular, allow_nan=allow_nan, indent=indent,
        separators=separators, default=default, sort_keys=sort_keys, **kw,
    ).encode(obj)  # fmt: skip


def dump(obj, fp, **kw):
    """Writes the JSON of a value to a file. It takes the options of `dumps`."""
    options = dumps.__kwdefaults__ | kw
    for part in (options.pop("cls") or JSONEncoder)(**options).iterencode(obj):
        fp.write(part)


def _encoding_of(data):
    """Tells the encoding of a document by its byte order mark, or by where the zeros of its first characters are."""
    if data.startswith((b"\0\0\xfe\xff", b"\xff\xfe\0\0")):
        return "utf-32"
    if data.startswith((b"\xfe\xff", b"\xff\xfe")):
        return "utf-16"
    if len(data) == 2 or len(data) >= 4:
        if data[0] == 0:
            return "utf-32-be" if len(data) > 2 and data[1] == 0 else "utf-16-be"
        if data[1] == 0:
            return "utf-32-le" if data[2:4] == b"\0\0" else "utf-16-le"
    return "utf-8-sig"


def loads(s, *, cls=None, **kw):
    """Returns the value of a document, which is text or bytes. Its other options are those of JSONDecoder."""
    if isinstance(s, str):
        if s.startswith("\ufeff"):
            raise JSONDecodeError("Unexpected UTF-8 BOM (decode using utf-8-sig)", s, 0)
    elif isinstance(s, (bytes, bytearray)):
        s = s.decode(_encoding_of(s), "surrogatepass")
    else:
        raise TypeError(f"the JSON object must be str, bytes or bytearray, not {type(s).__name__}")
    if cls is None and not kw:
        return _json_read(s, None, True, False)
    options = {name: option for name, option in kw.items() if option is not None or name not in _HOOKS}
    return (cls or JSONDecoder)(**options).decode(s)


def load(fp, **kw):
    """Returns the value of the document in a file. It takes the options of `loads`."""
    return loads(fp.read(), **kw)
