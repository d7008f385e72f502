import copy
from collections import Counter, OrderedDict, UserList, defaultdict, namedtuple
from functools import partial


def attempt(action, *args, **kwargs):
    try:
        print(action(*args, **kwargs))
    except Exception as error:
        print(type(error).__name__, error)


inner = [1]
for value in [1, "a", None, len, attempt, int, range(2), (1, (2,)), (inner,), frozenset([1]), [inner], {1: inner}, {1}]:
    print(
        copy.copy(value) is value,
        type(value) is frozenset or copy.deepcopy(value) is value,
        copy.deepcopy(value) == value,
    )
cycle = ([], inner, inner)
cycle[0].append(cycle)
twin = copy.deepcopy(cycle)
print(twin[0][0] is twin, twin[1] is twin[2], twin[1] is inner, copy.deepcopy([inner], {id(inner): 5}))


class Plain:
    def __init__(self, part):
        print("made")
        self.part = part

    def method(self):
        return self.part


class Slotted:
    __slots__ = ("__hidden", "part", "unset")

    def __init__(self, part):
        self.part = self.__hidden = part


class Mixed(Slotted):
    pass


class Stateful(Plain):
    def __getstate__(self):
        return [self.part]

    def __setstate__(self, state):
        (self.part,) = state


class Reduced(Plain):
    def __reduce__(self):
        return Reduced, (self.part,)


class Demanding(Plain):
    def __new__(cls, part):
        return super().__new__(cls)

    def __getnewargs__(self):
        return (self.part,)


class Custom(Plain):
    def __copy__(self):
        return Plain(0)

    def __deepcopy__(self, memo):
        return Plain(copy.deepcopy(self.part, memo))


for cls in [Plain, Slotted, Mixed, Stateful, Reduced, Demanding, Custom]:
    value = cls(inner)
    shallow, deep = copy.copy(value), copy.deepcopy(value)
    print(type(deep).__name__, shallow.part is inner, deep.part is inner, deep.part, hasattr(deep, "_Slotted__hidden"))
print(copy.deepcopy(Plain(inner).method)() is inner, copy.copy(Plain(inner).method)() is inner)

for base, content in [
    (list, [inner]), (dict, {1: inner}), (tuple, [inner]), (set, [1]), (frozenset, [1]), (int, 5), (float, -0.0),
    (complex, 1j), (str, "a"), (bytes, b"a"), (bytearray, b"a"), (ValueError, "a"),
]:  # fmt: skip
    value = type("Derived", (base,), {})(content)
    value.extra = inner
    for made in (copy.copy(value), copy.deepcopy(value)):
        print(type(made) is type(value), repr(made), made.extra is inner)

Pair = namedtuple("Pair", "a b")
for value in [Pair(inner, 2), defaultdict(list, a=inner), OrderedDict(a=inner), Counter("aab"), UserList([inner])]:
    print([(type(made).__name__, made == value, made is value) for made in (copy.copy(value), copy.deepcopy(value))])
print(copy.deepcopy(partial(max, inner))(), copy.deepcopy(slice(inner)), type(copy.copy(object())))
attempt(copy.copy, (x for x in ()))
attempt(copy.deepcopy, [copy])
attempt(copy.deepcopy, {}.keys())
