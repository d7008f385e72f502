"""The modules datetime, zoneinfo, time and calendar, apart from the clock and local time."""

import calendar
import time as clock
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo


def show(*cases):
    for case in cases:
        try:
            print(repr(case()))
        except Exception as error:
            print(type(error).__name__, error)


def refused(*cases):
    """For errors whose wording differs between versions."""
    for case in cases:
        try:
            print(repr(case()))
        except Exception as error:
            print(type(error).__name__)


paris = ZoneInfo("Europe/Paris")
noon = datetime(2024, 2, 29, 12, 5, 9, 1200)
twice = datetime(2024, 10, 27, 2, 30, tzinfo=paris)
show(
    lambda: [
        date(2024, 1, 31) + timedelta(30),
        date(2024, 3, 1) - date(2023, 3, 1),
        date.max.toordinal(),
        date.fromordinal(1),
        date(2021, 1, 3).isocalendar(),
    ],
    lambda: date(2023, 2, 29),
    lambda: date(0, 1, 1),
    lambda: date(2023, 13, 1),
    lambda: date(2023.0, 1, 1),
    lambda: date.max + timedelta(1),
    lambda: [date.fromisoformat(text) for text in ("2024-02-29", "20240229", "2020-W53-7")],
    lambda: date.fromisoformat("2023-02-29"),
    lambda: date.fromisoformat("soon"),
    lambda: date.fromisoformat(1),
    lambda: date.fromisocalendar(2020, 53, 7),
    lambda: date.fromisocalendar(2021, 53, 1),
    lambda: [
        datetime.fromisoformat("2024-02-29" + text)
        for text in ("", "T01:02", " 01:02:03.5", "T01:02:03.123456Z", "T01:02:03.123-05:30", "T0102+01")
    ],
    lambda: datetime.fromisoformat("2024-02-29T25:00"),
    lambda: time.fromisoformat("04:05:06+01:00"),
    lambda: [
        timedelta(hours=-1),
        str(timedelta(hours=-1)),
        timedelta(0.5, 1.5, 0.5),
        timedelta(weeks=1) / 3,
        timedelta(1) * 0.1,
        timedelta(1) // timedelta(hours=5),
        str(timedelta.max),
        timedelta(),
    ],
    lambda: timedelta(10**9),
    lambda: timedelta("1"),
    lambda: [
        noon,
        str(noon),
        noon.isoformat(timespec="milliseconds"),
        noon.date(),
        noon.time(),
        noon.replace(day=1, tzinfo=UTC),
        noon.ctime(),
        noon.timetuple(),
    ],
    lambda: noon.replace(hour=24),
    lambda: noon.replace(year=2023),
    lambda: noon < twice,
    lambda: noon - twice,
    lambda: [noon == twice, noon == noon.date(), noon > datetime.min, noon - datetime(2024, 1, 1)],
    lambda: noon.strftime(
        "%a %A %b %B %c|%d %e %f %H %I %j %m %M %p %S %U %w %W %x %X %y %Y %G %u %V %% %-d %F %T %z%Z"
    ),
    lambda: [f"{twice:%H:%M %z %Z}", f"{noon.date()}", time(1, 2).strftime("%I%p %Y")],
    lambda: [
        datetime.strptime(*pair)
        for pair in [
            ("29 feb 2024", "%d %b %Y"),
            ("1/2/69 12:30 AM", "%m/%d/%y %I:%M %p"),
            ("2024131", "%Y%m%d"),
            ("2024 10 1", "%Y %W %w"),
            ("2020 53 7", "%G %V %u"),
        ]
    ],
    lambda: datetime.strptime("01:02:03.5+05:30", "%H:%M:%S.%f%z"),
    lambda: datetime.strptime("2024-13", "%Y-%m"),
    lambda: datetime.strptime("x", "%Y"),
    lambda: datetime.strptime("2023-02-30", "%Y-%m-%d"),
    lambda: [
        twice.utcoffset(),
        twice.replace(fold=1).tzname(),
        twice.dst(),
        twice.timestamp(),
        twice.astimezone(UTC),
        twice == twice.astimezone(UTC),
        paris.utcoffset(None),
    ],
    lambda: datetime(2024, 10, 27, 1, 30, tzinfo=UTC).astimezone(paris),
    lambda: ZoneInfo("Mars/Olympus"),
    lambda: [
        datetime.fromtimestamp(1e9 + 0.5, UTC),
        datetime.fromtimestamp(-1, timezone(timedelta(hours=-3), "BRT")),
        str(timezone(timedelta(minutes=-90))),
        datetime.combine(noon, time(1, tzinfo=UTC)),
    ],
    lambda: len({noon.replace(tzinfo=UTC), noon.replace(tzinfo=UTC).astimezone(paris)}),
    lambda: [
        clock.gmtime(86400 * 365),
        clock.strftime("%F %T", clock.gmtime(0)),
        clock.strptime("2024-03-01", "%Y-%m-%d").tm_yday,
        clock.sleep(0),
    ],
    lambda: [
        calendar.isleap(1900),
        calendar.leapdays(1900, 2025),
        int(calendar.weekday(2024, 2, 29)),
        calendar.monthrange(2024, 2)[1],
        calendar.month_abbr[3],
        calendar.timegm(noon.timetuple()),
    ],
    lambda: calendar.monthcalendar(2024, 9),
    lambda: calendar.Calendar(6).monthdatescalendar(2024, 1)[0],
    lambda: calendar.monthrange(2024, 13),
)
refused(
    lambda: noon < noon.date(),
    lambda: ZoneInfo("../zoneinfo/UTC"),
    lambda: timezone(timedelta(1)),
)
print(calendar.month(2024, 2), calendar.calendar(2025))


def refusals_at_the_edges():
    from datetime import date, timezone

    for attempt in (
        lambda: date.fromordinal(date.max.toordinal() + 1),
        lambda: date.fromordinal(date.max.toordinal() + 366),
        lambda: date.fromordinal(date.max.toordinal() + 367),
        lambda: type("Zone", (timezone,), {}),
    ):
        try:
            print(attempt())
        except (TypeError, ValueError) as error:
            print(error)


refusals_at_the_edges()

# Of two directives for one field, the later counts. A space may stand for a day's zero, but not come before it.
for pair in [
    ("01 03", "%I %H"),
    ("99 2024", "%y %Y"),
    ("3 May", "%m %b"),
    ("2024 10 11 3 Sun", "%Y %U %W %u %a"),
    ("2/ 5", "%m/%d"),
    ("2/ 05", "%m/%d"),
]:
    try:
        print(datetime.strptime(*pair))
    except ValueError:
        print("refused")
