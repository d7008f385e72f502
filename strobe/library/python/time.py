"""The granted clock, and times as tuples. Local time is UTC."""

__all__ = [
    "altzone",
    "asctime",
    "ctime",
    "daylight",
    "gmtime",
    "localtime",
    "mktime",
    "monotonic",
    "monotonic_ns",
    "perf_counter",
    "perf_counter_ns",
    "process_time",
    "process_time_ns",
    "sleep",
    "strftime",
    "strptime",
    "struct_time",
    "time",
    "time_ns",
    "timezone",
    "tzname",
]
_BUILT_IN_FUNCTIONS = __all__

timezone = altzone = daylight = 0
tzname = ("UTC", "UTC")

_DAY = 86_400
_EPOCH = 719_163 * _DAY
_FIELDS = ("tm_year", "tm_mon", "tm_mday", "tm_hour", "tm_min", "tm_sec", "tm_wday", "tm_yday", "tm_isdst")


def time():
    """Returns the seconds since the epoch, by the clock that the host has granted."""
    return float(_clock())


def time_ns():
    return round(_clock() * 1_000_000) * 1000


def monotonic():
    """Returns seconds by the granted clock. In a trusted program that is the host's performance counter."""
    return _clock("%host-microseconds") / 1_000_000


def monotonic_ns():
    return _clock("%host-microseconds") * 1000


perf_counter = process_time = monotonic
perf_counter_ns = process_time_ns = monotonic_ns


def sleep(seconds, /):
    """Waits in a trusted program. In any other it returns at once."""
    seconds = seconds if isinstance(seconds, float) else _index(seconds)
    if seconds != seconds:
        raise ValueError("Invalid value NaN (not a number)")
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    _sleep(seconds)


class struct_time(tuple):
    """A time as nine ints, from the year to whether daylight is being saved."""

    __slots__ = ()
    __match_args__ = _FIELDS
    tm_zone = "UTC"
    tm_gmtoff = 0

    def __new__(cls, sequence):
        self = tuple.__new__(cls, sequence)
        if len(self) != 9:
            raise TypeError(f"time.struct_time() takes an at least 9-sequence ({len(self)}-sequence given)")
        return self

    tm_year = property(lambda self: self[0])
    tm_mon = property(lambda self: self[1])
    tm_mday = property(lambda self: self[2])
    tm_hour = property(lambda self: self[3])
    tm_min = property(lambda self: self[4])
    tm_sec = property(lambda self: self[5])
    tm_wday = property(lambda self: self[6])
    tm_yday = property(lambda self: self[7])
    tm_isdst = property(lambda self: self[8])

    def __repr__(self):
        return f"time.struct_time({', '.join([f'{name}={self[index]!r}' for index, name in enumerate(_FIELDS)])})"


def _struct_time_of(days, seconds, is_dst):
    year, month, day = _date_civil(days)
    clock = seconds // 3600, seconds // 60 % 60, seconds % 60
    return struct_time((year, month, day, *clock, (days + 6) % 7, days - _date_ordinal(year, 1, 1) + 1, is_dst))


def gmtime(seconds=None, /):
    seconds = _clock() if seconds is None else seconds
    return _struct_time_of(
        *divmod(_EPOCH + (_math_floor(seconds) if isinstance(seconds, float) else _index(seconds)), _DAY), 0
    )


localtime = gmtime


def _seconds_of(fields, function):
    """Returns the seconds into the calendar. A field that is out of its range carries into the next."""
    if not isinstance(fields, tuple):
        raise TypeError("Tuple or struct_time argument required")
    if len(fields) != 9:
        raise TypeError(f"{function}(): illegal time tuple argument")
    year, month, day, hour, minute, second = [_index(field) for field in fields[:6]]
    days = _date_ordinal(year + (month - 1) // 12, (month - 1) % 12 + 1, 1) + day - 1
    return days * _DAY + hour * 3600 + minute * 60 + second


def mktime(fields, /):
    return float(_seconds_of(fields, "mktime") - _EPOCH)


def strftime(format, fields=_absent, /):
    import _strftime

    days, seconds = divmod(_seconds_of(gmtime() if fields is _absent else fields, "strftime"), _DAY)
    return _strftime.strftime(format, days, seconds * 1_000_000, lambda letter: "UTC" if letter == "Z" else "+00:00")


def strptime(string, format="%a %b %d %H:%M:%S %Y", /):
    import _strftime

    days, seconds, _, _, name = _strftime.strptime(string, format)
    return _struct_time_of(days, seconds, -1 if name is None else 0)


def asctime(fields=_absent, /):
    return strftime("%c", fields)


def ctime(seconds=None, /):
    return asctime(gmtime(seconds))
