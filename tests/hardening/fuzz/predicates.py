"""Whatever it is given, a predicate succeeds, fails, throws or meets a limit. So does a private one."""

import re
from contextlib import suppress
from pathlib import Path

from strobe import ConversionError, Environment, EvalError, Limits, ReadError, StrobeError, Symbol
from strobe.logic import Knowledge
from tests.hardening.fuzz.forgery import body_of, encoded_entry, entries_of, with_body
from tests.hardening.fuzz.sweep import LIMITS, Sweep

ROOT = Path(__file__).parents[3]
SAVED_CLAUSE, IN_LIBRARY = 48, 1 << 12
ORDINARY = r"""
value(variable, _). value(atom, a). value(nil, []). value(goal, true). value(indicator, a/1). value(compound, f(_, b)).
value(zero, 0). value(one, 1). value(two, 2). value(string, "a b"). value(closure, =(_)). value(fact, fact(_)).
value(numbers, [1, 2]). value(chars, [a, b]). value(pairs, [a-1, b-2]). value(output, user_output).
value(digit, X) :- in(X, ..(0, 9)).
value(digits, [X, Y]) :- ins([X, Y], ..(1, 3)), #<(X, Y).
value(waiting, X) :- dif(X, a).
value(input, Stream) :- open_string("a. b", Stream).
value(assoc, Assoc) :- list_to_assoc([a-1], Assoc).
"""
EXTREME = r"""
value(negative, -1). value(float, 1.5). value(ratio, 1r3). value(nan, X) :- X is nan.
value(thousands, 3000). value(million, 1114112). value(large, 2305843009213693951). value(least, -2305843009213693952).
value(empty, ""). value(format, "~*c~w"). value(wide_format, "~999999999|~99999999f"). value(nul, '\0\').
value(partial, [a|_]). value(improper, [a|b]). value(closed, '$stream'(-5)). value(tower, 9^9^9).
value(big, X) :- X is 10 ** 30.
value(box, X) :- private('$box'(a, X)).
value(table, X) :- private('$table'(X)).
value(cyclic, X) :- X = f(X).
value(cyclic_list, X) :- X = [a|X].
value(cyclic_goal, X) :- X = (X, X).
value(cyclic_branch, X) :- X = (fail ; X).
value(cyclic_sum, X) :- X = X + 1.
value(cyclic_module, X) :- X = m:X.
value(doubling_sum, X) :- double(50, +, 1, X).
value(doubling_goal, X) :- double(50, ',', true, X).
value(open_doubling, X) :- double(50, f, _, X).
value(variables, X) :- length(X, 2000).
value(wide, X) :- functor(X, f, 3999).
"""
# Made once and kept as ground facts, which cost a call nothing.
HUGE = r"""
huge(huge_integer, X) :- X is 7 ** 30000.
huge(huge_ratio, X) :- X is 7 ** 30000 rdiv 3 ** 30000.
huge(huge_list, X) :- numlist(1, 30000, X).
huge(large_list, X) :- numlist(1, 2000, X).
huge(huge_chars, X) :- findall(a, between(1, 30000, _), X).
huge(huge_pairs, X) :- findall(N-a, between(1, 30000, N), X).
huge(huge_atom, X) :- format(atom(X), "~*c", [300000, 0'a]).
huge(large_atom, X) :- format(atom(X), "~*cb", [4000, 0'a]).
huge(huge_string, X) :- format(string(X), "~*c", [300000, 0'a]).
huge(huge_blanks, X) :- format(string(X), "~*c", [300000, 32]).
huge(huge_digits, X) :- format(string(X), "~*c", [300000, 0'7]).
huge(huge_brackets, X) :- format(string(X), "~*c", [300000, 0'(]).
huge(huge_name, X) :- huge(huge_atom, Name), X =.. [Name, 1].
huge(deep_sum, X) :- nest(30000, +, 1, X).
huge(deep_goal, X) :- nest(30000, ',', true, X).
huge(deep_branch, X) :- nest(900, ;, true, X).
huge(deep_list, X) :- nest(30000, '[|]', [], X).
"""
PROGRAM = r"""
:- dynamic(fact/1).
fact(1). fact(f(_)).

nest(0, _, Leaf, Leaf) :- !.
nest(Depth, Name, Leaf, Term) :- Term =.. [Name, Inner, Leaf], Less is Depth - 1, nest(Less, Name, Leaf, Inner).

double(0, _, Leaf, Leaf) :- !.
double(Depth, Name, Leaf, Term) :- Term =.. [Name, Inner, Inner], Less is Depth - 1, double(Less, Name, Leaf, Inner).

goal(Name, Kinds, Goal) :-
    maplist(value, Kinds, Arguments), Called =.. [Name|Arguments],
    ( sub_atom(Name, 0, 1, _, $) -> Goal = private(Called) ; Goal = Called ), !.

try(Name, Kinds, Outcome) :-
    goal(Name, Kinds, Goal),
    catch(( findall(x, limit(3, Goal), [_|_]) -> Outcome = proved ; Outcome = failed ), Ball, outcome(Ball, Outcome)).

% To miss one of the library's own predicates is a fault of the library.
outcome(Ball, faulty) :-
    subsumes_term(error(existence_error(procedure, _/_), _), Ball), Ball = error(existence_error(_, Name/_), _),
    atom(Name), Name \== '$stream', sub_atom(Name, 0, 1, _, $), !.
outcome(Ball, thrown) :- subsumes_term(error(_, _), Ball), !.
outcome(_, faulty).

throws(throw). throws(raise_exception). throws(abort).

exhaust(Name, Kinds) :- goal(Name, Kinds, Goal), repeat, catch(Goal, _, true), fail.

exists(Name, Arity) :-
    functor(Goal, Name, Arity), \+ catch((private(Goal), fail), error(existence_error(procedure, Name/Arity), _), true).
"""


def with_private_predicates():
    """Knowledge whose private/1 calls a goal as the library would, by a forged snapshot."""
    kb = Knowledge()
    kb.consult("private(Goal) :- '$call'(Goal).")
    snapshot = kb.environment.snapshot()
    parts = [
        encoded_entry(tag, [*fields[:2], IN_LIBRARY << 3]) if tag == SAVED_CLAUSE else part
        for tag, fields, part in entries_of(body_of(snapshot))
    ]
    return Knowledge(Environment.restore(with_body(snapshot, b"".join(parts)), limits=Limits(fuel=None)))


def private_names():
    sources = [*ROOT.glob("strobe/library/logic/*.pl"), *ROOT.glob("core/languages/prolog/**/*.pxi")]
    return sorted({name for path in sources for name in re.findall(r"['\"](\$\w+)['\"]", path.read_text("utf-8"))})


def kinds_in(text):
    return re.findall(r"(?m)(?:\bvalue|^huge)\((\w+),", text)


def bindings(name, kinds):
    return {"Name": Symbol(name), "Kinds": [*map(Symbol, kinds)]}


class Fuzzer(Sweep):
    def __init__(self):
        kb = with_private_predicates()
        kb.consult(":- dynamic(value/2)." + ORDINARY + EXTREME + HUGE + PROGRAM)
        assert kb.holds("forall(huge(Kind, Value), assertz(value(Kind, Value)))")
        self.base = kb.fork(limits=LIMITS)
        listing = "predicate_property(_Head, built_in), functor(_Head, Name, Arity), \\+ throws(Name)"
        callees = sorted((str(row["Name"]), row["Arity"]) for row in kb.solutions(listing))
        callees += [(name, arity) for name in private_names() for arity in range(10) if self.exists(name, arity)]
        super().__init__(callees, ["variable"] * 6 + kinds_in(ORDINARY), kinds_in(EXTREME + HUGE))

    def exists(self, name, arity):
        try:
            return self.base.fork().holds("exists(Name, Arity)", Name=Symbol(name), Arity=arity)
        except StrobeError:
            return True

    def call(self, name, operands):
        try:
            found = self.base.fork().first("try(Name, Kinds, Outcome)", bindings(name, operands))
        except (EvalError, ReadError, ConversionError) as error:
            assert name.startswith("$") or isinstance(error, ConversionError), error
            return False
        assert name.startswith("$") or found["Outcome"] != Symbol("faulty")
        return found == {"Outcome": Symbol("proved")}

    def exhaust(self, name, operands, fuel):
        """Repeats the call until the fuel is gone."""
        kb = self.base.fork(limits=Limits(fuel=fuel, memory=128 << 20))
        with suppress(StrobeError):
            kb.holds("exhaust(Name, Kinds)", bindings(name, operands))
