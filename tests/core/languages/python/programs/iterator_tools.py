import itertools as it
import operator


def attempt(action, *args, **kwargs):
    try:
        print(action(*args, **kwargs))
    except Exception as error:
        print(type(error).__name__, error)


def show(function, *args, **kwargs):
    attempt(lambda: list(it.islice(function(*args, **kwargs), 12)))


counter = it.count(5)
print(next(counter), counter, it.count(0.5, 2), it.repeat("a", 2), it.repeat(1), iter(counter) is counter)
show(it.count, 1, -3)
show(it.cycle, "abc")
show(it.cycle, "")
show(it.repeat, 1, -1)
show(it.accumulate, [1, 2, 3])
show(it.accumulate, [1, 2, 3], operator.mul, initial=10)
show(it.accumulate, [])
show(it.chain, "ab", [], range(2))
show(it.chain.from_iterable, it.repeat("xy"))
show(it.compress, "abcd", [1, 0, 1])
show(it.dropwhile, bool, [1, 0, 1])
show(it.takewhile, bool, [1, 0, 1])
show(it.filterfalse, None, [1, 0, ""])
show(it.starmap, pow, [(2, 3), [3, 2]])
show(it.pairwise, "abc")
show(it.zip_longest, "abc", "d", "", fillvalue=0)
show(it.zip_longest)
if hasattr(it, "batched"):
    assert list(it.batched("abcde", 2)) == [("a", "b"), ("c", "d"), ("e",)]

for n in range(5):
    for r in range(5):
        for function in (it.permutations, it.combinations, it.combinations_with_replacement):
            print(*map("".join, function("abcd"[:n], r)), sep=",")
        print(*map("".join, it.product("abcd"[:n], "xy", repeat=r // 2)), sep=",")

for bounds in [(0,), (3,), (None,), (2, 5), (5, 2), (1, 7, 3), (1, 8, 3), (2, None, 4), (20, 30), (3, 3)]:
    source = iter(range(10))
    print(list(it.islice(source, *bounds)), list(source))

print(
    [(key, "".join(group)) for key, group in it.groupby("aAbBBc", str.lower)], [key for key, _ in it.groupby("aabca")]
)
print([list(group) for _, group in list(it.groupby("aabb"))], [next(group) for _, group in it.groupby("aabbc")])
first, second, third = it.tee((x * x for x in range(4)), 3)
print(next(first), list(second), list(first), next(third), it.tee([], 0))

for function, *args in [
    (it.count, "a"), (it.cycle, 1), (it.islice, [], -1), (it.islice, [], -1, 2), (it.islice, [], 0, 1, 0),
    (it.islice, [], 1.5), (it.combinations, [], -1), (it.permutations, [], "a"), (it.product, 1), (it.tee, [], -1),
    (it.groupby, 1), (it.zip_longest, [], 1), (it.starmap, pow, 1), (it.compress, [], 1), (it.repeat, 1, "a"),
]:  # fmt: skip
    attempt(function, *args)
show(it.chain, [1], 2)
