"""Reading dates and times by a pattern, in the C locale."""

from _strftime import DAY_NAMES as _DAY_NAMES
from _strftime import MONTH_NAMES as _MONTH_NAMES
from _strftime import SHORTHANDS as _SHORTHANDS

__all__ = ["strptime"]

# For each letter, the fewest and the most digits, and the least and the greatest value.
_NUMBERS = {
    "Y": (4, 4, 0, 9999),
    "G": (4, 4, 0, 9999),
    "y": (2, 2, 0, 99),
    "m": (1, 2, 1, 12),
    "d": (1, 2, 1, 31),
    "j": (1, 3, 1, 366),
    "w": (1, 1, 0, 6),
    "u": (1, 1, 1, 7),
    "U": (1, 2, 0, 53),
    "W": (1, 2, 0, 53),
    "V": (1, 2, 0, 53),
    "H": (1, 2, 0, 23),
    "I": (1, 2, 1, 12),
    "M": (1, 2, 0, 59),
    "S": (1, 2, 0, 61),
    "f": (1, 6, 0, 999_999),
}
_WORDS = {
    "A": [name.lower() for name in _DAY_NAMES],
    "a": [name[:3].lower() for name in _DAY_NAMES],
    "B": [name.lower() for name in _MONTH_NAMES[1:]],
    "b": [name[:3].lower() for name in _MONTH_NAMES[1:]],
    "p": ["am", "pm"],
    "Z": ["utc", "gmt"],
}


def _steps(pattern):
    """Returns the pattern as a list of directives such as "%d", single characters, and " " for any run of spaces."""
    steps, characters = [], iter(pattern)
    for character in characters:
        letter = next(characters, "") if character == "%" else None
        if letter is None or letter == "%":
            if not character.isspace() or steps[-1:] != [" "]:
                steps.append(" " if character.isspace() else character.lower())
        elif letter in ("c", "x", "X"):
            steps += _steps(_SHORTHANDS[letter].replace("%e", "%d"))
        elif letter in _NUMBERS or letter in _WORDS or letter == "z":
            steps.append("%" + letter)
        elif letter:
            raise ValueError(f"'{letter}' is a bad directive in format '{pattern}'")
        else:
            raise ValueError(f"stray % in format '{pattern}'")
    return steps


def _pair(text, at):
    digits = text[at : at + 2]
    return int(digits) if len(digits) == 2 and digits.isdecimal() else 100


def _offsets(text, at):
    if text[at : at + 1] == "Z":
        return [(at + 1, 0)]
    if text[at : at + 1] not in ("+", "-") or _pair(text, at + 1) > 99:
        return []
    sign, micros, found = -1 if text[at] == "-" else 1, _pair(text, at + 1) * 3_600_000_000, []
    colon, at = ":" if text[at + 3 : at + 4] == ":" else "", at + 3
    for unit in (60_000_000, 1_000_000):
        if not text.startswith(colon, at) or _pair(text, at + len(colon)) > 59:
            return found
        micros, at = micros + _pair(text, at + len(colon)) * unit, at + len(colon) + 2
        found.insert(0, (at, sign * micros))
    if text[at : at + 1] != ".":
        return found
    return [(end, sign * (micros + fraction)) for end, fraction in _readings("%f", text, at + 1)] + found


def _readings(step, text, at):
    """Returns each way to read a step from a place, the longest first, as where it ends and its value."""
    if step == " ":
        end = at
        while text[end : end + 1].isspace():
            end += 1
        return [(end, None)] if end > at else []
    if len(step) == 1 or step[0] != "%":
        return [(at + 1, None)] if text[at : at + 1].lower() == step else []
    if step == "%z":
        return _offsets(text, at)
    if step[1] in _WORDS:
        words = enumerate(_WORDS[step[1]])
        return [(at + len(word), index) for index, word in words if text[at : at + len(word)].lower() == word]
    fewest, most, least, greatest = _NUMBERS[step[1]]
    at += step == "%d" and text[at : at + 1] == " "
    found = []
    for end in range(min(at + most, len(text)), at + fewest - 1, -1):
        if text[at:end].isdecimal() and least <= int(text[at:end]) <= greatest:
            found.append((end, int(text[at:end].ljust(6 if step == "%f" else 0, "0"))))
    return found


def _match(text, pattern):
    """Returns the value of each directive by its letter. As in "%m%d", a number may have to give a digit back."""
    steps = _steps(pattern)
    pending = [(0, 0, None)]
    while pending:
        index, at, read = pending.pop()
        if index == len(steps):
            if at < len(text):
                raise ValueError(f"unconverted data remains: {text[at:]}")
            fields = {}
            while read is not None:
                step, value, read = read
                fields.setdefault(step[-1], value)
            return fields
        for end, value in reversed(_readings(steps[index], text, at)):
            pending.append((index + 1, end, read if value is None else (steps[index], value, read)))
    raise ValueError(f"time data {text!r} does not match format {pattern!r}")


def _iso_ordinal(fields, weekday):
    if "G" in fields and "j" in fields:
        raise ValueError(
            "Day of the year directive '%j' is not compatible with ISO year directive '%G'. Use '%Y' instead."
        )
    if "G" not in fields and weekday is not None and ("Y" in fields or "y" in fields):
        raise ValueError(
            "ISO week directive '%V' is incompatible with the year directive '%Y'. Use the ISO year '%G' instead."
        )
    if "G" not in fields or "V" not in fields or weekday is None:
        used, needed = ("year directive '%G'", "week directive '%V'")[:: 1 if "G" in fields else -1]
        raise ValueError(
            f"ISO {used} must be used with the ISO {needed} and a weekday directive ('%A', '%a', '%w', or '%u')."
        )
    from datetime import date

    return date.fromisocalendar(fields["G"], fields["V"], weekday + 1).toordinal()


def _ordinal(fields):
    year = fields.get("Y", 1900) if "y" not in fields else fields["y"] + (2000 if fields["y"] < 69 else 1900)
    weekday = (
        (fields.get("u", fields.get("w")) - 1) % 7
        if "u" in fields or "w" in fields
        else fields.get("A", fields.get("a"))
    )
    if "G" in fields or "V" in fields:
        return _iso_ordinal(fields, weekday)
    first = _date_ordinal(year, 1, 1)
    if "j" in fields:
        return first + fields["j"] - 1
    if weekday is not None and ("U" in fields or "W" in fields):
        opening, week = (6, fields["U"]) if "U" in fields else (0, fields["W"])
        into_week = (first + 6 - opening) % 7
        return first + (7 * (week - 1) + -into_week % 7 if week else -into_week) + (weekday - opening) % 7
    return _date_ordinal(year, fields.get("m") or fields.get("B", fields.get("b", 0)) + 1, fields.get("d", 1))


def strptime(text, pattern):
    """Returns the ordinal, the seconds and microseconds of the day, any offset in microseconds, and any zone."""
    for index, argument in enumerate((text, pattern), 1):
        if not isinstance(argument, str):
            raise TypeError(f"strptime() argument {index} must be str, not {type(argument).__name__}")
    fields = _match(text, pattern)
    if fields.get("S", 0) > 59:
        raise ValueError("second must be in 0..59")
    hour = fields["I"] % 12 + 12 * fields.get("p", 0) if "I" in fields else fields.get("H", 0)
    seconds = (hour * 60 + fields.get("M", 0)) * 60 + fields.get("S", 0)
    name = _WORDS["Z"][fields["Z"]].upper() if "Z" in fields else None
    return _ordinal(fields), seconds, fields.get("f", 0), fields.get("z"), name
