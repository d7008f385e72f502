"""The state of one conversation. The guest runs this file, and each caller runs it in CPython to know the replies."""

from collections import deque


class Basket:
    def __init__(self):
        self.count, self.digest = 0, 0
        self.lines, self.latest, self.letter, self.attachment = {}, deque(maxlen=20), "", ""

    def note(self, number):
        """The digest depends on every number so far, and on their order."""
        self.count += 1
        self.digest = (self.digest * 31 + number) % 1_000_000_007
        self.lines[f"line-{number}"] = {"number": number, "tags": {number % 7, str(number)}}
        if len(self.lines) > 50:
            del self.lines[next(iter(self.lines))]
        self.latest.append(lambda: number)
        self.letter = (self.letter if len(self.letter) < 5000 else "") + f"{number:>100}"

    def attach(self, number, size):
        self.note(number)
        self.attachment = f"{number:>10}" * (size // 10)

    def summary(self):
        numbers = sum(line["number"] for line in self.lines.values()) + sum(each() for each in self.latest)
        return self.count, self.digest, numbers, self.letter.count("1"), self.attachment.count("1")
