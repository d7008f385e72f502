# ruff: noqa: F821, RUF041, UP006, UP007, UP045
import collections
import collections.abc
import copy
import re
import typing as t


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


T, K, V = t.TypeVar("T"), t.TypeVar("K", bound=int), t.TypeVar("V", int, str, covariant=True)
P, Ts = t.ParamSpec("P"), t.TypeVarTuple("Ts")
print(T, K.__bound__, V, V.__constraints__, P, P.args, Ts, T.__name__)
for hint in [
    list[int], dict[str, list[T]], tuple[int, ...], tuple[()], type[int], set[None], frozenset["X"], int | None,
    None | str | list[int], collections.deque[int], collections.abc.Callable[[int], str], t.List[int], t.List["Node"],
    t.Dict[str, t.Any], t.Tuple[int, ...], t.Tuple[()], t.Optional[int], t.Union[int, str, None], t.List[T] | None,
    t.Union[int, t.Union[str, int]], t.Callable[[int, T], None], t.Callable[..., int], t.Callable[P, T],
    t.Callable[[], int], t.Literal[1, True, "a", t.Literal[1, None]], t.Annotated[t.Annotated[T, 1], "x"],
    t.ClassVar[int], t.Final[str], t.Type[T], t.Iterable[T], t.Generator[int, None, None], t.DefaultDict[K, V],
    t.Callable[t.Concatenate[int, P], T], t.Pattern[str], t.ChainMap[K, V],
]:  # fmt: skip
    print(hint, t.get_args(hint), hint.__parameters__, hint == hint, hash(hint) == hash(hint))
print(t.get_origin(t.List[int]), t.get_origin(list[int]), t.get_origin(t.Optional[int]), t.get_origin(int))
print(t.get_origin(t.Pattern[str]) is re.Pattern, t.get_origin(int | str) is type(int | None), t.Any, t.NoReturn)
print(dict[T, list[K]][int, bool], t.Dict[T, K][str, int], t.Optional[T][int], (list[T] | None)[int])
print(t.Callable[P, T][[int, str], bool], t.Tuple[int, *Ts][str, bytes] == t.Tuple[int, str, bytes])
print(t.Union[int, str] == t.Union[str, int] == (int | str), t.Union[int], int | int, list[int] == list[str])
print(t.Literal[0] == t.Literal[False], t.Literal[1, 2] == t.Literal[2, 1], list[int]("ab"), dict[str, int](a=1))
print(isinstance(1, int | str), isinstance(None, int | None), issubclass(bool, str | int), isinstance(1.0, int | str))
print(isinstance([], t.List), isinstance({}, t.Mapping), isinstance(len, t.Callable), isinstance(1, t.Optional[int]))
attempt(lambda: isinstance([], list[int]))
attempt(lambda: isinstance([], t.List[int]))
attempt(lambda: isinstance(1, t.Any))
attempt(lambda: int | 3)
attempt(lambda: int[str])
attempt(lambda: t.List[int, str])
attempt(lambda: t.Union[()])
attempt(lambda: t.Optional[int, str])
attempt(lambda: t.List[int][str])
attempt(t.List)
attempt(t.TypeVar, "X", int)
attempt(t.assert_never, 3)


class Box(t.Generic[T]):
    def __init__(self, item):
        self.item = item


class Pairs(Box[K], t.Dict[K, V], t.Generic[V, K]):
    pass


class Names(list[str]):
    pass


print(Box[int], Box[int](3).item, Box[str]("a").__orig_class__, Pairs.__parameters__, Pairs[int, bool], Names("ab"))
print([cls.__name__ for cls in Pairs.__mro__], Names.__bases__, Names.__orig_bases__)
refused(lambda: Box[int, str])
attempt(lambda: t.Generic[int])


@t.runtime_checkable
class Closer(t.Protocol):
    def close(self): ...


@t.runtime_checkable
class Named(t.Protocol):
    name: str


class Static(t.Protocol[T]):
    def get(self) -> T: ...


class File:
    def __init__(self, name):
        self.name = name

    def close(self):
        pass


class Explicit(Closer, File):
    pass


print(isinstance(File("a"), Closer), isinstance(3, Closer), issubclass(File, Closer), isinstance(File("a"), Named))
print(Explicit("b").name, isinstance(File("a"), Explicit), Static[int], isinstance(1.5, t.SupportsInt))
attempt(Closer)
attempt(isinstance, 1, Static)
refused(issubclass, File, Named)


class Point(t.NamedTuple):
    """A place."""

    x: int
    y: "float" = 0.0

    def total(self):
        return self.x + self.y


print(Point(1), Point(1, 2).total(), Point._fields, Point._field_defaults, Point.__doc__, t.get_type_hints(Point))
print(t.NamedTuple("Pair", [("a", int), ("b", str)])(1, "x"), Point(1)._replace(y=2) == (1, 2))


class Movie(t.TypedDict):
    title: str
    year: t.NotRequired[int]


class Rated(Movie, total=False):
    stars: int
    critic: t.Required[str]


print(Rated(title="a"), sorted(Rated.__required_keys__), sorted(Rated.__optional_keys__), t.get_type_hints(Rated))
print(t.is_typeddict(Movie), t.is_typeddict(dict), t.TypedDict("D", {"a-b": int}).__annotations__, Rated.__total__)
attempt(isinstance, {}, Movie)

UserId = t.NewType("UserId", int)
print(UserId(3), UserId, UserId.__supertype__, UserId | None, t.cast(int, "a"), t.TYPE_CHECKING)


@t.overload
def find(key: int) -> int: ...


refused(find, 1)


def find(key: "t.List[Box]", extra: t.Annotated[int, "x"], more: list["Box"] | None = None) -> None:
    pass


def lost(key: "Nowhere"):
    pass


print(t.get_type_hints(find), t.get_type_hints(find, include_extras=True)["extra"])
attempt(t.get_type_hints, lost)
print(t.get_type_hints(lost, {"Nowhere": int}), t.final(Box).__final__)
print(copy.deepcopy([list[int], t.List[int], int | None, T]), type(list[int]).__name__, type(int | str).__name__)
print(hasattr(int, "__class_getitem__"))
