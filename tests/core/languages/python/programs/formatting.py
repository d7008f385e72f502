"""Format specs, `str.format` and `%`."""

# ruff: noqa: SIM905, UP031


def attempt(action, *args, **keywords):
    try:
        return ascii(action(*args, **keywords))
    except Exception as error:
        return f"{type(error).__name__}: {error!a}"


class Point:
    x, items = 3, ("a", {"k": 4})

    def __repr__(self):
        return "Pøint"

    def __format__(self, spec):
        return f"<{spec}>"


class Seven:
    def __index__(self):
        return 7

    def __repr__(self):
        return "seven"


class Count(int):
    pass


class Defaults(dict):
    def __missing__(self, key):
        return key * 2


FLOATS = [
    0.0,
    -0.0,
    0.5,
    1.5,
    2.5,
    0.125,
    2.675,
    -0.004,
    1234567.891,
    1e-5,
    0.0001,
    1e16,
    999.9996,
    1e22,
    5e-324,
    123.0,
]
FLOATS += [float("inf"), float("-inf"), float("nan")]
FLOAT_SPECS = "f .0f #.0f .2f z.2f 10,.2f 015,.1f +_.3f .20f e .0e #.0E g .3g #g G .1 .3 .17 , 10 # <010 *^+12.1% F n z"
for spec in FLOAT_SPECS.split():
    print([format(number, spec) for number in FLOATS])
for spec in "d +d 5 <5 ^6 =+7 07 08, 09, , _ #b #o #x #X #012_x _b €>4 x<05 0=9, .1f e % n".split():
    print(ascii([format(number, spec) for number in (0, -1, 255, -1234567, 2**70, True, Count(12))]))
for spec in "s 5 >5 ^5 05 .1 €^7.2 1".split():
    print(ascii([format(text, spec) for text in ("", "ab", "é€x")]))
for spec in "d s .2d .f ,x ,_ _, + # z =5 c +c ,s 5.5.5 \1 99999999999999999999 .3000000000f".split():
    print([attempt(format, value, spec) for value in ("a", 65, 1.5, None, True)])
print(attempt(format, 10**400, "f"), attempt(format, -1, "c"), attempt(format, 1, 2), len(format(1e308, ".1200f")))
print(format(True), format([1]), format(Point(), "x"), f"{Point()!a:>9}|{Point():{1}.{2}}|{Count(3)}|{None}")

# Rounding without CPython agrees with it, on halves and beside them.
print([f"{number / 1000:.2f}" for number in range(5, 3000, 10)], [f"{1.1**power:.3f}" for power in range(0, 400, 7)])

TEMPLATES = [
    "",
    "{{}}",
    "a{}b{}",
    "{1}{0}{1}",
    "{name!r:>6}",
    "{!s:.1}",
    "{0:{1}}",
    "{:{}}",
    "{2.x}{2.items[1][k]}",
    "{2:é}",
]
TEMPLATES += [
    "{2!a}",
    "{",
    "}",
    "{0",
    "{0:",
    "{0!",
    "{0!x}",
    "{0!rr}",
    "{}{0}",
    "{0}{}",
    "{3}",
    "{other}",
    "{0.}",
    "{0[}",
]
TEMPLATES += ["{0[0]x}", "{a{b}}", "{0:{1:{1}}}", "{0[]}", "{0:}}}", "{name[0]}"]
for template in TEMPLATES:
    print(attempt(template.format, "ab", 4, Point(), name="n"), attempt(template.format, 1.5, 6))
print("{a}{b}".format_map(Defaults(a=1)), attempt("{}".format_map, {}))

for template in "%s %5s %-5r %a %.1s %05s %d %+05d %-+5i %.3d %#x %#06X %#o %c %3c %f %08.2f %e %#g %G %ld %y".split():
    print(
        [attempt(template.__mod__, (value,)) for value in ("é", -42, 65, 2.5, True, None, Point(), Seven(), Count(9))]
    )
for template in "%", "%%", "%s %s", "a", "%(k)s", "%(k)5.1f%(k)r", "%(k", "%*d", "%.*f", "%(k)s%s", "% d%%":
    print([attempt(template.__mod__, values) for values in (1, (), (-4, 2), {"k": 1}, Defaults(), [1])])
print(ascii("%s and %r and %*s" % (Point(), Point(), 7, Point())))
for template in b"%s", b"%-4b|", b"%.1s", b"%r", b"%c", b"%03d", b"%.1f":
    print([attempt(template.__mod__, (value,)) for value in (b"a", bytearray(b"\xffb"), "é", 65)])
print(b"%(k)s" % {b"k": b"v"}, bytearray(b"%d") % 1)
print(format(1.5, "٧.٢f"), format(1j, "٣"), str.format("{٠:٣}", 1))
