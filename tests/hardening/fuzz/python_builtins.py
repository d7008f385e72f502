"""
Whatever it is given, a function or a method of Python's library returns, raises or meets a limit. So does a private
one that is compiled: a snapshot can name it.
"""

import re
from contextlib import suppress

from strobe import ConversionError, Environment, EvalError, LimitError, Limits, ReadError, StrobeError
from tests.hardening.fuzz.python_internals import load_internals, public_modules
from tests.hardening.fuzz.python_operands import EXAMPLES, EXTREME, INTERNAL, ORDINARY, OVERWRITES, SAMPLES, SETUP
from tests.hardening.fuzz.sweep import LIMITS, Sweep

# Lists what can be called, and how.
SURVEY = r"""
WRONG_COUNT = re.compile(r"takes (no|exactly|from|\d)|expected (at|\d+ arg)|missing \d+ required|needs an argument")

def counts_for(function):
    counts = []
    for count in range(8):
        try:
            function(*[None] * count)
        except BaseException as error:
            if type(error) is TypeError and WRONG_COUNT.search(str(error)):
                continue
        counts.append(count)
    return [count for count in counts if count <= counts[0] + 3]

def members_of(cls):
    return [name for name in vars(cls) if callable(getattr(cls, name, None)) and name != "__class__"]

def names_in(module):
    return [name for name in dir(module) if callable(getattr(module, name))]

def attributes_of(value):
    "Leaves out what every object has, and tells methods from other attributes."
    names = {name for cls in type(value).__mro__[:-1] for name in vars(cls) if name[0] != "_" or name.endswith("__")}
    return [(name, callable(getattr(value, name, None))) for name in sorted(names)]
"""
TUPLE = re.compile(r"\((?!lambda).*,.*\)|(?!altered).*\._(marks|settings)")
KEYWORDS_OF_COMPILED = {
    "key": ["max", "min", "sorted", "old_list.sort"],
    "default": ["max"],
    "reverse": ["sorted", "old_list.sort"],
    "strict": ["zip"],
    "signed": ["(3).to_bytes", "int.from_bytes"],
    "a": ["dict", "old_dict.update", "'{a}'.format", "host"],
}


def operands_in(environment, listing):
    for line in listing.strip().splitlines():
        name, _, value = line.partition(" = ")
        if value:
            environment.eval(line)
        yield name


def functions_in(base):
    """Gives an expression for each function and class, and for each of the classes' own methods."""
    found = [f"compiled[{name!r}]" for name in base.eval("list(compiled)")]
    found += [f"known[{name!r}]" for name in base.eval("list(known)")]
    names = [name for name in Environment(language="python").names() if base.eval(f"callable({name})")]
    found += [name for name in names if not base.eval(f"{name!r} in compiled or {name!r} in known")]
    found += [f"{module}.{name}" for module in public_modules() for name in base.eval(f"names_in({module})")]
    classes = [name for name in found if base.eval(f"isinstance({name}, type)")]
    return found + [f"{cls}.{name}" for cls in classes for name in base.eval(f"members_of({cls})")]


def methods_in(base, samples):
    """Gives an expression for each of their methods, and one that reads or sets each other attribute."""
    for sample in samples:
        for name, is_method in base.fork().eval(f"attributes_of({sample})"):
            if is_method:
                yield f"({sample}).{name}"
            else:
                yield f"(lambda: ({sample}).{name})"
                yield f"(lambda value: (made := {sample}, setattr(made, {name!r}, value))[0])"


class Fuzzer(Sweep):
    def __init__(self):
        load_internals()
        base = Environment(language="python", limits=Limits(fuel=None), clock=lambda: 1e9)
        base["thing"], base["host"] = object(), lambda *arguments, **keywords: arguments
        base.eval(f"import internals, {', '.join(public_modules())}\n{SETUP}{SURVEY}")
        base.eval("class cell(metaclass=Cell):\n    def method(self): return __class__")
        listings = ORDINARY, SAMPLES, EXTREME, INTERNAL
        ordinary, samples, extreme, internal = (list(operands_in(base, listing)) for listing in listings)
        one_of_each = {base.eval(f"id(type({each})), {each.startswith('old_')}"): each for each in ordinary}
        names = [*functions_in(base), *methods_in(base, [*one_of_each.values(), *samples])]
        self.base = base.fork(limits=LIMITS)
        self.base.eval(OVERWRITES)
        callees = [callee for name in names for callee in self.ways_to_call(name)]
        examples = [line.split(" | ") for line in EXAMPLES.strip().splitlines()]
        self.examples = [(name, tuple(operands)) for name, *operands in examples]
        callees += [(name, len(operands)) for name, operands in self.examples for _ in operands]
        super().__init__(callees, ordinary, samples + extreme * 2 + internal)
        for name, operands in self.examples:
            self.worked[name, len(operands)].append(operands)

    def make(self, chance):
        """Sometimes it puts an extreme value inside a tuple, such as a dialect, that compiled code takes apart."""
        name, operands = super().make(chance)
        tuples = [place for place, operand in enumerate(operands) if TUPLE.fullmatch(operand)]
        if tuples and chance.random() < 0.5:
            place, operands = chance.choice(tuples), list(operands)
            operands[place] = f"altered({operands[place]}, {chance.randrange(60)}, {chance.choice(self.extreme)})"
        return name, tuple(operands)

    def ways_to_call(self, name):
        counts, keywords = [1, 2], [keyword for keyword, names in KEYWORDS_OF_COMPILED.items() if name in names]
        with suppress(LimitError, EvalError):
            found = self.base.fork().eval(f"counts_for({name}), list(getattr({name}, '__kwdefaults__', None) or ())")
            counts, keywords = (found[0], keywords + found[1]) if type(found) is tuple else (counts, keywords)
        by_keyword = [(f"by_keyword({name}, {each!r})", max(1, min(counts, default=0)) + 1) for each in keywords]
        return [(name, count) for count in counts] + by_keyword

    def call(self, name, operands):
        environment = self.base.fork()
        source = f"try: result, returned = {name}({', '.join(operands)}), True\n"
        try:
            environment.eval(source + "except BaseException as error: result, returned = error, False")
        except (EvalError, ConversionError, ReadError) as error:
            assert error.report()
            return False
        is_forged = "compiled['_" in name or re.search(r"internals|\bcell\b", " ".join(operands)) is not None
        with suppress(StrobeError):
            assert is_forged or not environment.eval("bool(shows_internals(result))")
            assert is_forged or not environment.eval('type(result) is NameError and "name \'_" in str(result)')
            assert is_forged or not environment.eval("bool(shows_internals(use(result)))")
        for use in ["use(result)"] * is_forged + ["result", "raise result"]:
            try:
                environment.eval(use)
            except StrobeError as error:
                assert error.report()
        assert environment.call("witness") == [1, 2.5]
        return environment.eval("'returned' in globals() and returned")

    def exhaust(self, name, operands, fuel):
        """Repeats the call until the fuel is gone."""
        source = f"while True:\n try: {name}({', '.join(operands)})\n except BaseException: pass"
        with suppress(StrobeError):
            self.base.fork().eval(source, limits=Limits(fuel=fuel, memory=128 << 20))
