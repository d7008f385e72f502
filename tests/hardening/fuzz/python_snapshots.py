"""The forgeries of `snapshots` and `chains`, made of the states of Python guests."""

from functools import partial

from strobe import Environment
from tests.hardening.fuzz import chains, snapshots
from tests.hardening.fuzz.snapshots import evaluate

DATA = """
row, data, text = [1, 2.5, "é€", b"b", (1, None), ..., range(1, 9, 2), slice(2)], bytearray(b"ab" * 9), "text"
table, small, bag, frozen = {n: str(n) for n in range(12)}, {"a": row}, {1, "b", (2, 3)}, frozenset("xy")
iterators = [iter(row), reversed(row), iter(table.items()), iter(bag), enumerate(zip(text, data)), map(str, range(9))]
view, method = table.keys(), row.count
"""
DATA_CHANGES = [
    "[next(each) for each in iterators]; row.append(row[4]); table['new'] = 1; data.append(1); bag.add(2.5)",
    "del table[3]; table.popitem(); bag.pop(); small[row[4]] = 0; data[0] = 1; row.pop(0)",
]
DATA_USES = [
    "repr((row, data, table, small, bag, frozen, view, method(1)))",
    "[[list(each), each.__iter__()] for each in iterators]",
    "row.insert(1, 0); row.extend(row[:3]); row.reverse(); row.pop(); row * 2; row == row[:]; row.sort(key=repr)",
    "table.update(small); table.popitem(); table.update(dict.fromkeys(range(40))); table.copy() == table; {**small}",
    "[key in table for key in table]; list(reversed(table)); dict(**small); '%(a)s' % small; del table[0]",
    "bag |= frozen; bag.pop(); bag.update(range(30)); bag ^ frozen; hash(frozen); set(frozen) <= bag; sorted(frozen)",
    "data += data; data.hex(); data.pop(); del data[::2]; bytes(data); list(row[-3]); row[row[-2]]",
    "import json; json.dumps([table, small], default=repr, sort_keys=True)",
    "import json; json.dumps(table), ','.join(table.values())",
]
CLASSES = """
class Meta(type): pass
class A(metaclass=Meta):
    __slots__ = ("x", "__dict__")
    def __init__(self, x=1, *rest, y=2, **more): self.x, self.y = x, y
    @property
    def p(self): return self.x
class B(A):
    def __init__(self): super().__init__(5)
class L(list): pass
class E(KeyError): pass
a, b, stack = A(), B(), L([1])
try: raise E(1)
except E as e: error = e
"""
CLASS_CHANGES = [
    "a.z = b.y = 3; A.w = 1; stack.note = a; A.__init__.__defaults__ = (7,)",
    "class C(B): pass\nb.__class__ = C; C.__name__ = 'D'; c = C(); A.__init__.tag = 1",
]
CLASS_USES = [
    "a.p, a.y, b.p, b.y, vars(a), vars(b), dir(b), repr(a), hash(a), A.__mro__, A.__subclasses__()",
    "A(), B(), A(1, 2, y=3, z=4), type(b)(), a.__class__, isinstance(b, A), super(B, b).p",
    "class F(B, L): pass\nF().append(1)",
    "a.x = a.y = a.w = 0; del a.y; a.__class__ = B; repr(A.__init__); A(z=1, x=1, y=1, self=1)",
    "stack.append(1); len(stack), stack + stack, L(stack), repr(stack), stack[0], [*stack]",
    "raise E from error",
]
CODE = """
from strobe import suspend
def counter(n):
    def step():
        nonlocal n
        n += 1
        return n
    return step
def walk(items):
    for item in items:
        try:
            if item == 3: continue
            total = yield item + step()
            if total: break
        except KeyError:
            yield from (1, 2)
        finally:
            item = None
def wait(n):
    for item in walk(range(9)):
        try: raise KeyError(n)
        except KeyError: n += suspend(item)
    return n
step, walker = counter(0), walk([1, 2, 3, 4])
"""
CODE_CHANGES = ["next(walker); other = walk(range(5)); next(other)", "next(other); [wait(1)]"]
CODE_USES = [
    "list(walker), list(other), list(walk([3, 4])), counter(1)(), step()",
    "walker.throw(KeyError), walker.send(1)",
    "other.close(), repr(walker), wait(2)",
    "walker.throw(ValueError)",
]
SCENES = [(DATA, DATA_CHANGES, DATA_USES), (CLASSES, CLASS_CHANGES, CLASS_USES), (CODE, CODE_CHANGES, CODE_USES)]


def steps(sources):
    return [partial(evaluate, source) for source in sources]


def snapshot_scenes():
    for source, changes, uses in SCENES:
        base = Environment(language="python")
        base.eval(source)
        environment = base.fork()
        for change in changes:
            environment.eval(change)
        yield base, environment, steps(uses)


class Fuzzer:
    def __init__(self):
        base = Environment(language="python")
        recorded = [chains.recorded(base, steps([source, *changes]), steps(uses)) for source, changes, uses in SCENES]
        self.fuzzers = [snapshots.Fuzzer(snapshot_scenes()), chains.Fuzzer(recorded)]

    def make(self, chance):
        which = chance.randrange(len(self.fuzzers))
        return which, self.fuzzers[which].make(chance)

    def vary(self, case, chance):
        return case[0], self.fuzzers[case[0]].vary(case[1], chance)

    def attempt(self, case):
        return self.fuzzers[case[0]].attempt(case[1])
