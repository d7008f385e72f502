"""Iterators made from other iterators.

Most are a function that checks its arguments at once and returns a compiled iterator or a generator, which
run faster than `__next__` does.
"""

__all__ = [
    "accumulate", "batched", "chain", "combinations", "combinations_with_replacement", "compress", "count", "cycle",
    "dropwhile", "filterfalse", "groupby", "islice", "pairwise", "permutations", "product", "repeat", "starmap",
    "takewhile", "tee", "zip_longest",
]  # fmt: skip
_BUILT_IN_FUNCTIONS = [*__all__, "_from_iterable"]

_ABSENT = object()
_MAXSIZE = 2**63 - 1


def _is_number(value):
    cls = type(value)
    return (
        cls is int
        or isinstance(value, complex)
        or any(_lookup(cls, name) for name in ("__index__", "__int__", "__float__"))
    )


class count:
    """The numbers from `start`, `step` apart, without end."""

    __slots__ = ("_next", "_step")

    def __new__(cls, start=0, step=1):
        if not (_is_number(start) and _is_number(step)):
            raise TypeError("a number is required")
        self = object.__new__(cls)
        self._next, self._step = start, step
        return self

    def __iter__(self):
        return self

    def __next__(self):
        number = self._next
        self._next = number + self._step
        return number

    def __reduce__(self):
        return type(self), (self._next, self._step)

    def __repr__(self):
        step = "" if isinstance(self._step, int) and self._step == 1 else f", {self._step!r}"
        return f"{type(self).__name__}({self._next!r}{step})"


class repeat:
    """The same object `times` times, or without end."""

    __slots__ = ("_left", "_object")

    def __new__(cls, object, times=_ABSENT):
        self = super().__new__(cls)
        self._object = object
        self._left = None if times is _ABSENT else max(_index(times), 0)
        return self

    def __iter__(self):
        return self

    def __next__(self):
        left = self._left
        if left is not None:
            if left == 0:
                raise StopIteration
            self._left = left - 1
        return self._object

    def __length_hint__(self):
        if self._left is None:
            raise TypeError("len() of unsized object")
        return self._left

    def __reduce__(self):
        return type(self), (self._object,) if self._left is None else (self._object, self._left)

    def __repr__(self):
        left = "" if self._left is None else f", {self._left}"
        return f"{type(self).__name__}({self._object!r}{left})"


def cycle(iterable, /):
    """The items, over and over."""
    return _cycle(iter(iterable))


def _cycle(items):
    seen = []
    for item in items:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def accumulate(iterable, func=None, *, initial=None):
    """The running totals of the items, by `func` or by addition."""
    return _accumulate(iter(iterable), func, initial)


def _accumulate(items, func, total):
    if total is None:
        total = next(items, _ABSENT)
        if total is _ABSENT:
            return
    yield total
    for item in items:
        total = total + item if func is None else func(total, item)
        yield total


def batched(iterable, n):
    """The items in tuples of `n`. The last may be shorter."""
    n = _index(n)
    if n < 1:
        raise ValueError("n must be at least one")
    return _batched(iter(iterable), n)


def _batched(items, n):
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == n:
            yield tuple(batch)
            batch = []
    if batch:
        yield tuple(batch)


def chain(*iterables):
    """The items of each iterable in turn."""
    return _quick_chain(*iterables) or _chain(iterables)


def _from_iterable(iterable, /):
    """The items of each iterable of `iterable` in turn."""
    return _chain(iter(iterable))


chain.from_iterable = _from_iterable


def _chain(iterables):
    for iterable in iterables:
        # `yield from` would pass `close` on to the iterable.
        for item in iterable:  # noqa: UP028
            yield item


def compress(data, selectors):
    """The items of `data` whose selector is true."""
    return (item for item, selected in zip(data, selectors, strict=False) if selected)


def dropwhile(predicate, iterable, /):
    """The items from the first for which `predicate` is false."""
    return _dropwhile(predicate, iter(iterable))


def _dropwhile(predicate, items):
    dropping = True
    for item in items:
        if not (dropping and predicate(item)):
            dropping = False
            yield item


def takewhile(predicate, iterable, /):
    """The items before the first for which `predicate` is false."""
    return _takewhile(predicate, iter(iterable))


def _takewhile(predicate, items):
    for item in items:
        if not predicate(item):
            return
        yield item


def filterfalse(function, iterable, /):
    """The items for which `function` is false, or that are false themselves if it is None."""
    return (item for item in iterable if not (item if function is None else function(item)))


def starmap(function, iterable, /):
    """The results of `function` with each item as its arguments."""
    return (function(*arguments) for arguments in iterable)


def pairwise(iterable, /):
    """Each item with the one after it."""
    return _pairwise(iter(iterable))


def _pairwise(items):
    previous = _ABSENT
    for item in items:
        if previous is not _ABSENT:
            yield previous, item
        previous = item


class _Grouping:
    """What `groupby` shares with its groups: an item read ahead with its key, and which group may still read."""

    __slots__ = ("group", "item", "items", "key", "key_of")

    def __init__(self, items, key_of):
        self.items, self.key_of = items, key_of
        self.item = self.key = _ABSENT
        self.group = 0

    def advance(self):
        """Reads the next item and its key. Returns whether there was one."""
        item = next(self.items, _ABSENT)
        if item is _ABSENT:
            return False
        self.key = item if self.key_of is None else self.key_of(item)
        self.item = item
        return True


def groupby(iterable, key=None):
    """Each run of items with equal keys, as the key and an iterator that is good until the next run is asked for."""
    return _groupby(_Grouping(iter(iterable), key))


def _groupby(state):
    if not state.advance():
        return
    while True:
        key = state.key
        yield key, _group(state, key, state.group)
        state.group += 1
        while state.item is _ABSENT or key is state.key or key == state.key:
            if not state.advance():
                return


def _group(state, key, group):
    while state.group == group and (state.item is not _ABSENT or state.advance()):
        if not (key is state.key or key == state.key):
            return
        item, state.item = state.item, _ABSENT
        yield item


def _bound(value, least, message):
    if value is None:
        return None
    if _lookup(type(value), "__index__") is None or not least <= (value := _index(value)) <= _MAXSIZE:
        raise ValueError(message)
    return value


def islice(iterable, first, stop=_ABSENT, step=None, /):
    """The items that a slice picks: `islice(iterable, stop)` or `islice(iterable, start, stop, step=1)`."""
    start, stop = (None, first) if stop is _ABSENT else (first, stop)
    stop = _bound(stop, 0, "Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
    start = _bound(start, 0, "Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
    step = _bound(step, 1, "Step for islice() must be a positive integer or None.")
    start = start or 0
    plan = iter(iterable), start, None if stop is None else max(start, stop), step or 1
    return _quick_islice(*plan) or _islice(*plan)


def _islice(items, wanted, to_read, step):
    """Reads exactly `to_read` items, if there are that many, since the caller may go on with the rest."""
    if to_read == 0:
        return
    position, to_read = 0, to_read or -1
    for item in items:
        if position == wanted:
            yield item
            wanted += step
        position += 1  # noqa: SIM113 (enumerating a generator is slower)
        if position == to_read:
            return


class _tee:
    """A place in a linked list of `[item, rest]` that grows as `_items` is read. An empty link is its end."""

    __slots__ = ("_items", "_link")

    def __init__(self, items, link):
        self._items, self._link = items, link

    def __iter__(self):
        return self

    def __next__(self):
        link = self._link
        if not link:
            link += next(self._items), []
        self._link = link[1]
        return link[0]

    def __copy__(self):
        return _tee(self._items, self._link)


def tee(iterable, n=2, /):
    """Returns `n` independent iterators over the items."""
    if _index(n) < 0:
        raise ValueError("n must be >= 0")
    if n == 0:
        return ()
    first = iter(iterable)
    if not hasattr(first, "__copy__"):
        first = _tee(first, [])
    return (first, *[first.__copy__() for _ in range(1, n)])


def zip_longest(*iterables, fillvalue=None):
    """Like `zip`, but goes on until the longest ends, with `fillvalue` for the others."""
    return _zip_longest([iter(iterable) for iterable in iterables], fillvalue)


def _zip_longest(sources, fillvalue):
    running = len(sources)
    while running:
        row = []
        for items in sources:
            item = fillvalue if items is None else next(items, _ABSENT)
            if item is _ABSENT:
                running -= 1
                if not running:
                    return
                sources[len(row)] = None
                item = fillvalue
            row.append(item)
        yield tuple(row)


def product(*iterables, repeat=1):
    """Every tuple with an item of each iterable, the last changing fastest."""
    if _index(repeat) < 0:
        raise ValueError("repeat argument cannot be negative")
    pools = tuple([tuple(iterable) for iterable in iterables]) * repeat if repeat else ()
    return _new_product(pools if all(pools) else None, [0] * len(pools))


def _length(r):
    r = _index(r)
    if r < 0:
        raise ValueError("r must be non-negative")
    return r


def permutations(iterable, r=None):
    """Every ordering of `r` of the items, or of all of them."""
    pool = list(iterable)
    if r is not None and not isinstance(r, int):
        raise TypeError("Expected int as r")
    r = len(pool) if r is None else _length(r)
    if r > len(pool):
        return _new_permutations(None, None, 0)
    return _new_permutations(pool, list(range(min(r, len(pool) - 1))), r)


def combinations(iterable, r):
    """Every choice of `r` of the items, in their order."""
    r, pool = _length(r), tuple(iterable)
    return _new_combinations(pool, list(range(r))) if r <= len(pool) else _new_combinations(None, None)


def combinations_with_replacement(iterable, r):
    """Every choice of `r` of the items, in their order, in which an item may come more than once."""
    r, pool = _length(r), tuple(iterable)
    return _new_replacements(pool, [0] * r) if pool or not r else _new_replacements(None, None)
