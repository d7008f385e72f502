"""Ranges, slices and the built-in iterators."""


def show(*sources):
    for source in sources:
        try:
            print(source, "->", repr(eval(source)))
        except Exception as error:
            print(source, "raises", type(error).__name__, error)


class Sequence:
    def __len__(self):
        return 3

    def __getitem__(self, index):
        return (10, 20, 30)[index]


class Numbered(enumerate):
    pass


class Mapped(map):
    def __next__(self):
        return super().__next__() + 1


def counted(limit):
    yield from range(limit)


def drained(iterator):
    """Goes on after errors, and after the end."""
    seen = []
    for _ in range(5):
        try:
            seen.append(next(iterator))
        except Exception as error:
            seen.append(type(error).__name__)
    return seen


def stop_at_two(number):
    return next(iter(())) if number == 2 else number


big = 10**20
show(
    "range(3), range(1, 9, 2), range(True), len(range(9, 0, -2)), bool(range(0)), range(9)[-1], range(9)[7:1:-2]",
    "list(range(big, big + 5, 2)), range(big)[big - 1], range(big)[::big // 2], list(reversed(range(big, big + 2)))",
    "list(range(2**61 - 2, 2**61 + 1)), list(range(2**61 - 3, 2**61 - 1, 5)), bool(range(big))",
    "4 in range(0, 9, 2), 5 in range(0, 9, 2), 0 in range(3, 0, -1), 2.0 in range(3), big - 1 in range(big)",
    "range(0, 9, 3).index(6), range(3).index(2.0), range(3).count(1), range(3).count('a')",
    "range(0) == range(2, 1), range(1, 2, 5) == range(1, 2), range(3) != range(4), range(3) == [0, 1, 2]",
    "len(range(big))",
    "range(1.0)",
    "range(1, 2, 0)",
    "range()",
    "range(3)[3]",
    "range(3)['a']",
    "slice(1), slice(1, 2, 3).step, slice(None, None, -1).indices(big), slice(-9, 9).indices(4), slice(1) < slice(2)",
    "slice(1).indices(-1)",
    "drained(iter('a\\u0100')), drained(iter(b'ab')), drained(iter(bytearray(b'a'))), drained(iter({1}))",
    "list(reversed([1, 2])), list(reversed((1, 2))), list(reversed('ab')), list(reversed(Sequence()))",
    "reversed({1})",
    "[iter(x).__length_hint__() for x in ([1], (1, 2), 'abc', range(4), {1: 2}, {1})]",
    "list(enumerate('ab', 5)), list(enumerate(counted(2), start=big)), list(enumerate(Sequence(), 2**61 - 1))",
    "list(zip()), list(zip('ab', range(9))), list(zip(counted(2), 'abc')), list(zip(*[iter(range(5))] * 2))",
    "list(zip(enumerate(zip('ab', 'cd')), reversed('ef'), strict=True))",
    "list(zip('ab', 'a', strict=True))",
    "list(zip('a', 'a', 'ab', strict=True))",
    "list(zip(counted(1), 'ab', strict=True))",
    "list(zip(counted(2), 'ab', 'a', strict=True))",
    "list(map(str, [1])), list(map(pow, [2, 3], counted(9))), list(map(abs, counted(2))), list(map(abs, Sequence()))",
    "drained(map(lambda n: 1 // n, [1, 0, -1])), drained(map(stop_at_two, [1, 2, 3]))",
    "list(filter(None, [0, 1, '', 'a'])), list(filter(lambda n: n % 2, counted(4)))",
    "list(filter(stop_at_two, range(5)))",
    "list(map(stop_at_two, [1, 2, 3])), next(iter(()), 7), next(counted(0), 7), next(map(abs, ()), 7)",
    "map(str)",
    "enumerate(1)",
    "list(Numbered('ab')), list(Mapped(int, '12')), type(Numbered('')).__name__",
)

items = [1, 2]
iterator = iter(items)
items.append(3)
print(list(iterator))
items.append(4)
print(list(iterator))
