"""Dicts, their views and their keys."""


def show(*sources):
    for source in sources:
        try:
            print(source, "->", repr(eval(source)))
        except Exception as error:
            print(source, "raises", type(error).__name__, error)


class Key:
    def __init__(self, value):
        self.value = value

    def __hash__(self):
        return hash(self.value)

    def __eq__(self, other):
        return self.value == getattr(other, "value", other)

    def __repr__(self):
        return f"Key({self.value!r})"


class Hashing:
    def __init__(self, result):
        self.result = result

    def __hash__(self):
        return self.result


class Doubling(dict):
    def __missing__(self, key):
        return [key, key]


class Mapping:
    def keys(self):
        return "ab"

    def __getitem__(self, key):
        return key.upper()


def changed(table, statement):
    exec(statement, {"x": table, "Key": Key, "Mapping": Mapping})
    return table


def nested(depth):
    value = ()
    for _ in range(depth):
        value = (value,)
    return value


plain = object()
show(
    "{1: 'a', 1.0: 'b', True: 'c', Key(1): 'd', Key(2): 'e', 2: 'f'}",
    "{plain: 1, None: 2, int: 3, show: 4, len: 5, (plain, 1): 6}[plain, 1]",
    "{(1, Key(2)): 3}[1, 2], {frozenset([1, 2]): 3}[frozenset([2.0, 1])], {range(0): 1}[range(5, 2)]",
    "{nested(150): 1}[nested(150)], hash(nested(150)), hash((1, (2.5, Key(-1)))), hash(frozenset([(1, 2), 3]))",
    "hash(Hashing(-1)), hash(Hashing(True)), hash(Hashing(2**62)), hash(Hashing(2**70)), hash(())",
    "hash(Hashing('a'))",
    "{}[1, 2]",
    "{}[Key(1)]",
    "{[]: 1}",
    "[] in {}",
    "Doubling(a=1)['b'], Doubling()[Key(1)], Doubling().get(1), Doubling(a=1), Doubling.fromkeys('a')",
    "dict([(1, 2), 'ab', [3, 4]], c=5), dict(Mapping()), dict(zip('ab', 'cd')), dict((n, n) for n in (1,))",
    "dict([(1, 2, 3)])",
    "dict([(1, 2), 3])",
    "dict(1)",
    "dict({}, {})",
    "{**{1: 2}, **Mapping(), 1: 3}",
    "{**[(1, 2)]}",
    "{1: 2} | {3: 4, 1: 5}, {1: 2} | Doubling(a=1), dict.fromkeys(range(2), 0)",
    "{1: 2} == {1.0: 2}, {1: 2} != {1: 3}, {1: Key(2)} == {Key(1): 2}, {1: Key(2)} == {2: 2}, {} == []",
    "Key(1) != 1, 1 != Key(2), Key(1) != Key(1), plain != plain, {}.keys() != 1, 1 != {}.keys()",
    "{}.popitem()",
    "list(reversed({1: 2, 3: 4})), list(reversed({1: 2, 3: 4}.items())), list(reversed({}.values()))",
    "{1: 2}.keys(), {1: 2}.values(), {1: Key(2)}.items(), len({1: 2}.items()), {1: 2}.keys().mapping",
    "1 in {1: 2}.keys(), 2 in {1: 2}.values(), (1, 2) in {1: 2}.items(), 1 in {1: 2}.items()",
    "{1: 0, 2: 0}.keys() & [2, 3], [3] | {1: 0}.keys(), {1: 0, 2: 0}.keys() - {1}, [1, 2] - {1: 0}.keys()",
    "{1: 0}.keys() ^ {2}, {1: [], 2: 0}.items() ^ {1: []}.items(), {1: 0}.keys().isdisjoint([2])",
    "{1: 0}.keys() == {1}, {1} < {1: 0, 2: 0}.keys(), {1: []}.items() >= {1: []}.items(), {}.keys() != []",
    "hash({}.keys())",
)
for statement in (
    "x[Key(1)] = x",
    "x[3] = x.values()",
    "del x[Key(1)]; x[1] = 0",
    "del x[9]",
    "x[3] = x.pop(Key(2)), x.pop(9, None), x.get(Key(1)), x.get(Key(9), 0)",
    "x.pop(Key(9))",
    "x.setdefault(Key(1), 0); x.setdefault(Key(3), []).append(1); x.setdefault(4)",
    "x[0] = x.popitem()",
    "x.update(x); x.update(Mapping(), c=1); x.update([(Key(1), 0)]); x.update()",
    "x |= [(5, 6)]",
    "y = x.copy(); x.clear(); x[0] = y",
    "for key in x: x[key + 5] = 0",
    "for key in x: del x[key]",
    "for key in x: x[key] = key",
):
    show(f"changed({{1: 'a', 2: 'b'}}, {statement!r})")

table = {}
for n in range(3000):
    table[n * 37 % 101] = n
    table.pop(n * 53 % 101, None)
    if n % 17 == 0:
        table = dict(table)
print(table)

queue = dict.fromkeys(range(20))
for n in range(20, 200):
    queue.pop(n - 1 - n % 13, None)
    queue[n], queue[-n] = queue.pop(next(iter(queue))), n
print(list(queue), [queue.pop(next(iter(queue))) for _ in range(len(queue))], queue)
