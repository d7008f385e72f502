"""
The programs of `python_mutations`. Each family gives a setup, an action, and whether CPython defines the outcome.

The container is `c`. A program's `meddle()` changes it, on the calls that `due` numbers.
"""

PRELUDE = """
import bisect, collections, heapq, itertools, json
log, calls, due, hooks = [], 0, (), ()

def attempt(action):
    try:
        log.append(action())
    except Exception as error:
        log.append(type(error).__name__)

def meddle(value=None):
    global calls, hooks
    calls += 1
    if calls in due:
        kept, hooks = hooks, ()  # so that the change itself does not count
        attempt(change)
        hooks = kept
    return value

def hooked(name, value):
    return meddle(value) if name in hooks else value

def plain(value):
    return value.n if type(value) is Key else value

class Key:
    def __init__(self, n): self.n = n
    def __hash__(self): return hooked("hash", self.n % 5)
    def __eq__(self, other): return hooked("eq", self.n == plain(other))
    def __lt__(self, other): return hooked("order", self.n < plain(other))
    def __gt__(self, other): return hooked("order", self.n > plain(other))
    def __index__(self): return hooked("index", self.n)
    def __bool__(self): return hooked("bool", True)
    def __repr__(self): return hooked("repr", f"K{self.n}")

class List(list): pass
class Dict(dict): pass
class Set(set): pass

def first(iterable):
    return itertools.islice(iterable, 400)

def finish():
    "Logs what the container holds, and whether it agrees with itself."
    global due
    due, held = (), list(c)
    if len(held) != len(c) or not all(item in c for item in held):
        log.append("unsound")
    log.append(sorted(map(plain, held)) if isinstance(c, set) else list(c.items()) if isinstance(c, dict) else held)
"""
# On both sides of the sizes at which a dict gets an index, a page ends, a sort merges and a store has spare room.
SIZES = [0, 1, 2, 3, 3, 5, 8, 9, 17, 17, 33, 70, 260]
MAKERS = {
    "list": ["list({})", "List({})"],
    "bytearray": ["bytearray(plain(n) % 256 for n in {})"],
    "deque": ["collections.deque({})", "collections.deque({}, 9)"],
    "dict": ["dict.fromkeys({}, 0)", "Dict.fromkeys({}, 0)", "collections.defaultdict(int, dict.fromkeys({}, 0))"],
    "set": ["set({})", "Set({})"],
}
# In these, {n} is a small number and {k} a key.
ANY_SEQUENCE = ["c.clear()", "c.append({n})", "c.pop()", "c.extend(range(40))", "c.insert(0, {n})", "c.__delitem__(0)"]
SLICING = ["c.__delitem__(slice({n}, None))", "c.__delitem__(slice(None, None, 2))", "c.reverse()", "c.__imul__(2)"]
CHANGES = {
    "list": [*ANY_SEQUENCE, *SLICING, "c.__setitem__(slice(1, None), [{n}])", "c.__init__(range(3))"],
    "bytearray": [*ANY_SEQUENCE, *SLICING, "c.__setitem__(slice(1, None), b'ab')"],
    "deque": [*ANY_SEQUENCE, "c.popleft()", "c.appendleft({n})", "c.rotate(1)", "c.__setitem__(0, {n})"],
    "dict": [
        "c.clear()",
        "c.__setitem__({k}, 1)",
        "c.pop({k})",
        "c.popitem()",
        "c.update(dict.fromkeys(range(900, 940)))",
    ],
    "set": ["c.clear()", "c.add({k})", "c.discard({k})", "c.update(range(900, 940))", "c.difference_update(range(9))"],
}
WALKS = [
    "{}",
    "{}",
    "enumerate({})",
    "zip({0}, {0})",
    "zip(range(999), {})",
    "map(str, {})",
    "filter(None, {})",
    "(item for item in {})",
    "itertools.chain([7], {})",
    "itertools.islice({}, 1, None, 2)",
]
SOURCES = {
    "list": ["c", "reversed(c)"],
    "bytearray": ["c", "reversed(c)"],
    "deque": ["c", "reversed(c)"],
    "dict": ["c", "c.keys()", "c.values()", "c.items()"],
    "set": ["c"],
}
CONSUMERS = [
    "[meddle(item) for item in first({})]",
    "list(first(map(meddle, {})))",
    "(walk := iter({}), next(walk, None), meddle(), meddle(), meddle(), list(walk), meddle(), list(walk))[1:]",
    "max(first({}), key=lambda item: len(str(meddle(item))))",
]
# These feed a container from itself.
FEEDS = {
    "list": ["c.extend(first({}))", "c.__iadd__(first({}))", "c.__setitem__(slice(1, 3), {})"],
    "deque": ["c.extend(first({}))", "c.extendleft(first({}))"],
    "dict": ["c.update(zip(range(900, 999), {}))"],
    "set": ["c.update(itertools.chain([900], {}))"],
}
# Each has the hook that meddles, and whether CPython's outcome is defined.
CALLBACKS = {
    "list": [
        ("eq", True, ["{k} in c", "c.index({k})", "c.count({k})", "c.remove({k})", "c == twin", "twin != c"]),
        ("eq", False, ["c < twin", "[c] == [twin]", "(c, 1) >= (twin, 1)"]),
        ("order", True, ["sorted(c)", "min(first(c))", "max(first(c))", "bisect.bisect(c[:], {k})"]),
        ("order", False, ["c.sort()", "heapq.heapify(c)", "heapq.heappush(c, {k})", "heapq.heappop(c)"]),
        ("order", False, ["bisect.insort(c, {k})", "heapq.nsmallest(3, c)", "heapq.heapreplace(c, {k})"]),
        ("index", True, ["c[{k}]", "c[{k}:]", "c.pop({k})", "c.insert({k}, 0)", "c.__setitem__({k}, 0)", "c * {k}"]),
        ("index", True, ["c.__delitem__({k})", "c.__delitem__(slice({k}, None, Key(2)))", "c.index(3, {k})"]),
        ("index", False, ["c.__setitem__(slice({k}, Key(9)), map(meddle, 'ab'.encode()))", "bytes(c)"]),
        ("hash", True, ["len(set(first(c)))", "len(dict.fromkeys(first(c)))"]),
        ("bool", True, ["all(c)"]),
        ("repr", True, ["repr(c)", "'%s' % (c,)"]),
        ("", True, ["sorted(c, key=lambda item: meddle(-plain(item)))"]),
        ("", False, ["c.sort(key=lambda item: meddle(-plain(item)))", "json.dumps(c, default=lambda _: meddle())"]),
    ],
    "bytearray": [
        ("index", True, ["c[{k}]", "c[{k}:]", "c.append({k})", "c.pop({k})", "c.insert({k}, 1)"]),
        ("index", False, ["c.__setitem__({k}, {k})", "c.find({k})", "c.extend([{k}, {k}])", "c.center({k})"]),
        ("index", False, ["c.__setitem__(slice({k}), [{k}])", "c.split(c[:1], {k})", "c.replace(c, b'', {k})"]),
    ],
    "deque": [
        ("eq", False, ["{k} in c", "c.index({k})", "c.count({k})", "c.remove({k})", "c == twin"]),
        ("index", False, ["c[{k}]", "c.rotate({k})", "c.insert({k}, 0)", "c.__delitem__({k})"]),
    ],
    "dict": [
        (
            "hash",
            True,
            ["{k} in c", "c.get({k})", "c.setdefault({k}, 2)", "c.__setitem__({k}, 2)", "c.__delitem__({k})"],
        ),
        ("eq", False, ["c.get({k})", "c.setdefault({k}, 2)", "c.pop({k})", "c.__setitem__({k}, 2)", "c[{k}]"]),
        ("eq hash", False, ["c == twin", "c.update(twin)", "twin.update(c)", "c | twin", "c.keys() & twin.keys()"]),
        (
            "eq hash",
            False,
            ["c.items() ^ twin.items()", "len(set(c))", "collections.Counter(c) + collections.Counter(twin)"],
        ),
        ("repr", False, ["repr(c)"]),
    ],
    "set": [
        ("hash", True, ["{k} in c", "c.add({k})", "c.discard({k})", "c.remove({k})"]),
        ("eq", False, ["{k} in c", "c.add({k})", "c.remove({k})"]),
        ("eq hash", False, ["c == twin", "twin <= c", "c.isdisjoint(twin)", "c & twin", "c ^ twin", "twin - c"]),
        (
            "eq hash",
            False,
            ["c.__ior__(twin)", "c.__iand__(twin)", "c.__isub__(twin)", "c.__ixor__(twin)", "twin.update(c)"],
        ),
    ],
}


def filled(chance, template, keys):
    number = chance.randrange(12)
    return template.format(n=number, k=keys.format(number))


def container(chance, kind, keys, changes, due):
    """Gives the setup of `c`, of an equal `twin`, and of what `meddle` does."""
    items = f"[{keys.format('n')} for n in range({chance.choice(SIZES)})]"
    made = chance.choice(MAKERS[kind]).format(items)
    steps = "; ".join(filled(chance, chance.choice(CHANGES[kind]), keys) for _ in range(changes))
    return f"c, twin, due = {made}, {made}, {due}\ndef change(): {steps}"


def change_while_iterating(chance):
    kind, changes = chance.choice(list(MAKERS)), chance.choice([1, 1, 2, 3])
    due = chance.sample(range(1, 6), chance.choice([1, 1, 3]))
    walk = chance.choice(WALKS).format(chance.choice(SOURCES[kind]))
    consumer = chance.choice(CONSUMERS)
    action = f"attempt(lambda: {consumer.format(walk)})\nfinish()"
    # A table may come back to its size, and what its iterator then gives depends on its layout.
    is_defined = kind not in ("dict", "set") or changes == len(due) == 1
    # In CPython a deque's iterator that has ended can still raise, against the protocol.
    return (
        container(chance, kind, "{}", changes, due),
        action,
        is_defined and not (kind == "deque" and "next" in consumer),
    )


def feed_from_itself(chance):
    kind = chance.choice(list(FEEDS))
    # A sequence that is fed pairs of its own items would have a repr without end.
    walks = [walk for walk in WALKS if kind in ("dict", "set") or not walk.startswith(("zip", "enumerate"))]
    walk = chance.choice(walks).format(chance.choice(SOURCES[kind]))
    action = f"attempt(lambda: {chance.choice(FEEDS[kind]).format(walk)} and None)\nlog.append(len(c))"
    return container(chance, kind, "{}", 1, ()), action + "\nfinish()" * (kind != "set"), True


def change_in_callback(chance):
    kind = chance.choice([*CALLBACKS, "list", "dict", "set"])
    hooks, is_defined, operations = chance.choice(CALLBACKS[kind])
    due = chance.sample(range(1, 5), chance.choice([1, 2]))
    setup = container(chance, kind, "Key({})", chance.choice([1, 2]), due)
    operation = filled(chance, chance.choice(operations), "Key({})")
    return setup, f"hooks = {hooks.split()}\nattempt(lambda: {operation})\nhooks = ()\nfinish()", is_defined


HIERARCHY = """
class A{base}:
    {slots}
    def __init__(self): self.x = 1; self.y = 2
    def m(self): return "A.m"
class B(A):
    {no_slots}
    def m(self): return "B.m", super().m()
class C(A):
    {no_slots}
class D(B, C):
    {no_slots}
    z = 3
class E(A):
    __slots__ = ("z",)
class Shadow:
    def __get__(self, instance, owner): return "shadow"
class Guard(Shadow):
    def __set__(self, instance, value): log.append("guarded")
a, b, d, e = A(), B(), D(), E()
def store(o): o.x = 5; o.z = 6
def probe():
    for o in (a, b, d, e):
        for look in ({looks}):
            attempt(look)
probe()
"""
LOOKS = [
    "o.x",
    "o.y",
    "o.z",
    "type(o).z",
    "o.m()",
    "store(o)",
    "getattr(o, 'x', None)",
    "hasattr(o, 'm')",
    "list(vars(o))",
    "type(o)().y",
    "o == b",
    "o != b",
    "1 if o < b else 0",
    "[a, b, d].count(o)",
    "(o, 1) == (d, 1)",
    "len({o, a, b})",
    "{o: 1}.get(o)",
    "not o",
    "len(o)",
    "list(first(o))[:2]",
    "1 in o",
    "type(o + b) is str",
    "o[0]",
    "o()",
    "isinstance(o, C)",
]
VALUES = ["7", "None", "lambda *_: 'new'", "property(lambda _: 'got')", "staticmethod(int)", "Shadow()", "Guard()"]
SPECIALS = {
    "eq": ["lambda *_: True", "lambda *_: NotImplemented", "object.__eq__", "None"],
    "hash": ["lambda _: 1", "None", "object.__hash__"],
    "lt": ["lambda *_: 0", "lambda *_: [1]", "object.__eq__", "object.__delattr__", "isinstance"],
    "bool": ["lambda _: False", "lambda _: 1", "None"],
    "len": ["lambda _: 0", "lambda _: 2", "None"],
    "iter": ["lambda _: iter([1])", "lambda _: (yield 2)", "None"],
    "contains": ["lambda *_: 0", "isinstance", "None"],
    "add": ["lambda *_: 'sum'", "lambda *_: NotImplemented", "object.__eq__"],
    "radd": ["lambda *_: 'reflected'"],
    "getitem": ["lambda _, index: [1, 2][index]"],
    "call": ["lambda _: 'called'", "staticmethod(int)"],
    "init": ["lambda self: setattr(self, 'y', 8)", "object.__init__"],
    "getattr": ["lambda _, name: name"],
    "getattribute": ["lambda _, name: name", "object.__getattribute__"],
    "setattr": ["lambda *_: None", "object.__setattr__"],
}


def class_change(chance):
    cls, instance, name = chance.choice("AABBCDE"), chance.choice("abde"), chance.choice("xyzm")
    special = chance.choice(list(SPECIALS))
    return chance.choice(
        [
            f"{cls}.{name} = {chance.choice(VALUES)}",
            f"del {cls}.{name}",
            *[f"{cls}.__{special}__ = {chance.choice(SPECIALS[special])}"] * 3,
            f"del {cls}.__{special}__",
            f"{instance}.__class__ = {cls}",
            f"{instance}.{name} = {chance.choice(['4', 'int'])}",
            f"del {instance}.{name}",
            f"{instance}.__dict__ = {{'{name}': 9}}",
            f"vars({instance}).clear()",
            "Shadow.__set__ = Guard.__set__",
            f"del {chance.choice(['Shadow.__get__', 'Guard.__set__'])}",
        ]
    )


def change_classes(chance):
    slots = chance.choice(["pass", "pass", "__slots__ = ('x', 'y')", "__slots__ = ('x', '__dict__')"])
    base = chance.choice(["", "", "(list)", "" if "__dict__" in slots else "(Exception)"])
    setup = HIERARCHY.format(
        base=base,
        slots=slots,
        no_slots="pass" if slots == "pass" else "__slots__ = ()",
        looks="".join(f"lambda: shown({look}), " for look in chance.sample(LOOKS, 6)),
    )
    setup = (
        "def shown(value): return value if type(value) in (int, str, bool, list, tuple) else callable(value)" + setup
    )
    steps = [
        f"try: {class_change(chance)}\nexcept Exception as error: log.append(type(error).__name__)" for _ in range(6)
    ]
    action = "\nprobe()\n".join([*steps, ""])
    # CPython tries a list's own `+` last, since it is not among the operators of numbers.
    return setup, action, not (base == "(list)" and "__radd__" in action)


FAMILIES = [change_while_iterating, change_while_iterating, change_in_callback, change_in_callback]
FAMILIES += [feed_from_itself, change_classes]
