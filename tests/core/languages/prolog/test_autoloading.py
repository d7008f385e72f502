"""The rarer part of the library loads at its first call, and nothing can tell."""

import subprocess
import sys

import strobe
from strobe.logic import Knowledge

PROGRAM = """
import sys, strobe, strobe.logic_library as library
from strobe.logic import Knowledge
load, loads = library.autoload, []
library.autoload = lambda: loads.append(load())
if sys.argv[1] == "early":
    Knowledge().holds("rb_new(_)")
    loads.clear()
kb = Knowledge(strobe.Environment())
kb.environment["granted"] = lambda: True
kb.consult("edges(a, b). p(X) :- edges(X, _), granted.")
assert kb.holds("p(a), \\\\+ clause(get0(_), _)") and not loads
del kb.environment["granted"]
kb.holds("rb_new(T), recordz(k, T), term_to_atom(_, A), assertz(kept(A))")
assert len(loads) == (sys.argv[1] == "late")
print(kb.environment.snapshot().hex())
"""


def test_a_snapshot_is_the_same_whenever_it_loaded():
    early, late = (subprocess.check_output([sys.executable, "-c", PROGRAM, when]) for when in ("early", "late"))
    assert early == late


def test_a_function_hides_an_autoloaded_predicate_from_when_it_is_defined():
    kb = Knowledge(strobe.Environment())
    kb.environment.eval("(define (late!) (eval '(define (rb_new x) #f) (interaction-environment)))")
    assert kb.holds("rb_new(_), scheme_call('late!', [], _), \\+ rb_new(_)")
