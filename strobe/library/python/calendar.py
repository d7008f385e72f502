"""Calendars of months and years, as lists and as text."""

import datetime as _datetime
import enum as _enum

import _strftime

__all__ = [
    "APRIL",
    "AUGUST",
    "DECEMBER",
    "FEBRUARY",
    "FRIDAY",
    "JANUARY",
    "JULY",
    "JUNE",
    "MARCH",
    "MAY",
    "MONDAY",
    "NOVEMBER",
    "OCTOBER",
    "SATURDAY",
    "SEPTEMBER",
    "SUNDAY",
    "THURSDAY",
    "TUESDAY",
    "WEDNESDAY",
    "Calendar",
    "Day",
    "IllegalMonthError",
    "IllegalWeekdayError",
    "Month",
    "TextCalendar",
    "calendar",
    "day_abbr",
    "day_name",
    "firstweekday",
    "isleap",
    "leapdays",
    "month",
    "month_abbr",
    "month_name",
    "monthcalendar",
    "monthrange",
    "prcal",
    "prmonth",
    "setfirstweekday",
    "timegm",
    "weekday",
    "weekheader",
]

day_name = _strftime.DAY_NAMES
day_abbr = tuple([name[:3] for name in day_name])
month_name = _strftime.MONTH_NAMES
month_abbr = tuple([name[:3] for name in month_name])
mdays = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]


class _Constant(_enum.IntEnum):
    def __repr__(self):
        return f"calendar.{self.name}"


class Day(_Constant):
    MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(7)


class Month(_Constant):
    JANUARY, FEBRUARY, MARCH, APRIL, MAY, JUNE, JULY, AUGUST, SEPTEMBER, OCTOBER, NOVEMBER, DECEMBER = range(1, 13)


MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = Day
JANUARY, FEBRUARY, MARCH, APRIL, MAY, JUNE, JULY, AUGUST, SEPTEMBER, OCTOBER, NOVEMBER, DECEMBER = Month


class IllegalMonthError(ValueError):
    def __str__(self):
        return f"bad month number {self.args[0]!r}; must be 1-12"


class IllegalWeekdayError(ValueError):
    def __str__(self):
        return f"bad weekday number {self.args[0]!r}; must be 0 (Monday) to 6 (Sunday)"


def isleap(year):
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


def leapdays(y1, y2):
    """Returns the number of leap years in `range(y1, y2)`."""
    return sum([sign * ((y2 - 1) // period - (y1 - 1) // period) for sign, period in ((1, 4), (-1, 100), (1, 400))])


def weekday(year, month, day):
    # The calendar repeats every 400 years.
    return Day((_date_ordinal(year % 400 + 400, month, day) + 6) % 7)


def _month_length(year, month):
    return mdays[month] + (month == 2 and isleap(year))


def monthrange(year, month):
    """Returns the weekday of a month's first day, and its number of days."""
    if not 1 <= month <= 12:
        raise IllegalMonthError(month)
    return weekday(year, month, 1), _month_length(year, month)


def timegm(tuple):
    """Returns the seconds since the epoch for a time in UTC."""
    year, month, day, hour, minute, second = tuple[:6]
    return (((_date_ordinal(year, month, 1) - 719_164 + day) * 24 + hour) * 60 + minute) * 60 + second


def _rows(items, width):
    items = list(items)
    return [items[start : start + width] for start in range(0, len(items), width)]


class Calendar:
    """Lays out months in whole weeks. Days of the neighbouring months are 0, where they are not dates."""

    def __init__(self, firstweekday=0):
        self._firstweekday = firstweekday

    def getfirstweekday(self):
        return self._firstweekday % 7

    def setfirstweekday(self, firstweekday):
        self._firstweekday = firstweekday

    firstweekday = property(getfirstweekday, setfirstweekday)

    def iterweekdays(self):
        return ((self.firstweekday + offset) % 7 for offset in range(7))

    def itermonthdays3(self, year, month):
        first, length = monthrange(year, month)
        before = (first - self.firstweekday) % 7
        earlier = (year, month - 1) if month > 1 else (year - 1, 12)
        later = (year, month + 1) if month < 12 else (year + 1, 1)
        for day in range(1 - before, length + 1 + -(before + length) % 7):
            if day < 1:
                yield *earlier, day + _month_length(*earlier)
            else:
                yield (year, month, day) if day <= length else (*later, day - length)

    def itermonthdays4(self, year, month):
        return ((*day, place % 7) for place, day in enumerate(self.itermonthdays3(year, month), self.firstweekday))

    def itermonthdays2(self, year, month):
        return (
            (day if its_month == month else 0, name) for _, its_month, day, name in self.itermonthdays4(year, month)
        )

    def itermonthdays(self, year, month):
        return (day for day, _ in self.itermonthdays2(year, month))

    def itermonthdates(self, year, month):
        return (_datetime.date(*day) for day in self.itermonthdays3(year, month))

    def monthdatescalendar(self, year, month):
        return _rows(self.itermonthdates(year, month), 7)

    def monthdays2calendar(self, year, month):
        return _rows(self.itermonthdays2(year, month), 7)

    def monthdayscalendar(self, year, month):
        return _rows(self.itermonthdays(year, month), 7)

    def yeardatescalendar(self, year, width=3):
        return _rows([self.monthdatescalendar(year, month) for month in range(1, 13)], width)

    def yeardays2calendar(self, year, width=3):
        return _rows([self.monthdays2calendar(year, month) for month in range(1, 13)], width)

    def yeardayscalendar(self, year, width=3):
        return _rows([self.monthdayscalendar(year, month) for month in range(1, 13)], width)


class TextCalendar(Calendar):
    """Writes calendars as text. `w` is a day's width, `l` the lines for a week, and `c` the gap between months."""

    def formatday(self, day, weekday, width):
        return (f"{day:2}" if day else "").center(width)

    def formatweek(self, theweek, width):
        return " ".join([self.formatday(day, name, width) for day, name in theweek])

    def formatweekday(self, day, width):
        return (day_name if width >= 9 else day_abbr)[day][:width].center(width)

    def formatweekheader(self, width):
        return " ".join([self.formatweekday(day, width) for day in self.iterweekdays()])

    def formatmonthname(self, theyear, themonth, width, withyear=True):
        return (f"{month_name[themonth]} {theyear}" if withyear else month_name[themonth]).center(width)

    def _month_lines(self, year, month, width, withyear):
        weeks = [self.formatweek(week, width) for week in self.monthdays2calendar(year, month)]
        return [self.formatmonthname(year, month, 7 * width + 6, withyear), self.formatweekheader(width), *weeks]

    def formatmonth(self, theyear, themonth, w=0, l=0):  # noqa: E741
        return "".join(
            [line.rstrip() + "\n" * max(l, 1) for line in self._month_lines(theyear, themonth, max(w, 2), True)]
        )

    def formatyear(self, theyear, w=2, l=1, c=6, m=3):  # noqa: E741
        w, gap = max(w, 2), " " * max(c, 2)
        lines = [str(theyear).center((7 * w + 6) * m + len(gap) * (m - 1))]
        for row in _rows([self._month_lines(theyear, month, w, False) for month in range(1, 13)], m):
            lines.append("")
            for index in range(max(map(len, row))):
                lines.append(
                    gap.join([(month[index] if index < len(month) else "").center(7 * w + 6) for month in row])
                )
        return "".join([line.rstrip() + "\n" * max(l, 1) for line in lines])

    def prmonth(self, *args, **keywords):
        print(self.formatmonth(*args, **keywords), end="")

    def pryear(self, *args, **keywords):
        print(self.formatyear(*args, **keywords), end="")


_calendar = TextCalendar()


def firstweekday():
    return _calendar.firstweekday


def setfirstweekday(firstweekday):
    global _calendar
    if not MONDAY <= firstweekday <= SUNDAY:
        raise IllegalWeekdayError(firstweekday)
    _calendar = TextCalendar(firstweekday)


def monthcalendar(year, month):
    return _calendar.monthdayscalendar(year, month)


def weekheader(width):
    return _calendar.formatweekheader(width)


def month(*args, **keywords):
    return _calendar.formatmonth(*args, **keywords)


def calendar(*args, **keywords):
    return _calendar.formatyear(*args, **keywords)


def prmonth(*args, **keywords):
    _calendar.prmonth(*args, **keywords)


def prcal(*args, **keywords):
    _calendar.pryear(*args, **keywords)
