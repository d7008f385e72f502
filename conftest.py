"""With STROBE_REQUIRE_ALL set, as it is in CI, a test or a benchmark that would skip fails instead.

Two kinds of skip still stand: one whose reason names a STROBE_ variable that is not set, which is how an opt-in suite
says what it needs, and one whose reason starts with "does not apply", for what no installation could put right.
"""

import os
import re

import pytest


def may_skip(reason):
    unset = [name for name in re.findall(r"\bSTROBE_[A-Z0-9_]+", reason) if not os.environ.get(name)]
    return bool(unset) or reason.startswith("does not apply")


def judged(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("STROBE_REQUIRE_ALL"):
        path, line, reason = report.longrepr
        reason = reason.removeprefix("Skipped: ")
        if not may_skip(reason):
            report.outcome = "failed"
            report.longrepr = f"STROBE_REQUIRE_ALL forbids this skip: {reason} ({path}:{line})"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return judged((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return judged((yield))
