"""The steps of the built-in iterators that call Python. Each gives the next item, or `_absent` at the end."""


def _next_or_stop(iterator):
    item = _advance(iterator)
    if item is _absent:
        raise StopIteration
    return item


def _map_item(function, item):
    try:
        return function(item)
    except StopIteration:
        return _absent


def _step_map(function, source):
    item = _advance(source)
    try:
        return item if item is _absent else function(item)
    except StopIteration:
        return _absent


def _step_map_of_many(function, sources):
    items = _step_zip(sources, False)
    try:
        return items if items is _absent else function(*items)
    except StopIteration:
        return _absent


def _step_filter(function, source):
    try:
        while True:
            item = _advance(source)
            if item is _absent or (item if function is None else function(item)):
                return item
    except StopIteration:
        return _absent


def _step_enumerate(enumeration, source):
    return _number_item(enumeration, _advance(source))


def _step_zip_of_two(left, right):
    first = _advance(left)
    second = first if first is _absent else _advance(right)
    return second if second is _absent else (first, second)


def _step_zip(sources, strict):
    items = []
    for source in sources:
        item = _advance(source)
        if item is _absent:
            if strict:
                _check_zip_ended(sources, len(items))
            return item
        _append(items, item)
    return tuple(items)


def _check_zip_ended(sources, first_ended):
    if first_ended:
        _fail_zip(first_ended, False)
    for index in range(1, len(sources)):
        if _advance(sources[index]) is not _absent:
            _fail_zip(index, True)


def _item_or_end(sequence, index):
    try:
        return sequence[index]
    except (IndexError, StopIteration):
        return _absent


def _enumerate(iterable, start):
    return _new_enumerate(iter(iterable), 0, start)


def _zip(*iterables, **options):
    strict = bool(options.pop("strict", False))
    for name in options:
        raise TypeError(f"'{name}' is an invalid keyword argument for zip()")
    return _new_zip(tuple([iter(iterable) for iterable in iterables]), strict)


def _map(function, *iterables):
    return _new_map(tuple([iter(iterable) for iterable in iterables]), function)


def _filter(function, iterable):
    return _new_filter(iter(iterable), function)


def _reversed(sequence):
    return _new_reversed(sequence, 0, len(sequence) - 1)


@_extend
class enumerate:
    def __new__(cls, iterable, start=0):
        return _wrap(cls, enumerate(iterable, start))


@_extend
class zip:
    def __new__(cls, /, *iterables, **options):
        return _wrap(cls, _zip(*iterables, **options))


@_extend
class map:
    def __new__(cls, /, *args, **kwargs):
        _check_keywords(cls, map, kwargs)
        return _wrap(cls, map(*args))


@_extend
class filter:
    def __new__(cls, function, iterable, /, **kwargs):
        _check_keywords(cls, filter, kwargs)
        return _wrap(cls, filter(function, iterable))


@_extend
class reversed:
    def __new__(cls, sequence, /, **kwargs):
        _check_keywords(cls, reversed, kwargs)
        iterator = reversed(sequence)
        return _wrap(cls, iterator) if type(iterator) is reversed else iterator
