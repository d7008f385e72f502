"""ISO 8601 texts in all their forms, read into a day's ordinal, the microseconds of the day and an offset."""

from datetime import date, datetime, time

from strobe.borrowed.zones import in_micros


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
