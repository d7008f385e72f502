"""collections.deque."""

from _recursive_repr import guarded_repr


class deque:
    """A sequence that grows and shrinks at either end in constant time."""

    # The items are `__cells[__head:]`. The cells before them hold None, and are room for `appendleft`.
    # The compiled methods, in core/languages/python/modules/deques.pxi, rely on the order of the slots.
    # Methods call one another through the class, so that a subclass's overrides see only their own calls.
    __slots__ = ("__cells", "__changes", "__head", "__maxlen")
    __module__ = "collections"
    __class_getitem__ = classmethod(_GenericAlias)
    __hash__ = None
    _pattern_kind = "sequence"

    def __new__(cls, /, *args, **kwargs):
        self = object.__new__(cls)
        self.__cells = []
        self.__head = self.__changes = 0
        self.__maxlen = None
        return self

    def __init__(self, iterable=(), maxlen=None):
        if maxlen is not None:
            if not isinstance(maxlen, int):
                raise TypeError("an integer is required")
            if maxlen < 0:
                raise ValueError("maxlen must be non-negative")
            maxlen = _index(maxlen)
        self.__maxlen = maxlen
        if self.__cells:
            self.__replace([])
        deque.extend(self, iterable)

    @property
    def maxlen(self):
        """The most items that the deque keeps, or None if there is no bound."""
        return self.__maxlen

    def __items(self):
        return self.__cells[self.__head :]

    def __replace(self, items):
        self.__cells = items
        self.__head = 0
        self.__changes += 1

    __len__ = _deque___len__
    __getitem__ = _deque___getitem__
    append = _deque_append
    appendleft = _deque_appendleft
    pop = _deque_pop
    popleft = _deque_popleft

    def extend(self, iterable, /):
        if self.__maxlen is None and type(iterable) in (list, tuple, range, str):
            if iterable:
                self.__cells.extend(iterable)
                self.__changes += 1
            return
        append = deque.append
        for item in list(iterable) if iterable is self else iterable:
            append(self, item)

    def extendleft(self, iterable, /):
        appendleft = deque.appendleft
        for item in list(iterable) if iterable is self else iterable:
            appendleft(self, item)

    def clear(self):
        if deque.__len__(self):
            self.__replace([])

    def rotate(self, n=1, /):
        """Moves `n` items from the right end to the left, or the other way if `n` is negative."""
        n = _index(n)
        size = deque.__len__(self)
        if size <= 1:
            return
        n %= size
        self.__changes += 1
        if n <= size // 2:
            for _ in range(n):
                deque.appendleft(self, deque.pop(self))
        else:
            for _ in range(size - n):
                deque.append(self, deque.popleft(self))

    def reverse(self):
        self.__replace(self.__items()[::-1])

    def insert(self, index, item, /):
        index = _index(index)
        size = deque.__len__(self)
        if size == self.__maxlen:
            raise IndexError("deque already at its maximum size")
        if index < 0:
            index += size
        if index <= 0:
            deque.appendleft(self, item)
        else:
            self.__cells.insert(self.__head + min(index, size), item)
            self.__changes += 1

    def __cell(self, index):
        if type(index) is not int:
            if _lookup(type(index), "__index__") is None:
                raise TypeError(f"sequence index must be integer, not '{type(index).__name__}'")
            index = _index(index)
        end = len(self.__cells)
        cell = index + (end if index < 0 else self.__head)
        if not self.__head <= cell < end:
            raise IndexError("deque index out of range")
        return cell

    def __setitem__(self, index, item, /):
        cell = self.__cell(index)
        self.__cells[cell] = item

    def __delitem__(self, index, /):
        cell = self.__cell(index)
        if cell == self.__head:
            deque.popleft(self)
        else:
            del self.__cells[cell]
            self.__changes += 1

    def __walk(self, positions, changes):
        cells = self.__cells
        for cell in positions:
            if self.__changes != changes:
                break
            yield cells[cell]
        else:
            # As in CPython, only going forward notices a change that follows the last item.
            if positions.step < 0 or self.__changes == changes:
                return
        raise RuntimeError("deque mutated during iteration")

    def __iter__(self):
        return self.__walk(range(self.__head, len(self.__cells)), self.__changes)

    def __reversed__(self):
        return self.__walk(range(len(self.__cells) - 1, self.__head - 1, -1), self.__changes)

    def __find(self, value, indices, error):
        """Returns the first of `indices` that has `value`, or -1. Raises `error` if comparing changes the deque."""
        cells, head, changes = self.__cells, self.__head, self.__changes
        for index in indices:
            item = cells[head + index]
            found = item is value or item == value
            if self.__changes != changes:
                raise error("deque mutated during iteration")
            if found:
                return index
        return -1

    def __contains__(self, value, /):
        return self.__find(value, range(deque.__len__(self)), RuntimeError) >= 0

    def index(self, value, start=0, stop=None, /):
        index = self.__find(value, range(deque.__len__(self))[start:stop], RuntimeError)
        if index < 0:
            raise ValueError(f"{value!r} is not in deque")
        return index

    def remove(self, value, /):
        index = self.__find(value, range(deque.__len__(self)), IndexError)
        if index < 0:
            raise ValueError(f"{value!r} is not in deque")
        deque.__delitem__(self, index)

    def count(self, value, /):
        return sum(1 for item in deque.__iter__(self) if item is value or item == value)

    def copy(self):
        made = type(self)(self) if self.__maxlen is None else type(self)(self, self.__maxlen)
        if not isinstance(made, deque):
            raise TypeError(f"{type(self).__name__}() must return a deque, not {type(made).__name__}")
        return made

    __copy__ = copy

    def __reduce__(self):
        arguments = () if self.__maxlen is None else ((), self.__maxlen)
        return type(self), arguments, getattr(self, "__dict__", None) or None, iter(self)

    def __add__(self, other, /):
        if not isinstance(other, deque):
            if _lookup(type(other), "__radd__") is not None and not isinstance(other, (int, float, complex)):
                return NotImplemented
            raise TypeError(f'can only concatenate deque (not "{type(other).__name__}") to deque')
        return deque.__iadd__(deque.copy(self), other)

    def __iadd__(self, other, /):
        deque.extend(self, other)
        return self

    def __mul__(self, times, /):
        return deque.__imul__(deque.copy(self), times)

    __rmul__ = __mul__

    def __imul__(self, times, /):
        items, maxlen = self.__items(), self.__maxlen
        if maxlen is not None and items and isinstance(times, int):
            times = min(times, maxlen // len(items) + 1)
        items *= times
        self.__replace(items if maxlen is None else items[max(len(items) - maxlen, 0) :])
        return self

    def __eq__(self, other, /):
        return self.__items() == other.__items() if isinstance(other, deque) else NotImplemented

    def __lt__(self, other, /):
        return self.__items() < other.__items() if isinstance(other, deque) else NotImplemented

    def __le__(self, other, /):
        return self.__items() <= other.__items() if isinstance(other, deque) else NotImplemented

    def __gt__(self, other, /):
        return self.__items() > other.__items() if isinstance(other, deque) else NotImplemented

    def __ge__(self, other, /):
        return self.__items() >= other.__items() if isinstance(other, deque) else NotImplemented

    def __repr__(self):
        return guarded_repr(self, _describe, "[...]")


def _item_at(self, index):
    """Does what the compiled `__getitem__` leaves: other kinds of index, and errors."""
    cell = self._deque__cell(index)
    return self._deque__cells[cell]


def _describe(self):
    bound = "" if self.maxlen is None else f", maxlen={self.maxlen}"
    return f"{type(self).__name__}({list(self)!r}{bound})"
