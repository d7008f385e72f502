"""The rarer methods of ranges and slices."""


def _slice_bound(bound):
    if bound is None:
        return None
    if _lookup(type(bound), "__index__") is None:
        raise TypeError("slice indices must be integers or None or have an __index__ method")
    return _index(bound)


def _retry_with_slice(native, which, args):
    part = args[which]
    step = _slice_bound(part.step)
    args[which] = slice(_slice_bound(part.start), _slice_bound(part.stop), step)
    return native(*args)


def _place_bound(bound, length, default, backward):
    bound = _slice_bound(bound)
    if bound is None:
        return default
    return max(bound + length, -int(backward)) if bound < 0 else min(bound, length - backward)


def _slice_parts(part):
    return part.start, part.stop, part.step


@_extend
class slice:
    def __new__(cls, /, *args):
        return slice(*args)

    def indices(self, length, /):
        """Returns the start, stop and step of the items that the slice selects of so many."""
        length = _index(length)
        if length < 0:
            raise ValueError("length should not be negative")
        step = 1 if self.step is None else _slice_bound(self.step)
        if step == 0:
            raise ValueError("slice step cannot be zero")
        backward = step < 0
        start = _place_bound(self.start, length, length - 1 if backward else 0, backward)
        return start, _place_bound(self.stop, length, -1 if backward else length, backward), step

    def __repr__(self):
        return f"slice({self.start!r}, {self.stop!r}, {self.step!r})"

    def __hash__(self):
        return hash(_slice_parts(self))

    def __reduce__(self):
        return slice, _slice_parts(self)

    def __eq__(self, other, /):
        return _slice_parts(self) == _slice_parts(other) if type(other) is slice else NotImplemented

    def __lt__(self, other, /):
        return _slice_parts(self) < _slice_parts(other) if type(other) is slice else NotImplemented

    def __le__(self, other, /):
        return _slice_parts(self) <= _slice_parts(other) if type(other) is slice else NotImplemented

    def __gt__(self, other, /):
        return _slice_parts(self) > _slice_parts(other) if type(other) is slice else NotImplemented

    def __ge__(self, other, /):
        return _slice_parts(self) >= _slice_parts(other) if type(other) is slice else NotImplemented


def _slice_range(numbers, part):
    start, stop, step = part.indices(_range_length(numbers))
    return range(numbers.start + start * numbers.step, numbers.start + stop * numbers.step, numbers.step * step)


def _range_essence(numbers):
    """Returns what two ranges of the same numbers have in common."""
    length = _range_length(numbers)
    return length, numbers.start if length else None, numbers.step if length > 1 else None


@_extend
class range:
    def __new__(cls, /, *args):
        return range(*args)

    def count(self, value, /):
        return int(value in self) if type(value) is int or type(value) is bool else _count_item(self, value)

    def index(self, value, /):
        if type(value) is int or type(value) is bool:
            if value not in self:
                raise ValueError(f"{value!r} is not in range")
            return (value - self.start) // self.step
        for index, number in enumerate(self):
            if number == value:
                return index
        raise ValueError("sequence.index(x): x not in sequence")

    def __repr__(self):
        step = "" if self.step == 1 else f", {self.step}"
        return f"range({self.start}, {self.stop}{step})"

    def __eq__(self, other, /):
        return _range_essence(self) == _range_essence(other) if type(other) is range else NotImplemented

    def __hash__(self):
        return hash(_range_essence(self))

    def __reduce__(self):
        return range, (self.start, self.stop, self.step)
