"""Writing and reading dates and times by a pattern, in the C locale."""

__all__ = ["DAY_NAMES", "MONTH_NAMES", "strftime", "strptime"]

DAY_NAMES = tuple([_date_format("%A", day, 0, None, None) for day in range(1, 8)])
MONTH_NAMES = ("", *[_date_format("%B", _date_ordinal(1, month, 1), 0, None, None) for month in range(1, 13)])


def strftime(pattern, days, micros, zone_field):
    """`zone_field("z")` gives the offset as +HH:MM, and `zone_field("Z")` the zone's name, when needed."""
    zone = [None, None]
    while type(text := _date_format(pattern, days, micros, zone[0], zone[1])) is int:
        zone[text] = zone_field("zZ"[text])
    return text


def strptime(text, pattern):
    """Returns the ordinal, the seconds and microseconds of the day, any offset in microseconds, and any zone."""
    found = _date_parse(text, pattern)
    if found is None:
        raise ValueError(f"time data {text!r} does not match format {pattern!r}")
    return found
