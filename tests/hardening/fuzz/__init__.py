"""
The fuzzers. Each module has a `Fuzzer`, whose `make(chance)` gives an input. Its `attempt(input)` says whether the
input was accepted, and raises only on a fault of Strobe.
"""

from importlib import import_module

TARGETS = ["scheme", "prolog", "acl", "pddl", "snapshots", "chains", "python_snapshots", "procedures", "predicates"]
TARGETS += ["python_builtins", "python_mutations"]


def fuzzer_of(target):
    return import_module(f"{__name__}.{target}").Fuzzer()
