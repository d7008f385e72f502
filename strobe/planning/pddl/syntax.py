"""Reads text into nested lists of lower-case words, each list with its position in the text."""

from __future__ import annotations

import re
from itertools import islice

from strobe.planning.errors import ModelError, shown
from strobe.planning.model.formulas import Atom

# A `?` starts a new word, so that `(p?x)` reads as `(p ?x)`.
TOKEN = re.compile(r";[^\r\n]*|[()]|\??[^\s();?\ufeff\x1a]+|\?")
MAX_DEPTH = 100
# A file is decoded with surrogateescape, which turns each byte that is not UTF-8 into one of these.
STRAY_BYTE = re.compile(r";[^\r\n]*|([\ud800-\udfff])")


class Form(list["Form | str"]):
    """A list in parentheses. `start` counts the tokens before it."""

    __slots__ = ("start",)
    start: int

    def __str__(self) -> str:
        return f"({' '.join(map(str, self))})"

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""


class Source:
    """A text and its parse. `top` lists its outermost forms."""

    def __init__(self, text: str, file: str | None = None) -> None:
        self.text, self.file = text, file
        for stray in () if text.isascii() else STRAY_BYTE.finditer(text):
            if stray[1]:
                message = f"the byte 0x{ord(stray[1]) & 0xFF:02x} is not UTF-8; save the file as UTF-8"
                raise self._located(message, stray.start())
        self.top = current = Form()
        current.start = 0
        enclosing: list[Form] = []
        for position, token in enumerate(TOKEN.findall(text.lower())):
            if token == "(":
                enclosing.append(current)
                current = Form()
                current.start = position
                enclosing[-1].append(current)
                if len(enclosing) > MAX_DEPTH:
                    raise self._error_at(f"lists are nested more than {MAX_DEPTH} deep", position)
            elif token == ")":
                if not enclosing:
                    raise self._error_at("this ) closes nothing", position)
                current = enclosing.pop()
            elif token[0] != ";":
                current.append(token)
        if enclosing:
            raise self.error(f"this ( is never closed: {shown(current)}", current)

    def error(self, message: str, form: Form, item: Form | str | None = None) -> ModelError:
        """Returns an error that points at `item`, which is somewhere in `form`, or without an item at `form`."""
        if isinstance(item, Form):
            return self._error_at(message, item.start)
        return self._error_at(message, form.start, item)

    def _error_at(self, message: str, position: int, word: str | None = None) -> ModelError:
        tokens = list(islice(TOKEN.finditer(self.text), position, None))
        offsets = [token.start() for token in tokens if token[0].lower() == word] or [t.start() for t in tokens[:1]]
        return self._located(message, offsets[0] if offsets else 0)

    def _located(self, message: str, offset: int) -> ModelError:
        # The error quotes its line, which has to be printable.
        return ModelError(message).at(self.file, re.sub(r"[\ud800-\udfff]", "\ufffd", self.text), offset)

    def form(self, item: Form | str, within: Form, expected: str) -> Form:
        if isinstance(item, str):
            raise self.error(f"expected {expected}, not {shown(item)}", within, item)
        return item

    def word(self, item: Form | str, within: Form, expected: str = "a name") -> str:
        if not isinstance(item, str):
            raise self.error(f"expected {expected}, not {shown(item)}", item)
        return item

    def atom(self, item: Form | str, within: Form) -> Atom:
        form = self.form(item, within, "(name argument ...)")
        if not form or Form in map(type, form):
            raise self.error(f"expected (name argument ...), not {shown(form)}", form)
        return tuple.__new__(Atom, form)
