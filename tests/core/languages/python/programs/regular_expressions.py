import copy
import re


def show(function, *args, **kwargs):
    try:
        print(repr(function(*args, **kwargs)))
    except Exception as error:
        print("error" if isinstance(error, re.error) else type(error).__name__, error)


pattern = re.compile(r"(?P<user>\w+)@(?P<host>[\w.]+)(:\d+)?", re.I | re.M)
found = pattern.search("Write to zoë@example.org today", 2, 28)
print(pattern, pattern.flags, pattern.groups, dict(pattern.groupindex), pattern.pattern)
print(found, found.re is pattern, found.pos, found.endpos, found.lastindex, found.lastgroup, found.regs, found.string)
print(found.group(), found["host"], found.group(1, "host", 3), found.groups("-"), found.groupdict(), found[True])
print(found.start("host"), found.end(2), found.span(3), found.expand(r"\g<host>/\1\3\n\&"), bool(found))
for group in (4, -1, "port", 1.0, None, 10**30):
    show(found.group, group)
    show(found.span, group)
print(copy.copy(pattern) is pattern, copy.deepcopy(found) is found, re.compile(pattern) is pattern)
print(re.compile("(?i)a") == re.compile("(?i)a", re.I), re.compile("a") == re.compile(b"a"), len({pattern, pattern}))
print(re.I, repr(re.S | re.X), int(re.A), re.NOFLAG, re.I in re.I | re.M, isinstance(re.M, re.RegexFlag))
print(re.compile(b"a", re.A | re.S), re.compile("(?x)a"), re.Pattern[str], isinstance(found, re.Match))

print(
    re.findall(r"\d+", "1 22 ٣"), re.findall(r"\d+", "1 ٣", re.A), re.findall("(a)|b", "ab"), re.findall("(a)(b)?", "a")
)
print(
    re.split(r"\W+", "a, b,c."), re.split(r"(,)|;", "a,b;c", maxsplit=2), re.split(r"\b", "a b"), re.split("x*", "axb")
)
print(re.sub("x*", "-", "abxd"), re.subn(r"(\w)(\w)", r"\2\1", "abcdef", count=2), re.sub("a", r"\\\0\101", "bab"))
print(re.sub(r"\d+", lambda m: str(int(m[0]) * 2), "a1 b22", count=5), re.sub("a", lambda m: None, "banana"))
print(re.sub("a", "ş", "banana"), re.sub("ş", "a", "bşn") == "ban", re.sub("a", "b", "aa", count=-1))
print([each.span() for each in re.finditer("|a", "aab")], re.fullmatch("a|ab", "ab"), re.match("b", "ab"))
print(re.escape("a.b*c d_é-\n"), re.escape(b"[x]\xff"))
print(re.findall(rb"\w+", bytearray(b"ab \xe9c")), re.sub(b"(?i)A", rb"<\g<0>>", b"bab"), re.split(b",", b"a,b"))
print(re.findall("(?i)[k-s]", "KKſx"), re.findall("(?i)σ", "Σςσ"), re.match(r"(?i)(é)\1", "éÉ"))
print(re.match(r"\N{EM DASH}\u00e9\x41\0", "—éA\0"), re.findall("(?<=a)b(?!c)", "abc ab"))
print(re.match(r"(<)?\w+(?(1)>|$)", "<a>"), re.match("(?>a*)a", "aaa"), re.match("a*+b", "aab"))
print(re.match("(?x) a \\  b  # comment\n [ ]", "a b "), re.match("(?i:a)b", "AB"), re.match("a{,2}{", "aa{"))
print(re.compile("^a").search("ba", 1), re.compile("a$").search("ab", 0, 1), re.compile("a").findall("aaa", -5, 2))

for source in ("(", "a)", "[a", "*", "a**", "[z-a]", r"\q", "\\", r"\2", "(?P<1>a)", "(?P<a>)(?P<a>)", "(?<=a*)",
               "a(?i)", "(?z)", "a{2,1}", "x\n(?P=b)", r"\N{nothing}", "a{9999999999}", rb"\u1234", 5):  # fmt: skip
    show(re.compile, source)
for template in (r"\2", r"\g<x>", r"\g<1", r"\q", "\\", r"\g", r"\400"):
    show(re.sub, "(a)", template, "a")
show(re.compile, "a", re.L)
show(re.compile, b"a", re.U)
show(re.compile, pattern, re.I)
show(re.search, "a", b"a")
show(re.search, b"a", "a")
show(re.finditer, "a", None)
show(re.Match)
try:
    re.compile("a\nb(")
except re.error as error:
    print(error.msg, error.pattern, error.pos, error.lineno, error.colno)
