"""A damaged format gives what it does in CPython, as a specification or a template. Scheme and Prolog use it too."""

import re

from tests.hardening.fuzz.agreement import Agreement

FORMATS = [
    ["*>+#012,.3f", "_x", "=^9.2s", "z.0e", "٣.٢", "#.17g", "010,", "%", " n", "c", "#_b", ".30", "é<5"],
    ["%s %r %a", "%-+5d|%#o|%#X", "%(a)05.1f %(b)s", "%*.*e", "%c%%", "%.3s % i %lu %G", "%b"],
    ["{} {!r:>9} {:{}}", "{0[0]} {a} {b!a:^7}", "{0:{1}.{1}f}}}{{", "{2[a]:,}"],
    ["$a ${b} $$"],
    ["~a ~s~%~~", "~w~t~20|~q~n", "~2f ~e ~g", "~D ~8r ~2d", "~`-t~30+ ~c ~*c", "~s ~i~p ~k"],
]
OPERANDS = """[
    0, 1, -5, 65, 1234567, 2**63, -10**30, True, 0.0, -0.0, 0.5, 2.675, 1e16, -1e-7, 1e300, 5e-324, float("inf"),
    float("nan"), 1 - 2j, complex(-0.0, 1e20), "", "text", "é€😀", b"b", None, [1, "a"], {"a": 1234},
    decimal.Decimal("-1234.5650"), decimal.Decimal("1e-9"), decimal.Decimal("NaN"),
]"""


class Fuzzer(Agreement):
    PYTHON = f"""
import decimal, string
operands = {OPERANDS}
def run(text, way, first, second):
    a, b = operands[first % len(operands)], operands[second % len(operands)]
    if way == 0:
        return outcome(format, a, text)
    if way == 1:
        forms = [text, text.encode("ascii", "ignore")]
        found = [outcome(form.__mod__, each) for form in forms for each in [a, (a, b), (3, b, a), {{"a": a, "b": b}}]]
        # Of two faults in one template, the guest may report the other.
        return [None if type(each) is str and each.startswith("raised ") else each for each in found]
    if way == 2:
        return [outcome(text.format, a, b, {{"a": a}}, 5, a=a, b=b), outcome(text.format_map, {{"a": a}})]
    return outcome(string.Template(text).substitute, a=a, b=b)
"""
    SCHEME = ("(lambda (text way a b) (format #f text a (list b 1.5)) 0)",)
    PROLOG = ('member(_L, [[], [65], [1.5, "é"], [3, 0.1, -1234567]]), catch(format(atom(_), A, _L), _, true), fail',)
    FRAGMENTS = (*"<>=^+- z#0,_.{}[]!:%()*~$|`bcdeEfFgGnosxXraituhlL19", "17", "400", "99999999999", "9" * 20, "٣")

    def example(self, chance):
        way = chance.choice([0, 0, 0, 1, 1, 2, 2, 3, 4])
        return chance.choice(FORMATS[way]), way, chance.randrange(30), chance.randrange(30)

    def is_defined(self, case):
        if case[1] != 1 and re.search("[\0\ud800-\udfff]", case[0]):
            return False  # CPython's Decimal makes a C string of its specification
        if case[1] == 1 and re.search(r"\.\d{10}", case[0]):
            return False  # only memory limits a guest's precision
        # A field may name an attribute, of which a guest's objects have others.
        return not (case[1] == 2 and re.search(r"\.[^\W\d]", case[0]))
