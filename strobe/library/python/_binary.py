"""The rare methods of bytes and bytearray, and the ways to make them that need guest code."""

__all__ = ["assigned", "convert", "from_hexadecimal", "from_items", "required", "separated", "table"]

_SPACES = " \t\n\r\v\f"
_DIGITS = "0123456789abcdefABCDEF"


def required(data, complaint="a bytes-like object is required, not '{}'"):
    """Returns the plain bytes of an argument that must be bytes or a bytearray."""
    if not isinstance(data, (bytes, bytearray)):
        raise TypeError(complaint.format(type(data).__name__))
    return _bytes_of(data)


def from_items(items, complaint, noun):
    """Returns the bytes of an iterable of numbers. `complaint` is for what is not iterable."""
    if _lookup(type(items), "__iter__") is None and _lookup(type(items), "__getitem__") is None:
        raise TypeError(complaint.format(type(items).__name__))
    numbers = []
    for item in items:
        number = _index(item)
        if not 0 <= number < 256:
            raise ValueError(f"{noun} must be in range(0, 256)")
        numbers.append(int(number))
    return _bytes_of(numbers)


def assigned(items):
    if isinstance(items, (str, int, float)):
        raise TypeError("can assign only bytes, buffers, or iterables of ints in range(0, 256)")
    return from_items(items, "cannot convert '{}' object to bytearray", "byte")


def convert(source, encoding, errors, name):
    """Returns the bytes that the arguments of `bytes` or `bytearray`, whichever `name` is, stand for."""
    if source is not _absent and isinstance(source, str) and encoding is not _absent:
        return str.encode(source, encoding, "strict" if errors is _absent else errors)
    if source is not _absent and isinstance(source, str) and errors is not _absent:
        raise TypeError("string argument without an encoding")
    if encoding is not _absent or errors is not _absent:
        raise TypeError(f"{'errors' if encoding is _absent else 'encoding'} without a string argument")
    method = _lookup(type(source), "__bytes__") if name == "bytes" else None
    if method is not None:
        data = _call_special(method, source)
        if not isinstance(data, bytes):
            raise TypeError(f"__bytes__ returned non-bytes (type {type(data).__name__})")
        return data
    if isinstance(source, str):
        raise TypeError("string argument without an encoding")
    if _lookup(type(source), "__index__") is None:
        return from_items(source, "cannot convert '{}' object to " + name, "bytes" if name == "bytes" else "byte")
    count = _index(source)
    if count < 0:
        raise ValueError("negative count")
    return b"\0" * count


def separated(digits, separator, size):
    """Puts the separator between groups of `size` bytes, counted from the right if it is positive."""
    if len(separator) != 1:
        raise ValueError("sep must be length 1.")
    if not isinstance(separator, (str, bytes)):
        raise TypeError("sep must be str or bytes.")
    if not separator.isascii():
        raise ValueError("sep must be ASCII.")
    if not size:
        return digits
    step = 2 * abs(size)
    first = -(-len(digits) % step) if size > 0 else 0
    return chr(ord(separator)).join([digits[max(at, 0) : at + step] for at in range(first, len(digits), step)])


def from_hexadecimal(text):
    if not isinstance(text, str):
        raise TypeError(f"fromhex() argument must be str, not {type(text).__name__}")
    numbers, at = [], 0
    while at < len(text):
        if text[at] in _SPACES:
            at += 1
            continue
        for place in at, at + 1:
            if place == len(text) or text[place] not in _DIGITS:
                raise ValueError(f"non-hexadecimal number found in fromhex() arg at position {place}")
        numbers.append(int(text[at : at + 2], 16))
        at += 2
    return _bytes_of(numbers)


def table(old, new):
    old, new = required(old), required(new)
    if len(old) != len(new):
        raise ValueError("maketrans arguments must have same length")
    numbers = list(range(256))
    for index in range(len(old)):
        numbers[old[index]] = new[index]
    return _bytes_of(numbers)
