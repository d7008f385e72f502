"""string, textwrap, unicodedata, base64 and hashlib."""

# ruff: noqa: SIM905

import base64
import hashlib
import string
import textwrap
import unicodedata


def attempt(action, *args, **keywords):
    try:
        return ascii(action(*args, **keywords))
    except (KeyError, TypeError, ValueError) as error:
        return f"{type(error).__name__}: {str(error)!a}"


class Percent(string.Template):
    delimiter = "%"
    idpattern = "[a-z.]+"


class Shouting(string.Formatter):
    def format_field(self, value, format_spec):
        return super().format_field(value, format_spec).upper()


print(repr(string.printable), string.hexdigits, string.capwords(" a  bC"), string.capwords("a-b", "-"))
for template in map(string.Template, ["$a ${b}c $$ $a", "$missing", "a\n b $ c"]):
    print(attempt(template.substitute, {"a": 1}, b=2), template.safe_substitute(a=1))
    print(template.is_valid(), template.get_identifiers())
print(Percent("%a.b %% $a").substitute({"a.b": 1}), Shouting().format("{}{k[0]!r:>{}}", "a", 5, k="b"))
print(list(string.Formatter().parse("a{0!r:>{w}}{{b{}")))

TEXT = "Look, goof-ball -- use the -b option!  It's well-known--to all. Supercalifragilistic\twords\nend here."
OPTIONS = [{}, {"break_long_words": False}, {"break_on_hyphens": False}, {"max_lines": 2}, {"drop_whitespace": False}]
OPTIONS += [{"initial_indent": "* ", "subsequent_indent": "  "}, {"fix_sentence_endings": True}]
for options in OPTIONS:
    print([textwrap.wrap(TEXT, width, **options) for width in (7, 12, 30)])
print(textwrap.fill(TEXT, 40), textwrap.shorten(TEXT, 25), attempt(textwrap.wrap, TEXT, 0))
print(repr(textwrap.dedent("\n    a\n      b\n  \n    c\n")), repr(textwrap.indent("a\n\nb", "> ")))

for (
    name
) in "bidirectional category combining decimal decomposition digit east_asian_width mirrored name numeric".split():
    print([attempt(getattr(unicodedata, name), character) for character in "aé½٣\u0301(\n"])
print(ascii([unicodedata.normalize(form, "éﬁe\u0301") for form in ("NFC", "NFD", "NFKC", "NFKD")]))
print(
    attempt(unicodedata.lookup, "EURO SIGN"), attempt(unicodedata.lookup, "?"), attempt(unicodedata.normalize, "", "a")
)
print(unicodedata.name("\n", None), unicodedata.is_normalized("NFD", "é"))

for base in "b16", "b32", "b32hex", "b64", "urlsafe_b64", "b85":
    encode, decode = getattr(base64, base + "encode"), getattr(base64, base + "decode")
    for size in range(7):
        encoded = encode(b"\xfb\xff\0abc"[:size])
        print(encoded, decode(encoded), decode(encoded.decode()), end=" ")
    print(attempt(encode, "a").split(":")[0], attempt(decode, "é"), attempt(decode, "ABC"))
print(base64.encodebytes(bytes(60)), base64.decodebytes(b"YQ==\n"), attempt(base64.b64decode, "Y Q==", validate=True))

for name in sorted(hashlib.algorithms_guaranteed):
    first = getattr(hashlib, name)(b"a")
    second = first.copy()
    second.update(bytearray(b"b"))
    size = (5,) if name.startswith("shake") else ()
    print(first.name, first.digest_size, first.block_size, first.hexdigest(*size), second.digest(*size))
    print(hashlib.new(name, b"ab").digest(*size) == second.digest(*size))
print(hashlib.blake2b(b"a", digest_size=8, key=b"k").hexdigest(), attempt(hashlib.blake2s, salt=bytes(9)))
print(hashlib.pbkdf2_hmac("sha256", b"p", b"s", 10, 40).hex(), attempt(hashlib.md5, "a"), attempt(hashlib.md5, 1))
