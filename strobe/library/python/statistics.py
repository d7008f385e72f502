"""Averages, spread and relations of data. Means and variances are worked out exactly, and rounded once."""

import math as _math
from fractions import Fraction as _Fraction

__all__ = [
    "NormalDist",
    "StatisticsError",
    "correlation",
    "covariance",
    "fmean",
    "geometric_mean",
    "harmonic_mean",
    "linear_regression",
    "mean",
    "median",
    "median_grouped",
    "median_high",
    "median_low",
    "mode",
    "multimode",
    "pstdev",
    "pvariance",
    "quantiles",
    "stdev",
    "variance",
]


class StatisticsError(ValueError):
    pass


def _result_type(data):
    kinds = {type(value) for value in data} - {int, bool}
    for kind in kinds:
        if not hasattr(kind, "as_integer_ratio"):
            raise TypeError(f"can't convert type '{kind.__name__}' to numerator/denominator")
    if len(kinds) < 2:
        return kinds.pop() if kinds else int
    if not all(issubclass(kind, (int, float, _Fraction)) for kind in kinds):
        raise TypeError(f"don't know how to coerce {' and '.join(sorted([kind.__name__ for kind in kinds]))}")
    return float if any(issubclass(kind, float) for kind in kinds) else _Fraction


def _unbounded(data):
    return [value for value in data if value != value or value == _math.inf or value == -_math.inf]


def _power_sums(data, with_squares):
    """Returns the exact sum of finite numbers, and of their squares. Those with one denominator are added as ints."""
    sums, squares = {}, {}
    for value in data:
        numerator, denominator = value.as_integer_ratio()
        sums[denominator] = sums.get(denominator, 0) + numerator
        if with_squares:
            squares[denominator] = squares.get(denominator, 0) + numerator * numerator
    return (
        sum([_Fraction(top, bottom) for bottom, top in sums.items()]),
        sum([_Fraction(top, bottom * bottom) for bottom, top in squares.items()]),
    )


def _as_type(exact, kind):
    if issubclass(kind, int):
        return kind(exact.numerator) if exact.denominator == 1 else float(exact)
    return kind(exact) if issubclass(kind, (float, _Fraction)) else kind(exact.numerator) / kind(exact.denominator)


def mean(data):
    """Returns the arithmetic mean, in the type of the data."""
    data = list(data)
    if not data:
        raise StatisticsError("mean requires at least one data point")
    kind = _result_type(data)
    if kind is int:
        total = sum(data)
        return total / len(data) if total % len(data) else total // len(data)
    return sum(_unbounded(data)) or _as_type(_power_sums(data, False)[0] / len(data), kind)


def fmean(data, weights=None):
    """Returns the arithmetic mean as a float."""
    data = list(data)
    if weights is None:
        if not data:
            raise StatisticsError("fmean requires at least one data point")
        return _math.fsum(data) / len(data)
    weights = list(weights)
    if len(weights) != len(data):
        raise StatisticsError("data and weights must be the same length")
    if not _math.fsum(weights):
        raise StatisticsError("sum of weights must be non-zero")
    return _math.sumprod(data, weights) / _math.fsum(weights)


def geometric_mean(data):
    try:
        return _math.exp(fmean([_math.log(value) for value in data]))
    except ValueError:
        raise StatisticsError("geometric mean requires a non-empty dataset containing positive numbers") from None


def harmonic_mean(data, weights=None):
    data = list(data)
    if not data:
        raise StatisticsError("harmonic_mean requires at least one data point")
    is_single = weights is None and len(data) == 1
    weights = [1] * len(data) if weights is None else list(weights)
    if len(weights) != len(data):
        raise StatisticsError("Number of weights does not match data size")
    if any(value < 0 for value in data + weights):
        raise StatisticsError("harmonic mean does not support negative values")
    if is_single:
        return data[0]
    try:
        shares = [weight / value if weight else 0 for weight, value in zip(weights, data, strict=True)]
    except ZeroDivisionError:
        return 0
    if _unbounded(shares):
        return 1 / sum(_unbounded(shares))
    total = _power_sums(shares, False)[0]
    if total <= 0:
        raise StatisticsError("Weighted sum must be positive")
    return _as_type(_power_sums(weights, False)[0] / total, _result_type(shares))


def _sorted_for_median(data):
    data = sorted(data)
    if not data:
        raise StatisticsError("no median for empty data")
    return data


def median(data):
    data = _sorted_for_median(data)
    middle = len(data) // 2
    return data[middle] if len(data) % 2 else (data[middle - 1] + data[middle]) / 2


def median_low(data):
    data = _sorted_for_median(data)
    return data[(len(data) - 1) // 2]


def median_high(data):
    data = _sorted_for_median(data)
    return data[len(data) // 2]


def median_grouped(data, interval=1.0):
    """Returns the median of data that are the midpoints of intervals, by interpolation."""
    data = _sorted_for_median(data)
    middle = data[len(data) // 2]
    try:
        start, interval = float(middle) - float(interval) / 2.0, float(interval)
    except ValueError:
        raise TypeError("Value cannot be converted to a float") from None
    return start + interval * (len(data) / 2 - data.index(middle)) / data.count(middle)


def multimode(data):
    """Returns the commonest values, in the order in which they first come."""
    counts = {}
    for value in data:
        counts[value] = counts.get(value, 0) + 1
    most = max(counts.values(), default=0)
    return [value for value, count in counts.items() if count == most]


def mode(data):
    commonest = multimode(data)
    if not commonest:
        raise StatisticsError("no mode for empty data")
    return commonest[0]


def quantiles(data, *, n=4, method="exclusive"):
    """Returns the n - 1 points that cut the data into n equally likely parts."""
    if n < 1:
        raise StatisticsError("n must be at least 1")
    data = sorted(data)
    if len(data) < 2:
        raise StatisticsError("must have at least two data points")
    if method not in ("inclusive", "exclusive"):
        raise ValueError(f"Unknown method: {method!r}")
    cuts = []
    for cut in range(1, n):
        # Its place among the data, counted from 0, in nths.
        place = cut * (len(data) - 1) if method == "inclusive" else cut * (len(data) + 1) - n
        below = min(max(place // n, 0), len(data) - 2)
        beyond = place - below * n
        cuts.append((data[below] * (n - beyond) + data[below + 1] * beyond) / n)
    return cuts


def _exact_variance(data, center, lost, name):
    """Returns the variance with `lost` fewer degrees of freedom than there are data, and the type for results."""
    data = list(data) if center is None else [(value - center) * (value - center) for value in data]
    if len(data) <= lost:
        raise StatisticsError(f"{name} requires at least {'two data points' if lost else 'one data point'}")
    kind = _result_type(data)
    if _unbounded(data):
        return sum(_unbounded(data)), kind
    total, squares = _power_sums(data, center is None)
    return (squares - total * total / len(data) if center is None else total) / (len(data) - lost), kind


def _variance(exact, kind):
    return _as_type(exact, kind) if isinstance(exact, _Fraction) else exact


def _deviation(exact, kind):
    """Returns the square root, correctly rounded. An odd last digit stands for all that was cut off."""
    if not isinstance(exact, _Fraction):
        return _math.sqrt(exact)
    top, bottom = exact.as_integer_ratio()
    if issubclass(kind, (int, float, _Fraction)):
        scale = 1 << max(60 - (top.bit_length() - bottom.bit_length()) // 2, 0)
        root = _math.isqrt(top * scale * scale // bottom)
        return (root | (root * root * bottom != top * scale * scale)) / scale
    from decimal import getcontext, localcontext

    with localcontext(prec=2 * getcontext().prec + 5):
        square = kind(top) / kind(bottom)
    return square.sqrt()


def variance(data, xbar=None):
    """Returns the variance of a sample."""
    return _variance(*_exact_variance(data, xbar, 1, "variance"))


def pvariance(data, mu=None):
    """Returns the variance of a whole population."""
    return _variance(*_exact_variance(data, mu, 0, "pvariance"))


def stdev(data, xbar=None):
    """Returns the standard deviation of a sample."""
    return _deviation(*_exact_variance(data, xbar, 1, "stdev"))


def pstdev(data, mu=None):
    """Returns the standard deviation of a whole population."""
    return _deviation(*_exact_variance(data, mu, 0, "pstdev"))


def _check_pairs(x, y, name):
    if len(x) != len(y):
        raise StatisticsError(f"{name} requires that both inputs have same number of data points")
    if len(x) < 2:
        raise StatisticsError(f"{name} requires at least two data points")


def _centered(data):
    center = fmean(data)
    return [value - center for value in data]


def _ranks(data):
    """Equal values share the mean of their ranks."""
    places = {}
    for rank, value in enumerate(sorted(data), 1):
        places.setdefault(value, []).append(rank)
    return [(places[value][0] + places[value][-1]) / 2 for value in data]


def covariance(x, y, /):
    _check_pairs(x, y, "covariance")
    return _math.sumprod(_centered(x), _centered(y)) / (len(x) - 1)


def correlation(x, y, /, *, method="linear"):
    """Returns Pearson's coefficient, or Spearman's if the method is "ranked"."""
    _check_pairs(x, y, "correlation")
    if method not in ("linear", "ranked"):
        raise ValueError(f"Unknown method: {method!r}")
    x, y = [_centered(_ranks(data) if method == "ranked" else data) for data in (x, y)]
    spread = _math.sqrt(_math.sumprod(x, x) * _math.sumprod(y, y))
    if not spread:
        raise StatisticsError("at least one of the inputs is constant")
    return _math.sumprod(x, y) / spread


class LinearRegression(tuple):
    """What `linear_regression` returns."""

    __slots__ = ()
    _fields = __match_args__ = ("slope", "intercept")

    slope = property(lambda self: self[0])
    intercept = property(lambda self: self[1])

    def __repr__(self):
        return f"LinearRegression(slope={self[0]!r}, intercept={self[1]!r})"


def linear_regression(x, y, /, *, proportional=False):
    """Returns the slope and the intercept of the line of least squares, which is through the origin if proportional."""
    _check_pairs(x, y, "linear regression")
    across, up = (x, y) if proportional else (_centered(x), _centered(y))
    if not _math.sumprod(across, across):
        raise StatisticsError("x is constant")
    slope = (_math.sumprod(across, up) + 0.0) / _math.sumprod(across, across)
    return LinearRegression((slope, 0.0 if proportional else fmean(y) - slope * fmean(x)))


def _standard_quantile(p):
    """Inverts the standard normal distribution, by Newton's method from a rough start."""
    tail = min(p, 1.0 - p)
    z = _math.sqrt(-2.0 * _math.log(2.0 * tail))
    for _ in range(50):
        beyond = _math.erfc(z / _math.sqrt(2.0)) / 2
        # Near the middle, `erf` keeps the digits that `erfc` loses. In the tail, the logarithm is nearly a parabola.
        if tail > 0.25:
            excess = 0.5 - tail - _math.erf(z / _math.sqrt(2.0)) / 2
        else:
            excess = beyond and _math.log(beyond / tail) * beyond
        step = excess and excess * _math.sqrt(_math.tau) / _math.exp(-z * z / 2)
        z += step
        if abs(step) <= 1e-15 * z:
            break
    return _math.copysign(z, p - 0.5)


class NormalDist:
    """The normal distribution with a mean and a standard deviation."""

    __slots__ = ("_mu", "_sigma")

    def __init__(self, mu=0.0, sigma=1.0):
        if sigma < 0:
            raise StatisticsError("sigma must be non-negative")
        self._mu, self._sigma = float(mu), float(sigma)

    @classmethod
    def from_samples(cls, data):
        data = list(data)
        return cls(sigma=stdev(data), mu=mean(data))

    mean = median = mode = property(lambda self: self._mu)
    stdev = property(lambda self: self._sigma)
    variance = property(lambda self: self._sigma * self._sigma)

    def _check_spread(self, method):
        if not self._sigma:
            raise StatisticsError(f"{method}() not defined when sigma is zero")

    def samples(self, n, *, seed=None):
        import random

        gauss = random.gauss if seed is None else random.Random(seed).gauss
        return [gauss(self._mu, self._sigma) for _ in range(n)]

    def pdf(self, x):
        self._check_spread("pdf")
        return _math.exp((x - self._mu) * (x - self._mu) / (-2.0 * self.variance)) / _math.sqrt(
            _math.tau * self.variance
        )

    def cdf(self, x):
        self._check_spread("cdf")
        return 0.5 * (1.0 + _math.erf((x - self._mu) / (self._sigma * _math.sqrt(2.0))))

    def inv_cdf(self, p):
        if not 0 < p < 1:
            raise StatisticsError("p must be in the range 0.0 < p < 1.0")
        return self._mu + _standard_quantile(p) * self._sigma

    def quantiles(self, n=4):
        return [self.inv_cdf(cut / n) for cut in range(1, n)]

    def zscore(self, x):
        self._check_spread("zscore")
        return (x - self._mu) / self._sigma

    def overlap(self, other):
        """Returns the area that lies under both densities."""
        if not isinstance(other, NormalDist):
            raise TypeError("Expected another NormalDist instance")
        self._check_spread("overlap")
        other._check_spread("overlap")
        apart, wider = abs(self._mu - other._mu), other.variance - self.variance
        if not wider:
            return 1.0 - _math.erf(apart / (2.0 * self._sigma * _math.sqrt(2.0)))
        middle = self._mu * other.variance - other._mu * self.variance
        reach = (
            self._sigma * other._sigma * _math.sqrt(apart * apart + wider * _math.log(other.variance / self.variance))
        )
        crossings = (middle + reach) / wider, (middle - reach) / wider
        return 1.0 - sum([abs(other.cdf(x) - self.cdf(x)) for x in crossings])

    def __add__(self, other):
        if isinstance(other, NormalDist):
            return NormalDist(self._mu + other._mu, _math.hypot(self._sigma, other._sigma))
        return NormalDist(self._mu + other, self._sigma)

    __radd__ = __add__

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __mul__(self, other):
        return NormalDist(self._mu * other, self._sigma * _math.fabs(other))

    __rmul__ = __mul__

    def __truediv__(self, other):
        return NormalDist(self._mu / other, self._sigma / _math.fabs(other))

    def __pos__(self):
        return NormalDist(self._mu, self._sigma)

    def __neg__(self):
        return NormalDist(-self._mu, self._sigma)

    def __eq__(self, other):
        return (self._mu, self._sigma) == (other._mu, other._sigma) if isinstance(other, NormalDist) else NotImplemented

    def __hash__(self):
        return hash((self._mu, self._sigma))

    def __repr__(self):
        return f"{type(self).__name__}(mu={self._mu!r}, sigma={self._sigma!r})"
