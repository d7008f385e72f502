"""The guesses of `csv.Sniffer`."""

import re

_SAMPLED_LINES = 100
_LEAST_AGREEMENT = 0.9


def _quoted_field(quote):
    """Returns a pattern for a field in quotes, which must begin and end beside something that could be a delimiter."""
    return rf"(?<![\w\"']){quote}(?:[^{quote}]|{quote}{quote})*+{quote}(?![\w\"'])"


def _commonest(items):
    counts = {}
    for item in items:
        counts[item] = counts.get(item, 0) + 1
    return max(counts, key=counts.get)


def _agreement(lines, character):
    """Returns the share of the lines that have the character as many times as is commonest, or 0 if that is never."""
    counts = [line.count(character) for line in lines]
    usual = _commonest(counts)
    return counts.count(usual) / len(lines) if usual else 0


def _steadiest(lines, candidates, preferred):
    """Returns the candidate that the lines agree on most, or None if they agree on none."""
    scores = {character: _agreement(lines, character) for character in candidates}
    best = max(scores.values(), default=0)
    if best < _LEAST_AGREEMENT:
        return None
    tied = [character for character in candidates if scores[character] == best]
    return next((character for character in preferred if character in tied), None) or max(tied, key=lines[0].count)


def guess_format(sample, delimiters, preferred):
    """Returns the settings of a dialect that suits the sample, or None if it has no clear delimiter."""
    fields = {quote: re.findall(_quoted_field(quote), sample) for quote in "\"'"}
    quote = "'" if len(fields["'"]) > len(fields['"']) else '"'
    # What is inside quotes says nothing of the format, so each such field becomes one character.
    bare = re.sub(_quoted_field(quote), quote, sample)
    lines = [line for line in re.split(r"[\r\n]+", bare, maxsplit=_SAMPLED_LINES)[:_SAMPLED_LINES] if line]
    if delimiters is None:
        delimiters = [character for character in set("".join(lines)) if not character.isalnum()]
    candidates = sorted({character for character in delimiters if character not in "\"'\r\n"})
    beside = re.findall(rf"(?:([^\r\n]) ?|^){quote}([^\r\n]?)", bare, re.MULTILINE)
    beside = [character for pair in beside for character in pair if character in candidates]
    delimiter = _commonest(beside) if beside else _steadiest(lines, candidates, preferred) if lines else None
    if delimiter is None and set(lines) == {quote}:  # one column, all in quotes, which any delimiter reads
        delimiter = next((character for character in candidates if character in sample), ",")
    if delimiter is None:
        return None
    return {
        "delimiter": delimiter,
        "quotechar": quote,
        "doublequote": any(quote in field[1:-1] for field in fields[quote]),
        "skipinitialspace": 0 < lines[0].count(delimiter) == lines[0].count(delimiter + " "),
    }


def _shape(field):
    """Returns what the fields of one column may have in common: being a number, or else a length."""
    try:
        complex(field)
    except ValueError:
        return len(field)
    return complex


def looks_like_header(first, rows):
    """Each column whose fields all have one shape votes on whether the first row's field has another."""
    votes = 0
    rows = [row for row in rows if len(row) == len(first)]
    for column, name in enumerate(first):
        shapes = {_shape(row[column]) for row in rows}
        if len(shapes) <= 1:
            votes += -1 if _shape(name) in shapes else 1
    return votes > 0
