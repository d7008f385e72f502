import functools
import itertools
import operator
from collections.abc import Container, Iterable, Mapping, Sized
from functools import cache, cached_property, cmp_to_key, lru_cache, partial, partialmethod, reduce, singledispatch


def attempt(action, *args, **kwargs):
    try:
        print(action(*args, **kwargs))
    except Exception as error:
        print(type(error).__name__, error)


def original(a: int, b=2, *, c=3):
    """Says what it was given."""
    return a, b, c


original.mark = 1
wrapper = functools.wraps(original)(lambda: None)
print(wrapper.__name__, wrapper.__doc__, wrapper.mark, wrapper.__wrapped__ is original, wrapper.__annotations__)
print(functools.wraps(len)(lambda: None).__name__)

given = partial(partial(original, 1, c=4), 5)
print(given(), given(c=6), given.args, given.keywords, given.func is original, partial(int, "7", base=8))
attempt(partial, 1)
print(reduce(operator.sub, [9, 2, 1]), reduce(operator.add, [], None), reduce(max, "a"))
attempt(reduce, max, [])
attempt(reduce, max, 1)


@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


print(fibonacci(90), fibonacci.cache_info(), fibonacci.cache_parameters(), fibonacci.__name__)
fibonacci.cache_clear()
print(fibonacci.cache_info())
attempt(fibonacci, [])
for options in [{"maxsize": 2}, {"maxsize": 0}, {"maxsize": None, "typed": True}, {}]:
    remembered = lru_cache(**options)(original)
    print([remembered(a)[0] for a in (1, 2, 1, 3, 2, 1.0, True, 2)], remembered(1, c=1), remembered.cache_info())
attempt(lru_cache, "a")


class Account:
    def describe(self, *args, **kwargs):
        return args, kwargs

    short = partialmethod(describe, 1, k=2)
    static = partialmethod(staticmethod(original), 8)

    @cached_property
    def balance(self):
        print("computing")
        return 5

    @functools.singledispatchmethod
    def add(self, value):
        return "anything"

    @add.register
    def _(self, value: int):
        return "int"


account = Account()
print(account.short(3), Account.short(account, k=0), account.static(), account.add(True), account.add(""))
print(account.balance, account.balance, vars(account))
del account.balance
print(account.balance)

for name in ["lt", "le", "gt", "ge"]:
    root = {f"__{name}__": lambda a, b, name=name: getattr(operator, name)(a.n, b.n), "__eq__": lambda a, b: a.n == b.n}
    Ordered = functools.total_ordering(type("Ordered", (), root))
    low, high = Ordered(), Ordered()
    low.n, high.n = 1, 2
    print([(a < b, a <= b, a > b, a >= b) for a, b in itertools.product([low, high], repeat=2)])
attempt(functools.total_ordering, Account)
print(sorted(["3", "30", "34", "9"], key=cmp_to_key(lambda a, b: int(b + a) - int(a + b))))


@singledispatch
def kind(value):
    return "object"


@kind.register
def _(value: int | None):
    return "int or None"


kind.register(Iterable, lambda value: "iterable")
kind.register(Mapping)(lambda value: "mapping")
kind.register(str, lambda value: "str")
print([kind(value) for value in (1.5, True, None, [], {}, "")], len(kind.registry))
attempt(kind)
kind.register(Sized, len)
kind.register(Container, len)
try:
    kind([])
except RuntimeError as error:
    print(str(error)[:18])

binary = "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor lt le eq ne ge gt is_ is_not iadd ipow ixor"
print([getattr(operator, name)(7, 2) for name in binary.split()])
print([getattr(operator, name)(-7) for name in ["abs", "neg", "pos", "inv", "not_", "truth", "index"]])
items = [1, 2]
print(
    operator.iconcat(items, [2]) is items,
    operator.countOf(items, 2),
    operator.indexOf(items, 2),
    operator.__add__(1, 2),
)
print(operator.length_hint(items), operator.length_hint(1, 9), operator.call(max, 1, 2), operator.contains(items, 1))
for getter in [operator.itemgetter(1), operator.itemgetter(0, -1), operator.methodcaller("split", "b", maxsplit=1)]:
    print(getter, getter("abcb"))
print(operator.attrgetter("real.imag", "imag"), operator.attrgetter("real.imag", "imag")(1 + 2j))
attempt(operator.concat, 1, 2)
attempt(operator.attrgetter, 1)
attempt(operator.indexOf, items, 9)
