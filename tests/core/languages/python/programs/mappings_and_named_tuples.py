import collections
from collections import ChainMap, Counter, OrderedDict, UserDict, UserList, UserString, defaultdict, namedtuple


def attempt(action, *args, **kwargs):
    try:
        print(action(*args, **kwargs))
    except Exception as error:
        print(type(error).__name__, error)


groups = defaultdict(list, a=[0])
for word in ["be", "an", "by"]:
    groups[word[0]].append(word)
print(groups, groups.get("z"), "z" in groups, groups.copy(), groups | {"c": 1}, {"c": 1} | groups)
attempt(lambda: defaultdict()[1, 2])
attempt(defaultdict, 1)
groups.default_factory = None
attempt(lambda: groups["z"])

letters = Counter("abracadabra")
other = Counter(a=1, b=5, z=-2)
print(letters, letters["q"], len(letters), letters.most_common(2), letters.total(), "".join(letters.elements()))
print(letters + other, letters - other, letters & other, letters | other, +other, -other, Counter())
print(Counter(a=1) == Counter(a=1, b=0), Counter(a=1) < letters, letters >= other, Counter(a=1) == {"a": 1})
letters.subtract("aaq")
letters.update({"c": 2}, d=1)
letters.update(ChainMap({"e": 7}))
del letters["absent"]
print(letters, Counter({"a": "x", "b": 1}))
letters -= other
letters |= Counter(k=2)
letters &= Counter(k=1, e=9)
letters += other
print(letters)
attempt(Counter.fromkeys, "a")
attempt(Counter, [[]])
attempt(Counter, 5)

order = OrderedDict.fromkeys("abcd", 0)
order.move_to_end("a")
order.move_to_end("d", last=False)
print(order.keys(), order.values(), order.items(), list(reversed(order)), OrderedDict())
print(order.popitem(), order.popitem(last=False), order.pop("z", 1), order.setdefault("e"), dict(order))
print(OrderedDict(a=1, b=2) == OrderedDict(b=2, a=1), OrderedDict(a=1, b=2) == {"b": 2, "a": 1}, order != order.copy())
print(order.keys() & {"b"}, {"b": 1}.keys() <= order.keys(), type({"z": 1} | order).__name__)
attempt(order.move_to_end, "z")
attempt(OrderedDict().popitem)


class Recent(OrderedDict):
    def __setitem__(self, key, value):
        super().__setitem__(key, value)
        self.move_to_end(key)


print(list(Recent([("a", 1), ("b", 2), ("a", 3)]).items()))

scopes = ChainMap({"a": 1}, {"a": 2, "b": 3})
inner = scopes.new_child(c=4)
inner["b"] = 5
print(inner, inner.parents, dict(inner), len(inner), scopes | {"d": 0}, {"d": 0} | scopes, scopes.get("z"))
attempt(scopes.pop, "b")
attempt(ChainMap().popitem)

Point = namedtuple("Point", "x, y z", defaults=[0])
point = Point(1, y=2)
print(point, point.y, point._asdict(), point._replace(x=5), Point._make("abc"), Point._fields, Point._field_defaults)
print(Point, Point.__doc__, Point.x.__doc__, point == (1, 2, 0), hash(point) == hash((1, 2, 0)), point[:2])
print(namedtuple("Odd", ["a", "def", "a", "_b"], rename=True)(1, 2, 3, 4), namedtuple("Unit", "")())
match point:
    case Point(x, y, z=0):
        print(x, y)
attempt(Point, 1)
attempt(Point._make, [1])
attempt(setattr, point, "x", 1)
attempt(getattr, point, "w")
for fields in ["a a", "_a", "class", "1", "a=print(1)"]:
    attempt(namedtuple, "Bad", fields)
attempt(namedtuple, "Bad", "a", defaults=[1, 2])


class ByName(Point):
    def __getitem__(self, name):
        return getattr(self, name)


print(ByName(1, 2)["y"], ByName(1, 2))


class Shouting(UserDict):
    def __setitem__(self, key, value):
        self.data[key.upper()] = value

    def __missing__(self, key):
        return key


shouting = Shouting({"a": 1}, b=2)
print(shouting, shouting["q"], shouting.copy(), shouting | {"c": 3}, collections.UserDict.fromkeys("ab"))
numbers = UserList([3, 1]) + (2,)  # noqa: RUF005
numbers.sort(reverse=True)
print(numbers, type(numbers[1:]).__name__, numbers * 2, numbers == [3, 2, 1], [0] + numbers, numbers.pop())  # noqa: RUF005
text = UserString("a b")
print(repr(text.upper() + 1), text.split(), text.find(UserString("b")), text[::-1], {text: 1}["a b"], text < "b")

# Removal from the front, and of the same keys over and over, takes paths of its own in a dict.
recent, digest = OrderedDict.fromkeys(range(300)), 0
for step in range(3000):
    key = step % 2 if step % 500 < 400 else step * 7 % 450
    recent[key] = recent.pop(key, step)
    if step % 9 == 0 or step > 2700:
        digest += recent.popitem(last=step % 4 == 0)[0]
    digest = (digest * 31 + next(iter(recent), 0) + len(recent.copy())) % 1000003
print(digest, list(recent.items()))
