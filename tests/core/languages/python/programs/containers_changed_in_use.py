"""Containers that are fed from themselves, and special methods that are replaced by others or by None."""

from collections import deque
from itertools import chain, islice

row = [1, 2]
row.extend(islice(row, 5))
row += islice(zip(row, row, strict=False), 8)
print(row)

table = {0: 1, 1: 2, 2: 3}
table.update(zip([1, 2], table.values(), strict=False))
print(table)
members = {1}
for change in (
    lambda: table.update(zip("abc", table, strict=False)),
    lambda: members.update(chain([2], iter(members))),
):
    try:
        change()
    except RuntimeError as error:
        print(error)

queue = deque([1])
for item in reversed(queue):
    queue.append(item)
print(queue)


class Odd(int):
    __lt__ = int.__add__


print(Odd(0) < 0, "true" if Odd(0) < 0 else "false", "true" if Odd(0) < 1 else "false")


class Closed(list):
    __contains__ = __bool__ = __eq__ = __add__ = None


for use in (lambda: 1 in Closed([1]), lambda: not Closed(), lambda: Closed() == [], lambda: Closed() + Closed()):
    try:
        print(use())
    except TypeError:
        print("refused")
