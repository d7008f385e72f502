"""Python statements that get much time from their fuel, and that no single call with the fuzzer's operands reaches."""

SETUP = """
import bisect, collections, copy, datetime, decimal, enum, fractions, heapq, io, itertools, json, math, re, zoneinfo

N = 3000
class Plain: pass
class Number(int): pass
class Pair(tuple): pass
def nest(count, wrap, made):
    for _ in range(count): made = wrap(made)
    return made
def chained(error):
    outer = KeyError()
    outer.__context__ = error
    return outer
def descend(depth, action):
    return descend(depth - 1, action) + 1 if depth else action()
def define(template, part, count=N):
    exec(template.replace("@", "".join(part.replace("#", str(n)) for n in range(count))), found := {})
    return found["made"]

plain, objects = Plain(), [Plain() for _ in range(N)]
numbers, floats = [Number(n) for n in range(N)], [n + 0.5 for n in range(N)]
pairs, large_numbers = [Pair((n, n)) for n in range(N)], [2**70 + n for n in range(N)]
colliding = [n * (2**61 - 1) for n in range(1, 1000)]
colliding_pairs = list(itertools.product((-1, -2), repeat=9))
Deep = nest(300, lambda inner: type("Deep", (inner,), {}), object)
deep, long_chain = Deep(), nest(200, chained, None)
names = [f"name{n}" for n in range(N)]
keywords = dict.fromkeys(names, 1)
zones = [zoneinfo.ZoneInfo(key) for key in sorted(zoneinfo.available_timezones())[:100]]
moment = datetime.datetime(2020, 1, 2)
wide, ranges = "\\u4e00" * 30000, "[" + "".join(chr(0x4E00 + 2 * n) for n in range(20000)) + "]"
"""

# For each, what is done once and what is repeated.
OPERATIONS = {
    "search among objects": ("", "plain in objects"),
    "search among subclasses": ("", "-1 in numbers"),
    "search for an int among floats": ("", "-1 in floats"),
    "search for a float among large ints": ("", "1e30 in large_numbers"),
    "search among classes": ("kinds = [int] * N", "str in kinds"),
    "search among ints": ("ints = list(range(N))", "None in ints"),
    "greatest of subclasses": ("", "max(numbers)"),
    "greatest of ints and floats": ("mixed = [*floats[:1], *large_numbers, 1e30, *large_numbers]", "max(mixed)"),
    "sort of subclasses": ("", "sorted(pairs)"),
    "order of subclasses": ("others = [Number(n) for n in numbers]", "numbers < others"),
    "hash of subclasses": ("row = tuple(numbers)", "hash(row)"),
    "hash of objects": ("row = tuple(objects)", "hash(row)"),
    "truth of objects": ("", "all(objects)"),
    "set of colliding ints": ("", "set(colliding)"),
    "set of colliding tuples": ("", "set(colliding_pairs)"),
    "set of closures": ("closures = [lambda: n for n in range(N)]", "set(closures)"),
    "dict of colliding ints": ("", "dict.fromkeys(colliding)"),
    "dict of closures": ("closures = [lambda: n for n in range(N)]", "dict.fromkeys(closures)"),
    "set of NaNs": ("nans = [float('nan') for _ in range(N)]", "set(nans)"),
    "copy of a set that collides": ("kept = set(colliding); kept.pop()", "kept.copy()"),
    "operator on subclasses": ("one = Number(1)", "one + one; one < one; -one; one == plain"),
    "operator on large ints": ("large = 2**200", "large + 1; large == 1e60; large / 3; -large"),
    "denormal floats": ("tiny = 5e-324", "tiny * 1.5; tiny / 1.5; tiny ** 0.5; tiny % tiny; math.sqrt(tiny)"),
    "sine of a large float": ("", "math.sin(1e300); math.tan(1e300); math.gamma(-170.5)"),
    "attributes in turn": ("", "for name in names: hasattr(deep, name)"),
    "changing a class": ("", "Deep.x = 1; deep.x"),
    "changing an object's class": ("Other = type('Other', (), {})", "plain.__class__ = Other"),
    "making a class": ("", "type('Made', (), {})"),
    "making a class of many slots": ("", "type('Made', (), {'__slots__': names})"),
    "instance of many slots": ("Made = type('Made', (), {'__slots__': names})", "Made()"),
    "missing attribute of a module": ("", "hasattr(math, 'missing')"),
    "missing module": ("", "try: import missing\nexcept ImportError: pass"),
    "import": ("", "import math; from math import pi"),
    "raise": ("", "try: {}[1]\nexcept KeyError: pass"),
    "raise in a long chain": (
        "",
        "try: raise long_chain\nexcept KeyError:\n for _ in range(99):\n  try: {}[1]\n  except KeyError: pass",
    ),
    "raise from deep": ("", "try: descend(5000, lambda: 1 / 0)\nexcept ZeroDivisionError: pass"),
    "endless recursion": ("", "try: descend(-1, None)\nexcept RecursionError: pass"),
    "unbound name": ("", "try: missing\nexcept NameError: pass"),
    "many keywords": ("made = define('def made(@): pass', 'name#, ')", "made(**keywords)"),
    "many defaults": ("made = define('def made(*, @): pass', 'name#=1, ')", "made()"),
    "many captured variables": (
        "made = define('def made(@):\\n while True: yield lambda: (@)', 'v#, ')(*names)",
        "next(made)",
    ),
    "generator with a large frame": (
        "walker = define('def made(@):\\n while True: yield\\n return @', 'v#, ')(*names)",
        "next(walker)",
    ),
    "names of globals": ("for name in names[:500]: globals()['x' * 2000 + name] = 1", "len(globals())"),
    "new globals": ("count = itertools.count()", "globals().get(str(next(count)))"),
    "eval": ("", "eval('1')"),
    "compiling names": ("text = ', '.join(names)", "compile(text, '', 'eval')"),
    "compiling locals": ("text = 'def f():' + ''.join(f'\\n {n} = 1' for n in names)", "compile(text, '', 'exec')"),
    "compiling closures": (
        "text = 'def f():' + ''.join(f'\\n {n} = lambda: {n}' for n in names[:900])",
        "compile(text, '', 'exec')",
    ),
    "compiling parameters": ("text = f'lambda {\", \".join(names)}: 1'", "compile(text, '', 'eval')"),
    "compiling keywords": ("text = f'f({\"=1, \".join(names)}=1)'", "compile(text, '', 'eval')"),
    "compiling nested scopes": ("text = 'lambda: ' * 90 + f'({\", \".join(names)})'", "compile(text, '', 'eval')"),
    "compiling nested finally": (
        "text = ''.join(f'{\" \" * n}try: pass\\n{\" \" * n}finally:\\n' for n in range(18)) + ' ' * 18 + 'x'",
        "compile(text, '', 'exec')",
    ),
    "compiling many trys": (
        "text = 'def f():' + ''.join(f'\\n try: {n} = f()\\n except E: {n}' for n in names[:900])",
        "compile(text, '', 'exec')",
    ),
    "compiling many loops": (
        "text = 'def f():' + ''.join(f'\\n for {n} in f: f({n})' for n in names[:900])",
        "compile(text, '', 'exec')",
    ),
    "compiling patterns": (
        "text = f'match x:\\n case [{\", \".join(names[:900])}]: pass'",
        "compile(text, '', 'exec')",
    ),
    "compiling brackets": ("text = '(' * 90 + 'a' + ',)' * 90 + ' = 1'", "compile(text, '', 'exec')"),
    "compiling constants": ("text = repr([*floats, *names])", "compile(text, '', 'eval')"),
    "compiling wide names": ("text = ', '.join('\\u4e00' + n for n in names)", "compile(text, '', 'eval')"),
    "compiling named characters": ("text = '\"' + '\\\\N{DIGIT ONE}' * N + '\"'", "compile(text, '', 'eval')"),
    "compiling attributes": (
        "text = 'class A:\\n def f(self):' + ''.join(f'\\n  self.{n} = 1' for n in names)",
        "compile(text, '', 'exec')",
    ),
    "compiling calls of locals": (
        "text = 'def f():' + ''.join(f'\\n {n} = locals()' for n in names[:900])",
        "compile(text, '', 'exec')",
    ),
    "compiling private names": (
        "text = f'class {\"A\" * N}:' + ''.join(f'\\n __{n} = 1' for n in names[:300])",
        "compile(text, '', 'exec')",
    ),
    "compiling private names in underscores": (
        "text = f'class {\"_\" * 30000}:' + ''.join(f'\\n __{n} = 1' for n in names)",
        "compile(text, '', 'exec')",
    ),
    "long name of a global": ("name = 'x' * 30000", "name in globals()"),
    "long name of a module": ("name = 'x' * 30000", "try: __import__(name)\nexcept ImportError: pass"),
    "long name in a module": ("name = 'x' * 30000", "hasattr(math, name)"),
    "syntax error": ("", "try: eval('(')\nexcept SyntaxError: pass"),
    "zones in turn": ("", "for zone in zones: zone.utcoffset(moment)"),
    "missing zones": (
        "count = itertools.count()",
        "zones[0]._key = f'A/b{next(count)}/c'\ntry: zones[0].utcoffset(moment)\nexcept ValueError: pass",
    ),
    "all zones": ("", "zoneinfo.available_timezones()"),
    "malformed date": ("", "try: datetime.date.fromisoformat('x')\nexcept ValueError: pass"),
    "date by week": ("", "datetime.date.fromisoformat('2020-W01-1')"),
    "quotient of decimals": ("one = decimal.Decimal(1)", "one / 3"),
    "run of many ranges": ("pattern = re.compile(ranges + '*')", "pattern.match(wide)"),
    "sets of many ranges": ("pattern = re.compile('(?i)(?:' + ranges + ranges + ')*')", "pattern.match(wide)"),
    "wide word boundaries": ("pattern = re.compile(r'\\B\\B\\B\\B\\b\\W')", "pattern.search(wide)"),
    "new patterns": ("count = itertools.count()", "re.compile(str(next(count)))"),
    "large floats as text": ("", "repr(1e300); f'{1e300:f}'; f'{1e-300:.20e}'; float('1e300'); round(1e300, -5)"),
    "empty replacements": ("text = 'a' * 30000", "text.replace('', 'b'); text.replace('a', '')"),
    "wide text": ("", "wide.isprintable(); repr(wide); wide.encode(); wide[::-1]; wide.split()"),
    "walk of a bytearray": ("row = bytearray(N)", "dict.fromkeys(row)"),
    "front of a long list": ("row = list(range(10**6))", "row.insert(0, plain); row.pop(0)"),
    "front of a bytearray": ("row = bytearray(10**6)", "row.append(1); del row[0]"),
    "dict with holes for the host": (
        "holes = dict.fromkeys(range(30000)); [holes.pop(n) for n in range(29999)]",
        "host(holes)",
    ),
    "scattered keys": ("table = dict.fromkeys(range(0, 1009 * 400000, 1009)); keys = [*{*table}]", "set(keys)"),
}
