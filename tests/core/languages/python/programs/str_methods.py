"""The methods and operators of str, on ASCII, Latin-1 and wider text."""

# ruff: noqa: SIM905, UP018


def attempt(action, *args, message=True):
    try:
        print(ascii(action(*args)))
    except Exception as error:
        print(type(error).__name__, ascii(str(error)) if message else "")


class Two:
    def __index__(self):
        return 2


class Name(str):
    def __str__(self):
        return "overridden"


TEXTS = [
    "",
    " ",
    "a",
    "Hello, World",
    " a  b\tc\n",
    "São Paulo",
    "straße µÿ",
    "ǆ ΑΣ İ",
    "a€b€c",
    "😀a😀",
    "x1_",
    "²",
    "٣",
]
PLAIN = "lower upper casefold swapcase capitalize title strip lstrip rstrip split rsplit splitlines expandtabs"
QUESTIONS = "alnum alpha ascii decimal digit identifier lower numeric printable space title upper"

for text in TEXTS:
    print(ascii([getattr(text, name)() for name in PLAIN.split()]))
    print([int(getattr(text, "is" + name)()) for name in QUESTIONS.split()])
    print(ascii([repr(text), text[::-1], text[1::2], text[1:-1], text * 3, -1 * text, text + "é", "€" + text]))
    print(ascii([text.center(9), text.center(8, "€"), text.ljust(5, "."), text.rjust(5), ("-" + text).zfill(6)]))
    for part in "", "a", "€", "o", "b€", "😀":
        for bounds in (), (1,), (-3, -1), (None, 2), (20,), (3, 1), (Two(), 10**30):
            found = [method(part, *bounds) for method in (text.find, text.rfind, text.count)]
            print(found, text.startswith(part, *bounds), text.endswith(("zz", part), *bounds), end=" ")
        print(ascii([part in text, text.replace(part, "-"), text.replace(part, "€€", 1), text.strip(part)]))
        print(ascii([text.removeprefix(part), text.removesuffix(part), part.join(text), text < part, text >= part]))
        if part:
            print(ascii([text.split(part), text.rsplit(part, 1), text.partition(part), text.rpartition(part)]))

latin = [chr(code) for code in range(256)]
for change in str.lower, str.upper, str.title, str.swapcase, str.casefold, repr:
    print(ascii([change(letter + "a") for letter in latin]))
print(ascii([change("".join(latin[:end])) for change in (str.lower, str.upper) for end in (127, 128, 181)]))
for name in QUESTIONS.split():
    print([ord(letter) for letter in latin if getattr(letter, "is" + name)()])

# Text that has lost its wide characters equals, and hashes as, text that never had any.
for narrowed in "ab€"[:2], "a€b€"[::2], "a€b".replace("€", ""), "€ab".strip("€"), "€".join(["ab"]), f"{'ab€':.2}":
    print(narrowed == "ab", {"ab": 1}[narrowed])

print(" a b c ".split(None, 1), " a b c ".rsplit(maxsplit=1), "a,b".split(sep=",", maxsplit=0), "aaa".rsplit("aa"))
print(ascii("a\r\nb\rc\x0bd\x85e\u2028f\n".splitlines()), "a\r\n\nb".splitlines(keepends=True))
print(repr("it's"), repr('"'), repr("'\""), repr("\\\0\x7f\xa0\ud800\U000e0001"), "a\tbc\t\n\td".expandtabs(4))
print("-".join(letter for letter in "abc"), "".join({"a": 1}), "+".join([Name("a"), "b"]), "ab" * Two(), "abc"[Two()])
print("hello".translate(str.maketrans("el", "ip", "h")), "abc".translate(str.maketrans({"a": "xy", 98: None})))
print("abc".translate(["x"] * 98), str(), str(object=1), str(b"a"), str(b"a", "ascii"), str([1, ("a",), {2.5: None}]))
print(Name("a"), Name("a") + "b", type(Name("a").strip()), f"{Name('a')} {Name('a'):>2}", Name("a") == "a", Name(5)[0])
print(ord("€"), ord(b"a"), chr(97), chr(Two()) == "\2", hash(Name("a")) == hash("a"))

attempt("abc".index, "z")
attempt("abc".find, 1, message=False)
attempt("abc".find, "a", 1.5)
attempt("abc".startswith, 1)
attempt("abc".endswith, (1,))
attempt("abc".split, "")
attempt("abc".split, 1)
attempt("abc".partition, "")
attempt("abc".strip, 1)
attempt("abc".replace, 1, "a")
attempt("abc".center, 5, "ab")
attempt("abc".center, "5")
attempt("abc".join, ["a", 1])
attempt("abc".join, 1)
attempt("abc".translate, {97: 1.5})
attempt("abc".translate, {97: -1})
attempt(str.maketrans, "ab", "c")
attempt(str.upper, 1)
attempt(str, "a", "ascii")
attempt(str, 1, "ascii")
attempt(chr, -1)
attempt(ord, "ab")
attempt(ord, 1)
attempt(lambda: "abc"[3])
attempt("abc".__getitem__, "a")
attempt(lambda: 1 in "abc")
attempt(lambda: "abc" + 1)
attempt(lambda: "abc" * "a")
attempt(lambda: "abc" < 1)
attempt(lambda: "abc" * 10**30)
