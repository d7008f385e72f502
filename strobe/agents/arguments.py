"""Checks of the numbers that societies and agents are given."""

from datetime import timedelta

# Far enough for any deadline, and near enough that adding it to a date cannot overflow.
MOST_SECONDS = 1000 * 365 * 86_400


def checked_count(role: str, count: int, *, least: int) -> int:
    if not isinstance(count, int) or isinstance(count, bool):
        raise TypeError(f"{role} must be an int, not {type(count).__name__}")
    if count < least:
        raise ValueError(f"{role} must be at least {least}, not {count}")
    return count


def checked_bound(role: str, count: int | None, *, least: int = 1) -> int | None:
    return None if count is None else checked_count(role, count, least=least)


def checked_duration(role: str, duration: float | timedelta) -> timedelta:
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if not isinstance(seconds, int | float) or isinstance(seconds, bool):
        raise TypeError(f"{role} must be a number of seconds or a timedelta, not {type(duration).__name__}")
    if not 0 <= seconds <= MOST_SECONDS:
        raise ValueError(f"{role} must be between 0 and {MOST_SECONDS} seconds, not {seconds}")
    return duration if isinstance(duration, timedelta) else timedelta(seconds=seconds)
