"""How long each runaway Python program takes to reach its LimitError under the default limits."""

import pytest

RUNAWAYS = {
    "`while True`": "while True: pass",
    "`'x' * 10**11`": "'x' * 10**11",
    "`sum(range(10**13))`": "sum(range(10**13))",
    "A format's width of 10¹¹": "format(1, '100000000000')",
    "A decimal's precision of 10¹¹": "import decimal; decimal.getcontext().prec = 10**11; decimal.Decimal(1) / 3",
    "A catastrophic pattern": r"import re; re.match(r'(a+)+\1b', 'a' * 10_000 + '!b')",
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_runaway(runaway, name):
    runaway(name, "python", RUNAWAYS[name], "try", f"try:\n    {RUNAWAYS[name]}\nexcept BaseException:\n    pass")
