"""Lists and tuples: every method, slices, subclasses and errors."""


def show(*sources):
    for source in sources:
        try:
            print(source, "->", repr(eval(source)))
        except Exception as error:
            print(source, "raises", type(error).__name__, error)


class Index:
    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value


class Like:
    def __init__(self, value):
        self.value = value

    def __eq__(self, other):
        return self.value == other

    def __repr__(self):
        return f"Like({self.value})"


class Stack(list):
    def __init__(self, items, name=None):
        super().__init__(items)
        self.name = name


class Pair(tuple):
    def __new__(cls, first, second):
        return super().__new__(cls, (first, second))


def changed(items, statement):
    exec(statement, {"x": items, "Index": Index, "Like": Like})
    return items


show(
    "[1, 2, 3][Index(-1)], (1, 2, 3)[Index(1) :], [1, 2][True]",
    "[1][1]",
    "(1,)[-2]",
    "[1][str()]",
    "(1,)[float()]",
    "[1][10**30]",
    "[1][::0]",
    "[1]['a':]",
    "[1, 2, 3][-(10**30) : 10**30 : 10**30]",
    "[1] + [2], (1,) + Pair(2, 3), Stack([1]) + [2]",
    "[1, 2] * 3, 2 * (1,), [1] * -1, [] * 10**9, [1] * Index(2)",
    "[1] * 10**30",
    "list('ab'), list(b'ab'), list({1: 2}), list(range(3, 0, -1)), tuple(x for x in 'ab'), list(), tuple()",
    "list(1)",
    "[*1]",
    "[*'ab', *range(2), *(x for x in (1,))], (*[1], 2)",
    "[1, 2, 1].index(1, 1), [1, 2, 1].index(1, -1, 9), (1, 2).index(Like(2)), [1, 1.0, True, Like(1)].count(1)",
    "(1, 2).index(3)",
    "[1, 2].index(1, None)",
    "2 in [1, Like(2)], 3 in [1, Like(2)], (1, [2]) in [(1, [2.0])]",
    "[1, 2] < [1, 3], [1] < [1, 0], (2,) >= (1, 9), [{}, 1] < [{}, 2], [Like(1)] == [1], [Like(1), 2] != [1, 2]",
    "[1] == (1,), Pair(1, 2) == (1, 2), [Pair(1, 2)] < [(1, 3)], [float('nan')] == [float('nan')]",
    "[1] < ['a']",
    "[1] < (1,)",
    "Stack('ab', name='s'), Pair(1, 2), Stack('ab')[:1], [Like(1)], (Like(1),), (Like(1), 2)",
    "[].pop()",
    "[1].pop(1)",
    "[1].remove(2)",
    "hash([])",
    "hash((1, []))",
)
for statement in (
    "x.append(x)",
    "x.append((x,))",
    "x.extend(x)",
    "x += (n for n in (7, 8))",
    "x *= 2",
    "x *= 0",
    "x.insert(-1, 9); x.insert(99, 8); x.insert(-99, 7); x.insert(Index(1), 6)",
    "x.append(x.pop(0)); x.append(x.pop(-2)); x.pop()",
    "x.remove(2); x.remove(Like(4))",
    "x.reverse()",
    "x.clear()",
    "x.__init__('ab')",
    "x[1:3] = x",
    "x[::-1] = x",
    "x[3:1] = iter('ab')",
    "x[Index(1):] = (n for n in 'ab')",
    "x[::2] = [1]",
    "x[5] = 0",
    "del x[Index(0)]",
    "del x[-9]",
):
    show(f"changed([0, 1, 2, 3, 4], {statement!r})")

bounds = (None, -7, -2, 0, 1, 4, 7)
for step in (None, 1, 2, 3, -1, -2):
    for start in bounds:
        results = []
        for stop in bounds:
            rest, replaced = list(range(6)), list(range(6))
            del rest[start:stop:step]
            replaced[start:stop:step] = "x" * (2 if step is None else 6 - len(rest))
            results.append((tuple(range(6))[start:stop:step], rest, replaced))
        print(results)

queue = [[n] for n in range(300)]
for n in range(2000):
    queue.append([n])
    queue.insert(n % 7, [-n])
    queue.pop(0)
    del queue[n % 11]
print(queue[::25])
