"""
Dates, times and spans of time. Local time is UTC, and the present is what the granted clock says.

A date is its ordinal, and a time or a span is a count of microseconds, so arithmetic and order are those of ints.
"""

__all__ = ["MAXYEAR", "MINYEAR", "UTC", "date", "datetime", "time", "timedelta", "timezone", "tzinfo"]

MINYEAR = 1
MAXYEAR = 9999

_SECOND = 1_000_000
_MINUTE = 60 * _SECOND
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR
_MOST_DAYS = 999_999_999
_DAYS_IN_400_YEARS = 146_097
_LAST_DAY = 3_652_059  # the ordinal of 9999-12-31
_EPOCH = 719_163 * _DAY  # the start of 1970-01-01
_SAME = object()  # the default of an argument that replaces a field
_UNITS = {
    "days": _DAY,
    "seconds": _SECOND,
    "microseconds": 1,
    "milliseconds": 1000,
    "minutes": _MINUTE,
    "hours": _HOUR,
    "weeks": 7 * _DAY,
}


def _type_name(value):
    kind = type(value)
    return f"datetime.{kind.__name__}" if kind.__module__ == "datetime" else kind.__name__


def _nearest(numerator, denominator):
    """Divides two ints, rounding half to even."""
    if denominator < 0:
        numerator, denominator = -numerator, -denominator
    quotient, rest = divmod(numerator, denominator)
    return quotient + (2 * rest + (quotient & 1) > denominator)


class _Ordered:
    """An immutable value with an order.

    A subclass defines `_excess(other)`, which returns a number with the sign of `self - other`, or None if the two
    cannot be compared.
    """

    __slots__ = ()

    def __lt__(self, other):
        excess = self._excess(other)
        return NotImplemented if excess is None else excess < 0

    def __le__(self, other):
        excess = self._excess(other)
        return NotImplemented if excess is None else excess <= 0

    def __gt__(self, other):
        excess = self._excess(other)
        return NotImplemented if excess is None else excess > 0

    def __ge__(self, other):
        excess = self._excess(other)
        return NotImplemented if excess is None else excess >= 0

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self


def _span(micros, cls=None):
    if not -_MOST_DAYS <= micros // _DAY <= _MOST_DAYS:
        if abs(micros // _DAY) >> 31:
            raise OverflowError("Python int too large to convert to C int")
        raise OverflowError(f"days={micros // _DAY}; must have magnitude <= {_MOST_DAYS}")
    made = object.__new__(cls or timedelta)
    made._micros = micros
    return made


def _total_micros(amounts):
    """Adds up the arguments of `timedelta`. What floats leave below a microsecond is rounded once, at the end."""
    total, leftover = 0, 0.0
    for (name, unit), amount in zip(_UNITS.items(), amounts, strict=True):
        if not isinstance(amount, (int, float)):
            raise TypeError(f"unsupported type for timedelta {name} component: {_type_name(amount)}")
        fraction, whole = _math_modf((amount - int(amount)) * unit)
        total, leftover = total + int(amount) * unit + int(whole), leftover + fraction
    return total - (total & 1) + round(leftover + (total & 1))


class timedelta(_Ordered):
    """The span between two dates or times, to the microsecond."""

    __slots__ = ("_micros",)

    def __new__(cls, days=0, seconds=0, microseconds=0, milliseconds=0, minutes=0, hours=0, weeks=0):
        if (
            type(days)
            is type(seconds)
            is type(microseconds)
            is type(milliseconds)
            is type(minutes)
            is type(hours)
            is type(weeks)
            is int
        ):
            seconds += ((weeks * 7 + days) * 24 + hours) * 3600 + minutes * 60
            return _span(seconds * _SECOND + milliseconds * 1000 + microseconds, cls)
        return _span(_total_micros((days, seconds, microseconds, milliseconds, minutes, hours, weeks)), cls)

    days = property(lambda self: self._micros // _DAY)
    seconds = property(lambda self: self._micros % _DAY // _SECOND)
    microseconds = property(lambda self: self._micros % _SECOND)

    def total_seconds(self):
        return self._micros / _SECOND

    def _excess(self, other):
        return self._micros - other._micros if isinstance(other, timedelta) else None

    def __eq__(self, other):
        return self._micros == other._micros if isinstance(other, timedelta) else NotImplemented

    def __hash__(self):
        return hash((self.days, self.seconds, self.microseconds))

    def __bool__(self):
        return self._micros != 0

    def __add__(self, other):
        return _span(self._micros + other._micros) if isinstance(other, timedelta) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other):
        return _span(self._micros - other._micros) if isinstance(other, timedelta) else NotImplemented

    def __pos__(self):
        return _span(self._micros)

    def __neg__(self):
        return _span(-self._micros)

    def __abs__(self):
        return _span(abs(self._micros))

    def __mul__(self, other):
        if not isinstance(other, (int, float)):
            return NotImplemented
        numerator, denominator = other.as_integer_ratio()
        return _span(_nearest(self._micros * numerator, denominator))

    __rmul__ = __mul__

    def __truediv__(self, other):
        if isinstance(other, timedelta):
            return self._micros / other._micros
        if not isinstance(other, (int, float)):
            return NotImplemented
        numerator, denominator = other.as_integer_ratio()
        return _span(_nearest(self._micros * denominator, numerator))

    def __floordiv__(self, other):
        if isinstance(other, timedelta):
            return self._micros // other._micros
        return _span(self._micros // other) if isinstance(other, int) else NotImplemented

    def __mod__(self, other):
        return _span(self._micros % other._micros) if isinstance(other, timedelta) else NotImplemented

    def __divmod__(self, other):
        return (self // other, self % other) if isinstance(other, timedelta) else NotImplemented

    def __repr__(self):
        fields = [
            f"{name}={getattr(self, name)}" for name in ("days", "seconds", "microseconds") if getattr(self, name)
        ]
        return f"{_type_name(self)}({', '.join(fields) or 0})"

    def __str__(self):
        days, micros = divmod(self._micros, _DAY)
        clock = _clock_text(micros, "auto").removeprefix("0")
        return f"{days} day{'' if abs(days) == 1 else 's'}, {clock}" if days else clock


timedelta.min = _span(-_MOST_DAYS * _DAY)
timedelta.max = _span((_MOST_DAYS + 1) * _DAY - 1)
timedelta.resolution = _span(1)

_TIMESPECS = {"hours": 2, "minutes": 5, "seconds": 8, "milliseconds": 12, "microseconds": 15}


def _clock_text(micros, timespec):
    if timespec == "auto":
        timespec = "microseconds" if micros % _SECOND else "seconds"
    if timespec not in _TIMESPECS:
        raise ValueError("Unknown timespec value")
    text = f"{micros // _HOUR:02}:{micros // _MINUTE % 60:02}:{micros // _SECOND % 60:02}.{micros % _SECOND:06}"
    return text[: _TIMESPECS[timespec]]


def _offset_text(offset):
    if offset is None:
        return ""
    size = abs(offset._micros)
    return ("-" if offset._micros < 0 else "+") + _clock_text(size, "auto" if size % _MINUTE else "minutes")


def _day(cls, days):
    """Returns the instance of `cls` that has an ordinal. A subclass's own constructor is called, as in CPython."""
    if not 1 <= days <= _LAST_DAY:
        raise OverflowError("date value out of range")
    if cls is not date:
        return cls(*_date_civil(days))
    made = object.__new__(date)
    made._days = days
    return made


def _checked_ordinal(days):
    if days > _LAST_DAY or days < 1:
        cycles, day = divmod(days - 1, _DAYS_IN_400_YEARS)
        raise ValueError(f"year {400 * cycles + _date_civil(day + 1)[0]} is out of range")
    return days


def _iso_text(text):
    if not isinstance(text, str):
        raise TypeError("fromisoformat: argument must be str")
    return str.__str__(text)


def _date_from_text(cls, text):
    return _day(cls, _borrow("read_date", _iso_text(text)))


def _first_monday(year):
    """Returns the ordinal of the day that starts a year's first ISO week, which is the week of 4 January."""
    fourth = _date_ordinal(year, 1, 4) if year <= MAXYEAR else _LAST_DAY + 4
    return fourth - (fourth + 6) % 7


def _timestamp_micros(timestamp):
    if not isinstance(timestamp, float):
        return _index(timestamp) * _SECOND
    if timestamp != timestamp:
        raise ValueError("Invalid value NaN (not a number)")
    if abs(timestamp) >= 2.0**63:
        raise OverflowError("timestamp out of range for platform time_t")
    fraction, whole = _math_modf(timestamp)
    return int(whole) * _SECOND + round(fraction * _SECOND)


def _formatted(value, format_spec):
    if not isinstance(format_spec, str):
        raise TypeError(f"__format__() argument 1 must be str, not {type(format_spec).__name__}")
    return value.strftime(format_spec) if format_spec else str(value)


def _strftime(pattern, days, micros, timed):
    """Formats a day and a time. `timed` is the time or the datetime that knows the zone, or None for a date."""
    from _strftime import strftime

    def zone_field(letter):
        if letter == "Z":
            return (timed is not None and timed.tzname()) or ""
        return _offset_text(None if timed is None else timed.utcoffset())

    return strftime(pattern, days, micros, zone_field)


def _time_tuple(days, micros, is_dst):
    from time import _struct_time_of

    return _struct_time_of(days, micros // _SECOND, is_dst)


class _IsoCalendarDate(tuple):
    __slots__ = ()

    year = property(lambda self: self[0])
    week = property(lambda self: self[1])
    weekday = property(lambda self: self[2])

    def __repr__(self):
        return f"datetime.IsoCalendarDate(year={self[0]}, week={self[1]}, weekday={self[2]})"


class date(_Ordered):
    """A day of the Gregorian calendar."""

    __slots__ = ("_days",)

    def __new__(cls, year, month, day):
        self = object.__new__(cls)
        self._days = _date_ordinal(year, month, day)
        return self

    fromisoformat = classmethod(_date_fromisoformat)

    @classmethod
    def today(cls):
        return cls.fromtimestamp(_clock())

    @classmethod
    def fromtimestamp(cls, timestamp, /):
        return _day(cls, _checked_ordinal((_EPOCH + _timestamp_micros(timestamp)) // _DAY))

    @classmethod
    def fromordinal(cls, ordinal, /):
        if _index(ordinal) < 1:
            raise ValueError("ordinal must be >= 1")
        return _day(cls, _checked_ordinal(int(ordinal)))

    @classmethod
    def fromisocalendar(cls, year, week, day):
        if not MINYEAR <= _index(year) <= MAXYEAR:
            raise ValueError(f"Year is out of range: {year}")
        if not 1 <= _index(week) <= (_first_monday(year + 1) - _first_monday(year)) // 7:
            raise ValueError(f"Invalid week: {week}")
        if not 1 <= _index(day) <= 7:
            raise ValueError(f"Invalid day: {day} (range is [1, 7])")
        return _day(cls, _checked_ordinal(_first_monday(year) + 7 * (week - 1) + day - 1))

    year = property(lambda self: _date_civil(self._days)[0])
    month = property(lambda self: _date_civil(self._days)[1])
    day = property(lambda self: _date_civil(self._days)[2])

    def replace(self, year=_SAME, month=_SAME, day=_SAME):
        return type(self)(*_replaced((year, month, day), _date_civil(self._days)))

    def toordinal(self):
        return self._days

    def weekday(self):
        return (self._days + 6) % 7

    def isoweekday(self):
        return (self._days + 6) % 7 + 1

    def isocalendar(self):
        year = _date_civil(self._days - date.weekday(self) + 3)[0]  # a week belongs to the year of its Thursday
        return _IsoCalendarDate((year, (self._days - _first_monday(year)) // 7 + 1, date.isoweekday(self)))

    def timetuple(self):
        return _time_tuple(self._days, 0, -1)

    def isoformat(self):
        return _date_text(self._days)

    def ctime(self):
        return self.strftime("%a %b %e %H:%M:%S ") + f"{self.year:04}"

    def strftime(self, format):
        return _strftime(format, self._days, 0, None)

    __format__ = _formatted

    def __str__(self):
        return self.isoformat()

    def __repr__(self):
        return f"{_type_name(self)}{_date_civil(self._days)}"

    def _excess(self, other):
        if type(other) is date:
            return self._days - other._days
        if isinstance(other, datetime):
            raise TypeError(f"can't compare {_type_name(other)} to {_type_name(self)}")
        return self._days - other._days if isinstance(other, date) else None

    def __eq__(self, other):
        if not isinstance(other, date):
            return NotImplemented
        return self._days == other._days and not isinstance(other, datetime)

    def __hash__(self):
        return self._days

    def __add__(self, other):
        return _day(type(self), self._days + other._micros // _DAY) if isinstance(other, timedelta) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other):
        if isinstance(other, timedelta):
            return _day(type(self), self._days - other._micros // _DAY)
        if not isinstance(other, date) or isinstance(other, datetime):
            return NotImplemented
        return _span((self._days - other._days) * _DAY)


def _replaced(changes, values):
    return [value if change is _SAME else change for change, value in zip(changes, values, strict=True)]


date.min = date(MINYEAR, 1, 1)
date.max = date(MAXYEAR, 12, 31)
date.resolution = _span(_DAY)


def _check_own(zone, dt):
    if not isinstance(dt, datetime):
        raise TypeError("fromutc: argument must be a datetime")
    if not _is_same_zone(dt._tzinfo, zone):
        raise ValueError("fromutc: dt.tzinfo is not self")


class tzinfo:
    """The base class of time zones."""

    __slots__ = ()

    def utcoffset(self, dt):
        raise NotImplementedError("a tzinfo subclass must implement utcoffset()")

    def dst(self, dt):
        raise NotImplementedError("a tzinfo subclass must implement dst()")

    def tzname(self, dt):
        raise NotImplementedError("a tzinfo subclass must implement tzname()")

    def fromutc(self, dt):
        _check_own(self, dt)
        offset, saving = dt.utcoffset(), dt.dst()
        if offset is None or saving is None:
            raise ValueError(f"fromutc: non-None {'utcoffset' if offset is None else 'dst'}() result required")
        standard = dt + (offset - saving)
        if standard.dst() is None:
            raise ValueError("fromutc: tz.dst() gave inconsistent results; cannot convert")
        return standard + standard.dst()


def _is_same_zone(first, second):
    """The library's zones count as one if they are alike, since those from the host or a snapshot are new objects."""
    return first is second or (
        type(first) is type(second)
        and type(first).__module__ in ("datetime", "zoneinfo")
        and repr(first) == repr(second)
    )


def _check_optional_datetime(dt, method):
    if dt is not None and not isinstance(dt, datetime):
        raise TypeError(f"{method}(dt) argument must be a datetime instance or None, not {_type_name(dt)}")


_OFFSET_RANGE = "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24)"


class timezone(tzinfo):
    """A fixed offset from UTC."""

    __slots__ = ("_name", "_offset")

    def __new__(cls, offset, name=_absent):
        if not isinstance(offset, timedelta):
            raise TypeError(f"timezone() argument 1 must be datetime.timedelta, not {_type_name(offset)}")
        if name is not _absent and not isinstance(name, str):
            raise TypeError(f"timezone() argument 2 must be str, not {_type_name(name)}")
        if abs(offset._micros) >= _DAY:
            raise ValueError(f"{_OFFSET_RANGE}, not {offset!r}.")
        return UTC if name is _absent and not offset else _fixed_zone(+offset, None if name is _absent else name)

    def __init_subclass__(cls):
        raise TypeError("type 'datetime.timezone' is not an acceptable base type")

    def utcoffset(self, dt):
        _check_optional_datetime(dt, "utcoffset")
        return self._offset

    def dst(self, dt):
        _check_optional_datetime(dt, "dst")

    def tzname(self, dt):
        _check_optional_datetime(dt, "tzname")
        return str(self)

    def fromutc(self, dt):
        _check_own(self, dt)
        return dt + self._offset

    def __eq__(self, other):
        return self._offset == other._offset if isinstance(other, timezone) else NotImplemented

    def __hash__(self):
        return hash(self._offset)

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self

    def __str__(self):
        return "UTC" + _offset_text(self._offset or None) if self._name is None else self._name

    def __repr__(self):
        if self._name is not None:
            return f"datetime.timezone({self._offset!r}, {self._name!r})"
        return f"datetime.timezone({self._offset!r})" if self._offset else "datetime.timezone.utc"


def _fixed_zone(offset, name):
    made = object.__new__(timezone)
    made._offset, made._name = offset, name
    return made


UTC = timezone.utc = _fixed_zone(_span(0), None)  # noqa: UP017
timezone.min = _fixed_zone(_span(_MINUTE - _DAY), None)
timezone.max = _fixed_zone(_span(_DAY - _MINUTE), None)
_LOCAL = _fixed_zone(_span(0), "UTC")


def _zone_at(micros):
    return None if micros is None else _fixed_zone(_span(micros), None) if micros else UTC


def _checked_zone(zone):
    if zone is not None and not isinstance(zone, tzinfo):
        raise TypeError(f"tzinfo argument must be None or of a tzinfo subclass, not type '{_type_name(zone)}'")
    return zone


def _checked_offset(offset, method):
    if offset is not None and not isinstance(offset, timedelta):
        raise TypeError(f"tzinfo.{method}() must return None or timedelta, not '{_type_name(offset)}'")
    if offset is not None and abs(offset._micros) >= _DAY:
        raise ValueError(f"{_OFFSET_RANGE}.")
    return offset


def _set_clock(made, hour, minute, second, microsecond, zone, fold):
    hour, minute, second, microsecond = _index(hour), _index(minute), _index(second), _index(microsecond)
    if not 0 <= hour < 24:
        raise ValueError("hour must be in 0..23")
    if not 0 <= minute < 60 or not 0 <= second < 60:
        raise ValueError(f"{'second' if 0 <= minute < 60 else 'minute'} must be in 0..59")
    if not 0 <= microsecond < _SECOND:
        raise ValueError("microsecond must be in 0..999999")
    if _index(fold) not in (0, 1):
        raise ValueError("fold must be either 0 or 1")
    made._micros = ((hour * 60 + minute) * 60 + second) * _SECOND + microsecond
    made._tzinfo, made._fold = _checked_zone(zone), int(fold)
    return made


def _clock_fields(micros):
    return micros // _HOUR, micros // _MINUTE % 60, micros // _SECOND % 60, micros % _SECOND


class _Timed(_Ordered):
    """
    What times and datetimes share. Each has `_micros`, `_tzinfo` and `_fold`; `_local()`, its microseconds from the
    start of the day or the calendar; and `_dated()`, which is what its zone is asked about.
    """

    __slots__ = ()

    hour = property(lambda self: self._micros // _HOUR)
    minute = property(lambda self: self._micros // _MINUTE % 60)
    second = property(lambda self: self._micros // _SECOND % 60)
    microsecond = property(lambda self: self._micros % _SECOND)
    tzinfo = property(lambda self: self._tzinfo)
    fold = property(lambda self: self._fold)

    def utcoffset(self):
        return None if self._tzinfo is None else _checked_offset(self._tzinfo.utcoffset(self._dated()), "utcoffset")

    def dst(self):
        return None if self._tzinfo is None else _checked_offset(self._tzinfo.dst(self._dated()), "dst")

    def tzname(self):
        name = None if self._tzinfo is None else self._tzinfo.tzname(self._dated())
        if name is not None and not isinstance(name, str):
            raise TypeError(f"tzinfo.tzname() must return None or a string, not '{_type_name(name)}'")
        return name

    def _universal(self):
        offset = self.utcoffset()
        return self._local() if offset is None else self._local() - offset._micros

    def _gap(self, other):
        """Returns `self - other` in microseconds, or None if only one of them has an offset."""
        if _is_same_zone(self._tzinfo, other._tzinfo):
            return self._local() - other._local()
        if (self.utcoffset() is None) != (other.utcoffset() is None):
            return None
        return self._universal() - other._universal()

    def _required_gap(self, other, verb):
        gap = self._gap(other)
        if gap is None:
            raise TypeError(
                f"can't {verb} offset-naive and offset-aware {'datetimes' if isinstance(self, date) else 'times'}"
            )
        return gap

    def _clock_arguments(self):
        fields = _clock_fields(self._micros)
        return ", ".join([str(field) for field in fields[: 4 if fields[3] else 3 if fields[2] else 2]])

    def _hash(self):
        return hash((self.replace(fold=0) if self._fold else self)._universal())


class time(_Timed):
    """A time of day, with or without a zone."""

    __slots__ = ("_fold", "_micros", "_tzinfo")

    def __new__(cls, hour=0, minute=0, second=0, microsecond=0, tzinfo=None, *, fold=0):
        return _set_clock(object.__new__(cls), hour, minute, second, microsecond, tzinfo, fold)

    @classmethod
    def fromisoformat(cls, text, /):
        micros, offset = _borrow("read_time", _iso_text(text))
        return cls(*_clock_fields(micros), _zone_at(offset))

    def _local(self):
        return self._micros

    def _dated(self):
        return None

    def replace(self, hour=_SAME, minute=_SAME, second=_SAME, microsecond=_SAME, tzinfo=_SAME, *, fold=_SAME):
        fields = _replaced((hour, minute, second, microsecond, tzinfo), (*_clock_fields(self._micros), self._tzinfo))
        return _set_clock(object.__new__(type(self)), *fields, self._fold if fold is _SAME else fold)

    def isoformat(self, timespec="auto"):
        return _clock_text(self._micros, timespec) + _offset_text(self.utcoffset())

    def strftime(self, format):
        return _strftime(format, _date_ordinal(1900, 1, 1), self._micros, self)

    __format__ = _formatted

    def __str__(self):
        return self.isoformat()

    def __repr__(self):
        zone = "" if self._tzinfo is None else f", tzinfo={self._tzinfo!r}"
        return f"{_type_name(self)}({self._clock_arguments()}{zone}{', fold=1' * self._fold})"

    def _excess(self, other):
        return self._required_gap(other, "compare") if isinstance(other, time) else None

    def __eq__(self, other):
        return self._gap(other) == 0 if isinstance(other, time) else NotImplemented

    __hash__ = _Timed._hash


time.min = time()
time.max = time(23, 59, 59, 999_999)
time.resolution = timedelta.resolution


def _moment(cls, local, zone, fold=0):
    """Returns the datetime that is so many microseconds into the calendar, whose first day is numbered 1."""
    days = local // _DAY
    if not 1 <= days <= _LAST_DAY:
        raise OverflowError("date value out of range")
    if cls is not datetime:
        fields = *_date_civil(days), *_clock_fields(local % _DAY), zone
        return cls(*fields, fold=1) if fold else cls(*fields)
    made = object.__new__(datetime)
    made._days, made._micros, made._tzinfo, made._fold = days, local % _DAY, zone, fold
    return made


def _is_ambiguous(moment):
    return moment.utcoffset() != moment.replace(fold=1 - moment._fold).utcoffset()


class datetime(_Timed, date):
    """A date and a time of day, with or without a zone."""

    __slots__ = ("_fold", "_micros", "_tzinfo")

    def __new__(cls, year, month, day, hour=0, minute=0, second=0, microsecond=0, tzinfo=None, *, fold=0):
        self = object.__new__(cls)
        self._days = _date_ordinal(year, month, day)
        return _set_clock(self, hour, minute, second, microsecond, tzinfo, fold)

    @classmethod
    def now(cls, tz=None):
        return cls.fromtimestamp(_clock(), tz)

    @classmethod
    def utcnow(cls):
        return cls.fromtimestamp(_clock())

    @classmethod
    def fromtimestamp(cls, timestamp, tz=None):
        local = _EPOCH + _timestamp_micros(timestamp)
        _checked_ordinal(local // _DAY)
        moment = _moment(cls, local, _checked_zone(tz))
        return moment if tz is None else tz.fromutc(moment)

    @classmethod
    def utcfromtimestamp(cls, timestamp, /):
        return cls.fromtimestamp(timestamp)

    @classmethod
    def fromisoformat(cls, text, /):
        days, micros, offset = _date_scan(text) or _borrow("read_datetime", _iso_text(text))
        return _moment(cls, days * _DAY + micros, _zone_at(offset))

    @classmethod
    def strptime(cls, string, format, /):
        from _strftime import strptime

        days, seconds, microsecond, offset, name = strptime(string, format)
        zone = None if offset is None else timezone(_span(offset), name or _absent)
        return _moment(cls, days * _DAY + seconds * _SECOND + microsecond, zone)

    @classmethod
    def combine(cls, date, time, tzinfo=_SAME):
        _check_combined(date, time)
        zone = time._tzinfo if tzinfo is _SAME else _checked_zone(tzinfo)
        return _moment(cls, date._days * _DAY + time._micros, zone, time._fold)

    def _local(self):
        return self._days * _DAY + self._micros

    def _dated(self):
        return self

    def date(self):
        return _day(date, self._days)

    def time(self):
        return time(*_clock_fields(self._micros), fold=self._fold)

    def timetz(self):
        return time(*_clock_fields(self._micros), self._tzinfo, fold=self._fold)

    def replace(
        self,
        year=_SAME,
        month=_SAME,
        day=_SAME,
        hour=_SAME,
        minute=_SAME,
        second=_SAME,
        microsecond=_SAME,
        tzinfo=_SAME,
        *,
        fold=_SAME,
    ):
        fields = _replaced(
            (year, month, day, hour, minute, second, microsecond, tzinfo),
            (*_date_civil(self._days), *_clock_fields(self._micros), self._tzinfo),
        )
        return datetime.__new__(type(self), *fields, fold=self._fold if fold is _SAME else fold)

    def astimezone(self, tz=None):
        zone = _LOCAL if tz is None else _checked_zone(tz)
        return self if _is_same_zone(zone, self._tzinfo) else zone.fromutc(_moment(type(self), self._universal(), zone))

    def timestamp(self):
        return (self._universal() - _EPOCH) / _SECOND

    def timetuple(self):
        saving = self.dst()
        return _time_tuple(self._days, self._micros, -1 if saving is None else int(bool(saving)))

    def utctimetuple(self):
        return _time_tuple(*divmod(self._universal(), _DAY), 0)

    def isoformat(self, sep="T", timespec="auto"):
        if not isinstance(sep, str) or len(sep) != 1:
            raise TypeError(f"isoformat() argument 1 must be a unicode character, not {type(sep).__name__}")
        return _date_text(self._days) + sep + _clock_text(self._micros, timespec) + _offset_text(self.utcoffset())

    def strftime(self, format):
        return _strftime(format, self._days, self._micros, self)

    def __str__(self):
        return self.isoformat(" ")

    def __repr__(self):
        year, month, day = _date_civil(self._days)
        zone = "" if self._tzinfo is None else f", tzinfo={self._tzinfo!r}"
        return f"{_type_name(self)}({year}, {month}, {day}, {self._clock_arguments()}{', fold=1' * self._fold}{zone})"

    def _excess(self, other):
        if type(other) is datetime and self._tzinfo is other._tzinfo:
            return self._days - other._days or self._micros - other._micros
        if isinstance(other, datetime):
            return self._required_gap(other, "compare")
        if isinstance(other, date):
            raise TypeError(f"can't compare {_type_name(self)} to {_type_name(other)}")
        return None

    def __eq__(self, other):
        if not isinstance(other, datetime):
            return False if isinstance(other, date) else NotImplemented
        if self._tzinfo is other._tzinfo:
            return self._micros == other._micros and self._days == other._days
        if self._gap(other) != 0:
            return False
        # A time whose offset depends on its fold equals none in another zone, or it could not be hashed.
        return _is_same_zone(self._tzinfo, other._tzinfo) or not (_is_ambiguous(self) or _is_ambiguous(other))

    __hash__ = _Timed._hash

    def __add__(self, other):
        if not isinstance(other, timedelta):
            return NotImplemented
        return _moment(type(self), self._local() + other._micros, self._tzinfo)

    __radd__ = __add__

    def __sub__(self, other):
        if isinstance(other, timedelta):
            return _moment(type(self), self._local() - other._micros, self._tzinfo)
        return _span(self._required_gap(other, "subtract")) if isinstance(other, datetime) else NotImplemented


def _check_combined(day, clock):
    if not isinstance(day, date):
        raise TypeError(f"combine() argument 1 must be datetime.date, not {_type_name(day)}")
    if not isinstance(clock, time):
        raise TypeError(f"combine() argument 2 must be datetime.time, not {_type_name(clock)}")


datetime.min = datetime(MINYEAR, 1, 1)
datetime.max = datetime(MAXYEAR, 12, 31, 23, 59, 59, 999_999)
datetime.resolution = timedelta.resolution
