"""
The fuzzers. Each module has a `Fuzzer`, whose `make(chance)` gives a new case, and whose `vary(case, chance)` gives one
that differs a little from an old one. Its `attempt(case)` says whether the case was accepted, and raises only on a
fault of Strobe. A case is a Python literal.
"""

from importlib import import_module

TARGETS = ["python", "python_builtins", "python_mutations", "regexes", "formats", "json", "csv", "dates"]
TARGETS += ["snapshots", "chains", "python_snapshots", "store", "scheme", "procedures", "acl", "pddl"]
TARGETS += ["prolog", "predicates", "constraints", "constraint_goals"]


def fuzzer_of(target):
    return import_module(f"{__name__}.{target}").Fuzzer()
