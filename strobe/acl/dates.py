"""FIPA's date-time, `YYYYMMDDThhmmssmmm`: UTC with a final Z, else local time, or with a sign an offset from now."""

import re
from datetime import UTC, datetime, timedelta

DATE = re.compile(r"([+-]?)(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})([A-Z]?)", re.ASCII | re.IGNORECASE)


def read_date(text: str) -> datetime:
    """In UTC. A ValueError says what is wrong."""
    parts = DATE.fullmatch(text)
    if parts is None:
        raise ValueError("it should look like 20270714T123000000Z, with milliseconds")
    sign, *numbers, zone = parts.groups()
    year, month, day, hour, minute, second, millisecond = map(int, numbers)
    try:
        if sign:
            offset = timedelta(365 * year + 30 * month + day, second, 0, millisecond, minute, hour)
            return datetime.now(UTC) + (offset if sign == "+" else -offset)
        moment = datetime(year, month, day, hour, minute, second, millisecond * 1000)
        return moment.replace(tzinfo=UTC) if zone in ("Z", "z") else moment.astimezone(UTC)
    except (OverflowError, OSError):
        raise ValueError("it is out of range") from None


def write_date(moment: datetime) -> str:
    try:
        moment = moment.astimezone(UTC)
    except OverflowError:
        raise ValueError(f"{moment} is out of range in UTC") from None
    return f"{moment.year:04}{moment:%m%dT%H%M%S}{moment.microsecond // 1000:03}Z"
