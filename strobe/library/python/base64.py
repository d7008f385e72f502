"""The encodings of bytes in base 16, 32, 64 and 85."""

import _binary

__all__ = [
    "b16decode",
    "b16encode",
    "b32decode",
    "b32encode",
    "b32hexdecode",
    "b32hexencode",
    "b64decode",
    "b64encode",
    "b85decode",
    "b85encode",
    "decodebytes",
    "encodebytes",
    "standard_b64decode",
    "standard_b64encode",
    "urlsafe_b64decode",
    "urlsafe_b64encode",
]

_BASE_32 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
_BASE_32_HEX = b"0123456789ABCDEFGHIJKLMNOPQRSTUV"
_BASE_85 = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
_LINE_BYTES = 57


class Error(ValueError):
    """Stands for `binascii.Error`."""


def _encoded(data):
    """Returns the bytes of what is to be decoded, which may be ASCII text."""
    if not isinstance(data, str):
        return _binary.required(data, "argument should be a bytes-like object or ASCII string, not '{}'")
    if not data.isascii():
        raise ValueError("string argument should contain only ASCII characters")
    return data.encode()


def b64encode(s, altchars=None):
    encoded = _to_base64(_binary.required(s))
    return encoded if altchars is None else encoded.translate(bytes.maketrans(b"+/", altchars))


def b64decode(s, altchars=None, validate=False):
    data = _encoded(s)
    if altchars is not None:
        data = data.translate(bytes.maketrans(_encoded(altchars), b"+/"))
    decoded = _from_base64(data, 1 if validate else 0)
    if type(decoded) is tuple:
        raise Error(decoded[0])
    return decoded


def standard_b64encode(s):
    return b64encode(s)


def standard_b64decode(s):
    return b64decode(s)


def urlsafe_b64encode(s):
    return b64encode(s).replace(b"+", b"-").replace(b"/", b"_")


def urlsafe_b64decode(s):
    return b64decode(_encoded(s).replace(b"-", b"+").replace(b"_", b"/"))


def encodebytes(s):
    """Encodes in base 64, in lines of 76 characters."""
    data = _binary.required(s, "expected bytes-like object, not {}")
    return b"".join([_to_base64(data[at : at + _LINE_BYTES]) + b"\n" for at in range(0, len(data), _LINE_BYTES)])


def decodebytes(s):
    return b64decode(_binary.required(s, "expected bytes-like object, not {}"))


def _to_digits(data, group, places, alphabet):
    """Writes each `group` of bytes, the last padded with zeros, as a number of so many places."""
    digits, base = [], len(alphabet)
    weights = [base**place for place in range(places - 1, -1, -1)]
    for at in range(0, len(data), group):
        number = int.from_bytes(data[at : at + group].ljust(group, b"\0"), "big")
        digits += [alphabet[number // weight % base] for weight in weights]
    return bytes(digits)


def _from_digits(digits, alphabet):
    number = 0
    for digit in digits:
        number = number * len(alphabet) + alphabet.index(digit)
    return number


def _to_base32(s, alphabet):
    data = _binary.required(s)
    digits = _to_digits(data, 5, 8, alphabet)
    return digits[: (8 * len(data) + 4) // 5].ljust(len(digits), b"=")


def _from_base32(data, alphabet, casefold):
    digits = (data.upper() if casefold else data).rstrip(b"=")
    if len(data) % 8 == 0 and digits.translate(None, alphabet):
        raise Error("Non-base32 digit found")
    if len(data) % 8 or len(data) - len(digits) not in (0, 1, 3, 4, 6):
        raise Error("Incorrect padding")
    numbers = [_from_digits(digits[at : at + 8].ljust(8, alphabet[:1]), alphabet) for at in range(0, len(digits), 8)]
    return b"".join([number.to_bytes(5, "big") for number in numbers])[: 5 * len(digits) // 8]


def b32encode(s):
    return _to_base32(s, _BASE_32)


def b32decode(s, casefold=False, map01=None):
    data = _encoded(s)
    if map01 is not None:
        data = data.translate(bytes.maketrans(b"01", b"O" + _encoded(map01)))
    return _from_base32(data, _BASE_32, casefold)


def b32hexencode(s):
    return _to_base32(s, _BASE_32_HEX)


def b32hexdecode(s, casefold=False):
    return _from_base32(_encoded(s), _BASE_32_HEX, casefold)


def b16encode(s):
    return _hexadecimal(s).upper().encode()


def b16decode(s, casefold=False):
    digits = _encoded(s).upper() if casefold else _encoded(s)
    if digits.translate(None, b"0123456789ABCDEF"):
        raise Error("Non-base16 digit found")
    if len(digits) % 2:
        raise Error("Odd-length string")
    return bytes.fromhex(digits.decode())


def b85encode(b, pad=False):
    data = _binary.required(b)
    digits = _to_digits(data, 4, 5, _BASE_85)
    return digits if pad else digits[: len(digits) - -len(data) % 4]


def b85decode(b):
    digits, parts = _encoded(b), []
    strays = digits.translate(None, _BASE_85)
    if strays:
        raise ValueError(f"bad base85 character at position {digits.index(strays[0])}")
    for at in range(0, len(digits), 5):
        group = digits[at : at + 5]
        number = _from_digits(group.ljust(5, _BASE_85[-1:]), _BASE_85)
        if number >> 32:
            raise ValueError(f"base85 overflow in hunk starting at byte {at}")
        parts.append(number.to_bytes(4, "big")[: len(group) - 1])
    return b"".join(parts)
