"""Damaged CSV is refused, or is read and written as in CPython. Scheme and Prolog read it too."""

from tests.core.languages.python import random_texts
from tests.hardening.fuzz.agreement import Agreement


class Fuzzer(Agreement):
    PYTHON = """
import csv, io
def written(rows, options):
    file = io.StringIO()
    csv.writer(file, **options).writerows(rows)
    return file.getvalue()
def run(text, options):
    outcome(csv.Sniffer().sniff, text[:40])
    rows = outcome(list, csv.reader(io.StringIO(text, newline=""), **options))
    # Of two faults in one record, the guest may report the other.
    return "raised an error" if type(rows) is str else (rows, outcome(written, rows, options))
"""
    SCHEME = ("(lambda (text options) (list->csv (csv->list text)) (csv->tables text) 0)",)
    PROLOG = ("atom_codes(A, _Codes), phrase(csv(_Rows), _Codes), phrase(csv(_Rows), _)",)
    FRAGMENTS = (*',;"\\ \r\n\0\ufeffa1é', '""', "\r\n", "1e5", "nan")

    def example(self, chance):
        lines, options = random_texts.csv_case(chance)
        others = chance.choice(
            [{}, {}, {"quoting": 2}, {"delimiter": ";"}, {"quotechar": "é"}, {"lineterminator": "a"}]
        )
        return "".join(lines), {**options, **others}

    def is_defined(self, case):
        # Before 3.13, CPython takes a field that starts with an escape for a quoted one.
        return not (case[1]["quoting"] == 2 and case[1]["escapechar"])
