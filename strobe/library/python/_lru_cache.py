"""The wrapper that functools.lru_cache puts around a function."""

from functools import update_wrapper

from _namedtuple import namedtuple

CacheInfo = namedtuple("CacheInfo", ["hits", "misses", "maxsize", "currsize"], module="functools")

_ABSENT = object()


class _Keywords:
    """Stands in a key between the positional arguments and the named ones."""


def _full_key(args, kwargs, typed):
    key = (*args, _Keywords, *kwargs.items()) if kwargs else args
    return (*key, *map(type, args), *map(type, kwargs.values())) if typed else key


def memoized(function, maxsize, typed):
    if not callable(function):
        raise TypeError("the first argument must be callable")
    # The order of the dict is that of last use, if there is a bound.
    results = {}
    hits = misses = 0

    def wrapper(*args, **kwargs):
        nonlocal hits, misses
        if not (kwargs or typed):
            result = _functools_recall(results, args, maxsize)
            if result is not _absent:
                hits += 1
                return result
        if maxsize == 0:
            misses += 1
            return function(*args, **kwargs)
        key = args
        if kwargs or typed:
            key = _full_key(args, kwargs, typed)
        elif len(args) == 1 and (type(args[0]) is int or type(args[0]) is str):
            key = args[0]
        result = results.get(key, _ABSENT) if maxsize is None else results.pop(key, _ABSENT)
        if result is _ABSENT:
            misses += 1
            result = results[key] = function(*args, **kwargs)
            if maxsize is not None and len(results) > maxsize:
                del results[next(iter(results))]
        else:
            hits += 1
            if maxsize is not None:
                results[key] = result
        return result

    def cache_info():
        return CacheInfo(hits, misses, maxsize, len(results))

    def cache_clear():
        nonlocal hits, misses
        results.clear()
        hits = misses = 0

    def cache_parameters():
        return {"maxsize": maxsize, "typed": typed}

    update_wrapper(wrapper, function)
    wrapper.cache_info, wrapper.cache_clear, wrapper.cache_parameters = cache_info, cache_clear, cache_parameters
    return wrapper
