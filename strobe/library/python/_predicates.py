"""One call of a program's function from a proof. It means what strobe/logic/host.py makes a granted function mean.

A step is the variables' values, the result, and False or the `Call` that has more results. [] says that none is left.
"""

import _traceback

import strobe

ANYTHING = strobe.Variable("_")


class Unbound(strobe.Variable):
    """What a function gets for a variable that has no value."""

    __slots__ = ("value",)

    def __init__(self, name):
        self.name, self.value = name, strobe.Variable(name)

    def bind(self, value):
        """Gives the variable this value when the function next returns or yields."""
        self.value = value


class Call:
    __slots__ = ("arity", "generator", "is_goal", "unbound")


def guarded(name, arguments):
    """Gives a pair for Scheme: True and the result, or False and the term to throw, which holds the exception."""
    try:
        return _granted("cons")(True, FUNCTIONS[_from_scheme(name)](*arguments))
    except BaseException as error:
        term, symbol = _granted("term"), _to_scheme(strobe.Symbol("error"))
        formal = _to_scheme(strobe.Term("host_error", _traceback.summary(error)))
        return _granted("cons")(False, term(symbol, formal, error))


def apply(function, arguments):
    return _to_scheme(strobe._finished(function(*_from_scheme(arguments))))


def start(function, is_goal, arguments, variables):
    call, arguments = Call(), _from_scheme(arguments)
    call.unbound = {variable.name: Unbound(variable.name) for variable in _from_scheme(variables)}
    call.is_goal, call.arity = is_goal, len(arguments)
    result = strobe._finished(function(*(with_unbound(arguments, call.unbound) if call.unbound else arguments)))
    if type(result) is not _GeneratorType:
        return step(call, result, False)
    call.generator = result
    return advance(call)


def advance(call):
    for result in call.generator:
        if call.is_goal and call.arity and not (result is None or isinstance(result, (tuple, bool))):
            result = (*[ANYTHING] * (call.arity - 1), result)
        return step(call, result, call)
    return _to_scheme([])


def step(call, result, following):
    values = [each.value for each in call.unbound.values()]
    result = as_solution(call, result) if call.is_goal else result
    return _granted("append")(_to_scheme([values, result]), _granted("list")(following))


def as_solution(call, result):
    if result is None or isinstance(result, bool):
        return result is not False
    if not isinstance(result, tuple):
        raise TypeError(
            f"a predicate gives True, False, None or a tuple, not {type(result).__name__}; `is` takes any value"
        )
    if len(result) != call.arity:
        raise ValueError(f"a predicate gave a tuple of {len(result)} for {call.arity} arguments")
    return [*result]


def with_unbound(value, unbound):
    if type(value) is strobe.Variable:
        return unbound.get(value.name, value)
    if type(value) is list:
        return [with_unbound(each, unbound) for each in value]
    if type(value) is strobe.Term:
        return strobe.Term(value.name, *[with_unbound(each, unbound) for each in value.args])
    if type(value) is strobe.Pair:
        return strobe.Pair(with_unbound(value.car, unbound), with_unbound(value.cdr, unbound))
    return value


FUNCTIONS = {"apply": apply, "start": start, "advance": advance}
