"""A model of an environment in plain Python objects, for which fork and rollback are `copy.deepcopy`.

Each random step changes the model and returns Scheme text that should make the same change. See model.scm.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from strobe import Symbol

GLOBALS = [f"g{number}" for number in range(6)]
MACROS = ["m0", "m1"]


class Kind(NamedTuple):
    sizes: tuple[int, ...]
    make: str
    read: str | None  # None if its slots hold only character codes
    write: str | None


KINDS = {
    "pair": Kind((2,), "(cons {fill} {fill})", "(pair-ref {at} {slot})", "(pair-set! {at} {slot} {value})"),
    "vector": Kind(
        (1, 3, 15, 16, 17, 40, 300),
        "(make-vector {size} {fill})",
        "(vector-ref {at} {slot})",
        "(vector-set! {at} {slot} {value})",
    ),
    "string": Kind(
        (1, 5, 70),
        "(make-string {size} (integer->char {fill}))",
        None,
        "(string-set! {at} {slot} (integer->char {value}))",
    ),
    "bytevector": Kind(
        (1, 9, 270), "(make-bytevector {size} {fill})", None, "(bytevector-u8-set! {at} {slot} {value})"
    ),
    "record": Kind(
        (3,), "(make-triple {fill} {fill} {fill})", "(triple-ref {at} {slot})", "(triple-set! {at} {slot} {value})"
    ),
    "table": Kind((3, 40), "(make-table {size} {fill})", "(table-ref {at} {slot})", "(table-set! {at} {slot} {value})"),
    "closure": Kind((1,), "(make-closure {fill})", "({at})", "({at} {value})"),
    "parameter": Kind((1,), "(make-parameter {fill})", "({at})", None),
    "promise": Kind((1,), "(delay {fill})", "(force {at})", None),
    "continuation": Kind((3,), "(make-job {fill})", "(vector-ref (resume {at}) {slot})", "(resume {at} {value})"),
}
FILLS = {
    "vector": "(vector-fill! {at} {value} {start} {end})",
    "string": "(string-fill! {at} (integer->char {value}) {start} {end})",
}


@dataclass(eq=False)
class Node:
    kind: str
    slots: list
    mark: int | bool = False  # its entry in the identity table `marks`


@dataclass
class Model:
    values: dict = field(default_factory=lambda: dict.fromkeys(GLOBALS, 0))
    macros: dict = field(default_factory=lambda: dict.fromkeys(MACROS, 0))
    held: dict = field(default_factory=dict)  # the values that Python has handles on, by number
    in_callback: bool = False

    def usable(self, kind):
        """Continuations do not cross a call from Python, so a callback leaves them alone."""
        return kind != "continuation" or not self.in_callback

    def setup(self):
        return "".join(f"(define {name} 0)" for name in GLOBALS) + "".join(map(self.macro_definition, MACROS))

    def macro_definition(self, name):
        return f"(define-syntax {name} (syntax-rules () ((_) {self.macros[name]})))"

    def describe(self):
        """Scheme text that describes the heap, and the value that it should have."""
        nodes = []

        def refer(value):
            if not isinstance(value, Node):
                return Symbol(value) if isinstance(value, str) else value
            if value not in nodes:
                nodes.append(value)
            return [nodes.index(value)]

        rows = [[refer(value) for value in [*self.values.values(), *self.macros.values(), *self.held.values()]]]
        for node in nodes:
            rows.append([node.mark, *map(refer, node.slots)])
        roots = " ".join([*GLOBALS, *(f"({name})" for name in MACROS), *(f"((held {key}))" for key in self.held)])
        shapes = " ".join(f"({node.kind} {len(node.slots)})" for node in nodes)
        return f"(describe (list {roots}) '({shapes}))", rows

    # Expressions: each returns its text and its value.

    def existing(self, random):
        text = random.choice(GLOBALS)
        value = self.values[text]
        while isinstance(value, Node) and KINDS[value.kind].read and random.random() < 0.6:
            inner = [slot for slot, item in enumerate(value.slots) if isinstance(item, Node)]
            if not inner or not self.usable(value.kind):
                break
            slot = random.choice(inner)
            text, value = KINDS[value.kind].read.format(at=text, slot=slot), value.slots[slot]
        return text, value

    def atom(self, random):
        number = random.randrange(1000)
        value = random.choice([0, number, number + 0.5, 2**70 + number, f"symbol-{number}"])
        return f"'{value}", value

    def fresh(self, random):
        name = random.choice(list(filter(self.usable, KINDS)))
        size = random.choice(KINDS[name].sizes)
        text, fill = self.content(random, name)
        return f"(let ((fill {text})) {KINDS[name].make.format(size=size, fill='fill')})", Node(name, [fill] * size)

    def anything(self, random):
        return random.choice([self.atom, self.existing, self.fresh, self.fresh])(random)

    def content(self, random, kind):
        if KINDS[kind].read:
            return self.anything(random)
        code = random.randrange(1, 128)
        return str(code), code

    # Steps: each returns its text.

    def step(self, random):
        at, target = self.existing(random)
        choice = random.random()
        if choice < 0.05:
            name = random.choice(MACROS)
            self.macros[name] = random.randrange(1000)
            return self.macro_definition(name)
        if choice < 0.10:
            key = random.getrandbits(60)
            self.held[key] = target
            return f"(hold! {key} (make-closure {at}))"
        if choice < 0.20 or not isinstance(target, Node):
            name = random.choice(GLOBALS)
            text, self.values[name] = self.anything(random)
            return f"({random.choice(['define', 'set!'])} {name} {text})"
        if choice < 0.30 or KINDS[target.kind].write is None or not self.usable(target.kind):
            target.mark = random.randrange(1, 1000)
            return f"(hash-table-set! marks {at} {target.mark})"
        return self.write(random, at, target)

    def write(self, random, at, target):
        text, value = self.content(random, target.kind)
        slot = 0 if target.kind == "continuation" else random.randrange(len(target.slots))
        if target.kind in FILLS and random.random() < 0.3:
            end = random.randint(slot, len(target.slots))
            target.slots[slot:end] = [value] * (end - slot)
            return FILLS[target.kind].format(at=at, value=text, start=slot, end=end)
        target.slots[slot] = value
        return KINDS[target.kind].write.format(at=at, slot=slot, value=text)
