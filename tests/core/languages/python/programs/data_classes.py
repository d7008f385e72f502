import abc
import copy
from collections import defaultdict, namedtuple
from dataclasses import (
    KW_ONLY,
    MISSING,
    InitVar,
    asdict,
    astuple,
    dataclass,
    field,
    fields,
    is_dataclass,
    make_dataclass,
    replace,
)
from typing import ClassVar, Generic, TypeVar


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


@dataclass(order=True)
class Item:
    name: str
    price: float = 1.0
    tags: list[str] = field(default_factory=list, compare=False, metadata={"unit": "word"})
    secret: int = field(default=0, repr=False)
    count: ClassVar[int] = 0
    other: "ClassVar[int]" = 1


a = Item("a")
print(a, a == Item("a", tags=["x"]), a < Item("a", 2), a == ("a", 1.0), a.tags is Item("a").tags, Item.__doc__)
print([(each.name, each.default is MISSING, dict(each.metadata)) for each in fields(a)], Item.__match_args__)
print(replace(a, price=3), is_dataclass(a), is_dataclass(Item), is_dataclass(3), Item.price, hasattr(Item, "tags"))
attempt(Item)
attempt(Item, "a", size=2)
attempt(hash, a)
attempt(lambda: a < 1)
a.tags.append(a)
print(a)
match Item("b", 2):
    case Item(name, 2):
        print(name)


@dataclass(frozen=True, slots=True)
class Point:
    x: int
    y: int = 0
    z: int = field(default=9, init=False)


p = Point(1)
print(p, {p: 1}[Point(1, 0)], hash(p) == hash((1, 0, 9)), Point.__slots__, hasattr(p, "__dict__"), copy.deepcopy(p))
attempt(setattr, p, "x", 2)
attempt(delattr, p, "x")
try:
    replace(p, z=1)
except (TypeError, ValueError) as error:
    print(error)


@dataclass
class Scaled(Item):
    scale: InitVar[int] = 2
    _: KW_ONLY
    note: str
    total: float = field(init=False)

    def __post_init__(self, scale):
        self.total = self.price * scale


print(Scaled("s", 2, [], 0, 5, note="n"), [each.name for each in fields(Scaled)], Scaled.__match_args__)
attempt(Scaled, "s")

T = TypeVar("T")
Pair = namedtuple("Pair", "left right")


@dataclass(unsafe_hash=True, kw_only=True)
class Holder(Generic[T]):
    self: T


nested = Holder(self={"k": [p, Pair(p, {1})], "d": defaultdict(list, a=[p]).copy()["a"]})
print(asdict(nested), astuple(nested), asdict(p, dict_factory=list), hash(Holder(self=1)) == hash((1,)))
print(Holder[int])
attempt(asdict, Point)
attempt(fields, 3)
print(make_dataclass("Made", ["a", ("b", int), ("c", int, field(default=3))], namespace={"k": 1})(1, 2))
attempt(make_dataclass, "Bad", ["a", "a"])
attempt(make_dataclass, "Bad", ["class"])
attempt(make_dataclass, "Bad", [("a", list, [])])
refused(make_dataclass, "Bad", [("a", int, 1), "b"])
attempt(make_dataclass, "Bad", [], bases=(Point,))
attempt(make_dataclass, "Bad", [], order=True, eq=False)
attempt(make_dataclass, "Bad", [], namespace={"a": field()})
attempt(make_dataclass, "Bad", [], namespace={"__lt__": None}, order=True)
attempt(field, default=1, default_factory=list)


class Ordered(abc.ABC):
    @abc.abstractmethod
    def __lt__(self, other): ...


@dataclass(order=True)
class Rank(Ordered):
    value: int


@dataclass
class Failure(Exception):
    code: int


print(max(Rank(1), Rank(2)), repr(Failure(3)), Failure(3).args)
