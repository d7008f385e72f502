"""The partners' tokens, from a file or a dict that can be read again while the server runs.

No error repeats a token, a name or a line, since any of them may hold a secret.
"""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from strobe.serve.access import BadSetting

TOKEN = re.compile(r"[A-Za-z0-9._~+/=-]{16,}")
TOKEN_RULE = "a token is 16 or more letters, digits or ._~+/=-"
LINE_RULE = "a partner's name, a blank and its token"

Source = Mapping[str, str | Sequence[str]] | str | os.PathLike[str] | None
Table = dict[str, list[str]]


class Tokens(Collection[str]):
    """The names of the partners that now have a token. Once it has any, it is never empty."""

    def __init__(self, source: Source = None) -> None:
        if not isinstance(source, Mapping | str | os.PathLike | None):
            kind = type(source).__name__
            raise TypeError(f"tokens must be a dict from names to tokens, or a file's path, not {kind}")
        self._source, self._folder = source, os.getcwd() if isinstance(source, str | os.PathLike) else ""
        self.ever_listed: set[str] = set()
        self._use(self._read())

    def __contains__(self, name: object) -> bool:
        return name in self._by_partner

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_partner)

    def __len__(self) -> int:
        return len(self._by_partner)

    def owner_of(self, token: str) -> str | None:
        return self._by_digest.get(_digest(token))

    def first_of(self, partner: str, spelling: Callable[[str], str]) -> str | None:
        """Returns the first token of the partner, whose name is compared as `spelling` gives it."""
        table, wanted = self._by_partner, spelling(partner)
        found = table.get(partner) or next((each for name, each in table.items() if spelling(name) == wanted), None)
        return found[0] if found else None

    def reload(self, accept: Callable[[Collection[str]], object]) -> None:
        """Reads the source again. If that raises BadSetting, or `accept` does for its names, nothing changes."""
        if not self:
            raise BadSetting("the server was started without tokens")
        if not (table := self._read()):
            raise BadSetting("tokens= is empty")
        accept(table.keys())
        self._use(table)

    def _use(self, table: Table) -> None:
        self.ever_listed.update(table)
        self._by_partner = table
        self._by_digest = {_digest(token): partner for partner, tokens in table.items() for token in tokens}

    def _read(self) -> Table:
        if not isinstance(self._source, str | os.PathLike):
            return _checked(dict(self._source or {}))
        file = os.fspath(self._source)
        try:
            return read_tokens(Path(self._folder, file).read_text(encoding="utf-8-sig"), file)
        except OSError as error:
            raise BadSetting(f"{file}: {error.strerror}") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise BadSetting(f"{file}:{line}: this is not UTF-8 text; save the file as UTF-8") from None


def read_tokens(text: str, file: str) -> Table:
    """Reads lines of `PARTNER TOKEN`. A partner has a line for each of its tokens."""
    table: Table = {}
    seen: set[str] = set()
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if not line or line.startswith("#"):
            continue
        *names, token = line.rsplit(maxsplit=1)
        if fault := _fault_of_line("".join(names), token) or ("this token is listed twice" if token in seen else None):
            raise BadSetting(f"{file}:{number}: {fault}")
        table.setdefault(names[0], []).append(token)
        seen.add(token)
    if not table:
        raise BadSetting(f"{file}: there are no tokens; each line is {LINE_RULE}")
    return table


def _fault_of_line(name: str, token: str) -> str | None:
    if not name:
        return f"expected {LINE_RULE}"
    # A name may have blanks, so a token that is not last would pass for a part of it, and be logged with it.
    for word in re.split(r"[\s,;]+", name)[1:]:
        if TOKEN.fullmatch(word) and (len(word) == len(token) or not word.isalpha()):
            return "something follows the token; give a second token, or a comment, a line of its own"
    if not TOKEN.fullmatch(token):
        return TOKEN_RULE
    if name.endswith((":", "=", ",", ";")):
        return f"only blanks may come between a partner's name and its token, and not {name[-1]!r}"
    return None if name.isprintable() else "the partner's name has a character that is not printable"


def _checked(given: Mapping[str, object]) -> Table:
    table: Table = {}
    for number, (name, value) in enumerate(given.items(), start=1):
        if not (isinstance(name, str) and name and name.isprintable()):
            raise BadSetting(f"key {number} of tokens= is not a partner's name, which is printable text")
        tokens = list(value) if isinstance(value, list | tuple) and value else [value]
        if not all(isinstance(token, str) and TOKEN.fullmatch(token) for token in tokens):
            raise BadSetting(f"value {number} of tokens=, which has a token for each name, is none: {TOKEN_RULE}")
        table[name] = list(dict.fromkeys(map(str, tokens)))
    if len({token for tokens in table.values() for token in tokens}) < sum(map(len, table.values())):
        raise BadSetting("tokens= gives two partners the same token")
    return table


def _digest(token: str) -> bytes:
    # The time that a look-up by digest takes says nothing about a token.
    return hashlib.sha256(token.encode(errors="replace")).digest()
