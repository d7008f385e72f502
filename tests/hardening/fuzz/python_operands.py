"""The operands of `python_builtins`, as guest source, with what they need."""

SETUP = r"""
from internals import compiled, known
size = 30000
witness = (lambda kept: lambda: kept)([1, 2.5])

def nest(count, wrap):
    made = 1
    for _ in range(count):
        made = wrap(made)
    return made

def tied(container, add):
    add(container, container)
    return container

def altered(parts, place, part):
    place %= len(parts)
    return (*parts[:place], part, *parts[place + 1 :])

def advanced(iterator):
    next(iterator)
    return iterator

def walk():
    try:
        yield 1
        yield from (2, 3)
    except KeyError:
        yield 4

async def wait():
    return 1

async def stream():
    yield 1

def raised():
    try:
        {}[1]
    except KeyError as error:
        return error

def by_keyword(function, name):
    return lambda *values: function(*values[:-1], **{name: values[-1]})

class Plain:
    def __init__(self, x=1):
        self.x = x

class Slotted:
    __slots__ = ("x",)

@dataclasses.dataclass(order=True)
class Point:
    x: object = 1

class Colour(enum.Flag):
    RED = 1

class Cell(type):
    def __new__(meta, name, bases, members):
        return members["__classcell__"]

SPECIALS = '''index int float complex bool len iter next reversed contains getitem setitem hash eq ne lt gt le ge
    add radd mul rmul repr str format bytes round call missing get set length_hint'''.split()

def answering(answer, base=object):
    "Gives a class whose special methods all call `answer`."
    return type("Odd", (base,), {f"__{name}__": lambda *_: answer() for name in SPECIALS})

def meddle():
    for container in (old_list, old_dict, old_set, old_bytes, old_deque):
        container.clear()
    return 1

Meddler, Liar, Huge = answering(meddle), answering(lambda: "a"), answering(lambda: 1 << 62)
Raiser, Unwilling = answering(lambda: 1 / 0), answering(lambda: NotImplemented)
BASES = int, float, str, bytes, bytearray, tuple, list, dict, set, frozenset
subclass = {base: type("Sub", (base,), {}) for base in BASES}

def shows_internals(value, depth=2):
    if type(value) is internals.opaque:
        return value is not thing
    parts = value.args if isinstance(value, BaseException) else [*value.items()] if type(value) is dict else value
    return depth and type(parts) in (list, tuple) and any(shows_internals(part, depth - 1) for part in parts[:5])

def use(result):
    if hasattr(type(result), "__next__"):
        return [*itertools.islice(result, 5)]
    return result(1) if callable(result) else (result == result, repr(result), hash(result))
"""
# What is defined here is inherited by the fork that makes the call. What has no name is made in the call's own turn.
ORDINARY = r"""
0
1
2
3
2.5
True
None
"a"
"1"
"a b,c\n"
"utf-8"
"%s {} €"
b"ab"
bytearray(b"a b")
(1, 2)
()
[3, 1, 2]
["a", "b"]
[("a", 1)]
{"a": 1}
{1, 2}
frozenset("a")
range(3)
slice(1, None)
iter([1, 2])
len
int
Plain
Plain()
(lambda *values: values[0])
(lambda: 1)
old_list = [1, 2, 3] * 20
old_dict = dict.fromkeys(range(20), 1)
old_set = set(range(20))
old_bytes = bytearray(b"abc" * 30)
"""
# Each has its methods called, and is an extreme operand too.
SAMPLES = r"""
1j
object()
KeyError(1)
raised()
OSError(2, "a")
UnicodeDecodeError("a", b"a", 0, 1, "a")
ExceptionGroup("a", [KeyError()])
walk()
advanced(walk())
wait()
stream()
walk
Plain().__init__
Slotted.x
Slotted()
super(Plain, Plain())
property(len)
classmethod(len)
staticmethod(len)
vars(Plain)
list[int]
(int | None)
math
old_dict.keys()
old_dict.items()
old_dict.values()
advanced(iter(old_dict))
advanced(iter(old_set))
advanced(reversed(old_list))
enumerate(zip("ab", old_bytes))
map(str, filter(None, old_list))
Point()
Colour.RED
old_deque = collections.deque(range(20))
collections.Counter("aab")
collections.OrderedDict(a=1)
collections.defaultdict(list)
collections.ChainMap({"a": 1})
collections.UserList([1])
collections.UserDict(a=1)
collections.UserString("a")
pair = collections.namedtuple("Pair", "a b")(1, 2)
contextlib.ExitStack()
csv.reader(["a,b"])
csv.writer(io.StringIO())
csv.DictWriter(io.StringIO(), ["a"])
csv.Sniffer()
datetime.date(2000, 1, 2)
datetime.time(1, 2)
datetime.datetime(2000, 1, 2, tzinfo=datetime.UTC)
datetime.timedelta(1)
datetime.UTC
zoneinfo.ZoneInfo("UTC")
calendar.TextCalendar()
decimal.Decimal("1.5")
decimal.Context()
fractions.Fraction(1, 3)
functools.partial(max, 1)
hashlib.sha256()
hashlib.shake_128()
io.StringIO("a\nb")
io.BytesIO(b"a\nb")
json.JSONEncoder()
json.JSONDecoder()
pprint.PrettyPrinter()
chance = random.Random(1)
re.compile("(?P<a>a)|b*")
re.compile(b"a*")
re.match("(?P<a>a)(b)?", "a")
statistics.NormalDist()
string.Template("$a")
string.Formatter()
textwrap.TextWrapper()
typing.List[int]
typing.TypeVar("T")
uuid.UUID(int=1)
asyncio.Queue()
"""
EXTREME = r"""
-1
256
3000
55296
1114112
100000
2**31
10**11
2**61 - 1
-2**61
2**62
2**63 - 1
-2**63
2**64
-0.0
1e308
5e-324
math.inf
math.nan
""
"\0"
"\ud800"
"\U0010ffff"
b""
b"\xff\xfe\x00\xd8"
[]
{}
...
NotImplemented
thing
host
type
BaseException
slice(None, None, -1)
slice(-2**63, 2**63, 2**62)
slice(None, None, -2**63)
slice("a", Meddler())
range(10**13)
range(2**63, -2**64, -2**62)
itertools.count()
itertools.repeat("")
"99999999999"
".99999999999f"
"{:>99999999999}"
"%99999999999d"
"%*.*f"
"1e99999999"
"(a*)*b"
"a{99999}{99999}"
decimal.Decimal("1e999999999")
decimal.Decimal("1e-999999")
decimal.Decimal("sNaN")
decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX)
decimal.Context(prec=5000)
datetime.datetime.max
datetime.timedelta.min
Meddler()
[Meddler(), Meddler(), 1]
(Meddler(), Meddler())
(meddle() for _ in range(3))
(lambda *_: meddle())
Liar()
Huge()
Raiser()
Unwilling()
Meddler
subclass[int](2)
subclass[float](2)
subclass[str]("a")
subclass[bytes](b"a")
subclass[bytearray](b"a")
subclass[tuple]((1, 2))
subclass[list]([1, 2])
subclass[dict](a=1)
subclass[set]([1])
subclass[frozenset]([1])
object.__new__(property)
object.__new__(super)
object.__new__(decimal.Decimal)
object.__new__(datetime.datetime)
object.__new__(re.Pattern)
string.ascii_letters
sys.version_info
huge_integer = -(7**size)
large_integer = 3**3000
huge_fraction = fractions.Fraction(7**3000, 3**3000)
huge_decimal = decimal.Decimal("7" * size)
huge_list = list(range(size))
large_list = list(range(2000, 0, -1))
huge_tuple = tuple(huge_list)
huge_dict = dict.fromkeys(map(str, huge_list), 1)
huge_set = set(huge_list)
sparse_set = set(huge_list); [sparse_set.discard(n) for n in range(1, size)]
sparse_dict = dict.fromkeys(huge_list); [sparse_dict.pop(n) for n in range(1, size - 1)]
colliding = [n * (2**61 - 1) for n in range(2000)]
empty_texts = [""] * size
empty_lists = [[]] * size
huge_text = "a" * 10 * size
large_text = "a" * 4000 + "b"
appended_text = large_text + "c"
appended_accents = appended_text + "€" * 500 + "d"
answering(lambda: appended_text)()
huge_accents = "ßΣ" * 5 * size
huge_marks = "a" + "\u0315\u0300" * size
huge_blanks = " " * 10 * size
huge_digits = "7" * 10 * size
huge_brackets = "[(" * 5 * size
huge_bytes = b"a" * 30 * size
huge_array = bytearray(huge_bytes)
huge_error = KeyError(*huge_list)
deep_list = nest(size, lambda inner: [inner])
deep_tuple = nest(size, lambda inner: (inner,))
deep_dict = nest(size, lambda inner: {"a": inner})
deep_set = nest(size, lambda inner: frozenset([inner]))
deep_slice = nest(size, slice)
deep_iterator = nest(size, lambda inner: enumerate([1] if inner == 1 else inner))
deep_method = nest(size, lambda inner: type(Plain().__init__)(len if inner == 1 else inner, 1))
deep_class = nest(300, lambda inner: type("Deep", () if inner == 1 else (inner,), {}))
doubling_list = nest(60, lambda inner: [inner, inner])
doubling_tuple = nest(60, lambda inner: (inner, inner))
cyclic_list = tied([], list.append)
cyclic_dict = tied({}, lambda table, value: table.update(a=value))
cyclic_point = tied(Point(), lambda point, value: setattr(point, "x", value))
"""
# Only a forged snapshot can pass these.
INTERNAL = r"""
internals.absent()
[internals.absent()]
(1, internals.absent())
internals.caught(KeyError())
internals.granted("car")
internals.to_scheme("a")
internals.to_scheme([1, b"a"])
cell
"""
# A write to an inherited object makes every later read of it take another path.
OVERWRITES = "large_list[0] = huge_array[0] = old_bytes[0] = old_dict[0] = 1; huge_set.add(-1)"
# Calls that work, where chance would be slow to find one.
EXAMPLES = r"""
compiled['_adopt_members'] | old_set | {1}
compiled['_apply'] | max | (1, 2) | {}
compiled['_attribute'] | Plain() | "x"
compiled['_blake2_digest'] | 1 | b"a" | 8 | b"k" | b"" | b""
compiled['_borrow'] | "calculate" | "divide" | (28, "ROUND_UP", -99, 99, 0) | (0, 15, -1) | (0, 7, 0)
compiled['_borrow'] | "calculate" | "exp" | (28, "ROUND_UP", -99, 99, 0) | (0, 15, -1)
compiled['_borrow'] | "zone_shift" | "UTC" | 730000 | 0
compiled['_borrow'] | "read_datetime" | "2000-01-02T03:04"
compiled['_call_native'] | str.split | ["a b", None, 1]
compiled['_call_with_keywords'] | Plain | 1 | ("x",)
compiled['_compile'] | "1 + 2" | "a" | True | False | False
compiled['_csv_join'] | ["a", "b,"] | [True, False] | csv.reader([]).dialect._settings
compiled['_csv_read'] | 'a,"b' | 0 | [] | [] | csv.reader([]).dialect._settings | 100
compiled['_date_fromisoformat'] | datetime.date | "2000-01-02"
compiled['_date_ordinal'] | 2000 | 1 | 2
compiled['_defaults'] | Plain.__init__ | (1, 2)
compiled['_derived_key'] | "sha1" | b"a" | b"b" | 2 | 8
compiled['_end_generator'] | advanced(walk()) | 1
compiled['_evaluate'] | False | internals.to_scheme("1")
compiled['_fill_cell'] | cell | 1
compiled['_fixed_digest'] | "md5" | b"a"
compiled['_format_value'] | 2.5 | "9.2f"
compiled['_from_base64'] | b"YQ==" | 1
compiled['_functools_recall'] | {(1, 2): 2} | (1, 2) | 9
compiled['_granted'] | "car"
compiled['_heapq_sink'] | [1, 2, 3] | 0 | 5
compiled['_int_from_bytes'] | b"ab" | True
compiled['_json_read'] | '[1, {"a": 2.5}]' | 0 | True | False
compiled['_json_write'] | [1, {"a": 2.5}] | 0 | (" ", ",", ":", True, True, True)
compiled['_make_class'] | type | "A" | (Plain, list) | {} | ("a",) | True | ("b",)
compiled['_number_item'] | enumerate([1]) | 1
compiled['_new_combinations'] | (1, 2, 3) | [0, 1]
compiled['_new_permutations'] | (1, 2, 3) | [0, 1] | 2
compiled['_new_product'] | ((1, 2), (3, 4)) | [0, 0]
compiled['_new_replacements'] | (1, 2, 3) | [0, 0]
compiled['_quick_islice'] | iter(old_list) | 1 | 9 | 2
compiled['_raise_in'] | advanced(walk()) | KeyError()
compiled['_regex_expand'] | "(a)" | 32 | "ab" | re.match("(a)", "ab")._marks | "\\1"
compiled['_regex_findall'] | "(a)" | 32 | "aba" | 0 | 3
compiled['_regex_group'] | "ab" | re.match("(a)", "ab")._marks | 1 | None
compiled['_regex_group_number'] | "(?P<a>a)" | 32 | "a"
compiled['_regex_groups'] | "ab" | re.match("(a)", "ab")._marks | None
compiled['_regex_match'] | "(a)" | 32 | "ab" | 0 | 2 | 0 | 0
compiled['_regex_split'] | "(a)" | 32 | "bab" | 0
compiled['_regex_substitute'] | "(a)" | 32 | "bab" | "\\1" | 0
compiled['_resume'] | advanced(walk()) | None
compiled['_resume_interpolation'] | "%s %d" | ("a", 1) | 0 | 0 | "a"
compiled['_set_attribute'] | Plain() | 1 | "x"
compiled['_set_class'] | Plain() | Point
compiled['_setitem'] | old_list | slice(1, 9, 4) | (1, 2)
compiled['_shake_digest'] | 1 | b"a" | 8
compiled['_sorted_by'] | [1, 2] | [2, 1] | False
compiled['_throw'] | advanced(walk()) | KeyError()
compiled['_tuple_field'] | 0 | pair
compiled['_wrap'] | subclass[list] | [1]
compiled['pow'] | 3 | 5 | 7
compiled['setattr'] | Plain() | "x" | 1
known['type'] | "A" | (Plain, dict) | {"__slots__": ("a",)}
str.__mod__ | "%*.*f %s %c" | (9, 2, 2.5, "a", 97)
str.replace | "aba" | "a" | "cc" | 1
str.format | "{0:{1}.{2}} {0.real}" | 2.5 | 9 | 2
bytes.decode | b"a\xff" | "utf-8" | "replace"
bytearray.__setitem__ | old_bytes | slice(1, 9, 4) | (1, 2)
int.to_bytes | 300 | 4 | "big"
datetime.datetime | 2000 | 1 | 2 | 3
datetime.datetime.strptime | "2000 a" | "%Y a"
decimal.Decimal | (0, (1, 2), -1)
hashlib.pbkdf2_hmac | "sha1" | b"a" | b"b" | 2 | 8
re.sub | "(a)" | (lambda match: "b") | "aba" | 0 | 0
time.strftime | "%c" | (2000, 1, 2, 3, 4, 5, 0, 1, 0)
unicodedata.normalize | "NFKC" | "é"
"""
