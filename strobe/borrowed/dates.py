"""ISO 8601 texts in all their forms, read into a day's ordinal, the microseconds of the day and an offset."""

from datetime import date, datetime, time

from strobe.borrowed.zones import MICROSECOND


def micros_of_day(value: datetime | time) -> int:
    return ((value.hour * 60 + value.minute) * 60 + value.second) * 1_000_000 + value.microsecond


def offset_micros(value: datetime | time) -> int | None:
    offset = value.utcoffset()
    return None if offset is None else offset // MICROSECOND


def read_date(text: str) -> int:
    return date.fromisoformat(text).toordinal()


def read_time(text: str) -> tuple[int, int | None]:
    value = time.fromisoformat(text)
    return micros_of_day(value), offset_micros(value)


def read_datetime(text: str) -> tuple[int, int, int | None]:
    value = datetime.fromisoformat(text)
    return value.toordinal(), micros_of_day(value), offset_micros(value)
