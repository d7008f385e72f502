"""Wrapping, filling and indenting text."""

__all__ = ["TextWrapper", "dedent", "fill", "indent", "shorten", "wrap"]

_SPACES = "\t\n\v\f\r "
_TO_SPACES = {9: 32, 10: 32, 11: 32, 12: 32, 13: 32}


def _is_word_character(character):
    return character.isalnum() or character == "_"


def _shape_of(character):
    """Returns `a` for a letter, `-` for a hyphen, and `.` for any other character."""
    return "-" if character == "-" else "a" if _is_word_character(character) and not character.isdecimal() else "."


def _dash_end(word, at):
    """Returns the end of a dash of two or more hyphens that starts at `at` between two words, or else 0."""
    if not at or not word.startswith("--", at) or not (_is_word_character(word[at - 1]) or word[at - 1] in "!\"'&.,?"):
        return 0
    while word.startswith("-", at):
        at += 1
    return at if _is_word_character(word[at : at + 1]) else 0


def _hyphenated_parts(word):
    """Splits a word around dashes, and after each hyphen that has two letters on either side."""
    shape = "".join([_shape_of(character) for character in word])
    parts, start, at = [], 0, word.find("-")
    while at >= 0:
        end = _dash_end(word, at)
        if end:
            parts += word[start:at], word[at:end]
            start = end
        elif shape.endswith(("aa", "a-a"), 0, at) and shape.startswith(("aa", "a-a"), at + 1):
            parts.append(word[start : at + 1])
            start = at + 1
        at = word.find("-", max(at + 1, start))
    return [*parts, word[start:]]


def _runs(text):
    """Yields the runs of spaces, and the words between them."""
    start = 0
    for at in range(1, len(text)):
        if (text[at] in _SPACES) != (text[at - 1] in _SPACES):
            yield text[start:at]
            start = at
    if text:
        yield text[start:]


def _ends_sentence(word):
    word = word[:-1] if word.endswith(("'", '"')) else word
    return len(word) > 1 and word[-1] in ".!?" and "a" <= word[-2] <= "z"


class TextWrapper:
    """Wraps paragraphs, with the options that it was given."""

    def __init__(
        self,
        width=70,
        initial_indent="",
        subsequent_indent="",
        expand_tabs=True,
        replace_whitespace=True,
        fix_sentence_endings=False,
        break_long_words=True,
        drop_whitespace=True,
        break_on_hyphens=True,
        tabsize=8,
        *,
        max_lines=None,
        placeholder=" [...]",
    ):
        self.width = width
        self.initial_indent = initial_indent
        self.subsequent_indent = subsequent_indent
        self.expand_tabs = expand_tabs
        self.replace_whitespace = replace_whitespace
        self.fix_sentence_endings = fix_sentence_endings
        self.break_long_words = break_long_words
        self.drop_whitespace = drop_whitespace
        self.break_on_hyphens = break_on_hyphens
        self.tabsize = tabsize
        self.max_lines = max_lines
        self.placeholder = placeholder

    def wrap(self, text):
        """Returns the lines of a paragraph, without line ends."""
        self._check_width()
        pending = self._pieces(text)[::-1]
        lines = []
        while pending:
            margin = self.subsequent_indent if lines else self.initial_indent
            if self.drop_whitespace and lines and not pending[-1].strip():
                pending.pop()
            line = self._take_line(pending, self.width - len(margin))
            if not line:
                continue
            if self._must_truncate(lines, margin + "".join(line), pending):
                return self._truncated(lines, margin, line)
            lines.append(margin + "".join(line))
        return lines

    def fill(self, text):
        """Returns the wrapped paragraph as one text."""
        return "\n".join(self.wrap(text))

    def _check_width(self):
        if self.width <= 0:
            raise ValueError(f"invalid width {self.width!r} (must be > 0)")
        if self.max_lines is not None:
            margin = self.subsequent_indent if self.max_lines > 1 else self.initial_indent
            if len(margin) + len(self.placeholder.lstrip()) > self.width:
                raise ValueError("placeholder too large for max width")

    def _pieces(self, text):
        """Returns the parts of the text between which a line may break."""
        text = text.expandtabs(self.tabsize) if self.expand_tabs else text
        text = text.translate(_TO_SPACES) if self.replace_whitespace else text
        pieces = []
        for run in _runs(text):
            if self.break_on_hyphens and "-" in run:
                pieces += _hyphenated_parts(run)
            elif self.fix_sentence_endings and run == " " and pieces and _ends_sentence(pieces[-1]):
                pieces.append("  ")
            else:
                pieces.append(run)
        return pieces

    def _take_line(self, pending, room):
        """Takes what fits from the end of `pending`."""
        line, left = [], room
        while pending and len(pending[-1]) <= left:
            left -= len(pending[-1])
            line.append(pending.pop())
        if pending and len(pending[-1]) > room:
            if self.break_long_words:
                word = pending.pop()
                cut = self._cut_in(word, left if room > 0 else 1)
                line.append(word[:cut])
                pending += [word[cut:]] if word[cut:] else []
            elif not line:
                line.append(pending.pop())
        if self.drop_whitespace and line and not line[-1].strip():
            line.pop()
        return line

    def _cut_in(self, word, most):
        hyphen = word.rfind("-", 0, most) if self.break_on_hyphens else -1
        return hyphen + 1 if hyphen > 0 and word[:hyphen].strip("-") else most

    def _must_truncate(self, lines, line, pending):
        if self.max_lines is None or len(lines) + 1 < self.max_lines:
            return False
        is_last = not pending or (self.drop_whitespace and len(pending) == 1 and not pending[0].strip())
        return not is_last or len(line) > self.width

    def _truncated(self, lines, margin, line):
        """Puts the placeholder after the last word of `line` that leaves room for it, or else on the line before."""
        room = self.width - len(self.placeholder)
        size = len(margin) + len("".join(line))
        while line and (size > room or not line[-1].strip()):
            size -= len(line.pop())
        if line:
            return [*lines, margin + "".join(line) + self.placeholder]
        if lines and len(lines[-1].rstrip()) <= room:
            return [*lines[:-1], lines[-1].rstrip() + self.placeholder]
        return [*lines, margin + self.placeholder.lstrip()]


def wrap(text, width=70, **kwargs):
    """Returns the lines of a paragraph. It takes the options of `TextWrapper`."""
    return TextWrapper(width, **kwargs).wrap(text)


def fill(text, width=70, **kwargs):
    """Returns a wrapped paragraph as one text. It takes the options of `TextWrapper`."""
    return TextWrapper(width, **kwargs).fill(text)


def shorten(text, width, **kwargs):
    """Collapses the spaces in a text, and drops words from its end until it fits."""
    return TextWrapper(width, max_lines=1, **kwargs).fill(" ".join(text.split()))


def dedent(text):
    """Removes the indentation that all lines have, and empties the lines that have nothing else."""
    lines = [line if line.strip(" \t") else "" for line in text.split("\n")]
    margins = [line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line] or [""]
    least, greatest, common = min(margins), max(margins), 0
    while common < len(least) and least[common] == greatest[common]:
        common += 1
    return "\n".join([line[common:] for line in lines])


def indent(text, prefix, predicate=None):
    """Adds the prefix to the lines that the predicate accepts, or to all that are not blank."""
    accepts = str.strip if predicate is None else predicate
    return "".join([prefix + line if accepts(line) else line for line in text.splitlines(True)])
