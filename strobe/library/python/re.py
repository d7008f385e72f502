"""Regular expressions. A pattern is only its source and flags: the machine keeps the programs that it has compiled."""

from enum import IntFlag as _IntFlag

__all__ = [
    "ASCII", "DOTALL", "IGNORECASE", "LOCALE", "MULTILINE", "NOFLAG", "UNICODE", "VERBOSE", "A", "I", "L", "M", "Match",
    "Pattern", "RegexFlag", "S", "U", "X", "compile", "error", "escape", "findall", "finditer", "fullmatch", "match",
    "purge", "search", "split", "sub", "subn",
]  # fmt: skip

_END = (1 << 60) - 1
_blank = object.__new__

# How `_regex_match` matches.
_ANYWHERE, _AT_START, _WHOLE, _NOT_EMPTY_AT_START = 0, 1, 3, 4
# The marks of a match end with these.
_LAST_CLOSED, _POS, _ENDPOS = -3, -2, -1


class RegexFlag(_IntFlag):
    NOFLAG = 0
    ASCII = A = 256
    IGNORECASE = I = 2  # noqa: E741
    LOCALE = L = 4
    UNICODE = U = 32
    MULTILINE = M = 8
    DOTALL = S = 16
    VERBOSE = X = 64

    def __repr__(self):
        return "|".join(_flag_names(self._value_, RegexFlag)) or "re.NOFLAG"

    __str__ = __repr__


NOFLAG = RegexFlag.NOFLAG
ASCII = A = RegexFlag.ASCII
IGNORECASE = I = RegexFlag.IGNORECASE  # noqa: E741
LOCALE = L = RegexFlag.LOCALE
UNICODE = U = RegexFlag.UNICODE
MULTILINE = M = RegexFlag.MULTILINE
DOTALL = S = RegexFlag.DOTALL
VERBOSE = X = RegexFlag.VERBOSE

# The class cannot remember a combination once it is frozen, and programs write these inside their loops.
_COMMON = [RegexFlag(bits) for bits in range(128) if not bits & ~(2 | 8 | 16 | 64)]


def _flag_names(bits, flags):
    names = [f"re.{flag._name_}" for flag in flags if bits & flag._value_]
    rest = bits & ~RegexFlag._flag_mask_
    return [*names, hex(rest)] if rest else names


class error(Exception):
    """Says what is wrong with a pattern or a template, and where."""

    def __init__(self, msg, pattern=None, pos=None):
        self.msg, self.pattern, self.pos = msg, pattern, pos
        self.lineno = self.colno = None
        if pattern is not None and pos is not None:
            newline = "\n" if isinstance(pattern, str) else b"\n"
            self.lineno, self.colno = pattern.count(newline, 0, pos) + 1, pos - pattern.rfind(newline, 0, pos)
            msg = f"{msg} at position {pos}"
            if newline in pattern:
                msg += f" (line {self.lineno}, column {self.colno})"
        super().__init__(msg)


def _refuse(fault, message, source, position, excerpt, first, second):
    """The natives call this to raise a problem that the engine has found."""
    if isinstance(source, str):
        message = message.format(excerpt, first, second)
    else:
        message = message.format(excerpt.decode("latin-1"), first, second).encode("ascii", "backslashreplace").decode()
    kind = (error, ValueError, OverflowError, RecursionError, IndexError)[fault - 1]
    raise kind(message) if position < 0 else error(message, source, position)


class _Final:
    """What patterns and matches share: only this module makes them, and they never change."""

    __slots__ = ()
    __class_getitem__ = classmethod(_GenericAlias)

    def __new__(cls, *args, **kwargs):
        raise TypeError(f"cannot create 're.{cls.__name__}' instances")

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self


class Match(_Final):
    """What a pattern has matched in a string."""

    __slots__ = ("_marks", "_re", "_string")

    @property
    def re(self):
        return self._re

    @property
    def string(self):
        return self._string

    @property
    def pos(self):
        return self._marks[_POS]

    @property
    def endpos(self):
        return self._marks[_ENDPOS]

    @property
    def lastindex(self):
        group = self._marks[_LAST_CLOSED]
        return None if group < 0 else group

    @property
    def lastgroup(self):
        last = self._marks[_LAST_CLOSED]
        return next((name for name, group in self._re._names().items() if group == last), None)

    @property
    def regs(self):
        return tuple(zip(self._marks[:_LAST_CLOSED:2], self._marks[1:_LAST_CLOSED:2], strict=True))

    def _number(self, group):
        if type(group) is not int:
            if isinstance(group, str):
                group = _regex_group_number(self._re._source, self._re._flags, group)
            else:
                group = None if _lookup(type(group), "__index__") is None else int(_index(group))
        if group is None or not 0 <= 2 * group < len(self._marks) + _LAST_CLOSED:
            raise IndexError("no such group")
        return group

    def __getitem__(self, group):
        return _regex_group(self._string, self._marks, group if type(group) is int else self._number(group), None)

    def group(self, group=0, /, *others):
        """Returns what a group has matched, by its number or its name, or a tuple for several."""
        if others:
            return tuple([self[each] for each in (group, *others)])
        return _regex_group(self._string, self._marks, group if type(group) is int else self._number(group), None)

    def groups(self, default=None):
        return _regex_groups(self._string, self._marks, default)

    def groupdict(self, default=None):
        names = self._re._names()
        for name, group in names.items():
            names[name] = _regex_group(self._string, self._marks, group, default)
        return names

    def start(self, group=0, /):
        return self._marks[2 * self._number(group)]

    def end(self, group=0, /):
        return self._marks[2 * self._number(group) + 1]

    def span(self, group=0, /):
        at = 2 * self._number(group)
        return self._marks[at], self._marks[at + 1]

    def expand(self, template):
        """Returns the template with this match's groups in it, as `sub` would."""
        return _regex_expand(self._re._source, self._re._flags, self._string, self._marks, template)

    def __iter__(self):
        raise TypeError("'re.Match' object is not iterable")

    def __repr__(self):
        return f"<re.Match object; span={self.span()}, match={repr(self[0])[:50]}>"


def _match(pattern, string, marks):
    made = _blank(Match)
    made._re = pattern
    made._string = string
    made._marks = marks
    return made


def _matches(pattern, string, marks):
    """Yields the match that has those marks, and each that comes after it."""
    while marks is not None:
        yield _match(pattern, string, marks)
        how = _NOT_EMPTY_AT_START if marks[0] == marks[1] else _ANYWHERE
        marks = _regex_match(pattern._source, pattern._flags, string, marks[_POS], marks[_ENDPOS], marks[1], how)


def _call_for_each(pattern, replace, string, most):
    parts, done, count = [], 0, 0
    matches = pattern.finditer(string)
    for found in matches if most >= 0 else ():
        parts.append(string[done : found._marks[0]])
        replacement = replace(found)
        if replacement is not None:
            parts.append(replacement)
        done, count = found._marks[1], count + 1
        if count == most:
            break
    parts.append(string[done:])
    return ("" if isinstance(string, str) else b"").join(parts), count


class Pattern(_Final):
    """A regular expression, as `compile` gives it."""

    __slots__ = ("_flags", "_source")

    @property
    def pattern(self):
        return self._source

    @property
    def flags(self):
        return _regex_summary(self._source, self._flags)[0]

    @property
    def groups(self):
        return _regex_summary(self._source, self._flags)[1]

    @property
    def groupindex(self):
        names = self._names()
        return _MappingProxyType(names) if names else names

    def _names(self):
        return _regex_names(self._source, self._flags)

    def search(self, string, pos=0, endpos=_END):
        """Returns the first match anywhere in the string, or None."""
        marks = _regex_match(self._source, self._flags, string, pos, endpos, pos, _ANYWHERE)
        return None if marks is None else _match(self, string, marks)

    def match(self, string, pos=0, endpos=_END):
        """Returns the match at the start of the string, or None."""
        marks = _regex_match(self._source, self._flags, string, pos, endpos, pos, _AT_START)
        return None if marks is None else _match(self, string, marks)

    def fullmatch(self, string, pos=0, endpos=_END):
        """Returns the match of the whole string, or None."""
        marks = _regex_match(self._source, self._flags, string, pos, endpos, pos, _WHOLE)
        return None if marks is None else _match(self, string, marks)

    def finditer(self, string, pos=0, endpos=_END):
        """Returns an iterator of the matches that do not overlap."""
        return _matches(self, string, _regex_match(self._source, self._flags, string, pos, endpos, pos, _ANYWHERE))

    def findall(self, string, pos=0, endpos=_END):
        """Returns a list with the text of each match, or of its one group, or a tuple of its groups."""
        return _regex_findall(self._source, self._flags, string, pos, endpos)

    def split(self, string, maxsplit=0):
        """Returns a list of the parts between the matches, and of the groups of those."""
        return _regex_split(self._source, self._flags, string, maxsplit)

    def sub(self, repl, string, count=0):
        """Returns the string with each match replaced by a template, or by what a function gives for it."""
        return self.subn(repl, string, count)[0]

    def subn(self, repl, string, count=0):
        """Returns what `sub` does, and the number of replacements."""
        if callable(repl):
            return _call_for_each(self, repl, string, _index(count))
        return _regex_substitute(self._source, self._flags, string, repl, count)

    def _identity(self):
        return isinstance(self._source, str), self._source, self.flags

    def __eq__(self, other):
        return self._identity() == other._identity() if type(other) is Pattern else NotImplemented

    def __hash__(self):
        return hash(self._identity())

    def __repr__(self):
        names = "|".join(_flag_names(self.flags & ~UNICODE._value_, sorted(RegexFlag)))
        return f"re.compile({repr(self._source)[:200]}{', ' if names else ''}{names})"


def _pattern(pattern, flags):
    """Returns a pattern whose source has not been checked, which its first use will do."""
    if type(pattern) is Pattern:
        if flags:
            raise ValueError("cannot process flags argument with a compiled pattern")
        return pattern
    made = _blank(Pattern)
    made._source = pattern
    made._flags = flags._value_ if type(flags) is RegexFlag else flags
    return made


def compile(pattern, flags=0):
    """Returns the Pattern of a regular expression."""
    made = _pattern(pattern, flags)
    _regex_summary(made._source, made._flags)
    return made


def search(pattern, string, flags=0):
    """Returns the first match anywhere in the string, or None."""
    return _pattern(pattern, flags).search(string)


def match(pattern, string, flags=0):
    """Returns the match at the start of the string, or None."""
    return _pattern(pattern, flags).match(string)


def fullmatch(pattern, string, flags=0):
    """Returns the match of the whole string, or None."""
    return _pattern(pattern, flags).fullmatch(string)


def finditer(pattern, string, flags=0):
    """Returns an iterator of the matches that do not overlap."""
    return _pattern(pattern, flags).finditer(string)


def findall(pattern, string, flags=0):
    """Returns a list with the text of each match, or of its one group, or a tuple of its groups."""
    return _pattern(pattern, flags).findall(string)


def split(pattern, string, maxsplit=0, flags=0):
    """Returns a list of the parts between the matches, and of the groups of those."""
    return _pattern(pattern, flags).split(string, maxsplit)


def sub(pattern, repl, string, count=0, flags=0):
    """Returns the string with each match replaced by a template, or by what a function gives for it."""
    return _pattern(pattern, flags).subn(repl, string, count)[0]


def subn(pattern, repl, string, count=0, flags=0):
    """Returns what `sub` does, and the number of replacements."""
    return _pattern(pattern, flags).subn(repl, string, count)


def escape(pattern):
    """Returns the text with a backslash before each character that is special in a regular expression."""
    return _regex_escape(pattern)


def purge():
    """Does nothing, since a conversation holds no compiled patterns."""
