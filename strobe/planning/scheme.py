"""Planning for guests. Its work counts against the limits of the turn that asks for it."""

import reprlib
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from strobe._core import host_allowance, host_charge
from strobe.errors import OutOfFuel, OutOfTime
from strobe.planning.budget import DEFAULT_MEMORY, FUEL_BETWEEN_CHECKS, PAUSE, Budget, within_python_limits
from strobe.planning.errors import ModelError, NoPlan, Undecided
from strobe.planning.execution.executor import call_async, execute, execute_async
from strobe.planning.execution.monitoring import Monitor
from strobe.planning.model.formulas import Atom, Comparison
from strobe.planning.model.problems import Problem
from strobe.planning.pddl.loading import CHARACTER_FUEL, parse_within
from strobe.planning.pddl.syntax import MAX_DEPTH, TOKEN, Form, Source
from strobe.planning.solving import solve_checked
from strobe.values import Pair, Symbol

CALL_FUEL = 30_000
DATUM_FUEL = PROBE_FUEL = 200


class _TurnBudget(Budget):
    """A budget that charges the calling turn. It reads what is left each time, since callbacks use that up too."""

    def __init__(self) -> None:
        allowance, self.spent, self._paid = host_allowance(), 0, 0
        super().__init__(memory=min(max(allowance[1], 1), DEFAULT_MEMORY) if allowance else DEFAULT_MEMORY)

    def renew(self) -> None:
        self.settle()
        super().renew()
        self._paid = 0

    def settle(self) -> None:
        """Charges the turn for what has been spent since the last check."""
        host_charge(self.spent - self._paid)
        self._paid = self.spent

    def check(self) -> None:
        self.settle()
        self._next_check = self.spent + FUEL_BETWEEN_CHECKS
        if (pause := PAUSE.get()) is not None:
            pause()
        if (allowance := host_allowance()) is not None:
            # What is left tells a search how long it may go on improving a plan.
            self.fuel, self.seconds = self.spent + allowance[0], allowance[2] and self.elapsed + allowance[2]
            if not allowance[0]:
                raise OutOfFuel("the turn ran out of fuel while it was planning")
            if allowance[2] is not None and allowance[2] < 0:
                raise OutOfTime("the turn ran out of time while it was planning")


def _text(datum: object, budget: Budget, depth: int = 0) -> str:
    """Returns the PDDL text of a Scheme datum. A string inside the datum must be a single name."""
    budget.spend(DATUM_FUEL)
    if isinstance(datum, list) and depth <= MAX_DEPTH:
        return f"({' '.join([_text(part, budget, depth + 1) for part in datum])})"
    if isinstance(datum, Symbol | str | int | float) and not isinstance(datum, bool):
        budget.spend(len(word := str(datum)))
        if TOKEN.fullmatch(word) and word[0] not in ";()":
            return word
        raise ModelError(f"a name is one word, unlike {word!r:.70}")
    raise ModelError(f"PDDL is made of names, numbers and lists at most {MAX_DEPTH} deep, unlike {reprlib.repr(datum)}")


def _read(domain: object, problem: object, budget: Budget) -> Problem:
    texts = [each if isinstance(each, str) else _text(each, budget) for each in (domain, problem)]
    return parse_within(texts[0], texts[1], ("domain", "problem"), budget)


def _atoms(data: object, budget: Budget) -> list[Atom]:
    if not isinstance(data, list):
        raise ModelError(f"expected a list of (name argument ...), not {reprlib.repr(data)}")
    source = Source(" ".join([_text(datum, budget) for datum in data]))
    budget.spend(CHARACTER_FUEL * len(source.text))
    return [source.atom(form, source.top) for form in source.top]


def _facts(data: object, budget: Budget) -> list[Any]:
    """Reads a percept: facts, and values in the form `(= (name argument ...) NUMBER)`."""
    if not isinstance(data, list):
        return _atoms(data, budget)
    values = [each for each in data if _is_value(each)]
    terms = _atoms([list(value[1]) for value in values], budget)
    facts = _atoms([each for each in data if not _is_value(each)], budget)
    return [*facts, *(Comparison("=", term, value[2]) for term, value in zip(terms, values, strict=True))]


def _is_value(datum: object) -> bool:
    return isinstance(datum, list) and len(datum) == 3 and str(datum[0]) == "=" and isinstance(datum[1], list | tuple)


def _datum(data: object, budget: Budget) -> Any:
    """Converts a plan's JSON for Scheme: an object to an association list, a step to symbols, and null to #f."""
    budget.spend(DATUM_FUEL)
    match data:
        case dict():
            return [_entry(_datum(key, budget), _datum(value, budget)) for key, value in data.items()]
        case list() | tuple():
            return [_datum(part, budget) for part in data]
        case str() if data.startswith("("):
            return _symbols(_form_in(data, budget), budget)
        case str():
            return Symbol(data)
    return False if data is None else data


def _entry(key: object, value: object) -> object:
    return [key, *value] if isinstance(value, list) else Pair(key, value)


def _form_in(text: str, budget: Budget) -> Form | str:
    budget.spend(DATUM_FUEL + 20 * len(text))
    return Source(text).top[0]


def _symbols(form: Form | Atom | str, budget: Budget) -> Any:
    budget.spend(50)
    return Symbol(form) if isinstance(form, str) else [_symbols(part, budget) for part in form]


def _plain(data: object, budget: Budget) -> Any:
    """Converts a plan's JSON for Python: a step becomes a tuple of its words."""
    budget.spend(DATUM_FUEL)
    match data:
        case dict():
            return {key: _plain(value, budget) for key, value in data.items()}
        case list() | tuple():
            return [_plain(part, budget) for part in data]
        case str() if data.startswith("("):
            return _words(_form_in(data, budget))
    return data


def _words(form: Form | str) -> Any:
    return str(form) if isinstance(form, str) else tuple(map(_words, form))


def find_plan(budget: Budget, *arguments: object) -> Any:
    return _datum(_plan_data(budget, *arguments), budget)


def find_plan_for_python(budget: Budget, *arguments: object) -> str:
    """Gives text, since a dict that passed through Scheme's library would lose its order."""
    return repr(_plain(_plan_data(budget, *arguments), budget))


def _plan_data(budget: Budget, domain: object, problem: object, *options: object) -> dict[str, Any]:
    choices = {"plan-space": {"search": "plan-space"}, "choice": {"sharing": "choice"}, "critic": {"sharing": "critic"}}
    if len(options) > 1 or not all(isinstance(each, Symbol | str) and str(each) in choices for each in options):
        raise ModelError(f"the one option is {', '.join(choices)}, not {reprlib.repr(list(options))[1:-1]}")
    chosen: dict[str, Any] = choices[str(options[0])] if options else {}
    plan = solve_checked(_read(domain, problem, budget), budget, **chosen)
    return {"kind": plan.kind, **plan.to_data()}


def repair_plan(budget: Budget, domain: object, problem: object, steps: object, state: object, *avoided: object) -> Any:
    monitor = Monitor(_read(domain, problem, budget), _atoms(steps, budget), budget=budget)
    monitor.perceive(_facts(state, budget))
    for step in _atoms(list(avoided), budget):
        monitor.avoid(step)
    monitor.mend()
    return [_symbols(step, budget) for step in monitor.steps]


def _actor(perform: object, perceive: object, model: Problem, budget: Budget) -> Callable[[Atom], object]:
    if not callable(perform) or not (perceive is None or callable(perceive)):
        raise ModelError("expected a procedure that performs a step and, optionally, one that perceives")

    def act(step: Atom) -> object:
        budget.spend(CALL_FUEL + DATUM_FUEL * len(model.init))
        return perform(_symbols(step, budget))

    return act


def execute_plan(budget: Budget, domain: object, problem: object, perform: object, perceive: Any = None) -> Any:
    model = _read(domain, problem, budget)
    act = _actor(perform, perceive, model, budget)
    record = execute(model, act, None if perceive is None else lambda: _facts(perceive(), budget), budget=budget)
    return [_symbols(step, budget) for step in record.done]


async def _execute_plan_async(budget: Budget, domain: object, problem: object, perform: Any, perceive: Any) -> Any:
    from strobe.planning.time_slicing import in_slices

    async def see() -> list[Any]:
        return _facts(await call_async(perceive), budget)

    model = await in_slices(_read, domain, problem, budget)
    act = _actor(partial(call_async, perform) if callable(perform) else perform, perceive, model, budget)
    record = await execute_async(model, act, None if perceive is None else see, budget=budget)
    return [_symbols(step, budget) for step in record.done]


PROCEDURES: dict[str, Callable[..., Any]] = {
    "find-plan": find_plan,
    "find_plan": find_plan_for_python,
    "repair-plan": repair_plan,
    "execute-plan": execute_plan,
}


@contextmanager
def _serving(name: object) -> Iterator[Budget]:
    """Yields the budget for one call of a procedure. It swallows `NoPlan`, and puts `name` before other errors."""
    host_charge(CALL_FUEL)
    budget = _TurnBudget()
    try:
        with budget.in_force(), within_python_limits(), suppress(NoPlan):
            yield budget
    except (ModelError, Undecided) as error:
        raise type(error)(f"{name}: {error}") from error
    finally:
        budget.settle()


class _Awaited:
    """A planning call that lets the event loop run. A turn that cannot await it gets #t, which no procedure returns."""

    def __init__(self, name: object, *arguments: object) -> None:
        self._name, self._arguments = _procedure_name(name), arguments

    def wait_in_place(self, seconds: float | None) -> bool:
        """Declines to plan: a plain turn may call this outside the host function, where no turn would be charged."""
        return True

    def __await__(self) -> Generator[Any, None, Any]:
        return self._call().__await__()

    async def _call(self) -> Any:
        from strobe.planning.time_slicing import in_slices

        with _serving(self._name) as budget:
            if self._name == "execute-plan":
                return await _execute_plan_async(budget, *self._arguments)
            return await in_slices(PROCEDURES[self._name], budget, *self._arguments)
        return False


def _procedure_name(name: object) -> str:
    if not isinstance(name, Symbol | str) or str(name) not in (*PROCEDURES, "awaited"):
        host_charge(CALL_FUEL)
        raise ModelError("there is no such planning procedure")
    return str(name)


def _in_event_loop() -> bool:
    if (asyncio := sys.modules.get("asyncio")) is None:  # importing it would take longer than a small search
        return False
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def call(name: Symbol, *arguments: object) -> Any:
    """
    Runs the planning procedure `name` for library/planning.scm.

    The library first calls with `awaited` before the name. If that returns #t, the turn cannot await, and the library
    calls again without it.
    """
    host_charge(PROBE_FUEL)
    if _procedure_name(name) == "awaited":
        return _Awaited(*arguments) if _in_event_loop() else True
    with _serving(name) as budget:
        return PROCEDURES[str(name)](budget, *arguments)
    return False
