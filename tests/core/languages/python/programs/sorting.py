"""Sorting and the reductions: stability, keys, mixed types and errors."""


def show(*sources):
    for source in sources:
        try:
            print(source, "->", repr(eval(source)))
        except Exception as error:
            print(source, "raises", type(error).__name__, error)


class Card:
    def __init__(self, rank, name):
        self.rank, self.name = rank, name

    def __lt__(self, other):
        return self.rank < other.rank

    def __repr__(self):
        return f"{self.rank}/{self.name}"


class Backward(tuple):
    def __lt__(self, other):
        return tuple(self) > tuple(other)


numbers = [n * 7919 % 211 - 100 for n in range(150)]
for values in (
    numbers,
    [n / 8 for n in numbers] + [0.0, -0.0, 0.0, float("inf"), -float("inf")],
    [n // 9 if n % 2 else float(n // 9) for n in numbers] + [True, False],
    [2**60 + n for n in numbers[:9]] + [2.0**60],
    [n * 10**25 for n in numbers[:20]],
    [f"a common start {n}" for n in numbers[:30]] + ["", "a", "a\0", "\xff", "\xffa", "\u0100", "\u0101", "\u0100z"],
    [(n % 5, str(n)) for n in numbers[:40]] + [(), (2,)],
    [[n % 3, n] for n in numbers[:20]],
    [Backward((n,)) for n in numbers[:20]],
    [Card(n % 10, n) for n in numbers],
    [b"b", b"", b"ab"],
):
    print(ascii([sorted(values), sorted(values, reverse=True)]))
print(sorted(numbers, key=lambda n: n % 4), sorted(numbers, key=lambda n: (n % 3, -n), reverse=1))


def sort_while_changing():
    values = [3, 1, 2]
    try:
        values.sort(key=lambda n: values.append(len(values)) or n)
    finally:
        print(values)


show(
    "sorted([1, 'a'])",
    "sorted([(1, None), (1, 2)])",
    "sorted([None]), sorted([]), sorted('bca'), sorted({2: 0, 1: 0}.items()), sorted(n for n in (2, 1))",
    "sorted(zip('ba', 'xy'), key=lambda pair: pair[0])",
    "sort_while_changing()",
    "min(2, 1, 1.0), max(1, 2.0, 2), min('ba'), max([(1, 2), (1, 3)]), max(range(5)), min(n for n in (2, 1))",
    "min([], default=7), max([1, -3, 3], key=abs), min(1, -2, key=abs), max([1], key=None)",
    "min(Card(2, 'a'), Card(1, 'b'), Card(1, 'c')), max([Card(2, 'a'), Card(2, 'b')])",
    "max(1, 'a')",
    "min(1)",
    "min()",
    "max(1, 2, default=0)",
    "sum([]), sum([1, True]), sum([1, 0.5], 2), sum(range(101)), sum([[1], [2]], []), sum([1], start=0.5)",
    "sum([2**60] * 9), sum([10**30, 1]), sum(n / 2 for n in range(5)), sum([float('inf'), 1.0])",
    "sum([0.5, 1, 10**30, 0.25]), sum(n for n in (1, 0.5, True, 10**30)), sum({1: 2}.values()), sum(b'ab')",
    "sum(['a'], '')",
    "sum([b'a'], b'')",
    "sum([1, 'a'])",
    "any([]), any([0, '']), any([0, 'a']), all([]), all([1, []]), all(n for n in (1, 2))",
)
