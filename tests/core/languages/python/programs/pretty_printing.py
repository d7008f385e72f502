import pprint
from collections import ChainMap, Counter, OrderedDict, UserDict, UserList, defaultdict, deque, namedtuple
from dataclasses import dataclass, field


@dataclass
class Order:
    customer: str
    lines: list
    secret: int = field(default=0, repr=False)


@dataclass
class Terse:
    lines: list

    def __repr__(self):
        return "a terse order, which is too long for a narrow line"


numbers = list(range(995, 1007))
record = {"name": "a rather long name, with  spaces\nand a second line", "ids": numbers, 3: (numbers[:5],), None: {}}
values = [record, record["name"], set(numbers), frozenset(numbers), bytes(range(60, 81)), bytearray(b"abcd" * 9)]
values += [OrderedDict(z=numbers, a=1), defaultdict(list, z=numbers[:7], a=[]), Counter("mississippi river")]
values += [deque(numbers), deque(numbers, 9), ChainMap({"a": numbers[:7]}, {}), UserDict(a=numbers), UserList(numbers)]
values += [namedtuple("Pair", "a b")(numbers, 1), Order("someone", numbers[:8]), Terse([]), [[1, 2], numbers, [3], 4]]
for options in [{}, {"width": 30}, {"width": 34, "compact": True, "indent": 3}, {"width": 20, "depth": 1}]:
    for value in values:
        pprint.pprint(value, **options)
pprint.pp({"b": 10**7, "a": True}, underscore_numbers=True)
numbers.append(numbers)
print(pprint.isrecursive(numbers), pprint.isreadable(numbers), pprint.isreadable({1: (2,)}), pprint.isreadable([len]))
print(pprint.saferepr(numbers).replace(str(id(numbers)), "N"))
for options in [{"indent": -1}, {"depth": 0}, {"width": 0}]:
    try:
        pprint.pformat(1, **options)
    except ValueError as error:
        print(error)
