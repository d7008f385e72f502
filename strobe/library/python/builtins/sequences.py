"""What lists and tuples leave to Python: items that need calls, any iterable, and subclasses."""

# The orders that a compiled comparison accepts, as bits.
_LESS, _SAME, _MORE = 1, 2, 4
_DEEPEST_COMPARISON = 1000


def _list_from(iterable):
    return [item for item in iterable]


def _list_mapped(function, source):
    items = []
    try:
        for item in source:
            _append(items, function(item))
    except StopIteration:
        pass
    return items


def _tuple_from(iterable):
    return _list_to_tuple([item for item in iterable])


def _append_each(items, iterable, result):
    for item in iterable:
        _append(items, item)
    return result


def _append_starred(items, iterable, result):
    if not _is_iterable(iterable):
        raise TypeError(f"Value after * must be an iterable, not {type(iterable).__name__}")
    return _append_each(items, iterable, result)


def _assign_slice(items, part, iterable):
    if not _is_iterable(iterable):
        is_simple = part.step is None or part.step == 1
        raise TypeError("can only assign an iterable" if is_simple else "must assign iterable to extended slice")
    list.__setitem__(items, part, list(iterable))


def _has_item(items, wanted):
    for item in items:  # noqa: SIM110
        if item is wanted or item == wanted:
            return True
    return False


def _count_item(items, wanted):
    count = 0
    for item in items:
        if item is wanted or item == wanted:
            count += 1
    return count


def _find_item(items, wanted, index, stop):
    """Returns the first place of the item from `index` up to `stop`, or -1. The comparisons may change the list."""
    while index < stop and index < len(items):
        item = items[index]
        if item is wanted or item == wanted:
            return index
        index += 1
    return -1


def _index_of_item(items, wanted, start, stop):
    index = _find_item(items, wanted, start, stop)
    return index if index >= 0 else _refuse_index(items, wanted)


def _remove_item(items, wanted):
    index = _find_item(items, wanted, 0, len(items))
    if index < 0:
        _refuse_removal(items, wanted)
    del items[index : index + 1]


def _refuse_index(items, wanted):
    raise ValueError(f"{wanted!r} is not in list" if type(items) is list else "tuple.index(x): x not in tuple")


def _refuse_removal(items, wanted):
    raise ValueError("list.remove(x): x not in list")


def _in_order(left, right, wanted):
    if wanted & _LESS:
        return left <= right if wanted & _SAME else left < right
    return left >= right if wanted & _SAME else left > right


def _items_equal(first, second, depth):
    """Is `==` on two items of containers. It goes into plain ones itself, counting the depth, so that a cycle ends."""
    kind = type(first)
    if (kind is not list and kind is not tuple and kind is not dict) or kind is not type(second):
        return first == second
    if depth >= _DEEPEST_COMPARISON:
        raise RecursionError("maximum recursion depth exceeded in comparison")
    if kind is not tuple and len(first) != len(second):
        return False
    return (_compare_dicts if kind is dict else _compare_sequences)(first, second, _SAME, depth + 1)


def _compare_sequences(left, right, wanted, depth=0):
    is_equality = wanted == _SAME or wanted == _LESS | _MORE
    index = 0
    while index < len(left) and index < len(right):
        first, second = left[index], right[index]
        if first is not second and not _items_equal(first, second, depth):
            if index >= len(left) or index >= len(right):
                break
            return wanted != _SAME if is_equality else _in_order(first, second, wanted)
        index += 1
    if is_equality:
        return (len(left) == len(right)) == (wanted == _SAME)
    return _in_order(len(left), len(right), wanted)


def _describe_list(items):
    return f"[{', '.join([repr(item) for item in items])}]"


def _describe_tuple(items):
    return f"({items[0]!r},)" if len(items) == 1 else f"({', '.join([repr(item) for item in items])})"


def _repr_of_container(container):
    from _recursive_repr import guarded_repr

    if type(container) is list:
        return guarded_repr(container, _describe_list, "[...]")
    if type(container) is tuple:
        return guarded_repr(container, _describe_tuple, "(...)")
    return guarded_repr(container, _describe_dict, "{...}")


def _check_keywords(cls, base, keywords):
    """Refuses keywords to the `__new__` of a built-in type, unless they are for the `__init__` of a subclass."""
    if keywords and (cls is base or cls.__init__ is base.__init__):
        raise TypeError(f"{base.__name__}() takes no keyword arguments")


@_extend
class list:
    def __new__(cls, /, *args, **kwargs):
        return _wrap(cls, [])

    def __init__(self, iterable=(), /, **kwargs):
        if kwargs and type(self).__new__ is list.__new__:
            raise TypeError("list() takes no keyword arguments")
        list.clear(self)
        list.extend(self, iterable)


@_extend
class tuple:
    def __new__(cls, iterable=(), /, **kwargs):
        _check_keywords(cls, tuple, kwargs)
        return _wrap(cls, tuple(iterable))

    def __getnewargs__(self):
        return (tuple.__getitem__(self, slice(None)),)
