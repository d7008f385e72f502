"""The rare methods of str."""

__all__ = ["expand_tabs", "table_from_dict", "table_from_texts", "translate"]


def expand_tabs(text, size):
    """Serves bytes and bytearray too."""
    if not isinstance(text, str):
        expanded = expand_tabs(bytes.decode(_bytes_of(text), "latin-1"), size).encode("latin-1")
        return bytearray(expanded) if isinstance(text, bytearray) else expanded
    *pieces, last = str.split(text, "\t")
    parts, column = [], 0
    for piece in pieces:
        line_start = max(piece.rfind("\n"), piece.rfind("\r")) + 1
        column = len(piece) - line_start + (0 if line_start else column)
        spaces = size - column % size if size > 0 else 0
        parts.append(piece + " " * spaces)
        column += spaces
    return "".join(parts) + last


def translate(text, table):
    parts = []
    for character in text:
        try:
            change = table[ord(character)]
        except LookupError:
            change = character
        if isinstance(change, int):
            if not 0 <= change < 0x110000:
                raise ValueError("character mapping must be in range(0x110000)")
            parts.append(chr(change))
        elif isinstance(change, str):
            parts.append(change)
        elif change is not None:
            raise TypeError("character mapping must return integer, None or str")
    return "".join(parts)


def table_from_dict(changes):
    if type(changes) is not dict:
        raise TypeError("if you give only one argument to maketrans it must be a dict")
    table = {}
    for key, change in changes.items():
        if not isinstance(key, (str, int)):
            raise TypeError("keys in translate table must be strings or integers")
        if isinstance(key, str) and len(key) != 1:
            raise ValueError("string keys in translate table must be of length 1")
        table[ord(key) if isinstance(key, str) else key] = change
    return table


def table_from_texts(old, new, unwanted):
    for number, text in (2, new), (3, unwanted):
        if not isinstance(text, str):
            raise TypeError(f"maketrans() argument {number} must be str, not {type(text).__name__}")
    if not isinstance(old, str):
        raise TypeError("first maketrans argument must be a string if there is a second argument")
    if len(old) != len(new):
        raise ValueError("the first two maketrans arguments must have equal length")
    table = {ord(old[index]): ord(new[index]) for index in range(len(old))}
    for character in unwanted:
        table[ord(character)] = None
    return table
