"""Writing dates and times by a pattern, as the GNU C library does in the C locale."""

__all__ = ["DAY_NAMES", "MONTH_NAMES", "SHORTHANDS", "strftime"]

DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTH_NAMES = (
    "",
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
SHORTHANDS = {
    "c": "%a %b %e %H:%M:%S %Y",
    "x": "%m/%d/%y",
    "X": "%H:%M:%S",
    "D": "%m/%d/%y",
    "F": "%Y-%m-%d",
    "T": "%H:%M:%S",
    "R": "%H:%M",
    "r": "%I:%M:%S %p",
}


def _days_into_year(days):
    return days - _date_ordinal(_date_civil(days)[0], 1, 1)


def _thursday(days):
    return days - (days + 6) % 7 + 3


# For each letter, the width, the padding, and the number for an ordinal and the microseconds of its day.
_NUMBERS = {
    "Y": (1, "0", lambda days, micros: _date_civil(days)[0]),
    "C": (1, "0", lambda days, micros: _date_civil(days)[0] // 100),
    "y": (2, "0", lambda days, micros: _date_civil(days)[0] % 100),
    "m": (2, "0", lambda days, micros: _date_civil(days)[1]),
    "d": (2, "0", lambda days, micros: _date_civil(days)[2]),
    "e": (2, " ", lambda days, micros: _date_civil(days)[2]),
    "j": (3, "0", lambda days, micros: _days_into_year(days) + 1),
    "w": (1, "0", lambda days, micros: days % 7),
    "u": (1, "0", lambda days, micros: (days + 6) % 7 + 1),
    "U": (2, "0", lambda days, micros: (_days_into_year(days) + 7 - days % 7) // 7),
    "W": (2, "0", lambda days, micros: (_days_into_year(days) + 7 - (days + 6) % 7) // 7),
    "V": (2, "0", lambda days, micros: _days_into_year(_thursday(days)) // 7 + 1),
    "G": (1, "0", lambda days, micros: _date_civil(_thursday(days))[0]),
    "g": (2, "0", lambda days, micros: _date_civil(_thursday(days))[0] % 100),
    "H": (2, "0", lambda days, micros: micros // 3_600_000_000),
    "k": (2, " ", lambda days, micros: micros // 3_600_000_000),
    "I": (2, "0", lambda days, micros: micros // 3_600_000_000 % 12 or 12),
    "l": (2, " ", lambda days, micros: micros // 3_600_000_000 % 12 or 12),
    "M": (2, "0", lambda days, micros: micros // 60_000_000 % 60),
    "S": (2, "0", lambda days, micros: micros // 1_000_000 % 60),
    "f": (6, "0", lambda days, micros: micros % 1_000_000),
    "s": (1, "0", lambda days, micros: (days - 719_163) * 86_400 + micros // 1_000_000),
}
_WORDS = {
    "A": lambda days, micros: DAY_NAMES[(days + 6) % 7],
    "a": lambda days, micros: DAY_NAMES[(days + 6) % 7][:3],
    "B": lambda days, micros: MONTH_NAMES[_date_civil(days)[1]],
    "b": lambda days, micros: MONTH_NAMES[_date_civil(days)[1]][:3],
    "h": lambda days, micros: MONTH_NAMES[_date_civil(days)[1]][:3],
    "p": lambda days, micros: "AM" if micros < 43_200_000_000 else "PM",
    "P": lambda days, micros: "am" if micros < 43_200_000_000 else "pm",
    "n": lambda days, micros: "\n",
    "t": lambda days, micros: "\t",
    "%": lambda days, micros: "%",
}


def _field(flag, letter, days, micros, zone_field):
    """Returns the text for a directive, or None if there is no such directive."""
    if flag == ":":
        return zone_field("z") if letter == "z" else None
    if letter in _NUMBERS:
        width, fill, number = _NUMBERS[letter]
        return str(number(days, micros)).rjust(
            0 if flag == "-" else width, " " if flag == "_" else "0" if flag == "0" else fill
        )
    if letter in _WORDS:
        word = _WORDS[letter](days, micros)
        return word.upper() if flag == "^" or flag == "#" else word
    if letter in SHORTHANDS:
        return strftime(SHORTHANDS[letter], days, micros, zone_field)
    return zone_field("z").replace(":", "") if letter == "z" else zone_field("Z") if letter == "Z" else None


def strftime(pattern, days, micros, zone_field):
    """`zone_field("z")` gives the offset as +HH:MM, and `zone_field("Z")` the zone's name."""
    if not isinstance(pattern, str):
        raise TypeError(f"strftime() argument 1 must be str, not {type(pattern).__name__}")
    pieces, start = [], 0
    while (at := pattern.find("%", start)) >= 0:
        flag = pattern[at + 1 : at + 2]
        flag = flag if flag in "-_0^#:EO" else ""
        end = at + 2 + len(flag)
        field = _field(flag, pattern[end - 1 : end], days, micros, zone_field)
        pieces.append(pattern[start:end] if field is None else pattern[start:at] + field)
        start = end
    return "".join(pieces) + pattern[start:]
