"""The time zones that a guest may name, and what they say of a moment."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

MICROSECOND = timedelta(microseconds=1)
# With no dot and no leading slash, a key stays inside the database.
KEY = re.compile(r"[A-Z][\w+-]{0,30}(/[\w+-]{1,30}){0,2}", re.ASCII)
# CPython keeps only the last eight zones, and to read one again takes a hundred times as long as to use it.
kept_zone = lru_cache(maxsize=1024)(ZoneInfo)


def zone_named(key: str) -> ZoneInfo | None:
    """Returns a zone of the IANA database, or None. A file such as `localtime`, which tells of the host, is none."""
    try:
        return kept_zone(key) if KEY.fullmatch(key) else None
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


def in_micros(span: timedelta | None) -> int | None:
    return None if span is None else span // MICROSECOND


def zone_rule(key: str, days: int | None, micros: int, fold: int) -> tuple[int | None, int | None, str | None]:
    """Returns the offset and the daylight saving, in microseconds, and the abbreviation, at a local time or at none."""
    zone = required_zone(key)
    local = None if days is None else moment(days, micros).replace(fold=fold)
    return in_micros(zone.utcoffset(local)), in_micros(zone.dst(local)), zone.tzname(local)


def zone_shift(key: str, days: int, micros: int) -> tuple[int, int]:
    """Returns the microseconds to add to a time in UTC to make it local, and the fold of the result."""
    zone = required_zone(key)
    universal = moment(days, micros).replace(tzinfo=zone)
    local = zone.fromutc(universal)
    return (local - universal) // MICROSECOND, local.fold
