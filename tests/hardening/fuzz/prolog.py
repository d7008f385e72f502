"""Damaged Prolog is read or refused with its place, as a program, as a query and from a stream; what is read is run."""

import re
from contextlib import suppress
from pathlib import Path

from strobe import Environment, EvalError, Limits, ReadError, StrobeError
from strobe.logic import Knowledge
from tests.hardening.fuzz.mangling import mangled, replaced, varied

CASES = Path(__file__).parents[2] / "core/languages/prolog/cases"
LIMITS = Limits(fuel=200_000, memory=2 << 20)
FRAGMENTS = [
    *"()[]{}(),,||..  \n\r\t'\"`\\%!;-+*^=?_#\0é€\u0301\ufeff\U0001f600",
    *["a", "f(", "X", "?x", "0", "12", "0'", "0x", "2'", "1.5", "1e", "1r", "1.0Inf", "\\x", "\\u", "\\c", "''"],
    *[":-", "-->", "\\+", "//", "/*", "*/", ". ", " is ", " mod ", "dynamic ", "[]", "{}", "->", "*->", "=>", "fail"],
    *["_", "X", "Y", "-1", "f(X)", "[X|X]", "(X = f(X))", "2305843009213693951", "9223372036854775808", "'$VAR'(1)"],
]
FROM_A_STREAM = "open_string(Text, _S), catch(read(_S, _), error(syntax_error(_), _), true), close(_S)"


class Fuzzer:
    def __init__(self, files="*.pl", fragments=FRAGMENTS):
        self.base = Knowledge(Environment(limits=LIMITS))
        self.base.consult(":- op(200, xf, !), op(500, fx, a). witness(1).")
        self.cases, self.fragments = [], fragments
        for path in sorted(CASES.glob(files)):
            text = re.sub(r"(?m)^%.*\n", "", path.read_text(encoding="utf-8"))
            clauses = [clause.strip() for clause in re.split(r"(?<=\.)\n(?=\S|\n)", text)]
            program = "\n".join(clause for clause in clauses if "==>" not in clause)
            self.cases += [(program, clause.partition("==>")[0]) for clause in clauses if "==>" in clause]
        self.goals = [goal for _, goal in self.cases]

    def make(self, chance):
        texts, side = list(chance.choice(self.cases)), chance.random() < 0.7
        if chance.random() < 0.2:
            texts = ["", f"X = t({''.join(chance.choices(FRAGMENTS, k=chance.randint(1, 8)))}\n)"]
        else:
            texts[side] = mangled(texts[side], chance, self.fragments, self.goals, ",")
        return chance.choice(["iso", "iso", "auto", "article"]), *texts

    def vary(self, case, chance):
        place = chance.choice([1, 2, 2, 2])
        return replaced(case, place, varied(case[place], chance, self.fragments, self.goals, ","))

    def attempt(self, case):
        dialect, program, goal = case
        kb = Knowledge(self.base.environment.fork(), dialect=dialect)
        try:
            assert self.base.fork().holds(FROM_A_STREAM, Text=goal + " .")
        except StrobeError as error:
            assert not isinstance(error, EvalError | ReadError), error
        try:
            kb.consult(program)
            kb.first(goal)
            kb.holds(f"({goal}\n), fail")
        except StrobeError as error:
            assert error.report() and (not isinstance(error, ReadError) or error.line >= 1)
            return not isinstance(error, ReadError)
        finally:
            assert self.base.holds("witness(1)")
        base = self.base.environment
        restored = Environment.restore(kb.environment.snapshot(base=base), base=base, limits=Limits())
        with suppress(StrobeError):
            Knowledge(restored.fork(limits=LIMITS)).holds(goal)
        return True
