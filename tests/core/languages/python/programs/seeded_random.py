"""A seeded generator gives CPython's sequence."""

import random
import uuid


def show(*cases):
    for case in cases:
        try:
            print(repr(case()))
        except Exception as error:
            print(type(error).__name__, error)


def refused(*cases):
    """For errors whose wording differs between versions."""
    for case in cases:
        try:
            print(repr(case()))
        except Exception as error:
            print(type(error).__name__)


class Halves(random.Random):
    def random(self):
        return 0.5


random.seed(42)
show(
    lambda: [
        random.random(),
        random.randint(1, 6),
        random.randrange(10**30),
        random.randrange(9, -9, -4),
        random.choice("abcdef"),
    ],
    lambda: [random.getrandbits(bits) for bits in (0, 1, 32, 33, 64, 65, 200)],
    lambda: random.randbytes(5),
    lambda: [random.sample(range(1000), 8), random.sample("abcdef", 3), random.sample("ab", 4, counts=[3, 5])],
    lambda: [
        random.choices("abc", k=4),
        random.choices("abc", [1, 0, 9], k=4),
        random.choices("abc", cum_weights=[1, 2, 3]),
    ],
    lambda: [
        random.uniform(1, 2),
        random.triangular(0, 9, 2),
        random.gauss(),
        random.gauss(1, 2),
        random.normalvariate(),
        random.expovariate(2),
    ],
    lambda: [random.gammavariate(alpha, 2) for alpha in (0.3, 1, 4)],
    lambda: [
        random.betavariate(2, 3),
        random.vonmisesvariate(1, 4),
        random.lognormvariate(0, 1),
        random.paretovariate(3),
        random.weibullvariate(1, 2),
    ],
    lambda: [random.Random(seed).random() for seed in (0, -5, 2**200, 1.5, -1.5, True)],
    lambda: sum([random.getrandbits(8) for _ in range(2000)]),
    lambda: Halves().randrange(10),
    lambda: random.choice([]),
    lambda: random.sample([1], 2),
    lambda: random.sample({1}, 1),
    lambda: random.choices([1], [0]),
    lambda: random.getrandbits(-1),
    lambda: random.seed([]),
    lambda: [uuid.UUID(int=random.getrandbits(128), version=4), uuid.uuid4().version, uuid.uuid4() == uuid.uuid4()],
    lambda: [
        uuid.NAMESPACE_DNS.fields,
        uuid.NAMESPACE_URL.bytes_le,
        uuid.NAMESPACE_OID.time,
        uuid.UUID("{" + "a" * 32 + "}").urn,
    ],
    lambda: uuid.UUID("abc"),
    lambda: uuid.UUID(),
)
refused(
    lambda: random.randint(2, 1),
    lambda: random.randrange(0),
)

cards = list(range(20))
random.shuffle(cards)
state = random.getstate()
print(cards, state[1][-3:], random.random())
random.setstate(state)
print(random.random())
