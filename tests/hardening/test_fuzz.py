"""A short seeded run of each fuzzer. docs/security.md has the command for a long one."""

from collections import Counter

import pytest

from tests.hardening.fuzz import fuzzer_of
from tests.hardening.fuzz.chance import Chance

CASES = {"scheme": 3000, "prolog": 3000, "acl": 1500, "pddl": 1500, "snapshots": 3000, "chains": 2000}
CASES |= {"python_snapshots": 2000, "python": 600, "store": 60, "constraints": 100, "constraint_goals": 200}
CASES |= dict.fromkeys(["regexes", "formats", "json", "csv", "dates"], 500)


def outcomes(fuzzer, count, seed):
    chance, found, case = Chance(seed), Counter(), None
    for number in range(count):
        case = fuzzer.vary(case, chance) if number % 5 == 4 else fuzzer.make(chance)
        try:
            found[fuzzer.attempt(case)] += 1
        except Exception as error:
            error.add_note(f"{case!a:.5000}")
            raise
    return found


@pytest.fixture
def fuzzer(target):
    return fuzzer_of(target)


@pytest.mark.parametrize("target", CASES)
def test_damaged_input(fuzzer, target, pytestconfig):
    count = CASES[target] // (10 if pytestconfig.getoption("stress", False) else 1)
    found = outcomes(fuzzer, count, seed=0)
    assert min(found[True], found[False]) > count / 50


@pytest.mark.heavy("already runs each program with a collection at every allocation")
@pytest.mark.parametrize("target", ["python_mutations"])
def test_changes_to_containers_and_classes_in_use(fuzzer):
    found = outcomes(fuzzer, 400, seed=0)
    assert min(found[True], found[False]) > 80


@pytest.mark.parametrize(("target", "private"), [("procedures", "%evaluate-text"), ("predicates", "$box_set")])
def test_every_name_with_hostile_operands(fuzzer, private, pytestconfig):
    names = {name for name, _ in fuzzer.callees}
    assert len(names) > 700 and private in names
    count = len(fuzzer.callees) * (1 if pytestconfig.getoption("stress", False) else 20)
    found = outcomes(fuzzer, count, seed=0)
    assert min(found[True], found[False]) > count / 50


@pytest.mark.parametrize("target", ["python_builtins"])
def test_all_of_python_s_library_with_hostile_operands(fuzzer, pytestconfig):
    names = {name for name, _ in fuzzer.callees}
    assert (
        len(names) > 5000
        and {"compiled['_granted']", "compiled['_math_sqrt']", "known['str'].split", "heapq.merge"} <= names
    )
    assert [example for example in fuzzer.examples if not fuzzer.attempt(example)] == []
    count = len(fuzzer.callees) // 10 if pytestconfig.getoption("stress", False) else 2 * len(fuzzer.callees)
    found = outcomes(fuzzer, count, seed=0)
    assert min(found[True], found[False]) > count / 50
