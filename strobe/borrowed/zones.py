"""The time zones that a guest may name, and what they say of a moment."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

MICROSECOND = timedelta(microseconds=1)
# With no dot and no leading slash, a key stays inside the database.
KEY = re.compile(r"[A-Z][\w+-]{0,30}(/[\w+-]{1,30}){0,2}", re.ASCII)


def zone_named(key: str) -> ZoneInfo | None:
    """Returns a zone of the IANA database, or None. A file such as `localtime`, which tells of the host, is none."""
    try:
        return ZoneInfo(key) if KEY.fullmatch(key) else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def required_zone(key: str) -> ZoneInfo:
    zone = zone_named(key)
    if zone is None:
        raise ValueError(f"No time zone found with key {key}")
    return zone


def moment(days: int, micros: int) -> datetime:
    """Returns the naive datetime for a day's ordinal and the microseconds since its midnight."""
    return datetime.fromordinal(days) + micros * MICROSECOND


def is_zone(key: str) -> bool:
    return zone_named(key) is not None


def zone_keys() -> tuple[str, ...]:
    return tuple(sorted(filter(KEY.fullmatch, available_timezones())))


def zone_rule(key: str, days: int, micros: int, fold: int) -> tuple[int, int, str | None]:
    """Returns the offset and the daylight saving, in microseconds, and the abbreviation, at a local time."""
    local = moment(days, micros).replace(tzinfo=required_zone(key), fold=fold)
    return (
        (local.utcoffset() or timedelta()) // MICROSECOND,
        (local.dst() or timedelta()) // MICROSECOND,
        local.tzname(),
    )


def zone_shift(key: str, days: int, micros: int) -> tuple[int, int]:
    """Returns the microseconds to add to a time in UTC to make it local, and the fold of the result."""
    zone = required_zone(key)
    universal = moment(days, micros).replace(tzinfo=zone)
    local = zone.fromutc(universal)
    return (local - universal) // MICROSECOND, local.fold
