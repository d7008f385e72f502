"""Reads files or texts into a problem, and checks that it is well-formed."""

import os
from pathlib import Path

from strobe.planning.budget import Budget
from strobe.planning.errors import ModelError
from strobe.planning.model.formulas import Formula
from strobe.planning.model.problems import Problem
from strobe.planning.model.wellformed import Malformed, check_problem
from strobe.planning.pddl.domains import DomainReader
from strobe.planning.pddl.expressions import Reader
from strobe.planning.pddl.problems import ProblemReader

CHARACTER_FUEL, CHARACTER_BYTES = 150, 60


def parse(domain: str, problem: str, *, files: tuple[str, str] = ("domain", "problem")) -> Problem:
    """Reads the texts of a domain and a problem in PDDL or HDDL. `files` are the names that errors give them."""
    return parse_within(domain, problem, files, Budget())


def parse_within(domain: str, problem: str, files: tuple[str, str], budget: Budget) -> Problem:
    """Does what `parse` does, and charges the work to `budget`."""
    budget.spend(CHARACTER_FUEL * (len(domain) + len(problem)))
    budget.hold(CHARACTER_BYTES * (len(domain) + len(problem)))
    domain_reader, problem_reader = DomainReader(domain, files[0]), ProblemReader(problem, files[1])
    model = problem_reader.problem(domain_reader.domain(), budget)
    try:
        check_problem(model, budget)
    except Malformed as fault:
        for reader in (domain_reader, problem_reader):
            for node, form in reader.places:
                if node is fault.node:
                    raise reader.error(fault.message, form, fault.word) from None
        raise
    return model


def load(domain: str | os.PathLike[str], problem: str | os.PathLike[str]) -> Problem:
    """Reads a domain file and a problem file."""
    return parse(_read(domain), _read(problem), files=(os.fspath(domain), os.fspath(problem)))


def _read(path: str | os.PathLike[str]) -> str:
    return Path(path).read_text(encoding="utf-8-sig", errors="surrogateescape")


def read_formula(text: str) -> Formula:
    reader = Reader(text, None)
    if len(reader.top) != 1:
        raise ModelError(f"expected one formula, not {text!r}")
    return reader.formula(reader.top[0], reader.top)
