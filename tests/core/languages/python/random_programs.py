"""
Seeded random Python programs, which stress control flow, scopes and the order of evaluation.

`program(seed)` always ends, and prints a trace that is the same in every version of CPython from 3.11 on. Its variables
hold small integers, or are unbound; whatever goes wrong in it is caught and traced by its class.
"""

import ast
import random
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

PRELUDE = """
log, kept = [], []
a, b, c, d = 1, 2, 3, 4
row, table = [0, 1, 2, 3], {0: 0, 1: 1}
class Oops(Exception): pass
def t(value):
    log.append(value)
    return value
def name(error):
    if isinstance(error, BaseExceptionGroup): return [name(each) for each in error.exceptions]
    return "NameError" if isinstance(error, NameError) else type(error).__name__
def note(error):
    log.append((name(error), name(error.__context__), name(error.__cause__)))
def fail(value):
    if value % 3 == 0: raise Oops(value)
    return value
def keep(generator):
    kept.append(generator)  # or CPython would close it as soon as it is dropped
    return generator
def drive(generator, *steps):
    keep(generator)
    for step in (None, *steps):
        try:
            if step == "close": generator.close()
            else: t(generator.throw(Oops()) if step == "throw" else generator.send(step))
        except StopIteration as stop:
            return stop.value or 0
    return 0
def finish(awaitable):
    try:
        while True: t(awaitable.send(None))
    except StopIteration as stop:
        return stop.value
class Stream:
    # Drives an asynchronous generator. Versions of CPython differ over closing one while it awaits, so none is left so.
    def __init__(self, stream): self.stream = stream
    def close(self):
        try:
            finish(self.stream.aclose())
        except RuntimeError:  # it has yielded instead, and CPython would not throw into it again
            try:
                while True: t(self.send(None))
            except (StopIteration, GeneratorExit):
                pass
    def throw(self, error): return self.step(self.stream.athrow(error))
    def send(self, value): return self.step(self.stream.asend(value))
    def step(self, awaitable):
        try:
            return finish(awaitable)
        except StopAsyncIteration:
            pass
        raise StopIteration
def traced(function):
    t("decorated")
    return function
def total(*values, **named):
    return sum(t(values)) + sum(t(named).values())
class Box:
    __match_args__ = ("x", "y")
    def __init__(self, x, y=0): self.x, self.y = x, y
    def __getitem__(self, key): return t(("get", key)) and self.x
    def __setitem__(self, key, value): t(("set", key, value))
    def __bool__(self): return t(self.x % 2 == 0)
    def __await__(self): return (yield self.x) or self.y
    def __enter__(self): return t(self.x)
    def __exit__(self, kind, error, traceback):
        t(("exit", name(error)))
        return fail(self.y) % 2
    async def __aenter__(self): return await self
    async def __aexit__(self, *details): return await self and self.__exit__(*details)
    def __aiter__(self): return self
    async def __anext__(self):
        self.y = self.y % 3 - 1
        if self.y < 0: raise StopAsyncIteration
        return await self
    def method(self, value): return t(self.x) + value
box = Box(5, 6)
""".lstrip()

ENDING = """
for generator in kept:
    for _ in range(50):
        try:
            generator.close()
            break
        except Exception as error:
            t(name(error))
print(log, row, table, box.x, box.y)
""".lstrip()

VARIABLES = "abcd"
HANDLED = ["Oops", "Exception", "(ZeroDivisionError, Oops)", "NameError", "LookupError", "BaseException"]


@dataclass(frozen=True)
class Context:
    """What may be written at one place in a program."""

    kind: str = "module"  # or class, function, generator, coroutine or stream (an asynchronous generator)
    writable: str = VARIABLES
    enclosing: str = ""  # the variables that `nonlocal` can name
    extra: tuple[str, ...] = ()  # further expressions that give an integer here
    functions: list[tuple[str, str]] = field(default_factory=list)  # the kind and name of each that can be called
    is_method: bool = False
    may_return: bool = False
    in_loop: bool = False
    in_comprehension: bool = False

    @property
    def is_async(self) -> bool:
        return self.kind in ("coroutine", "stream")


def indented(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


def guarded(lines: list[str]) -> list[str]:
    return ["try:", *indented(lines), "except Exception as error:", "    note(error)"]


class Writer:
    """Writes one program. In a template, each `$` and letter stands for a part that `fill` makes up."""

    def __init__(self, chance: random.Random) -> None:
        self.chance, self.count = chance, 0

    def fresh(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def fill(self, context: Context, depth: int, *templates: str) -> str:
        """Picks one of the templates, and fills it in."""
        makers: dict[str, Callable[[Context, int], str]] = {
            "e": self.expression,
            "c": self.condition,
            "i": self.iterable,
            "t": self.target,
            "p": self.pattern,
            "a": self.arguments,
            "v": lambda *_: self.chance.choice(context.writable),
            "n": lambda *_: str(self.chance.randrange(5)),
            "o": lambda *_: self.chance.choice(["+", "+", "-", "-", "^", "&", "|"]),
            "r": lambda *_: self.chance.choice(["<", "<=", "==", "!=", ">", ">="]),
            "h": lambda *_: self.chance.choice(HANDLED),
        }
        first, *rest = self.chance.choice(templates).split("$")
        return first + "".join(makers[part[0]](context, depth - 1) + part[1:] for part in rest)

    def expression(self, context: Context, depth: int) -> str:
        """Returns an expression that gives an integer."""
        draw = self.chance.random()
        if draw < 0.05 and context.is_method and not context.in_comprehension:
            return self.fill(context, depth, "super().method($e)")
        if depth <= 0 or draw < 0.2:
            return self.fill(context, 0, *VARIABLES, *VARIABLES, "$n", "$n", "box.x", *context.extra, *context.extra)
        if draw < 0.32 and context.functions:
            return self.call(context, depth)
        if draw < 0.45 and not context.in_comprehension:
            pauses = {
                "generator": ["((yield $e) or 0)", "((yield from $i) or 0)"],
                "coroutine": ["(await Box($e, $n))"],
                "stream": ["((yield $e) or 0)", "(await Box($e, $n))"],
            }
            return self.fill(context, depth, "($v := $e)", *pauses.get(context.kind, []))
        if draw < 0.53:
            return self.comprehension(context, depth)
        if draw < 0.56:
            inner = replace(context, kind="function", extra=(*context.extra, "p"), in_comprehension=True)
            return f"(lambda p={self.expression(context, depth - 1)}: {self.expression(inner, depth - 1)})()"
        return self.fill(
            context,
            depth,
            *["t($e)", "($e $o $e)", "($e + $e)"] * 3,
            *[
                "fail($e)",
                "($e // $e)",
                "(-$e)",
                "($e * $n)",
                "($e and $e)",
                "($e or $e)",
                "($e if $c else $e)",
                "(0 + ($c))",
            ],
            *["row[$e % 4]", "table.get($e, $e)", "Box($e)[$e]", "box.method($e)", "Box($e).method($e)"],
            *["total($e, *$i, x=$e)", "total($e, y=$e, **{'z': $e})", "sum(t([$e, *$i, $e]))", "($e, $e)[$e % 2]"],
            *["len(t({$e: $e, $e: $e}))", "len(t(f'{$e}-{$e:{$n}}'))", "sum(row[$e:$e])", "max($e, $e)"],
        )

    def condition(self, context: Context, depth: int) -> str:
        simple = ["$e $r $e", "$e $r $e", "$e $r $e $r $e", "$e in ($e, $n)", "$e not in row", "not Box($e)", "not $e"]
        compound = ["not ($c)", "($c and $c)", "($c or $c)", "($c if $c else $c)"]
        return self.fill(context, depth, *simple, *(compound if depth > 0 else []))

    def arguments(self, context: Context, depth: int) -> str:
        return self.fill(context, depth, "$e", "$e", "$e, $e", "$e, k=$e", "q=$e, p=$e", "*[$e, $e]", "$e, **{'k': $e}")

    def call(self, context: Context, depth: int) -> str:
        kind, name = self.chance.choice(context.functions)
        call = f"{name}({self.arguments(context, depth)})"
        if kind == "function":
            return f"({call} or 0)"
        if kind == "stream":
            call = f"Stream({call})"
        elif kind == context.kind and not context.in_comprehension and self.chance.random() < 0.5:
            return f"(({'await' if kind == 'coroutine' else 'yield from'} keep({call})) or 0)"
        steps = self.chance.choices(["None", "None", "7", "8", "'throw'", "'close'"], k=self.chance.randrange(6))
        return f"drive({', '.join([call, *steps])})"

    def iterable(self, context: Context, depth: int) -> str:
        generators = [f"keep({name}($a))" for kind, name in context.functions if kind == "generator"]
        return self.fill(
            context, depth, "range(3)", "range($e % 4)", "[$e, $e]", "($e, $n, $e)", "row[:2]", *generators
        )

    def comprehension(self, context: Context, depth: int) -> str:
        outer = replace(context, in_comprehension=True)
        # Versions of CPython differ over a comprehension's variable that has the name of another in its function.
        variable = self.fresh("i")
        clauses = f"for {variable} in {self.iterable(outer, depth - 1)}"
        inner = replace(outer, extra=(*context.extra, variable))
        clauses += self.fill(inner, depth, "", "", " if $c", " for _ in $i", " if $c for _ in range(2) if $c")
        may_bind = context.kind != "class" and not context.in_comprehension
        item = self.fill(inner, depth, "$e", "$e", "($v := $e)" if may_bind else "$e")
        return self.chance.choice(
            [
                f"sum(t([{item} {clauses}]))",
                f"sum({{{item} {clauses}}})",
                f"len(t({{{item}: {self.expression(inner, depth - 1)} {clauses}}}))",
                f"sum({item} {clauses})",
                f"next(({item} {clauses}), 0)",
                f"sum([late() for late in [lambda: {self.expression(inner, depth - 1)} {clauses}]])",
            ]
        )

    def target(self, context: Context, depth: int) -> str:
        return self.fill(context, depth, *["$v"] * 6, "row[$e % 4]", "table[$e % 2]", "box.x", "Box($e).y", "box[$e]")

    def pattern(self, context: Context, depth: int) -> str:
        simple = ["$n", "$n | $n", "int()", "int($v)", "($n | $n as $v)", "box.x"]
        compound = [
            "[$p, $p]",
            "[$v, $p]",
            "[$p, *_]",
            "[*_, $v]",
            "{0: $p}",
            "{0: $v, 1: _}",
            "Box($p, y=$v)",
            "Box(_, $p)",
        ]
        return self.fill(context, depth, *simple, *(compound * 2 if depth > 0 else []))

    def simple_statement(self, context: Context) -> str:
        if self.chance.random() < 0.22:
            exits = ["raise Oops($e)", "raise Oops from KeyError($e)", "raise", "assert $c, $e"]
            exits += ["raise ExceptionGroup('', [Oops(), KeyError($e)])"]
            exits += ["break", "continue"] * 4 * context.in_loop
            exits += ["return" if context.kind == "stream" else "return $e", "return"] * 3 * context.may_return
            return self.fill(context, 2, "if $c: ", "if $c: ", "") + self.fill(context, 2, *exits)
        return self.fill(
            context,
            self.chance.choice([1, 2, 2, 3, 3]),
            *["$t = $e", "$t $o= $e", "$v += $e", "t($e)", "t(($v, $v))"] * 4,
            *["$t = $t = $e", "$t, $t = $e, $e", "$v, $v = $v, $v", "$t, ($t, $t) = $e, [$e, $e]", "$t, *_ = $e, *$i"],
            *["*_, $t, $t = $e, *$i, $e", "[$t, $t] = range($e % 3, 3)", "row[$e:$n] += []", "if $c: del $v", "$e"],
            *["yield $e"] * 6 * (context.kind in ("generator", "stream")),
        )

    def block(self, context: Context, depth: int, most: int = 3) -> list[str]:
        context = replace(context, functions=context.functions.copy())
        return [line for _ in range(self.chance.randint(1, most)) for line in self.statement(context, depth)]

    def suite(self, context: Context, depth: int, *headers: str) -> list[str]:
        return [self.fill(context, 2, *headers), *indented(self.block(context, depth - 1))]

    def perhaps(self, context: Context, depth: int, header: str) -> list[str]:
        return self.suite(context, depth, header) if self.chance.random() < 0.4 else []

    def statement(self, context: Context, depth: int) -> list[str]:
        if depth <= 0 or self.chance.random() < 0.4:
            return [self.simple_statement(context)]
        writers = [self.branch, self.loop, self.loop, self.attempt, self.attempt, self.attempt, self.managed]
        return self.chance.choice([*writers, self.matching, self.function, self.function, self.class_])(context, depth)

    def branch(self, context: Context, depth: int) -> list[str]:
        lines = self.suite(context, depth, "if $c:", "if $e:")
        return lines + self.perhaps(context, depth, "elif $c:") + self.perhaps(context, depth, "else:")

    def loop(self, context: Context, depth: int) -> list[str]:
        inner = replace(context, in_loop=True)
        if self.chance.random() < 0.7:
            headers = ["for $t in $i:", "for $v in $i:", "for $t, $t in enumerate($i):", "for $v, $v in zip($i, $i):"]
            lines = self.suite(inner, depth, *headers, *["async for $t in Box($e, 2):"] * 2 * context.is_async)
        else:
            left = self.fresh("n")
            test = self.fill(context, 2, "True", f"{left} < 3", "$c")
            step = [f"{left} += 1", f"if {left} > 3: break"]
            lines = [f"{left} = 0", f"while {test}:", *indented(step + self.block(inner, depth - 1))]
        return lines + self.perhaps(context, depth, "else:")

    def attempt(self, context: Context, depth: int) -> list[str]:
        lines = self.suite(context, depth, "try:")
        handlers = self.chance.choice([0, 1, 1, 2])
        word, inner = "except", context
        if self.chance.random() < 0.15:
            word, inner = "except*", replace(context, may_return=False, in_loop=False)
        for _ in range(handlers):
            if self.chance.random() < 0.5:
                lines += self.suite(inner, depth, f"{word} $h:")
            else:
                header, *body = self.suite(replace(inner, extra=("(note(e) or 0)",)), depth, f"{word} $h as e:")
                lines += [header, "    note(e)", *body]
        lines += self.perhaps(context, depth, "else:") if handlers else []
        return lines + (self.perhaps if handlers else self.suite)(context, depth, "finally:")

    def managed(self, context: Context, depth: int) -> list[str]:
        headers = ["with Box($e, $n):", "with Box($e, $n) as $t:", "with Box($e, 1) as $v, Box($e, $e) as $t:"]
        return self.suite(context, depth, *headers, *(f"async {each}" for each in headers if context.is_async))

    def matching(self, context: Context, depth: int) -> list[str]:
        subject = self.fill(context, 2, "$e", "$e, $e", "[$e, [$e, $e]]", "{0: $e, $n: $e}", "Box($e, $e)", "row")
        cases = [
            self.suite(context, depth, "case $p:", "case $p:", "case $p if $c:")
            for _ in range(self.chance.randint(1, 3))
        ]
        return [
            f"match {subject}:",
            *indented([line for case in cases for line in case] + self.perhaps(context, depth, "case _:")),
        ]

    def scope(self, context: Context, kind: str) -> tuple[Context, list[str]]:
        """Returns the context for the body of a function or a class, and the lines that start that body."""
        own, lines, writable, enclosing = "", [], "", context.enclosing
        for variable in self.chance.sample(VARIABLES, self.chance.randint(1, 4)):
            draw, writable = self.chance.random(), writable + variable
            if draw < 0.45 and variable in context.enclosing:
                lines.insert(0, f"nonlocal {variable}")
            elif draw < 0.15:
                lines.insert(0, f"global {variable}")
                enclosing = enclosing if kind == "class" else enclosing.replace(variable, "")
            elif draw < 0.98:
                lines.append(f"{variable} = {self.chance.randrange(9)}")
                own += variable
        if kind == "class":
            return Context(kind, writable, enclosing, functions=context.functions), lines
        return Context(kind, writable, enclosing + own, ("p", "q", "k"), context.functions, may_return=True), lines

    def function(self, context: Context, depth: int) -> list[str]:
        name, kind = self.fresh("f"), self.chance.choice(["function"] * 4 + ["generator"] * 3 + ["coroutine", "stream"])
        parameters = self.fill(context, 2, "p, q=$e, k=$n", "p, q=$n, *, k=$e", "p=$e, q=$e, *rest, k=0, **more")
        inner, start = self.scope(context, kind)
        body = start + self.block(inner, depth - 1, 4)
        body.append(
            self.fill(inner, 3, {"generator": "return (yield $e)", "stream": "yield $e"}.get(kind, "return $e"))
        )
        lines = ["@traced"] * (self.chance.random() < 0.1)
        lines += [f"{'async ' * inner.is_async}def {name}({parameters}):", *indented(body)]
        for _ in range(self.chance.randint(1, 3)):
            lines += guarded([f"t({self.call(replace(context, functions=[(kind, name)]), 1)})"])
        context.functions.append((kind, name))
        return lines

    def class_(self, context: Context, depth: int) -> list[str]:
        name = self.fresh("C")
        inner, start = self.scope(context, "class")
        method, method_start = self.scope(inner, "function")
        method = replace(method, extra=("self.x", "p"), is_method=True)
        body = [*start, *self.block(inner, depth - 1, 2), "def method(self, p):"]
        body += indented([*method_start, *self.block(method, depth - 1, 2), self.fill(method, 3, "return $e")])
        use = self.fill(context, 2, f"t({name}($e).method($e))")
        return [f"class {name}(Box):", *indented(body), use, f"t([getattr({name}, each, None) for each in 'abcd'])"]

    def program(self) -> str:
        write = self.chance.choice([self.function] * 5 + [self.attempt, self.class_])
        return "\n".join(guarded(write(Context(), self.chance.choice([2, 3, 3, 4])))) + "\n"


def is_valid(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "", "exec")
    except SyntaxError:
        return False
    return True


def body(seed: int) -> str:
    """Returns the part of a program that stands between PRELUDE and ENDING."""
    writer = Writer(random.Random(seed))
    while not is_valid(text := writer.program()):
        pass
    return text


def program(seed: int) -> str:
    return PRELUDE + body(seed) + ENDING


def simplifications(tree: ast.AST) -> Iterator[None]:
    """Changes one part of the tree to something smaller before each yield, and then changes it back."""
    for node in ast.walk(tree):
        for name, value in ast.iter_fields(node):
            for index, part in enumerate(value if isinstance(value, list) else [value]):
                inner = list(ast.iter_child_nodes(part)) if isinstance(part, ast.AST) else []
                if isinstance(part, ast.expr) and not isinstance(part, ast.Constant | ast.Name):
                    choices = [[each] for each in [ast.Constant(1), *inner] if isinstance(each, ast.expr)]
                elif isinstance(part, ast.stmt | ast.excepthandler | ast.match_case):
                    statements = [[each for each in inner if isinstance(each, ast.stmt)]] * isinstance(part, ast.stmt)
                    choices = [[], *statements, *[[ast.Pass()]] * (isinstance(part, ast.stmt) and bool(inner))]
                else:
                    continue
                for choice in choices:
                    setattr(
                        node,
                        name,
                        value[:index] + choice + value[index + 1 :] if isinstance(value, list) else choice[0],
                    )
                    yield
                setattr(node, name, value)


def shrunk(text: str, is_wrong: Callable[[str], bool]) -> str:
    """Returns a smaller body of which `is_wrong` still holds. That must bound what it runs, which may not end."""
    tried = 0
    while True:
        tree = ast.parse(text)
        for index, _ in enumerate(simplifications(tree)):
            try:
                smaller = ast.unparse(tree) + "\n" if index >= tried else text
            except ValueError:
                continue
            if len(smaller) < len(text) and is_valid(smaller) and is_wrong(smaller):
                text, tried = smaller, index
                break
        else:
            if not tried:
                return text
            tried = 0
