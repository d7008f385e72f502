"""Sets: every method, and the order that integers and tuples of them take."""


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
        return self.value

    def __eq__(self, other):
        return self.value == getattr(other, "value", other)

    def __repr__(self):
        return f"Key({self.value})"


class Bag(set):
    pass


class Frozen(frozenset):
    pass


def changed(members, statement):
    exec(statement, {"x": members, "Key": Key})
    return members


show(
    "set(), frozenset(), Bag(), Bag([1]), Frozen([1]), frozenset([1]), {1, 1.0, True, Key(1)}",
    "{100, 8, 16, 24, 0, 32, 7}, {*range(3), *[64]}, {n * 8 for n in range(9)}",
    "{1} | frozenset([2]), frozenset([1]) | {2}, Bag([1, 2]) & {2}, {1, 2} - Frozen([1]), {1, 2} ^ {2, 3}",
    "{1, 2} | {Key(2), Key(3)}, {1, 2} & {Key(2)}, {1, 2} - {Key(2)}, {1, 2} ^ {Key(2), Key(3)}",
    "{1}.union(), {1}.union([2], (n for n in (3,))), {1, 2}.intersection([1, 2], [2]), {1, 2}.difference([1], [3])",
    "frozenset([1]).symmetric_difference([2, 2]), {1}.isdisjoint([2]), {1}.issubset([1]), {1}.issuperset([Key(1)])",
    "{1} < {1, 2}, {1} <= {1}, {1} > {1}, {1} >= {2}, {1} == frozenset([1]), {1} != {Key(1)}, {1} == [1]",
    "{1} in {frozenset([1])}, Key(1) in {1}, 1 in {Key(1)}, 2 in Bag([1])",
    "{1} | [2]",
    "{[]}",
    "{1}.intersection([{1}])",
    "set(1)",
    "set().pop()",
    "hash({1})",
)
for statement in (
    "x.add(Key(1)); x.add(Key(4)); x.discard(Key(2)); x.discard(9); x.remove(4)",
    "x.remove(9)",
    "x.remove({9})",
    "x.add(frozenset([9])); x.remove({9})",
    "x |= x; x &= x",
    "x -= x",
    "x ^= x",
    "x &= {Key(2), 9}",
    "x.update([4], [5]); x.difference_update([1], [4]); x.intersection_update(n for n in (2, 5))",
    "x.symmetric_difference_update([1, 9, 9])",
    "x.__init__([7])",
    "for key in x: x.add(key + 10)",
):
    show(f"changed({{1, 2, 3}}, {statement!r})")

state = 1


def draw(limit):
    global state
    state = (state * 1103515245 + 12345) % 2**31
    return (state >> 8) % limit


def draw_keys(shape):
    return [shape(draw(90)) for _ in range(draw(draw(40) + 1))]


for shape in (int, lambda n: n * 1024 - 9000, lambda n: (n % 9, n // 9), lambda n: n / 4):
    members = set()
    for _ in range(40):
        digest = []
        for _ in range(12):
            keys, choice = draw_keys(shape), draw(11)
            other = set(keys) if draw(2) else keys
            if choice < 4:
                members = (members.union, members.intersection, members.difference, members.union)[choice](other)
            elif choice < 7:
                (members.update, members.difference_update, members.symmetric_difference_update)[choice - 4](other)
            elif choice == 7:
                members.update(dict.fromkeys(keys))
            elif choice == 8:
                digest += [members.pop() for _ in range(len(members) // 3)]
            else:
                for key in keys:
                    members.discard(key) if key in members else members.add(key)
            digest.append(tuple(members))
        print(hash(tuple(digest)))
