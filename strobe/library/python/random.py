"""
Pseudo-random numbers.

A seeded generator gives CPython's sequence, and is forked and saved with its conversation. One that is not seeded has
no state: it draws from the operating system's entropy, so that two forks never agree.
"""

__all__ = [
    "Random",
    "SystemRandom",
    "betavariate",
    "binomialvariate",
    "choice",
    "choices",
    "expovariate",
    "gammavariate",
    "gauss",
    "getrandbits",
    "getstate",
    "lognormvariate",
    "normalvariate",
    "paretovariate",
    "randbytes",
    "randint",
    "random",
    "randrange",
    "sample",
    "seed",
    "setstate",
    "shuffle",
    "triangular",
    "uniform",
    "vonmisesvariate",
    "weibullvariate",
]

_WORDS = 624
_PI = 3.141592653589793
_E = 2.718281828459045


def _key_of(seed, version):
    """Returns the natural number that stands for a seed."""
    if isinstance(seed, (int, float)):
        return abs(int(seed)) if isinstance(seed, int) else hash(seed) % (1 << 64)
    if not isinstance(seed, (str, bytes, bytearray)):
        raise TypeError("The only supported seed types are: None,\nint, float, str, bytes, and bytearray.")
    if version != 2:
        raise NotImplementedError("only version 2 of seeding from text is supported")
    from hashlib import sha512

    data = seed.encode() if isinstance(seed, str) else bytes(seed)
    return int.from_bytes(data + sha512(data).digest())


def _running_totals(weights):
    totals = []
    for weight in weights:
        totals.append(totals[-1] + weight if totals else weight)
    return totals


def _place_among(totals, value):
    """Returns the index of the first total above the value, or of the last."""
    low, high = 0, len(totals) - 1
    while low < high:
        middle = (low + high) // 2
        if value < totals[middle]:
            high = middle
        else:
            low = middle + 1
    return low


def _below_by_bits(self, n):
    while True:
        drawn = self.getrandbits(n.bit_length())
        if drawn < n:
            return drawn


def _below_by_fraction(self, n):
    scale = 1 << 53
    if n >= scale:
        return int(self.random() * n)
    while True:
        drawn = self.random()
        if drawn < (scale - scale % n) / scale:
            return int(drawn * scale) % n


class Random:
    """A generator with a state of its own. A subclass may replace `random` and `getrandbits`."""

    __slots__ = ("__dict__", "_position", "_spare", "_state")
    VERSION = 3

    def __new__(cls, *args, **keywords):
        self = object.__new__(cls)
        self._state, self._position, self._spare = None, _WORDS, None
        return self

    def __init__(self, x=None):
        self.seed(x)

    def __init_subclass__(cls, **keywords):
        super().__init_subclass__(**keywords)
        if "_randbelow" not in cls.__dict__ and ("getrandbits" in cls.__dict__ or "random" in cls.__dict__):
            cls._randbelow = _below_by_bits if "getrandbits" in cls.__dict__ else _below_by_fraction

    random = _twister_random
    getrandbits = _twister_getrandbits
    _randbelow = _twister_below

    def seed(self, a=None, version=2):
        """Starts the sequence for an int, a float, a text or bytes. With None, numbers are unpredictable again."""
        self._state = None if a is None else _random_seeded(_key_of(a, version))
        self._position, self._spare = _WORDS, None

    def getstate(self):
        """Returns what `setstate` takes to repeat the sequence from here. It seeds a generator that was not."""
        if self._state is None:
            self._state = _random_seeded(int.from_bytes(_random_entropy(32)))
        words = [int.from_bytes(self._state[at : at + 4], "little") for at in range(0, 4 * _WORDS, 4)]
        return self.VERSION, (*words, self._position), self._spare

    def setstate(self, state):
        if state[0] != self.VERSION:
            raise ValueError(f"state with version {state[0]} passed to Random.setstate() of version {self.VERSION}")
        _, words, spare = state
        if not isinstance(words, tuple):
            raise TypeError("state vector must be a tuple")
        if len(words) != _WORDS + 1:
            raise ValueError("state vector is the wrong size")
        data = b"".join([_index(word).to_bytes(8, "little")[:4] for word in words[:-1]])
        if not 0 <= _index(words[-1]) <= _WORDS:
            raise ValueError("invalid state")
        self._state, self._position, self._spare = data, int(words[-1]), spare

    def randbytes(self, n):
        return self.getrandbits(n * 8).to_bytes(n, "little")

    def randrange(self, start, stop=None, step=1):
        """Returns an item of `range(start, stop, step)`."""
        start = _index(start)
        if stop is None:
            if step != 1:
                raise TypeError("Missing a non-None stop argument")
            if start <= 0:
                raise ValueError("empty range for randrange()")
            return self._randbelow(start)
        stop, step = _index(stop), _index(step)
        if not step:
            raise ValueError("zero step for randrange()")
        count = -((start - stop) // step)
        if count <= 0:
            raise ValueError(f"empty range in randrange({start}, {stop}{'' if step == 1 else f', {step}'})")
        return start + step * self._randbelow(count)

    def randint(self, a, b):
        """Returns an int from a to b, both included."""
        if type(a) is int and type(b) is int and a <= b:
            return a + self._randbelow(b - a + 1)
        return self.randrange(a, b + 1)

    def choice(self, seq):
        if not len(seq):
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self._randbelow(len(seq))]

    def shuffle(self, x):
        for last in range(len(x) - 1, 0, -1):
            other = self._randbelow(last + 1)
            x[last], x[other] = x[other], x[last]

    def sample(self, population, k, *, counts=None):
        """Returns k items from different places of a sequence."""
        if not isinstance(population, (list, tuple, str, range)):
            from collections.abc import Sequence

            if not isinstance(population, Sequence):
                raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
        size = len(population)
        if counts is not None:
            totals = _running_totals(counts)
            if len(totals) != size:
                raise ValueError("The number of counts does not match the population")
            if not isinstance(totals[-1], int):
                raise TypeError("Counts must be integers")
            if totals[-1] <= 0:
                raise ValueError("Total of counts must be greater than zero")
            return [population[_place_among(totals, place)] for place in self.sample(range(totals[-1]), k)]
        if not 0 <= k <= size:
            raise ValueError("Sample larger than population or is negative")
        chosen = []
        # Which method is used decides the sequence, so the threshold is CPython's.
        if size <= 21 + (4 ** _math_ceil(_math_log(k * 3, 4)) if k > 5 else 0):
            pool = list(population)
            for left in range(size, size - k, -1):
                place = self._randbelow(left)
                chosen.append(pool[place])
                pool[place] = pool[left - 1]
            return chosen
        taken = set()
        for _ in range(k):
            place = self._randbelow(size)
            while place in taken:
                place = self._randbelow(size)
            taken.add(place)
            chosen.append(population[place])
        return chosen

    def choices(self, population, weights=None, *, cum_weights=None, k=1):
        """Returns k items, which may repeat, with chances in proportion to any weights."""
        size = len(population)
        if weights is not None:
            if cum_weights is not None:
                raise TypeError("Cannot specify both weights and cumulative weights")
            if isinstance(weights, int):
                raise TypeError(f"The number of choices must be a keyword argument: k={weights}")
            cum_weights = _running_totals(weights)
        if cum_weights is None:
            return [population[int(self.random() * size)] for _ in range(k)]
        if len(cum_weights) != size:
            raise ValueError("The number of weights does not match the population")
        total = cum_weights[-1] + 0.0
        if total <= 0:
            raise ValueError("Total of weights must be greater than zero")
        if not _math_isfinite(total):
            raise ValueError("Total of weights must be finite")
        return [population[_place_among(cum_weights, self.random() * total)] for _ in range(k)]

    def uniform(self, a, b):
        return a + (b - a) * self.random()

    def triangular(self, low=0.0, high=1.0, mode=None):
        drawn = self.random()
        if mode is not None and high == low:
            return low
        peak = 0.5 if mode is None else (mode - low) / (high - low)
        if drawn > peak:
            return high + (low - high) * _math_sqrt((1.0 - drawn) * (1.0 - peak))
        return low + (high - low) * _math_sqrt(drawn * peak)

    def normalvariate(self, mu=0.0, sigma=1.0):
        # Kinderman and Monahan's ratio of uniforms. The constant is 4 * exp(-1 / 2) / sqrt(2).
        while True:
            top, bottom = self.random(), 1.0 - self.random()
            z = 1.7155277699214135 * (top - 0.5) / bottom
            if z * z / 4.0 <= -_math_log(bottom):
                return mu + z * sigma

    def gauss(self, mu=0.0, sigma=1.0):
        # Box and Muller's method gives two at once. Only a seeded generator keeps the second.
        z = self._spare
        if z is None:
            angle, radius = self.random() * (2.0 * _PI), _math_sqrt(-2.0 * _math_log(1.0 - self.random()))
            z = _math_cos(angle) * radius
            if self._state is not None:
                self._spare = _math_sin(angle) * radius
        else:
            self._spare = None
        return mu + z * sigma

    def lognormvariate(self, mu, sigma):
        return _math_exp(self.normalvariate(mu, sigma))

    def expovariate(self, lambd=1.0):
        return -_math_log(1.0 - self.random()) / lambd

    def paretovariate(self, alpha):
        return (1.0 - self.random()) ** (-1.0 / alpha)

    def weibullvariate(self, alpha, beta):
        return alpha * (-_math_log(1.0 - self.random())) ** (1.0 / beta)

    def vonmisesvariate(self, mu, kappa):
        # Best and Fisher's method.
        if kappa <= 1e-6:
            return 2.0 * _PI * self.random()
        r = 0.5 / kappa + _math_sqrt(1.0 + (0.5 / kappa) * (0.5 / kappa))
        while True:
            z = _math_cos(_PI * self.random())
            d, drawn = z / (r + z), self.random()
            if drawn < 1.0 - d * d or drawn <= (1.0 - d) * _math_exp(d):
                break
        angle = _math_acos((1.0 / r + z) / (1.0 + 1.0 / r * z))
        return (mu + angle if self.random() > 0.5 else mu - angle) % (2.0 * _PI)

    def gammavariate(self, alpha, beta):
        if alpha <= 0.0 or beta <= 0.0:
            raise ValueError("gammavariate: alpha and beta must be > 0.0")
        if alpha == 1.0:
            return -_math_log(1.0 - self.random()) * beta
        return (_large_gamma(self, alpha) if alpha > 1.0 else _small_gamma(self, alpha)) * beta

    def betavariate(self, alpha, beta):
        first = self.gammavariate(alpha, 1.0)
        return first / (first + self.gammavariate(beta, 1.0)) if first else 0.0

    def binomialvariate(self, n=1, p=0.5):
        if n < 0:
            raise ValueError("n must be non-negative")
        if p == 0.0 or p == 1.0:
            return n if p else 0
        if p < 0.0 or p > 1.0:
            raise ValueError("p must be in the range 0.0 <= p <= 1.0")
        if n == 1:
            return int(self.random() < p)
        if p > 0.5:
            return n - self.binomialvariate(n, 1.0 - p)
        return _rare_successes(self, n, p) if n * p < 10.0 else _many_successes(self, n, p)


def _large_gamma(generator, alpha):
    """Cheng's method, for a shape above 1."""
    root = _math_sqrt(2.0 * alpha - 1.0)
    while True:
        first = generator.random()
        if 1e-7 < first < 0.9999999:
            z = first * first * (1.0 - generator.random())
            v = _math_log(first / (1.0 - first)) / root
            x = alpha * _math_exp(v)
            r = alpha - _math_log(4.0) + (alpha + root) * v - x
            if r + (1.0 + _math_log(4.5)) - 4.5 * z >= 0.0 or r >= _math_log(z):
                return x


def _small_gamma(generator, alpha):
    """Ahrens and Dieter's method GS, for a shape below 1."""
    bound = (_E + alpha) / _E
    while True:
        p = bound * generator.random()
        x = p ** (1.0 / alpha) if p <= 1.0 else -_math_log((bound - p) / alpha)
        if generator.random() <= (_math_exp(-x) if p <= 1.0 else x ** (alpha - 1.0)):
            return x


def _rare_successes(generator, n, p):
    """Devroye's method, which skips from each success to the next."""
    successes, trials, scale = 0, 0, _math_log2(1.0 - p)
    while scale:
        trials += _math_floor(_math_log2(generator.random()) / scale) + 1
        if trials > n:
            break
        successes += 1
    return successes


def _many_successes(generator, n, p):
    """Hörmann's transformed rejection with a squeeze."""
    spread = _math_sqrt(n * p * (1.0 - p))
    b = 1.15 + 2.53 * spread
    a, mode = -0.0873 + 0.0248 * b + 0.01 * p, _math_floor((n + 1) * p)
    while True:
        u = generator.random() - 0.5
        margin = 0.5 - abs(u)
        k = _math_floor((2.0 * a / margin + b) * u + (n * p + 0.5))
        if 0 <= k <= n:
            v = generator.random()
            if margin >= 0.07 and v <= 0.92 - 4.2 / b:
                return k
            v *= (2.83 + 5.1 / b) * spread / (a / (margin * margin) + b)
            bound = _math_lgamma(mode + 1) + _math_lgamma(n - mode + 1) - _math_lgamma(k + 1) - _math_lgamma(n - k + 1)
            if _math_log(v) <= bound + (k - mode) * _math_log(p / (1.0 - p)):
                return k


class SystemRandom(Random):
    """A generator whose every number comes straight from the operating system."""

    def random(self):
        return self.getrandbits(53) / (1 << 53)

    def getrandbits(self, k):
        if k < 0:
            raise ValueError("number of bits must be non-negative")
        return int.from_bytes(_random_entropy((k + 7) // 8)) >> -k % 8

    def seed(self, *args, **keywords):
        """Does nothing, as in CPython."""

    def getstate(self, *args):
        raise NotImplementedError("System entropy source does not have state.")

    setstate = getstate


# The generator behind the module's functions. This one is shared, and a conversation that seeds gets its own.
_generator = Random()


def _own_generator():
    global _generator
    if _is_shared(_generator):
        _generator = Random()
    return _generator


def seed(a=None, version=2):
    _own_generator().seed(a, version)


def getstate():
    return _own_generator().getstate()


def setstate(state):
    _own_generator().setstate(state)


random = _random_random


def getrandbits(k):
    return _generator.getrandbits(k)


def randbytes(n):
    return _generator.randbytes(n)


def randrange(start, stop=None, step=1):
    return _generator.randrange(start, stop, step)


def randint(a, b):
    return _generator.randint(a, b)


def choice(seq):
    return _generator.choice(seq)


def shuffle(x):
    return _generator.shuffle(x)


def sample(population, k, *, counts=None):
    return _generator.sample(population, k, counts=counts)


def choices(population, weights=None, *, cum_weights=None, k=1):
    return _generator.choices(population, weights, cum_weights=cum_weights, k=k)


def uniform(a, b):
    return _generator.uniform(a, b)


def triangular(low=0.0, high=1.0, mode=None):
    return _generator.triangular(low, high, mode)


def normalvariate(mu=0.0, sigma=1.0):
    return _generator.normalvariate(mu, sigma)


def gauss(mu=0.0, sigma=1.0):
    return _generator.gauss(mu, sigma)


def lognormvariate(mu, sigma):
    return _generator.lognormvariate(mu, sigma)


def expovariate(lambd=1.0):
    return _generator.expovariate(lambd)


def paretovariate(alpha):
    return _generator.paretovariate(alpha)


def weibullvariate(alpha, beta):
    return _generator.weibullvariate(alpha, beta)


def vonmisesvariate(mu, kappa):
    return _generator.vonmisesvariate(mu, kappa)


def gammavariate(alpha, beta):
    return _generator.gammavariate(alpha, beta)


def betavariate(alpha, beta):
    return _generator.betavariate(alpha, beta)


def binomialvariate(n=1, p=0.5):
    return _generator.binomialvariate(n, p)
