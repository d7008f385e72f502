"""Sorting with a key function, and by keys whose `<` is written in Python."""

_SORTED_BY_INSERTION = 64


def _sorted(iterable, key, reverse):
    values = list(iterable)
    descending = bool(reverse)
    keys = values if key is None else [key(value) for value in values]
    result = _sorted_by(values, keys, descending)
    if result is not _absent:
        return result
    # Equal keys keep their order in a descending sort too, so that reverses the items before and after.
    order = _sort_indices(keys, list(range(len(keys) - 1, -1, -1) if descending else range(len(keys))))
    return [values[index] for index in (reversed(order) if descending else order)]


def _sort_in_place(items, key, reverse):
    """The list is empty meanwhile, so that a change to it can be seen."""
    values = items.copy()
    items.clear()
    try:
        values = _sorted(values, key, reverse)
    finally:
        was_changed = len(items) > 0
        items[:] = values
    if was_changed:
        raise ValueError("list modified during sort")


def _sort_indices(keys, order):
    """Returns the indices in the order of their keys, by a stable merge sort that asks only `<`."""
    if len(order) < _SORTED_BY_INSERTION:
        return _insert_indices(keys, order)
    half = len(order) // 2
    left, right = _sort_indices(keys, order[:half]), _sort_indices(keys, order[half:])
    if not keys[right[0]] < keys[left[-1]]:
        return left + right
    merged = []
    at, end = 0, len(right)
    for index in left:
        key = keys[index]
        while at < end and keys[right[at]] < key:
            merged.append(right[at])
            at += 1
        merged.append(index)
    return merged + right[at:]


def _insert_indices(keys, order):
    """Takes the run at the start as it is, and inserts each of the rest by bisection."""
    count = len(order)
    if count < 2:
        return order
    run = 2
    descends = bool(keys[order[1]] < keys[order[0]])
    while run < count and bool(keys[order[run]] < keys[order[run - 1]]) is descends:
        run += 1
    result = order[run - 1 :: -1] if descends else order[:run]
    for index in order[run:]:
        key = keys[index]
        low, high = 0, len(result)
        while low < high:
            middle = (low + high) >> 1
            if key < keys[result[middle]]:
                high = middle
            else:
                low = middle + 1
        result.insert(low, index)
    return result
