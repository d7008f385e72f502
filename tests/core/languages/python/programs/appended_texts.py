"""Long texts that were made by appending do all that others do."""

import base64
import collections
import copy
import csv
import decimal
import fractions
import functools
import hashlib
import io
import json
import operator
import pprint
import re
import string
import textwrap
import unicodedata


def grown(first, *pieces):
    for piece in pieces:
        first += piece
    return first


def brief(value):
    text = ascii(value)
    return text if len(text) < 100 else f"{text[:30]} {len(text)} {hashlib.md5(text.encode()).hexdigest()}"


class Name(str):
    pass


class Mirror:
    def __eq__(self, other):
        return type(other).__name__

    def __radd__(self, other):
        return len(other)


def raising(text):
    raise ValueError(text)


USES = [
    lambda s, t: (type(s), isinstance(s, str), len(s), bool(s), s.__len__(), s.__class__),
    lambda s, t: (s == t, t == s, s != t, s < t, s <= t, t > s, s + "a" > t, s == "", s == 1, s == b"", s in (None, 1)),
    lambda s, t: (s == Name(t), Name(t) == s, s == Mirror(), s + Mirror(), [s] == [t], (s, 1) < (t, 2), [s].index(t)),
    lambda s, t: (hash(s) == hash(t), s.__hash__() == hash(t), hash((s,)) == hash((t,)), {s: 1}[t], {t: 1}[s]),
    lambda s, t: (len({s, t, Name(s)}), next(iter({s: 1})) is s, collections.Counter([s, t, s])[t]),
    lambda s, t: (str(s) is s, s[:] is s, s + "" is s, "" + s is s, f"{s}" is s, copy.deepcopy(s) is s),
    lambda s, t: (s[0], s[-1], s[1030], s[True], s[5:5], s[9:2], s[1020:1500], s[-40:], s[::-1], s[3::7], s[:1]),
    lambda s, t: (s.strip() is s, s.replace("?", "") is s, s * 1 is s, "".join([s]) is s, s.partition("?")[0] is s),
    lambda s, t: s[len(s)],
    lambda s, t: s["a"],
    lambda s, t: s + 1,
    lambda s, t: s < 1,
    lambda s, t: b"" + s,
    lambda s, t: bytes.endswith(s, b""),
    lambda s, t: sum([], s),
    lambda s, t: [1][s],
    lambda s, t: (s + s, "<" + s, s * 2, 2 * s, s + t + t, Name(s) + "!", f"{s}!{s}", f"{s}{1}"),
    lambda s, t: (s.startswith(t[:1100]), s.endswith(("x", t[-9:])), s.endswith(t[5:9], 0, 9), s.startswith("", 9999)),
    lambda s, t: (t.startswith(s), s.startswith(s + "a"), s in t, t in s, "end" in s, s.find("end"), s.count("1")),
    lambda s, t: (s.upper(), s.split("1"), s.strip(), s.replace("1", s[:3]), s.partition("end"), s.splitlines()),
    lambda s, t: ("-".join([s, t]), s.join("ab"), "a".translate({97: s}), s.center(3000), s.encode(), s.isdigit()),
    lambda s, t: (repr(s), str([s]), f"{s!r}", f"{s:.5}", f"{s:>3000}", "{0} {0!s} {0!r} {0!a:.9}".format(s)),  # noqa: UP032
    lambda s, t: ("%s %r %.4s" % (s, s, s), operator.mod("%s", s), operator.mod(s + "%d", 3), (s + "{}").format(1)),  # noqa: UP031
    lambda s, t: (list(s), tuple(s), sorted(s), set(s) == set(t), list(reversed(s)), max(s), [*zip(s, t, strict=True)]),
    lambda s, t: (sorted([s + "b", t, s + "a", "z", s]), sorted([(s + "b", 1), (s, 2), (t, 1)]), min(s + "a", t)),
    lambda s, t: (Name(s), type(Name(s)), bytes(s, "utf-8"), bytearray(s, "utf-8"), dict(**{s: 1}) == {t: 1}),
    lambda s, t: (getattr(type("C", (), {s: 4}), t), type(s, (), {}).__name__, getattr(s, s, None)),
    lambda s, t: (json.dumps({s: s, "a": [s]}, sort_keys=True), json.loads(json.dumps(s)[:-1] + '"')),
    lambda s, t: (re.findall(r"e\w+", s), re.sub("end", s, s), re.compile(re.escape(s) + "$").match(t).end()),
    lambda s, t: (io.StringIO(s).read(), io.StringIO().write(s), list(csv.reader(s.splitlines())), pprint.pformat(s)),
    lambda s, t: (unicodedata.normalize("NFD", s), textwrap.wrap(s), string.Template(s + "$a").substitute(a=s)),
    lambda s, t: (lambda f: (f(s), f(t), f(s), f.cache_info().hits))(functools.cache(len)),
    lambda s, t: int(s),
    lambda s, t: float(s),
    lambda s, t: complex(s),
    lambda s, t: decimal.Decimal(s),
    lambda s, t: fractions.Fraction(s),
    lambda s, t: bytes.fromhex(s) if s.isdigit() else None,
    lambda s, t: base64.b64decode(s) if s.isdigit() else None,
    lambda s, t: (eval("'''" + s + "'''"), eval(compile("'''" + s + "'''", "file", "eval"))),
    lambda s, t: ord(s),
    lambda s, t: {}[s],
    lambda s, t: raising(s),
]

for pieces in (
    ["1" * 1024, "2" * 400, "34", "56"],
    ["a line 1\n" * 114, "é" * 390, "the end", "€ 1 " * 100, "x" * 390, "."],
):
    for use in USES:
        try:
            print(brief(use(grown(*pieces), "".join(pieces))))
        except Exception as error:
            print(type(error).__name__, brief(str(error)))

slot = grown("s" * 1024, "lot")
holder = type("Holder", (), {"__slots__": [slot]})()
setattr(holder, slot, 5)
print(getattr(holder, slot))
match slot:
    case str(found):
        print(found is slot, slot[-5:])


class Shown:
    def __init__(self, text):
        self.text = text

    def __repr__(self):
        return self.text


left, right = "a" * 5000, "b" * 2000
right += "c"
for joined in (f"{left}{right}", f"{right}{right}", f"{right}{left}", f"{left}{right[:5]}{right}"):
    print(len(joined), joined.count("b"), joined.count("c"), repr(joined[-2003:-1998]))
print("%.3s|%.3r|%d" % (Shown(right), Shown(right), len("%s" % Shown(right))))  # noqa: UP031
