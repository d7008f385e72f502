"""The parenthesised syntax of FIPA and KQML: text to a tree of atoms and lists, within fixed limits.

The two differ in their strings. FIPA's only escape is backslash-quote and it counts bytes; in KQML a backslash
escapes any character, and counts are of characters. Reading takes time in proportion to the text.
"""

import re
from typing import NamedTuple, TypeAlias

from strobe.errors import ReadError

MAX_DEPTH = 100
MAX_ITEMS = 100_000


class Atom(NamedTuple):
    text: str
    start: int
    is_string: bool


class Group(NamedTuple):
    items: list["Node"]
    start: int
    end: int


Node: TypeAlias = Atom | Group


class Dialect(NamedTuple):
    opening: re.Pattern[str]
    word: re.Pattern[str]
    escape: re.Pattern[str]


FIPA = Dialect(
    opening=re.compile(r"\("),
    word=re.compile(r"[^\x00-\x20()]+"),
    escape=re.compile(r'\\(")'),
)
KQML = Dialect(
    opening=re.compile(r"(?:['`#]|,@?)?\("),
    word=re.compile(r'(?:#\\.)?[^\x00-\x20()"]*'),
    escape=re.compile(r"\\(.)", re.DOTALL),
)

BLANKS = re.compile(r"[\x00-\x20]*")
CLOSING_QUOTE = re.compile(r'"(?<!\\")')
COUNT = re.compile(r'#([0-9]+)"')


def error_at(text: str, offset: int, problem: str) -> ReadError:
    return ReadError(problem).at(None, text, offset)


def read_tree(text: str, dialect: Dialect) -> Group:
    """The one list that is the whole of `text`."""
    position = _after_blanks(text, 0)
    if position == len(text):
        raise error_at(text, position, "there is no message: the text is empty")
    if text[position] != "(":
        hint = '; to read JSON, give form="json"' if text[position] == "{" else ""
        raise error_at(text, position, f"a message starts with '(', not {text[position]!r}{hint}")
    # With escaped backslashes hidden, in either dialect a string ends at the first quote that follows no backslash.
    masked = text if dialect is FIPA else text.replace("\\\\", "__")
    unclosed: list[tuple[int, list[Node]]] = []
    count = 0
    while position < len(text):
        if text[position] == ")":
            start, items = unclosed.pop()
            position += 1
            group = Group(items, start, position)
            if not unclosed:
                if (position := _after_blanks(text, position)) < len(text):
                    raise error_at(text, position, "there is text after the end of the message")
                return group
            unclosed[-1][1].append(group)
        elif (count := count + 1) > MAX_ITEMS:
            raise error_at(text, position, f"the message is too large: over {MAX_ITEMS:,} words, strings and lists")
        elif opening := dialect.opening.match(text, position):
            if len(unclosed) == MAX_DEPTH:
                raise error_at(text, position, f"lists are nested too deeply: the limit is {MAX_DEPTH}")
            unclosed.append((position, []))
            position = opening.end()
        else:
            atom, position = _read_atom(text, masked, position, dialect)
            unclosed[-1][1].append(atom)
        position = _after_blanks(text, position)
    raise error_at(text, unclosed[-1][0], "this list is never closed")


def _after_blanks(text: str, position: int) -> int:
    blanks = BLANKS.match(text, position)
    assert blanks is not None
    return blanks.end()


def _read_atom(text: str, masked: str, start: int, dialect: Dialect) -> tuple[Atom, int]:
    if text[start] == '"':
        end = _closing_quote(masked, start, dialect)
        if end is None:
            raise error_at(text, start, "this string is never closed")
        return Atom("".join(dialect.escape.split(text[start + 1 : end])), start, True), end + 1
    if count := COUNT.match(text, start):
        counted = _read_counted(text, count, dialect)
        return Atom(counted, start, True), count.end() + len(counted)
    word = dialect.word.match(text, start)
    assert word is not None
    return Atom(word[0], start, False), word.end()


def _closing_quote(masked: str, start: int, dialect: Dialect) -> int | None:
    if quote := CLOSING_QUOTE.search(masked, start + 1):
        return quote.start()
    # JADE prints a final backslash as it is, then the quote and a blank, and reads that back if no string follows.
    last = masked.rfind('"')
    return last if dialect is FIPA and last > start and masked.startswith('" ', last) else None


def _read_counted(text: str, count: re.Match[str], dialect: Dialect) -> str:
    length = int(count[1]) if len(count[1]) < 20 else 4 * len(text)
    characters = text[count.end() : count.end() + length]
    units = characters.encode() if dialect is FIPA else characters
    if len(units) < length:
        raise error_at(text, count.start(), "this counted string is longer than the rest of the message")
    try:
        return units[:length].decode() if isinstance(units, bytes) else units
    except UnicodeDecodeError:
        raise error_at(text, count.start(), "this counted string ends inside a character: count UTF-8 bytes") from None
