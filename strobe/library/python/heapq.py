"""A priority queue in a list, in which `heap[k] <= heap[2 * k + 1]` and `heap[k] <= heap[2 * k + 2]`."""

__all__ = ["heapify", "heappop", "heappush", "heappushpop", "heapreplace", "merge", "nlargest", "nsmallest"]
_BUILT_IN_FUNCTIONS = ["heapify", "heappushpop", "heapreplace"]

_ABSENT = object()

# The compiled functions hand over to `_push`, `_pop` and `_sink` if comparing takes Python.
heappush, heappop = _heapq_heappush, _heapq_heappop


def _not_a_list(argument, heap):
    return TypeError(f"{argument} must be list, not {'None' if heap is None else type(heap).__name__}")


def _sink(heap, top, item):
    """Puts `item` in the subtree at `top`, whose root is vacant.

    The vacancy goes down to a leaf, and the item rises from there. That takes fewer comparisons than stopping on the
    way down, and leaves equal items where CPython does.
    """
    size = len(heap)
    vacant = top
    child = 2 * top + 1
    try:
        while child < size:
            if child + 1 < size and not heap[child] < heap[child + 1]:
                child += 1
            heap[vacant] = heap[child]
            vacant = child
            child = 2 * child + 1
        while vacant > top:
            parent = (vacant - 1) >> 1
            above = heap[parent]
            if not item < above:
                break
            heap[vacant] = above
            vacant = parent
    finally:
        heap[vacant] = item


def _push(heap, item):
    if not isinstance(heap, list):
        raise _not_a_list("heappush() argument 1", heap)
    position = len(heap)
    list.append(heap, item)
    while position > 0:
        parent = (position - 1) >> 1
        above = heap[parent]
        if not item < above:
            break
        heap[position] = above
        heap[parent] = item
        position = parent


def _pop(heap):
    if not isinstance(heap, list):
        raise _not_a_list("heappop() argument", heap)
    if not heap:
        raise IndexError("index out of range")
    last = list.pop(heap)
    if not heap:
        return last
    smallest = heap[0]
    _sink(heap, 0, last)
    return smallest


def heapreplace(heap, item, /):
    """Removes and returns the smallest item, and then adds `item`."""
    if not isinstance(heap, list):
        raise _not_a_list("heapreplace() argument 1", heap)
    if not heap:
        raise IndexError("index out of range")
    smallest = heap[0]
    _heapq_sink(heap, 0, item)
    return smallest


def heappushpop(heap, item, /):
    """Adds `item`, and then removes and returns the smallest item."""
    if not isinstance(heap, list):
        raise _not_a_list("heappushpop() argument 1", heap)
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapify(heap, /):
    """Reorders a list into a heap."""
    if not isinstance(heap, list):
        raise _not_a_list("heapify() argument", heap)
    for top in range(len(heap) // 2 - 1, -1, -1):
        _heapq_sink(heap, top, heap[top])


class _Descending:
    __slots__ = ("key",)

    def __init__(self, key):
        self.key = key

    def __eq__(self, other):
        return self.key == other.key

    def __lt__(self, other):
        return other.key < self.key


def _entry(items, source, key, reverse):
    """Returns what `merge` queues for the next of `items`, or None at their end. Ties go to the earlier source."""
    item = next(items, _ABSENT)
    if item is _ABSENT:
        return None
    rank = item if key is None else key(item)
    return _Descending(rank) if reverse else rank, source, item, items


def merge(*iterables, key=None, reverse=False):
    """Iterates over the items of several sorted iterables in sorted order."""
    entries = [_entry(iter(iterable), source, key, reverse) for source, iterable in enumerate(iterables)]
    heap = [entry for entry in entries if entry is not None]
    heapify(heap)
    while len(heap) > 1:
        _, source, item, items = heap[0]
        yield item
        entry = _entry(items, source, key, reverse)
        if entry is None:
            heappop(heap)
        else:
            _heapq_sink(heap, 0, entry)
    for _, _, item, items in heap:
        yield item
        yield from items


def _rank_of(entry):
    return entry[0]


def _first_sorted(n, iterable, key, reverse):
    """Returns `sorted(...)[:n]`, while holding at most twice that many items."""
    if n <= 0:
        return []
    kept = []
    worst = _ABSENT
    for item in iterable:
        rank = item if key is None else key(item)
        if worst is _ABSENT or (worst < rank if reverse else rank < worst):
            kept.append((rank, item))
            if len(kept) == 2 * n:
                kept.sort(key=_rank_of, reverse=reverse)
                del kept[n:]
                worst = kept[-1][0]
    kept.sort(key=_rank_of, reverse=reverse)
    return [item for _, item in kept[:n]]


def nsmallest(n, iterable, key=None):
    """Returns the `n` smallest items, smallest first."""
    return _first_sorted(n, iterable, key, False)


def nlargest(n, iterable, key=None):
    """Returns the `n` largest items, largest first."""
    return _first_sorted(n, iterable, key, True)
