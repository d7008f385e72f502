import copy
from collections import deque


def attempt(action, *args, **kwargs):
    try:
        print(action(*args, **kwargs))
    except Exception as error:
        print(type(error).__name__, error)


seed = 1


def draw(bound):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % bound


for maxlen in (None, 0, 1, 5, 60):
    queue, digest = deque(maxlen=maxlen), 0
    for step in range(1500):
        growing = step // 150 % 2 == 0
        name, *arguments = [
            ("append", step) if growing else ("pop",), ("appendleft", step) if growing else ("popleft",),
            ("append", step), ("popleft",), ("rotate", draw(21) - 10), ("insert", draw(41) - 20, step),
            ("__delitem__", draw(41) - 20), ("__getitem__", draw(41) - 20), ("__setitem__", draw(9) - 4, step),
        ][draw(9)]  # fmt: skip
        try:
            result = getattr(queue, name)(*arguments) or 0
        except IndexError as error:
            result = len(str(error))
        digest = (digest * 31 + result + sum(place * item for place, item in enumerate(queue))) % 1000003
    print(maxlen, len(queue), digest)

queue = deque("abc")
queue.extendleft("xy")
queue.extend(queue)
queue.remove("a")
queue.reverse()
print(queue, queue.count("x"), queue.index("x", 4), "q" in queue, list(reversed(queue)), bool(deque()))
print(deque(range(9), 3), deque([1, 2], 3) * 2, 2 * deque([1]), deque([1]) + deque([2]), deque([1], 2).copy())
print(deque([1]) == deque([1]), deque([1]) != deque([1]), deque([1]) == [1], deque([1]) < deque([1, 0]))
nested = deque([[1]], 4)
nested.append(nested)
duplicate = copy.deepcopy(nested)
print(duplicate, duplicate[1] is duplicate, duplicate[0] is nested[0], copy.copy(nested)[0] is nested[0])


def grow_while_iterating():
    for item in queue:
        queue.append(item)


attempt(grow_while_iterating)
attempt(deque().pop)
attempt(deque, [], -1)
attempt(deque, 5)
print(deque.__hash__)
attempt(lambda: queue[1:])
attempt(lambda: queue + [1])  # noqa: RUF005
attempt(queue.index, "q")


class Log(deque):
    def __init__(self):
        self._items = self._head = "mine"

    def append(self, item):
        super().append(item.upper())


log = Log()
log.append("a")
log.extend("b")
log.rotate()
print(log, log.maxlen)
