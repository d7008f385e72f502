"""Seeded conversations in Python, whose turns change and read every kind of state."""

import random

RESUME = "resume"
BASE = """
import collections, dataclasses, enum, functools, heapq, itertools, json, re
from strobe import suspend

class Color(enum.Enum):
    RED = 1
    BLUE = 2

class Node:
    made = 0
    def __init__(self, value):
        self.value = value
        Node.made += 1
    @property
    def twice(self): return [self.value] * 2
    def __repr__(self): return f"Node({self.value if isinstance(self.value, int) else type(self.value)})"

class Slotted(Node):
    __slots__ = ("extra",)
    def __repr__(self): return f"Slotted({super().__repr__()}, {getattr(self, 'extra', None)})"

class Stack(list):
    def top(self): return self[-1]

@dataclasses.dataclass(frozen=True)
class Point:
    x: int
    y: int = 0

def remember(item, seen=[], *, by={}):
    seen.append(item)
    by[len(seen) % 3] = item
    return seen[-3:], by

def counter(count):
    def step(by=1):
        nonlocal count
        count += by
        return count
    return step

@functools.lru_cache(maxsize=4)
def square(n):
    calls.append(n)
    return n * n

def running(total):
    try:
        for n in itertools.count():
            try:
                total += (yield total, n) or 1
            except KeyError as error:
                yield "caught", error.args
                yield from range(2)
    finally:
        calls.append("closed")

calls, row, stack, data = [], list(range(20)), Stack("ab"), bytearray(b"0123456789" * 3)
table, bag = {n: str(n) for n in range(12)}, {1, "one", (1, 2)}
nodes = [Node(0), Slotted(1), Node(2)]
by_node, node_set = {nodes[0]: 0}, {nodes[1]}
queue, tally, ordered = collections.deque(maxlen=5), collections.Counter(), collections.OrderedDict()
step, generator, iterator = counter(0), running(0), iter(row)
kept = [None] * 4
"""
VALUES = [
    "{n}", "{n} / 3", "{n} ** 40", "'text {n}'", "'€{n}'", "b'{n}'", "({n}, 'a')", "Point({n})", "Color.RED", "None",
    "frozenset([{n}, 'b'])", "range({n})", "...", "()", "len", "str.upper", "int", "json", "chr(65 + {n})",
    "nodes[{i}]",
]  # fmt: skip
MUTABLE_VALUES = [
    "[{n}]", "{{{n}: row}}", "{{{n}, 2}}", "Node({n})", "slice({n})", "row.count", "KeyError({n})", "table.keys()",
    "counter({n})", "re.compile('a{n}+')", "collections.defaultdict(list, a=[{n}])", "functools.partial(max, {n})",
]  # fmt: skip
ITERATORS = [
    "iter(row)", "reversed(row)", "iter(table.items())", "iter(bag)", "iter('abcdef')", "iter(data)",
    "enumerate(zip(row, 'abcdefg'))", "map(lambda x: [x, {n}], row)", "filter(None, stack)", "(x for x in row if x)",
    "itertools.chain(row[:2], itertools.cycle('ab'))", "itertools.groupby('aabbc')", "heapq.merge([1, 4], [2, 3])",
    "re.finditer('a', 'banana')", "iter(queue)", "iter(step, 500)", "iter(range({n}))",
]  # fmt: skip
STATEMENTS = [
    "row.append({value})", "row.extend(range({n}))", "row[{n} % len(row)] = {value}", "row.pop()", "del row[:{i}]",
    "row.insert({i}, {value})", "row = row[::-1]", "stack.append({value}); stack.note = {n}",
    "table[{key}] = {value}", "table.pop({key}, None)", "table.popitem()", "table |= dict.fromkeys(range({n}))",
    "table.popitem(); table[{key}] = 0", "table = table.copy()", "bag.add({key})", "bag.discard({key})", "bag.pop()",
    "bag |= set(range({n}))", "data.append({n})", "data[{i}] = {n}", "data += b'ab' * {n}", "del data[:{n}]",
    "nodes[{i}].value = {value}", "nodes[{i}].extra = {n}", "vars(nodes[{i}])['other'] = {n}",
    "nodes[{i}] = Slotted({n})",
    "nodes[{i}].__class__ = type('Leaf', (type(nodes[{i}]),), {{'__slots__': ()}})", "Node.label = {value}",
    "by_node[nodes[{i}]] = {n}", "node_set ^= {{nodes[{i}]}}", "Node.__qualname__ = 'Node{n}'",
    "class Local(Node):\n    def __repr__(self): return 'Local' + super().__repr__()\nnodes[{i}] = Local({n})",
    "kept[{i}] = {value}", "remember({value})", "step({n})", "step = counter({n})", "square({n} % 7)",
    "remember.tag = {n}", "counter.__defaults__ = ({n},)", "queue.append({value})", "tally[{key}] += 1",
    "ordered[{n} % 5] = 1; ordered.move_to_end({n} % 5)", "next(generator)", "generator.send({n})",
    "generator.throw(KeyError({n}))", "generator = running({n})", "generator.close()", "next(iterator)",
    "next(iterator)", "iterator = {iterator}", "iterator = {iterator}; next(iterator)", "max = {n}", "del max",
    "try:\n    row[1000]\nexcept IndexError as error:\n    kept[3] = error",
    "row.append(suspend({n}))", "kept[{i}] = sorted(range(3), key=lambda x: suspend(x) * -x)",
    "for x in running({n}):\n    row.append(x)\n    if suspend(x) and x[1]: break",
]  # fmt: skip
READINGS = [
    "row, stack, vars(stack)", "table, [key in table for key in list(table)]", "bag, [key in bag for key in list(bag)]",
    "data", "nodes, Node.made, getattr(Node, 'label', 0), Node.__subclasses__()", "[vars(node) for node in nodes]",
    "[(by_node.get(node), node in node_set, node.twice) for node in nodes]", "kept, calls",
    "[id(each) for each in kept], hash(nodes[{i}]), node_set", "[each is other for each in kept for other in row[-3:]]",
    "kept[{i}] in (Color.RED, len, int, json, str.upper)", "remember(0), step(), vars(remember), square.cache_info()",
    "queue, tally, ordered", "next(iterator, None), next(generator, None)", "max, counter()()",
]  # fmt: skip


def filled(template, chance):
    numbers = {"n": chance.randrange(30), "i": chance.randrange(3)}
    value, key = chance.choice(VALUES + MUTABLE_VALUES), chance.choice(VALUES)
    parts = {"value": value, "key": key, "iterator": chance.choice(ITERATORS)}
    return template.format(**numbers, **{name: part.format(**numbers) for name, part in parts.items()})


def turn(chance):
    if chance.random() < 0.1:
        return RESUME
    statements = [filled(chance.choice(STATEMENTS), chance) for _ in range(chance.randint(1, 3))]
    return "\n".join([*statements, f"repr(({filled(chance.choice(READINGS), chance)}))"])


def program(seed, turns=25):
    """Returns the turns that make a base, those of a conversation, and for each of those a change to take back."""
    chance = random.Random(seed)
    base_turns = [BASE, *[text for text in [turn(chance) for _ in range(4)] if "suspend" not in text]]
    detours = [filled(chance.choice(STATEMENTS[:-3]), chance) for _ in range(turns + len(READINGS))]
    readings = [f"repr(({filled(reading, chance)}))" for reading in READINGS]
    return base_turns, [turn(chance) for _ in range(turns)] + readings, detours
