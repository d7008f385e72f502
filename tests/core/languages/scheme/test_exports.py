"""The exported names are the public ones, and each procedure reports wrong arguments in its own name."""

import contextlib
import random
import re
from pathlib import Path

import pytest

import strobe

LIBRARY = Path(strobe.__file__).parent / "library"
AUXILIARY_SYNTAX = {"...", "=>", "_", "else", "unquote", "unquote-splicing", "<>", "<...>"}
SAMPLES = """(list 0 -1 1.5 (expt 2 70) +i 'a #\\a #f (string #\\a) '() (list 1) (cons 1 2) (list (list 1))
                   (vector 1) (bytevector 1) (lambda any #f) (make-hash-table) (open-input-string "a")
                   (make-date 2024 1 31) (make-date 2024 1 31 9 0 0 "Europe/Paris") "(" (regexp "a") 'months)"""
EXEMPT = {
    # Their errors are the caller's own, or come from the code that they are given.
    *["error", "raise", "raise-continuable", "with-exception-handler", "environment"],
    *["eval", "evaluate", "evaluate-content", "evaluate-kqmlmsg", "constrain!"],
    # They leave the computation.
    *["suspend", "one-of", "require", "try-again"],
    # A parameter has no name.
    *["current-input-port", "current-output-port", "current-error-port"],
}


def exported_names():
    listing = (LIBRARY / "exports.scm").read_text(encoding="utf-8")
    libraries = strobe.Environment().eval(listing.replace("%standard-libraries", "libraries") + "libraries")
    return {str(name) for library in libraries for name in library[1:]} - AUXILIARY_SYNTAX


def public_procedures(env):
    found = {}
    for name in exported_names():
        with contextlib.suppress(strobe.EvalError):
            found[name] = env.eval(name)
    return {name: value for name, value in found.items() if callable(value)}


def test_every_exported_name_is_bound():
    env, unbound = strobe.Environment(), []
    for name in exported_names():
        try:
            env.eval(name)
        except strobe.EvalError as error:
            if "a keyword" not in error.message:
                unbound.append(name)
    assert not unbound, " ".join(unbound)


def test_every_public_definition_is_exported():
    text = "".join(path.read_text(encoding="utf-8") for path in LIBRARY.glob("*.scm"))
    defined = re.findall(r"^\((?:define|define-syntax|%define-with-options) \(?([^%\s()]+)", text, re.MULTILINE)
    assert set(defined) - exported_names() == set()


@pytest.mark.heavy("thousands of calls, of a kind that tests/hardening also makes")
def test_errors_name_the_procedure_that_was_called():
    env = strobe.Environment(limits=strobe.Limits(fuel=20_000))
    env.eval(f"""
    (define (complaint procedure choices)
      (guard (e ((read-error? e) #f) ((error-object? e) (error-object-message e)))
        (apply procedure (map (lambda (index) (list-ref {SAMPLES} index)) choices))
        #f))
    """)
    chance, samples = random.Random(0), range(env.eval(f"(length {SAMPLES})"))
    trials = [[], *([index] for index in samples)]
    trials += [chance.choices(samples, k=size) for size in [2] * 100 + [3] * 100 + [4] * 20]
    procedures, misnamed = public_procedures(env), {}
    for name in sorted(procedures.keys() - EXEMPT):
        for choices in trials:
            with contextlib.suppress(strobe.LimitError):
                message = env.call("complaint", procedures[name], choices)
                blamed = message and message.partition(": ")[0]
                if blamed and not (blamed in procedures and env.call("eq?", procedures[blamed], procedures[name])):
                    misnamed[name] = message
    assert not misnamed, "\n".join(f"{name} says {message}" for name, message in misnamed.items())
