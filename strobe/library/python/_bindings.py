"""Describes a program's globals for a model. None of the program's own code runs, and no value is read in full."""

import strobe

_MOST_ITEMS, _MOST_CHARACTERS, _DEEPEST = 8, 80, 3
_BRACKETS = {list: "[]", tuple: "()", set: "{}", dict: "{}"}
# The library's classes whose `repr` is short, and calls nothing.
_PLAIN = ("date", "datetime", "time", "timedelta", "UUID", "Decimal")


def describe(name, with_value):
    """Gives the name, a line for it, and its value if that may be a function of the host, which knows its signature."""
    value = _global(name)
    kind = type(value)
    if kind is _FunctionType and not _is_shared(value):
        line = _definition(name, value)
    elif kind is type(strobe):
        line = f"import {name}" if value.__name__ == name else f"import {value.__name__} as {name}"
    elif issubclass(kind, type):
        line = f"class {name}" + _summary(_lookup(value, "__doc__"))
    else:
        line = f"{name} = {_brief(value, 0)}" if with_value else name
    return [name, line, value if kind is type(len) else False]


def _definition(name, function):
    try:
        text = strobe.source(function)
    except ValueError:
        return name
    if text.startswith("lambda"):
        return f"{name} = {_up_to_colon(text)}: ..."
    keyword, _, rest = _up_to_colon(text).partition("(")
    return f"{'async ' * keyword.startswith('async')}def {name}({rest}" + _summary(function.__doc__)


def _up_to_colon(text):
    """Gives a function's header on one line, without its comments."""
    kept, depth, ending, is_escaped = [], 0, None, False
    for character in text[:2000]:
        if ending is None and character == ":" and not depth:
            break
        if ending != "\n" and (ending is not None or character != "#"):
            kept.append(character)
        if ending is not None:
            ending = None if character == ending and not is_escaped else ending
            is_escaped = character == "\\" and not is_escaped
        elif character in "'\"#":
            ending = "\n" if character == "#" else character
        else:
            depth += (character in "([{") - (character in ")]}")
    return " ".join("".join(kept).split()).replace("( ", "(").replace(", )", ")")


def _summary(doc):
    words = doc[:2000].strip().partition("\n\n")[0].split() if type(doc) is str else ()
    return f"  # {' '.join(words)}" if words else ""


def _brief(value, depth):
    kind = type(value)
    if kind is str or kind is bytes:
        return repr(value[:_MOST_CHARACTERS]) + "..." * (len(value) > _MOST_CHARACTERS)
    if kind is int:
        return repr(value) if value.bit_length() < 256 else "..."
    name = _class_qualified_name(kind)[:_MOST_CHARACTERS]
    if not _is_shared(kind):
        return f"<{name}>"
    if value is None or kind in (bool, float, complex):
        return repr(value)
    if name in _PLAIN and type(getattr(value, "tzinfo", None)) is type(None):
        return repr(value)[:_MOST_CHARACTERS]
    if kind not in _BRACKETS:
        return f"<{name}>"
    if not value:
        return repr(value)
    parts = []
    for item in value.items() if kind is dict else value:
        if len(parts) == _MOST_ITEMS or depth == _DEEPEST:
            parts.append("...")
            break
        parts.append(": ".join([_brief(each, depth + 1) for each in (item if kind is dict else (item,))]))
    opening, closing = _BRACKETS[kind]
    return opening + ", ".join(parts) + "," * (kind is tuple and len(value) == 1) + closing
