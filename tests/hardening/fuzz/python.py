"""
Damaged Python is read as CPython's `ast` reads it, or refused with its place. What is read is run, and does the same
in a restored environment, or with a collection at every allocation.
"""

import ast
import io
import keyword
import re
from contextlib import nullcontext, suppress
from textwrap import indent

from strobe import Environment, LimitError, Limits, ReadError, StrobeError, _core
from tests.core.languages.python import random_programs
from tests.core.languages.python.syntax_trees import FOUND_BY_COMPILING, expected_tree, named_tree
from tests.core.languages.python.test_parser import EXPRESSIONS, NEW_STATEMENTS, REFUSALS, STATEMENTS, UNSETTLED
from tests.core.languages.python.test_programs import PROGRAMS
from tests.hardening.fuzz import python_changes
from tests.hardening.fuzz.mangling import replaced, varied
from tests.hardening.fuzz.python_internals import public_modules
from tests.hardening.fuzz.python_mutations import collecting_always

LIMITS = Limits(fuel=150_000, memory=4 << 20, seconds=None)
# The names that the parser's examples use have values, so that they run for a while.
NAMES = "a, b, c, d, e = [1, 2], 3, 'c', {1: 2}, 1.5\nf = g = lambda *a, **b: a\nclass A: b = 1"
PRELUDES = [NAMES, random_programs.PRELUDE, python_changes.PRELUDE]
SYNTAX = [*EXPRESSIONS, *STATEMENTS, *NEW_STATEMENTS, *(text for text, *_ in REFUSALS if len(text) < 100)]
VALUES = r"""
    0 1 -1 255 2**31 2**61 -2**61 2**63 10**30 -0.0 1e308 1e999 1j '' 'a' 'é€😀' '\ud800' b'' () [] {} set() None
    True ... range(9) slice(None,None,-1) 'ab'*600 bytearray(3) iter([1]) object() type int
    str list dict Exception (yield) self
"""
OPERATORS = "+ - * / // % ** << >> & | ^ @ < <= == != > += *= |= = := , . : ; -> ~ ( ) [ ] { } ' \" f' \\ #"
FRAGMENTS = [*VALUES.split(), *OPERATORS.split(), *keyword.kwlist, *keyword.softkwlist, "\n", "\n    "]
TOKEN_KINDS = [r"\b[A-Za-z_]\w*", r"(?<=\.)[A-Za-z_]\w*", r"\b\d+\b|'[^'\n]*'|\"[^\"\n]*\"", r" [-+*/%<>=&|^]{1,3} "]
UNSEEDED = re.compile("random|uuid")


def names_in(statement, is_bound):
    if is_bound and not isinstance(statement, ast.Assign):
        return {getattr(statement, "name", None)} | {
            (each.asname or each.name).partition(".")[0] for each in ast.walk(statement) if isinstance(each, ast.alias)
        }
    return {each.id for each in ast.walk(statement) if isinstance(each, ast.Name) and (not is_bound or is_store(each))}


def is_store(name):
    return isinstance(name.ctx, ast.Store)


def examples():
    """Gives each statement of the tests' programs, after those that define the names that it needs."""
    for path in PROGRAMS:
        texts, needs, definers = [], [], {}
        for number, statement in enumerate(ast.parse(path.read_text(encoding="utf-8")).body):
            texts.append(ast.unparse(statement))
            direct = {definers[name] for name in names_in(statement, is_bound=False) if name in definers}
            needs.append(direct.union(*(needs[each] for each in direct)))
            definers.update(dict.fromkeys(names_in(statement, is_bound=True), number))
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                yield "\n".join(texts[each] for each in sorted(needs[number])), texts[number]


def with_another_token(text, other, chance):
    """Puts a name for a name, a value for a literal, and so on, which mostly leaves a program that runs."""
    kind = chance.choice(TOKEN_KINDS)
    places = [each for each in re.finditer(kind, text) if not keyword.iskeyword(each[0])]
    if not places:
        return text + "\n" + other
    pool = VALUES.split() if kind == TOKEN_KINDS[2] else re.findall(kind, f"{text}\n{other}")
    old = chance.choice(places)
    return text[: old.start()] + chance.choice(pool) + text[old.end() :]


def with_another_statement(text, other, chance):
    lines = text.split("\n")
    at = chance.randrange(len(lines))
    margin, extra = re.match(" *", lines[at])[0], chance.choice([other, chance.choice(lines).strip(), "pass"])
    lines[at : at + (chance.random() < 0.3)] = [indent(extra, margin)]
    return "\n".join(lines)


def compare_trees(text):
    """Returns whether the text is read."""
    try:
        found = named_tree(_core.python_syntax(text))
    except ReadError as error:
        assert error.line >= 1 and error.report()
        # CPython's compiler may stop at an earlier fault, and its limits on nesting are others.
        if FOUND_BY_COMPILING.search(error.args[0]) or re.search("nested|too many", error.args[0]):
            return False
        found = None
    # CPython takes no text with a surrogate in it.
    if len(text) < 1000 and not UNSETTLED.search(text) and not re.search("[\ud800-\udfff]", text):
        with suppress(RecursionError, MemoryError):
            try:
                expected = expected_tree(text)
            except (SyntaxError, ValueError):
                expected = None
            assert found == expected
    return found is not None


class Fuzzer:
    """A case is a prelude's number, a turn that sets up, a turn to run, and how to run that for a second time."""

    def __init__(self):
        Environment(language="python").eval(f"import {', '.join(public_modules())}")
        self.output = io.StringIO()
        self.bases = [Environment(language="python", limits=LIMITS, output=self.output) for _ in PRELUDES]
        for base, prelude in zip(self.bases, PRELUDES, strict=True):
            base.eval(prelude)
        self.examples = list(examples())
        self.donors = [source for _, source in self.examples] + SYNTAX

    def make(self, chance):
        roll, again = chance.random(), chance.choice(["restored", "restored", "collecting"])
        if roll < 0.25:
            case = 0, "", chance.choice(SYNTAX), again
        elif roll < 0.8:
            case = 0, *chance.choice(self.examples), again
        elif roll < 0.87:
            case = 1, "", random_programs.body(chance.getrandbits(32)) + random_programs.ENDING, again
        else:
            setup, action, _ = chance.choice(python_changes.FAMILIES)(chance)
            case = 2, setup, action + "\nprint(log)", again
        return self.vary(case, chance) if chance.random() < 0.6 else case

    def vary(self, case, chance):
        place, roll = 1 if case[1] and chance.random() < 0.25 else 2, chance.random()
        if roll < 0.35:
            return replaced(case, place, varied(case[place], chance, FRAGMENTS, self.donors, ", "))
        change = with_another_token if roll < 0.85 else with_another_statement
        return replaced(case, place, change(case[place], chance.choice([case[1], chance.choice(self.donors)]), chance))

    def outcome(self, environment, source):
        """Returns what the source prints, and the report of its error."""
        self.output.truncate(self.output.seek(0))
        try:
            environment.fork().eval(source)
        except LimitError:
            raise
        except StrobeError as error:
            return self.output.getvalue(), error.report()
        return self.output.getvalue(), None

    def attempt(self, case):
        prelude, setup, source, again = case
        base = self.bases[prelude]
        with suppress(RecursionError):  # of the comparison itself
            if not compare_trees(source):
                return False
        environment = base.fork()
        try:
            environment.eval(setup)
        except StrobeError as error:
            assert error.report()
            return not isinstance(error, ReadError)
        with suppress(LimitError):
            expected = self.outcome(environment, source)
            if again == "restored":
                environment = Environment.restore(environment.snapshot(base=base), base=base, output=self.output)
            with collecting_always() if again == "collecting" else nullcontext():
                found = self.outcome(environment, source)
            assert found == expected or UNSEEDED.search(setup + source), f"\n{found}\n{expected}"
        return True
