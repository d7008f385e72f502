import bisect
import heapq


def attempt(action, *args, **kwargs):
    try:
        print(action(*args, **kwargs))
    except Exception as error:
        print(type(error).__name__, error)


# Equal numbers of different types show where ties end up.
values = [(int, float)[n % 2](n * 7919 % 13) for n in range(40)]
heap = values[:15]
heapq.heapify(heap)
for step, value in enumerate(values):
    operation = [heapq.heappush, heapq.heapreplace, heapq.heappush, heapq.heappushpop][step % 4]
    print(operation(heap, value), heapq.heappop(heap) if step % 3 == 0 else "", heap)
for n in (-1, 0, 1, 3, 7, 50):
    print(heapq.nsmallest(n, iter(values)), heapq.nlargest(n, values), heapq.nlargest(n, values, key=lambda x: x % 3))
print(list(heapq.merge([1, 3.0, 5], [], [1.0, 3], [0, 9])), list(heapq.merge()))
print(list(heapq.merge(["ccc", "a"], ["ddd", "bb", "b"], key=len, reverse=True)))
attempt(heapq.heappop, [])
attempt(heapq.heapify, (2, 1))
attempt(heapq.heappush, None, 1)
mixed = [(0, 0), (1, 1), (2, 2), (1, "a"), (1, 5), (3, 3)]
attempt(heapq.heappop, mixed)
attempt(heapq.heappush, mixed, None)
print(mixed)

ordered = []
for value in values[:20]:
    (bisect.insort if value % 2 else bisect.insort_left)(ordered, value)
print(ordered, [(bisect.bisect_left(ordered, x), bisect.bisect(ordered, x, 2, 15)) for x in (-1, 4, 4.5, 99)])
print(bisect.bisect_left(range(10**12), 10**18, key=lambda x: x * x))
words = ["a", "ccc"]
bisect.insort(words, "bb", key=len)
print(words)
attempt(bisect.bisect, ordered, 1, -1)
attempt(bisect.bisect, ordered, "a")
