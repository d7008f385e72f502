"""The library's compiled plain cases, at the edges where they hand over."""

import bisect
import decimal
import heapq
import io
import itertools as it
import random
from collections import deque, namedtuple
from decimal import Decimal
from functools import lru_cache

rng = random.Random(1)


def attempt(function, *args):
    try:
        return function(*args)
    except (ArithmeticError, IndexError, TypeError, ValueError, RuntimeError) as error:
        return type(error).__name__


class Tagged:
    __slots__ = ()


class Queue(Tagged, deque):
    __slots__ = ("owner",)


class Endless(deque):
    def __len__(self):
        return 1


for queue in deque(), deque(maxlen=0), deque(maxlen=True), deque(maxlen=5), Queue():
    seen = []
    for step in range(600):
        name = rng.choice(["append", "appendleft", "append", "pop"] if step < 200 else ["popleft", "append", "pop"])
        seen.append(attempt(getattr(queue, name), *[step] * name.startswith("append")))
        seen.append((bool(queue), len(queue), attempt(lambda q, i: q[i], queue, rng.choice([0, -1, 3, -4, True]))))
    print(seen[::37], sum(len(repr(item)) for item in seen), list(queue), queue.maxlen)
print(bool(Endless()), attempt(deque.append, [], 1), attempt(deque.pop, Tagged()), attempt(lambda: deque([1])["a"]))


class Point(namedtuple("Point", "x y")):
    def __getitem__(self, index):
        return "overridden"

    def __iter__(self):
        return iter("ab")


for point in [Point(1, 2)] * 3 + [tuple.__new__(Point, [1])]:
    first, second = point
    print(point.x, attempt(lambda p: p.y, point), first, second)


class Rank(int):
    def __lt__(self, other):
        return int(self) % 7 < int(other) % 7


for make in int, float, lambda n: (n % 3, str(n)), lambda n: (n % 3, Rank(n)), lambda n: Rank(n) if n % 5 == 0 else n:
    heap = [make(rng.randrange(40)) for _ in range(9)]
    heapq.heapify(heap)
    for _ in range(20):
        heapq.heappush(heap, make(rng.randrange(40)))
    print(heap, heapq.heapreplace(heap, make(8)), [heapq.heappop(heap) for _ in range(29)], heap)

for ordered in [1, 2, 2, 5], (1.0, 2, 2.5), range(4), [Rank(8), 2, Rank(3)], [], "ab":
    for bounds in (), (1,), (9,), (-1,), (0, 2), (0, -1), (0, 9), (True, None), (None,):
        print(*[attempt(search, ordered, 2, *bounds) for search in (bisect.bisect_left, bisect.bisect)], end=" ")
    print(bisect.bisect(ordered, hi=0, x=1), bisect.bisect_left(ordered, "2", key=str))


class Plain:
    pass


plain, truths = Plain(), []
for name, method in ("__doc__", ""), ("__len__", lambda self: 0), ("__bool__", lambda self: True):
    truths.append(bool(plain))
    setattr(Plain, name, method)
    truths.append(not plain)
print(truths)


@lru_cache(3)
def describe(*args):
    return repr(args)


print([describe(*rng.choice([(), (1,), (1.0,), ("a",), (1, 2), ((1, 2),), (2**70,), (Rank(1),)])) for _ in range(60)])
print(describe.cache_info(), attempt(describe, []))

for size in range(5):
    for r in range(5):
        for tool in it.permutations, it.combinations, it.combinations_with_replacement:
            print(*map("".join, tool("abcd"[:size], r)))
        print(len(list(it.product(range(size), "ab", repeat=r))), list(it.product(range(size), repeat=r))[-3:])
for bounds in it.product([None, 0, 2, 9, 300], [None, 0, 3, 8, 700], [None, 2, 300]):
    for source in iter([*range(7)]), iter(range(650)), (n for n in range(7)), it.chain([1, 2], (), (3, 4), "abc"):
        picked = list(it.islice(source, *bounds))
        print(len(picked), picked[-2:], next(source, None), end=" ")
    print()
nested = iter(range(30))
for _ in range(9):
    nested = it.islice(nested, 1, None)
print(list(enumerate(nested))[:2], len(set(it.permutations("aabb"))), dict(it.product("ab", "cd")))
table, items = {"k": 1}, [1]
links = it.chain(items, table, table.items(), {5}, b"a", range(2))
print(next(links), items.append(2), table.update(later=2), list(links), items.append(3), list(links))
for item in reversed(items):
    print(item, items.clear())
left = iter([1, 2, 3])
for pair in zip(left, "a", strict=False):
    print(pair)
print(list(left))

file = io.StringIO()
print(file.write("ab"), file.write(""), file.write("c\n"), file.seek(1), file.write("X"), file.seek(6), file.write("y"))
print(file.write("z"), repr(file.getvalue()), file.tell(), attempt(file.write, b""))
file.close()
print(attempt(file.write, "a"))
file = io.StringIO()
file.note = file.write("a")
print(file.write("b"), file.getvalue())

for text in "0", "-0.00", "0E-6", "0E-7", "1E-6", "-12E-8", "12E-7", "-1.50", "1E+1", "1" * 30 + ".5", "NaN", "-.5":
    print(Decimal(text), end=" ")
for digits, exponent in it.product(["0", "7", "10", "-123456", "9" * 20, "-" + "9" * 36, "1" * 37], range(-45, 2, 2)):
    print(Decimal(f"{digits}E{exponent}"), Decimal(f"{digits}E{exponent + 1}"), end=" ")
for rounding in None, decimal.ROUND_HALF_UP, decimal.ROUND_DOWN, decimal.ROUND_CEILING, "sideways":
    for text in "2.675", "-2.665", "2.670", "0.000", "-0.001", "9.995", "3", "1E+26", "1E-30", "9" * 26 + ".999":
        with decimal.localcontext() as context:
            context.clear_flags()
            result = attempt(Decimal(text).quantize, Decimal("0.01"), rounding)
            print(result, context.flags[decimal.Inexact], context.flags[decimal.Rounded], end=" ")
    print()
decimal.getcontext().traps[decimal.Inexact] = True
print(Decimal("1.50").quantize(exp=Decimal("0.1")), attempt(Decimal("1.55").quantize, Decimal("0.1")))
