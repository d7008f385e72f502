"""Dates as a day's ordinal, the microseconds of the day and an offset: from ISO 8601, and from and to the host's."""

from datetime import date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from strobe.borrowed.zones import in_micros, is_zone, moment, required_zone


def micros_of_day(value: datetime | time) -> int:
    return ((value.hour * 60 + value.minute) * 60 + value.second) * 1_000_000 + value.microsecond


def read_date(text: str) -> int:
    return date.fromisoformat(text).toordinal()


def read_time(text: str) -> tuple[int, int | None]:
    value = time.fromisoformat(text)
    return micros_of_day(value), in_micros(value.utcoffset())


def read_datetime(text: str) -> tuple[int, int, int | None]:
    value = datetime.fromisoformat(text)
    return value.toordinal(), micros_of_day(value), in_micros(value.utcoffset())


def parts_of_date(value: date) -> tuple[int, int | None, int | None, str | None] | None:
    """Returns the ordinal, microseconds, offset in seconds and zone's key; or None if Scheme has no such date."""
    if type(value) is date:
        return value.toordinal(), None, None, None
    if type(value) is not datetime:
        return None
    offset = value.utcoffset()
    if offset is None:
        return value.toordinal(), micros_of_day(value), None, None
    if offset.microseconds:
        return None
    key = value.tzinfo.key if isinstance(value.tzinfo, ZoneInfo) else None
    return value.toordinal(), micros_of_day(value), int(offset.total_seconds()), key if key and is_zone(key) else None


def date_from_parts(days: int, micros: int | None, seconds: int | None, key: str | None) -> date:
    """Returns the host's value for Scheme's date. If the zone has another offset at that time, the instant is kept."""
    if micros is None:
        return date.fromordinal(days)
    local = moment(days, micros)
    if seconds is None:
        return local
    offset = timedelta(seconds=seconds)
    fixed = local.replace(tzinfo=timezone(offset))
    if key is None:
        return fixed
    zone = required_zone(key)
    readings = [local.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    return next((each for each in readings if each.utcoffset() == offset), None) or fixed.astimezone(zone)
