"""collections.Counter."""


def _is_mapping(value):
    return isinstance(value, dict) or (hasattr(value, "items") and _is_other_mapping(value))


def _is_other_mapping(value):
    from collections.abc import Mapping

    return isinstance(value, Mapping)


def _count_of(item):
    return item[1]


def _combined(left, right, combine):
    """Returns a Counter of the positive results of `combine` on each key's two counts."""
    if not isinstance(right, Counter):
        return NotImplemented
    result = Counter()
    for key in {**left, **right}:
        count = combine(left[key], right[key])
        if count > 0:
            result[key] = count
    return result


def _holds_for_all(left, right, test):
    if not isinstance(right, Counter):
        return NotImplemented
    return all(test(left[key], right[key]) for counter in (left, right) for key in counter)


def _drop_nonpositive(counter):
    for key in [key for key, count in counter.items() if not count > 0]:
        del counter[key]
    return counter


class Counter(dict):
    """A dict from things to how many there are of each. The count of a missing key is 0."""

    __module__ = "collections"

    def __init__(self, iterable=None, /, **kwds):
        super().__init__()
        self.update(iterable, **kwds)

    def __missing__(self, key):
        return 0

    def __delitem__(self, key):
        if key in self:
            super().__delitem__(key)

    @classmethod
    def fromkeys(cls, iterable, v=None):
        raise NotImplementedError("Counter.fromkeys() is undefined.  Use Counter(iterable) instead.")

    def update(self, iterable=None, /, **kwds):
        """Adds the counts of a mapping, or 1 for each item of any other iterable."""
        if iterable is None:
            pass
        elif not _is_mapping(iterable):
            is_plain = type(self) is Counter
            for key in iterable:
                if not (is_plain and _count_key(self, key)):
                    self[key] = self.get(key, 0) + 1
        elif self:
            for key, count in iterable.items():
                self[key] = count + self.get(key, 0)
        else:
            super().update(iterable)
        if kwds:
            self.update(kwds)

    def subtract(self, iterable=None, /, **kwds):
        """Takes away the counts of a mapping, or 1 for each item of any other iterable."""
        if iterable is not None:
            for key, count in iterable.items() if _is_mapping(iterable) else ((key, 1) for key in iterable):
                self[key] = self.get(key, 0) - count
        if kwds:
            self.subtract(kwds)

    def total(self):
        return sum(self.values())

    def most_common(self, n=None):
        """Returns the `n` commonest keys, or all of them, with their counts. Equal counts keep their order."""
        if n is None:
            return sorted(self.items(), key=_count_of, reverse=True)
        from heapq import nlargest

        return nlargest(n, self.items(), key=_count_of)

    def elements(self):
        """Iterates over the keys, each as many times as its count."""
        return (key for key, count in self.items() for _ in range(count))

    def copy(self):
        return type(self)(self)

    def __reduce__(self):
        return type(self), (dict(self),)

    def __repr__(self):
        if not self:
            return f"{type(self).__name__}()"
        try:
            counts = dict(self.most_common())
        except TypeError:
            counts = dict(self)
        return f"{type(self).__name__}({counts!r})"

    def __eq__(self, other):
        return _holds_for_all(self, other, lambda a, b: a == b)

    def __le__(self, other):
        return _holds_for_all(self, other, lambda a, b: a <= b)

    def __ge__(self, other):
        return _holds_for_all(self, other, lambda a, b: a >= b)

    def __ne__(self, other):
        return not self == other if isinstance(other, Counter) else NotImplemented

    def __lt__(self, other):
        return self <= other and self != other if isinstance(other, Counter) else NotImplemented

    def __gt__(self, other):
        return self >= other and self != other if isinstance(other, Counter) else NotImplemented

    def __add__(self, other):
        return _combined(self, other, lambda a, b: a + b)

    def __sub__(self, other):
        return _combined(self, other, lambda a, b: a - b)

    def __or__(self, other):
        return _combined(self, other, max)

    def __and__(self, other):
        return _combined(self, other, lambda a, b: min(b, a))

    def __pos__(self):
        return Counter({key: count for key, count in self.items() if count > 0})

    def __neg__(self):
        return Counter({key: -count for key, count in self.items() if count < 0})

    def __iadd__(self, other):
        for key, count in other.items():
            self[key] += count
        return _drop_nonpositive(self)

    def __isub__(self, other):
        for key, count in other.items():
            self[key] -= count
        return _drop_nonpositive(self)

    def __ior__(self, other):
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return _drop_nonpositive(self)

    def __iand__(self, other):
        for key, count in self.items():
            if other[key] < count:
                self[key] = other[key]
        return _drop_nonpositive(self)
