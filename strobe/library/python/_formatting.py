"""The parts of `str.format` and `%` that call guest code."""

__all__ = ["convert_field", "fill_fields", "finish_interpolation", "follow_path", "parse_template", "split_field_name"]


def parse_template(template):
    """Yields the literal text, name, spec and conversion of each field."""
    at, end = 0, str.__len__(template)
    while at < end:
        literal, name, spec, conversion, at = _next_field(template, at)
        yield literal, name, spec, conversion


def _key_of(name):
    if not name.isdecimal():
        return name
    if len(name.lstrip("0")) > 19 or int(name) >> 63:
        raise ValueError("Too many decimal digits in format string")
    return int(name)


def _end_of_name(name, at):
    while at < len(name) and name[at] not in ".[":
        at += 1
    return at


def split_field_name(name):
    """Returns the number or keyword that a field's name starts with, and the path that follows it."""
    end = _end_of_name(name, 0)
    return _key_of(name[:end]), name[end:]


def follow_path(value, path):
    """Takes the attributes and items of a path such as `.a[0]`."""
    at = 0
    while at < len(path):
        if path[at] not in ".[":
            raise ValueError("Only '.' or '[' may follow ']' in format field specifier")
        is_attribute = path[at] == "."
        end = _end_of_name(path, at + 1) if is_attribute else path.find("]", at)
        if end < 0:
            raise ValueError("Missing ']' in format string")
        name = path[at + 1 : end]
        if not name:
            raise ValueError("Empty attribute in format string")
        value, at = (getattr(value, name), end) if is_attribute else (value[_key_of(name)], end + 1)
    return value


def convert_field(value, conversion):
    if conversion is None:
        return value
    if conversion not in ("r", "s", "a"):
        shown = conversion if " " < conversion < "\x7f" else f"\\x{ord(conversion):x}"
        raise ValueError(f"Unknown conversion specifier {shown}")
    return repr(value) if conversion == "r" else str(value) if conversion == "s" else ascii(value)


def _argument(key, args, keywords, automatic):
    """Returns what a key stands for, and the new count of fields with no name, which is -1 after one with a number."""
    if key == "":
        if automatic < 0:
            raise ValueError("cannot switch from manual field specification to automatic field numbering")
        key, automatic = automatic, automatic + 1
    elif type(key) is str:
        return keywords[key], automatic
    elif automatic > 0:
        raise ValueError("cannot switch from automatic field numbering to manual field specification")
    else:
        automatic = -1
    if args is None:
        raise ValueError("Format string contains positional fields")
    if key >= len(args):
        raise IndexError(f"Replacement index {key} out of range for positional args tuple")
    return args[key], automatic


def _fill(template, args, keywords, automatic, depth):
    if depth == 2:
        raise ValueError("Max string recursion exceeded")
    parts = []
    for literal, name, spec, conversion in parse_template(template):
        parts.append(literal)
        if name is None:
            continue
        key, path = split_field_name(name)
        value, automatic = _argument(key, args, keywords, automatic)
        value = convert_field(follow_path(value, path), conversion)
        if "{" in spec:
            spec, automatic = _fill(spec, args, keywords, automatic, depth + 1)
        parts.append(format(value, spec))
    return "".join(parts), automatic


def fill_fields(template, args, keywords):
    """`args` is None for `format_map`."""
    return _fill(template, args, keywords, 0, 0)[0]


def _has(value, method):
    return _lookup(type(value), method) is not None


def _as_integer(value, style):
    if style in "diu" and _has(value, "__int__"):
        return int(value)
    if _has(value, "__index__"):
        return int(_index(value))
    wanted = "a real number" if style in "diu" else "an integer"
    raise TypeError(f"%{style} format: {wanted} is required, not {type(value).__name__}")


def _as_float(value, in_text):
    if _has(value, "__float__") or _has(value, "__index__"):
        return float(value)
    complaint = "must be real number" if in_text else "float argument required"
    raise TypeError(f"{complaint}, not {type(value).__name__}")


def _as_text(value, style):
    if style != "c":
        return str.__str__(convert_field(value, style)) if style in "rsa" else value
    if isinstance(value, str) and len(value) == 1:
        return str.__str__(value)
    if not _has(value, "__index__"):
        raise TypeError("%c requires int or char")
    code = _index(value)
    if not 0 <= code < 0x110000:
        raise OverflowError("%c arg not in range(0x110000)")
    return chr(code)


def _as_byte(value):
    if isinstance(value, (bytes, bytearray)) and len(value) == 1:
        return _bytes_of(value)
    if not _has(value, "__index__"):
        raise TypeError("%c requires an integer in range(256) or a single byte")
    code = _index(value)
    if not 0 <= code < 256:
        raise OverflowError("%c arg not in range(256)")
    return bytes([code])


def _as_bytes(value, style):
    if style not in "bs":
        return ascii(value).encode() if style in "ra" else _as_byte(value) if style == "c" else value
    if not isinstance(value, bytearray) and not _has(value, "__bytes__"):
        name = type(value).__name__
        raise TypeError(f"%b requires a bytes-like object, or an object that implements __bytes__, not '{name}'")
    return _bytes_of(value if isinstance(value, bytes) else bytes(value))


def finish_interpolation(template, values, stop):
    """Makes a plain value for each directive at which the compiled `%` stops, and resumes it."""
    parts, in_text = [], type(template) is str
    while type(stop) is tuple:
        output, start, taken, key, style, value = stop
        parts.append(output)
        if key is not None:
            value = values[key]
        if style in "diuoxX":
            value = _as_integer(value, "d" if style == "i" and not in_text else style)
        elif style in "eEfFgG":
            value = _as_float(value, in_text)
        else:
            value = _as_text(value, style) if in_text else _as_bytes(value, style)
        stop = _resume_interpolation(template, values, start, taken, value)
    parts.append(stop)
    return template[:0].join(parts)
