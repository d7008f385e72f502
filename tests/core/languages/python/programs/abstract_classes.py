import abc
from collections import ChainMap, OrderedDict, UserList, UserString, deque
from collections import abc as containers
from collections.abc import Callable, Iterable, Mapping, MutableMapping, MutableSequence, MutableSet, Sequence, Sized


def attempt(action, *args, **kwargs):
    try:
        print(action(*args, **kwargs))
    except Exception as error:
        print(type(error).__name__, error)


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...

    @property
    @abc.abstractmethod
    def name(self): ...

    @classmethod
    @abc.abstractmethod
    def unit(cls): ...


class Nameless(Shape):
    def area(self):
        return 1


class Square(Nameless):
    name = "square"

    @classmethod
    def unit(cls):
        return cls()


for cls in (Shape, Nameless, Square):
    try:
        print(sorted(cls.__abstractmethods__), cls().unit().area())
    except TypeError as error:
        print(sorted(cls.__abstractmethods__), str(error)[:36])
Nameless.name = Nameless.unit = None
print(abc.update_abstractmethods(Nameless)().area())


class Stranger:
    pass


token = abc.get_cache_token()
print(issubclass(Stranger, Shape), Square.register(Stranger).__name__, isinstance(Stranger(), Shape))
print(token == abc.get_cache_token())
attempt(Square.register, Shape)
attempt(Shape.register, 1)
attempt(issubclass, 1, Shape)

names = sorted(set(containers.__all__) - {"Buffer", "ByteString"})


async def stream():
    yield 1


async def task():
    pass


running = task()
values = [1, None, "", b"", bytearray(), (), [], {}, set(), frozenset(), range(1), len, attempt, int, iter([]), zip()]
values += [{}.keys(), {}.items(), {}.values(), (x for x in ()), stream(), running, vars(Shape).keys(), reversed([])]
values += [
    deque(),
    OrderedDict(),
    OrderedDict().items(),
    OrderedDict().values(),
    ChainMap(),
    UserList(),
    UserString(""),
]
for position, value in enumerate(values):
    print(position, *[name for name in names if isinstance(value, getattr(containers, name))])
running.close()


class Row:
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return "ab"[index]


def shape_of(value):
    match value:
        case [first, second]:
            return first, second
        case {"key": found}:
            return found
    return None


print(isinstance(Row(), Sized), isinstance(Row(), Iterable), shape_of(Row()))
MutableSequence.register(Row)
print(isinstance(Row(), Sequence), isinstance(Row(), Iterable), isinstance(Row(), Mapping), shape_of(Row()))
print(shape_of(deque([1, 2])), shape_of(ChainMap({"key": 3})), shape_of("ab"))


class Backed:
    def __init__(self, data):
        self.data = data

    def __getitem__(self, key):
        return self.data[key]

    def __setitem__(self, key, value):
        self.data[key] = value

    def __delitem__(self, key):
        del self.data[key]

    def __len__(self):
        return len(self.data)

    def __repr__(self):
        return f"<{self.data}>"


class Table(Backed, MutableMapping):
    def __iter__(self):
        return iter(self.data)


table = Table({"a": 1})
table.update([("b", 2)], c=3)
print(table.get("z"), table.setdefault("d", 4), table.pop("a"), table.pop("a", 0), table.popitem(), "c" in table)
print(
    table.keys(), list(table.items()), 4 in table.values(), table.keys() & {"c"}, table == {"c": 3, "d": 4}, {**table}
)
attempt(table.pop, "z")
table.clear()
attempt(table.popitem)


class Line(Backed, MutableSequence):
    def insert(self, index, value):
        self.data.insert(index, value)


line = Line([1])
line += [2, 3, 2]
line.extend(line)
line.reverse()
line.remove(3)
print(line.pop(), line, line.index(2, 1), line.count(2), list(reversed(line)), 7 in line)
attempt(line.index, 1, 0, 2)


class Bag(MutableSet):
    def __init__(self, members=()):
        self.members = list(dict.fromkeys(members))

    def __contains__(self, member):
        return member in self.members

    def __iter__(self):
        return iter(self.members)

    def __len__(self):
        return len(self.members)

    def add(self, member):
        self.members = list(dict.fromkeys([*self.members, member]))

    def discard(self, member):
        self.members = [other for other in self.members if other != member]


bag = Bag([3, 1, 2])
print(*map(list, [bag & [2, 3], bag | {9}, bag - [1], {1, 7} - bag, bag ^ [2, 5]]))
print(bag == {1, 2, 3}, bag < {1, 2, 3}, bag >= {1}, bag.isdisjoint([8]))
bag ^= [1, 8]
bag &= [8, 3, 0]
print(bag.pop(), list(bag))
attempt(bag.remove, 0)
print(
    Sequence[int],
    Mapping[str, list[int]],
    Callable[[int, str], bool],
    Callable[..., int],
    Callable[[], int],
    deque[int],
)
print(Callable[[int], str].__args__, Sequence, deque, OrderedDict)
