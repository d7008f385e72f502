"""Ints, bools and floats, at the edges of their representations."""

# ruff: noqa: SIM300, UP018


def show(*cases):
    for case in cases:
        try:
            print(repr(case()))
        except Exception as error:
            print(type(error).__name__, error)


def refused(*cases):
    """For errors whose wording differs between versions."""
    for case in cases:
        try:
            print(repr(case()))
        except Exception as error:
            print(type(error).__name__)


class Index:
    def __index__(self):
        return 7


class Count(int):
    pass


class Length(float):
    pass


show(
    lambda: int(" -0x_fF ", 0),
    lambda: int("1_000"),
    lambda: int("1__0"),
    lambda: int("010", 0),
    lambda: int("00", 0),
    lambda: int("z", 36),
    lambda: int("0b1", 16),
    lambda: int("١٢"),
    lambda: int(b" 12"),
    lambda: int(bytearray(b"7")),
    lambda: int(""),
    lambda: int("1", 37),
    lambda: int(1, 10),
    lambda: int([]),
    lambda: int(Index()),
    lambda: int(),
    lambda: int("11", base=2),
    lambda: int("9" * 60),
    lambda: int(-1e30),
    lambda: int(1e300),
    lambda: int(float("nan")),
    lambda: int(float("inf")),
    lambda: float(" 1_0.5e-1 "),
    lambda: float("-Infinity"),
    lambda: float("1e"),
    lambda: float("."),
    lambda: float("1_.0"),
    lambda: float(b"1.5"),
    lambda: float("1e400"),
    lambda: float("0." + "3" * 40),
    lambda: float(None),
    lambda: float(Index()),
    lambda: float(10**400),
    lambda: float(2**64 + 2**11 + 1),
    lambda: float(),
    lambda: [1e16, 1e15, 1e-4, 1e-5, 0.1 + 0.2, 5e-324, 1.7976931348623157e308, -0.0, 123456.789, 2.0**-30, 1 / 3],
    lambda: [
        round(2.675, 2),
        round(0.5),
        round(1.5),
        round(-0.4, 0),
        round(1250.0, -2),
        round(1e300, 5),
        round(0.125, 2),
    ],
    lambda: [round(25, -1), round(35, -1), round(-15, -1), round(5, -400), round(True), round(1.23456789, Index())],
    lambda: round("1"),
    lambda: round(1.0, 1.0),
    lambda: [
        (-2) ** 63,
        2**-1,
        0**0,
        (-8) ** 0.5,
        pow(2, 10**30, 1000),
        pow(3, -1, 7),
        pow(2, 5, -7),
        pow(7, 2**70, 2**89 - 1),
    ],
    lambda: pow(2, -1, 4),
    lambda: pow(2, 2, 0),
    lambda: pow(2.0, 2, 3),
    lambda: 0**-1,
    lambda: [divmod(-7, 2), divmod(7.5, -2), divmod(2**100, -3), -0.0 % 5, 0 / -5, 10**400 / 10**399],
    lambda: 10**400 / 1,
    lambda: 1 / 0,
    lambda: 1 // 0,
    lambda: 1 << -1,
    lambda: divmod("a", 1),
    lambda: abs("a"),
    lambda: 1.0 & 1,
    lambda: [True & False, True | 2, True ^ True, -True, True + True, abs(True), True.real, True.__and__(True)],
    lambda: [
        bin(-5),
        oct(2**70),
        hex(-(2**64)),
        hex(Index()),
        (2**200).bit_length(),
        (-(2**128)).bit_length(),
        (-255).bit_count(),
    ],
    lambda: hex(1.0),
    lambda: [
        (258).to_bytes(2, "little"),
        (-128).to_bytes(signed=True),
        int.from_bytes(b"\xff" * 20, signed=True),
        int.from_bytes([1, 0]),
    ],
    lambda: (256).to_bytes(),
    lambda: (-1).to_bytes(),
    lambda: (1).to_bytes(1, "middle"),
    lambda: int.from_bytes(3),
    lambda: [
        (0.1).hex(),
        (5e-324).hex(),
        float.fromhex("-0x1.8p1"),
        float.fromhex("a"),
        (0.75).as_integer_ratio(),
        (2.0).is_integer(),
    ],
    lambda: float.fromhex("0x1p9999"),
    lambda: float.fromhex("0xg"),
    lambda: [
        hash(-1),
        hash(2**61 - 1),
        hash(-(2**61)),
        hash(0.5),
        hash(-1e300),
        hash(float("inf")),
        hash(2.0**80) == hash(2**80),
    ],
    lambda: [2**53 + 1 > 2.0**53, 10**400 < float("inf"), 1 == float("nan"), (1).__add__(1.0), (1.0).__radd__(1)],
    lambda: [
        Count("5") + 1,
        type(Count(5) * 1).__name__,
        Length(2) / Count(4),
        Count.from_bytes(b"a"),
        round(Length(2.5)),
        float(Count(3)),
    ],
    lambda: [
        complex("1+2j"),
        complex(" (-j) "),
        complex("1e+2-1e-2J"),
        complex(1j, 1j),
        complex(),
        -0j,
        complex(Index()),
    ],
    lambda: complex("1 + 2j"),
    lambda: complex("1", 2),
    lambda: complex([]),
    lambda: [
        (1 + 2j) * (3 - 1j),
        1 / (1 + 2j),
        (1 + 1j) ** 2,
        2**1j,
        1j**-3,
        abs(3 + 4j),
        2 - 1j,
        hash(1.5 - 2j),
        1 + 0j == 1,
    ],
    lambda: 1j < 2j,
    lambda: 1j / 0,
    lambda: [format(1.5 + 2j, ".2f"), format(2j, ">8"), format(1000 + 0j, ",e"), format(1 - 1j, "+.3")],
)
refused(
    lambda: 1.0 / 0,
    lambda: 1.0 % 0,
    lambda: 1 % 0,
    lambda: divmod(1.0, 0),
    lambda: 2.0**9999,
    lambda: 0j**-1,
)

edges = [sign * (2**bits + step) for bits in (0, 31, 61, 63, 64, 119, 120, 127) for step in (-1, 0) for sign in (1, -1)]
print([base**exponent for base in (0, -1, 2, -3, 10, 2**31, 1 - 2**61) for exponent in (0, 1, 2, 4, 38, 79, 126, 127)])
for a in edges:
    results = [(a + b, a - b, a * b, a & b, a | b, a ^ b, a < b, b and divmod(a, b), b and a / b) for b in edges]
    print(a, ~a, a << 7, a >> 62, float(a), hash(a), hash(tuple(results)))
