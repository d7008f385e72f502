"""The time zones of the IANA database, as the host has it."""

import datetime as _datetime

__all__ = ["ZoneInfo", "ZoneInfoNotFoundError", "available_timezones"]


class ZoneInfoNotFoundError(KeyError):
    pass


def _rule(zone, dt, method):
    """Returns the offset and the saving, in microseconds, and the abbreviation. With no date, they may be None."""
    _datetime._check_optional_datetime(dt, method)
    if dt is not None:
        return _borrow("zone_rule", zone._key, dt._days, dt._micros, dt._fold)
    return _borrow("zone_rule", zone._key, None, 0, 0)


def _span(micros):
    return None if micros is None else _datetime._span(micros)


class ZoneInfo(_datetime.tzinfo):
    """A time zone, named by a key such as "Europe/Paris"."""

    __slots__ = ("_key",)

    def __new__(cls, key):
        if not isinstance(key, str):
            raise TypeError(f"expected str, bytes or os.PathLike object, not {type(key).__name__}")
        if any(part in ("", ".", "..") for part in key.split("/")):
            raise ValueError(f"ZoneInfo keys must be normalized relative paths, got: {key}")
        self = object.__new__(cls)
        self._key = str.__str__(key)
        if not _borrow("is_zone", self._key):
            raise ZoneInfoNotFoundError(f"No time zone found with key {key}")
        return self

    @classmethod
    def no_cache(cls, key):
        return cls(key)

    key = property(lambda self: self._key)

    def utcoffset(self, dt):
        return _span(_rule(self, dt, "utcoffset")[0])

    def dst(self, dt):
        return _span(_rule(self, dt, "dst")[1])

    def tzname(self, dt):
        return _rule(self, dt, "tzname")[2]

    def fromutc(self, dt):
        _datetime._check_own(self, dt)
        shift, fold = _borrow("zone_shift", self._key, dt._days, dt._micros)
        return _datetime._moment(type(dt), dt._local() + shift, self, fold)

    def __eq__(self, other):
        return self._key == other._key if isinstance(other, ZoneInfo) else NotImplemented

    def __hash__(self):
        return hash(self._key)

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self

    def __str__(self):
        return self._key

    def __repr__(self):
        return f"{'zoneinfo.ZoneInfo' if type(self) is ZoneInfo else type(self).__name__}(key={self._key!r})"


def available_timezones():
    """Returns the set of all keys."""
    return set(_borrow("zone_keys"))
