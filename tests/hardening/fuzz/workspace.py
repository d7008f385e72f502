"""What the guided runs of one target keep on disk, so that the next goes on from them."""

import json
from collections import Counter


class Workspace:
    def __init__(self, folder, target):
        self.corpus, self.findings = folder / "corpus" / target, folder / "findings" / target
        self.log, self._totals = folder / "logs" / f"{target}.log", folder / "logs" / f"{target}.json"
        for each in (self.corpus, self.findings, self.log.parent):
            each.mkdir(parents=True, exist_ok=True)

    def totals(self):
        """Returns the seconds of CPU spent on new cases, and how many of those had each outcome."""
        return Counter(json.loads(self._totals.read_text()) if self._totals.exists() else {})

    def save_totals(self, totals):
        draft = self._totals.with_suffix(".new")
        draft.write_text(json.dumps(totals))
        draft.replace(self._totals)
