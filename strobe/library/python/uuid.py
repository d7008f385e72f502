"""Universally unique identifiers, as in RFC 4122."""

__all__ = [
    "NAMESPACE_DNS",
    "NAMESPACE_OID",
    "NAMESPACE_URL",
    "NAMESPACE_X500",
    "RESERVED_FUTURE",
    "RESERVED_MICROSOFT",
    "RESERVED_NCS",
    "RFC_4122",
    "UUID",
    "uuid1",
    "uuid3",
    "uuid4",
    "uuid5",
]

RESERVED_NCS = "reserved for NCS compatibility"
RFC_4122 = "specified in RFC 4122"
RESERVED_MICROSOFT = "reserved for Microsoft compatibility"
RESERVED_FUTURE = "reserved for future definition"

_FIELD_BITS = (32, 16, 16, 8, 8, 48)


def _swapped(data):
    """Changes the order of the bytes in each of the first three fields."""
    return data[3::-1] + data[5:3:-1] + data[7:5:-1] + data[8:]


def _from_hex(text):
    digits = text.replace("urn:", "").replace("uuid:", "").strip("{}").replace("-", "")
    if len(digits) != 32:
        raise ValueError("badly formed hexadecimal UUID string")
    return int(digits, 16)


def _from_bytes(data, name):
    if len(data) != 16:
        raise ValueError(f"{name} is not a 16-char string")
    return int.from_bytes(data if name == "bytes" else _swapped(data))


def _from_fields(fields):
    if len(fields) != 6:
        raise ValueError("fields is not a 6-tuple")
    number = 0
    for index, bits in enumerate(_FIELD_BITS):
        if not 0 <= fields[index] < 1 << bits:
            raise ValueError(f"field {index + 1} out of range (need a{'n' if bits == 8 else ''} {bits}-bit value)")
        number = number << bits | fields[index]
    return number


class UUID:
    """An immutable identifier of 128 bits."""

    __slots__ = ("_int",)

    def __init__(self, hex=None, bytes=None, bytes_le=None, fields=None, int=None, version=None):
        if [hex, bytes, bytes_le, fields, int].count(None) != 4:
            raise TypeError("one of the hex, bytes, bytes_le, fields, or int arguments must be given")
        if hex is not None:
            int = _from_hex(hex)
        elif bytes is not None:
            int = _from_bytes(bytes, "bytes")
        elif bytes_le is not None:
            int = _from_bytes(bytes_le, "bytes_le")
        elif fields is not None:
            int = _from_fields(fields)
        if not 0 <= int < 1 << 128:
            raise ValueError("int is out of range (need a 128-bit value)")
        if version is not None:
            if not 1 <= version <= 5:
                raise ValueError("illegal version number")
            int = int & ~(0xF000_C000 << 48) | version << 76 | 1 << 63
        object.__setattr__(self, "_int", int)

    def __setattr__(self, name, value):
        raise TypeError("UUID objects are immutable")

    def __eq__(self, other):
        return self._int == other._int if isinstance(other, UUID) else NotImplemented

    def __lt__(self, other):
        return self._int < other._int if isinstance(other, UUID) else NotImplemented

    def __le__(self, other):
        return self._int <= other._int if isinstance(other, UUID) else NotImplemented

    def __gt__(self, other):
        return self._int > other._int if isinstance(other, UUID) else NotImplemented

    def __ge__(self, other):
        return self._int >= other._int if isinstance(other, UUID) else NotImplemented

    def __hash__(self):
        return hash(self._int)

    def __int__(self):
        return self._int

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self

    def __repr__(self):
        return f"{type(self).__name__}('{self}')"

    def __str__(self):
        digits = self.hex
        return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"

    int = property(lambda self: self._int)
    hex = property(lambda self: f"{self._int:032x}")
    urn = property(lambda self: f"urn:uuid:{self}")
    bytes = property(lambda self: self._int.to_bytes(16))
    bytes_le = property(lambda self: _swapped(self.bytes))
    time_low = property(lambda self: self._int >> 96)
    time_mid = property(lambda self: self._int >> 80 & 0xFFFF)
    time_hi_version = property(lambda self: self._int >> 64 & 0xFFFF)
    clock_seq_hi_variant = property(lambda self: self._int >> 56 & 0xFF)
    clock_seq_low = property(lambda self: self._int >> 48 & 0xFF)
    clock_seq = property(lambda self: self._int >> 48 & 0x3FFF)
    node = property(lambda self: self._int & 0xFFFF_FFFF_FFFF)
    time = property(lambda self: (self.time_hi_version & 0xFFF) << 48 | self.time_mid << 32 | self.time_low)
    version = property(lambda self: self._int >> 76 & 15 if self.variant == RFC_4122 else None)

    @property
    def fields(self):
        return (
            self.time_low,
            self.time_mid,
            self.time_hi_version,
            self.clock_seq_hi_variant,
            self.clock_seq_low,
            self.node,
        )

    @property
    def variant(self):
        bits = self._int >> 61 & 7
        return (
            RESERVED_NCS if bits < 4 else RFC_4122 if bits < 6 else RESERVED_MICROSOFT if bits == 6 else RESERVED_FUTURE
        )


NAMESPACE_DNS = UUID(int=0x6BA7B810_9DAD_11D1_80B4_00C04FD430C8)
NAMESPACE_URL = UUID(int=0x6BA7B811_9DAD_11D1_80B4_00C04FD430C8)
NAMESPACE_OID = UUID(int=0x6BA7B812_9DAD_11D1_80B4_00C04FD430C8)
NAMESPACE_X500 = UUID(int=0x6BA7B814_9DAD_11D1_80B4_00C04FD430C8)


def uuid1(node=None, clock_seq=None):
    """Makes an identifier from the clock. The node is random, and never the host's address."""
    ticks = int(_clock() * 10_000_000) + 0x01B21DD213814000  # since the Gregorian calendar began
    node = int.from_bytes(_random_entropy(6)) | 1 << 40 if node is None else node
    sequence = int.from_bytes(_random_entropy(2)) if clock_seq is None else clock_seq
    fields = ticks & 0xFFFF_FFFF, ticks >> 32 & 0xFFFF, ticks >> 48 & 0xFFF, sequence >> 8 & 0x3F, sequence & 0xFF, node
    return UUID(fields=fields, version=1)


def _from_name(algorithm, namespace, name, version):
    import hashlib

    data = namespace.bytes + (name.encode() if isinstance(name, str) else name)
    return UUID(bytes=hashlib.new(algorithm, data).digest()[:16], version=version)


def uuid3(namespace, name):
    """Makes an identifier from the MD5 hash of a name."""
    return _from_name("md5", namespace, name, 3)


def uuid4():
    """Makes a random identifier, from the operating system's entropy."""
    return UUID(bytes=_random_entropy(16), version=4)


def uuid5(namespace, name):
    """Makes an identifier from the SHA-1 hash of a name."""
    return _from_name("sha1", namespace, name, 5)
