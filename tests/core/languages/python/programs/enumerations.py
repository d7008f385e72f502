# ruff: noqa: PIE794, RUF012, UP042
import copy
import re
from dataclasses import dataclass
from enum import CONFORM, CONTINUOUS, Enum, Flag, IntEnum, IntFlag, StrEnum, auto, member, nonmember, unique, verify


def attempt(function, *args, **kwargs):
    try:
        print(repr(function(*args, **kwargs)))
    except Exception as error:
        print(type(error).__name__, error)


def refused(function, *args, **kwargs):
    """Prints only the class of the error, where its wording depends on the version."""
    try:
        function(*args, **kwargs)
    except Exception as error:
        print(type(error).__name__)
    else:
        print("accepted")


class Color(Enum):
    RED = auto()
    GREEN = 5
    BLUE = auto()
    CRIMSON = 1
    limit = nonmember(3)

    def describe(self):
        return f"{self.name}={self.value}"

    @classmethod
    def _missing_(cls, value):
        return cls.__members__.get(value.upper()) if isinstance(value, str) else None


print(Color, list(Color), list(reversed(Color)), len(Color), list(Color.__members__), Color.limit)
print(Color.RED, f"{Color.BLUE:>12}|{Color.BLUE!r}", Color(5), Color["CRIMSON"], Color("blue").describe())
print(Color.RED is Color.CRIMSON, Color.RED == 1, Color.RED in Color, {Color.RED: 1}[Color(1)], type(Color.RED))
print(copy.deepcopy([Color.RED])[0] is Color.RED, isinstance(Color.RED, Enum), bool(Color.RED))
attempt(Color, 9)
attempt(lambda: Color["PINK"])
attempt(lambda: Color.RED < Color.BLUE)
attempt(setattr, Color, "RED", 2)
attempt(setattr, Color.RED, "value", 2)
attempt(unique, Color)
attempt(verify(CONTINUOUS), Color)
refused(lambda: Color.PINK)
match Color(6):
    case Color.RED:
        print("red")
    case Color.BLUE:
        print("blue")


def extended():
    class More(Color):
        PINK = 7


def repeated():
    class Twice(Enum):
        A = 1
        A = 2


attempt(extended)
attempt(repeated)


class Level(IntEnum):
    LOW = 1
    HIGH = 2


class Mode(StrEnum):
    READ = auto()
    WRITE = "w"


class Status(str, Enum):
    OPEN = "open"


print(Level.LOW, repr(Level.LOW), Level.LOW + 1, sorted([Level.HIGH, Level.LOW]), f"{Level.HIGH:03}", "abc"[Level.LOW])
print(Mode.READ, repr(Mode.WRITE), Mode.READ.upper(), Mode("w") == "w", {"read": 1}[Mode.READ], type(Mode.READ.value))
print(Status.OPEN, repr(Status.OPEN), Status.OPEN == "open", Status("open").value, "-".join([Status.OPEN, Mode.READ]))


class Planet(Enum):
    EARTH = (5.9, 6.3)
    MARS = (0.6, 3.3)

    def __init__(self, mass, radius):
        self.mass, self.radius = mass, radius

    @property
    def heavy(self):
        return self.mass > 1


class Coin(int, Enum):
    def __new__(cls, cents, label):
        made = int.__new__(cls, cents)
        made._value_, made.label = cents, label
        return made

    DIME = 10, "dime"


class Odd(Enum):
    name = [1]
    value = {"a": 2}
    call = member(len)


@dataclass
class Size:
    legs: int


class Animal(Size, Enum):
    DOG = 4


class Lower(Enum):
    def _generate_next_value_(name, start, count, last_values):
        return name.lower()

    UP = auto()


print(Planet.MARS.radius, Planet((5.9, 6.3)).heavy, Coin(10).label, repr(Coin.DIME), Coin.DIME * 2, Lower.UP.value)
print(Odd.name.name, Odd.value.value, Odd([1]), len(Odd), Animal.DOG.legs)
print(
    list(Enum("A", "x y")),
    list(Enum("B", {"p": "q"})),
    list(IntEnum("C", ["m", "n"], start=5)),
    list(Flag("D", "a,b,c")),
)


class Access(Flag):
    NONE = 0
    R = auto()
    W = auto()
    X = auto()
    RW = R | W


class Bits(IntFlag):
    A = 1
    B = 4


class Masked(Flag, boundary=CONFORM):
    A = 1


both = Access.R | Access.X
print(Access, list(Access), repr(both), both, list(both), len(both), both is Access(5), Access.R | Access.W)
print(repr(~both), repr(both & Access.W), Access.R in both, Access.RW in both, bool(both ^ both), both.name)
print(repr(Bits.A | 8), repr(2 | Bits.B), repr(Bits(0)), repr(Bits(8)), Bits.A | Bits.B, Bits.A + 1, repr(Masked(3)))
print(repr(~Bits.A), repr(Access(-1)))
attempt(Access, 8)
attempt(lambda: Access.R | 1)
print(re.I | re.M == re.M | re.I, re.M in re.I | re.M, isinstance(re.I | re.S, IntFlag), int((re.I | re.M) & ~re.M))


def auto_with_a_value():
    from enum import Enum, auto

    class Level(Enum):
        LOW = auto(5)
        HIGH = auto()

    print(list(Level), auto(5), auto())


auto_with_a_value()
