"""The sources of the fuzzers' choices."""

from io import BytesIO
from random import Random


class Chance(Random):
    """Can also damage bytes. A guided run has libFuzzer do that, in more ways."""

    def scrambled(self, data):
        at = self.randrange(len(data) + 1)
        nearby = bytes(byte + self.choice([-4, -1, 1, 4]) & 255 for byte in data[at : at + 1])
        return data[:at] + self.choice([nearby, self.randbytes(1)]) + data[at + 1 :]


class Dice(Random):
    """Takes its choices from the bytes while they last, so a small change to them is one to what is generated."""

    def __init__(self, data):
        super().__init__(0)
        self.remaining = BytesIO(data)

    def getrandbits(self, count):
        data = self.remaining.read(-(-count // 8))
        return int.from_bytes(data) % (1 << count) if data else super().getrandbits(count)

    def random(self):
        return self.getrandbits(16) / (1 << 16)


class Generated:
    """A fuzzer whose case is the bytes for the `Dice` of a generator."""

    def make(self, chance):
        return chance.randbytes(300)

    def vary(self, case, chance):
        return chance.scrambled(case)
