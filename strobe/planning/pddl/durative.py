"""Reads the duration, the conditions and the effects of a durative action, and sorts them by their times."""

from collections.abc import Iterator

from strobe.planning.errors import shown
from strobe.planning.model.formulas import (
    COMPARISONS,
    DURATION,
    And,
    AtStart,
    Comparison,
    Forall,
    Formula,
    Parameter,
    When,
)
from strobe.planning.model.problems import DurativeAction
from strobe.planning.pddl.expressions import UNSUPPORTED, Reader, members
from strobe.planning.pddl.syntax import Form

START, THROUGHOUT, END = "at start", "over all", "at end"
MIRRORED = {"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<"}


def _time_of(form: Form) -> str | None:
    """Returns `at start`, `over all` or `at end` if the form starts so and goes on with formulas, or else None."""
    if len(form) >= 3 and isinstance(form[1], str) and isinstance(form[2], Form):
        return time if (time := f"{form.head} {form[1]}") in (START, THROUGHOUT, END) else None
    return None


def _at(time: str, parts: list[tuple[str, Formula]]) -> And:
    return And(tuple(formula for when, formula in parts if when == time))


class DurativeReader(Reader):
    def durative_action(
        self, name: str, parameters: tuple[Parameter, ...], ties: And, fields: dict[str, Form]
    ) -> DurativeAction:
        functions, self.functions = self.functions, {*self.functions, DURATION.name}
        bounds = list(self._bounds(fields[":duration"], START))
        conditions = list(self._timed(fields.get(":condition", Form()), is_effect=False))
        conditions += [(time, bound) for time, bound in bounds if time == END]
        duration = _at(START, bounds)
        effects = list(self._timed(fields.get(":effect", Form()), is_effect=True))
        self.functions = functions
        needs = _at(START, conditions) & ties, _at(THROUGHOUT, conditions), _at(END, conditions)
        return DurativeAction(name, parameters, duration, *needs, _at(START, effects), _at(END, effects))

    def _bounds(self, duration: Form, time: str) -> Iterator[tuple[str, Formula]]:
        """Yields the bounds on a duration, each with the time at which it is tested."""
        for item in members(duration):
            form = self.form(item, duration, "(= ?duration VALUE)")
            if (own := _time_of(form)) in (START, END) and len(form) == 3:
                yield from self._bounds(self.form(form[2], form, "(= ?duration VALUE)"), str(own))
            elif len(form) != 3 or form.head not in COMPARISONS or DURATION.name not in form[1:]:
                raise self.error(f"expected (= ?duration VALUE), or <= or >=, not {shown(form)}", form)
            else:
                operator, value = (form.head, form[2]) if form[1] == DURATION.name else (MIRRORED[form.head], form[1])
                yield time, self.placed(Comparison(operator, DURATION, self.expression(value, form)), form)

    def _timed(self, whole: Form, is_effect: bool) -> Iterator[tuple[str, Formula]]:
        """Yields the parts of a condition or an effect, each with its time."""
        times = (START, END) if is_effect else (START, THROUGHOUT, END)
        for item in members(whole):
            form = self.form(item, whole, "a formula in parentheses")
            if (time := _time_of(form)) in times:
                yield from ((str(time), self.formula(part, form)) for part in form[2:])
            elif form.head == "forall" and len(form) == 3:
                variables = self.variables(self.form(form[1], form, "variables in parentheses"))
                body = self.form(form[2], form, "a formula in parentheses")
                yield from ((time, Forall(variables, part)) for time, part in self._timed(body, is_effect))
            elif form.head == "when" and len(form) == 3 and is_effect:
                yield from self._conditional(form)
            elif "#t" in str(form).replace(")", " ").split():
                raise self.unsupported("continuous effects", form)
            elif form.head in UNSUPPORTED:
                raise self.unsupported(UNSUPPORTED[form.head], form)
            else:
                raise self.error(f"expected {' or '.join(f'({time} ...)' for time in times)}, not {shown(form)}", form)

    def _conditional(self, form: Form) -> Iterator[tuple[str, Formula]]:
        condition, effect = (self.form(part, form, "a formula in parentheses") for part in form[1:])
        tests = list(self._timed(condition, is_effect=False))
        if _at(THROUGHOUT, tests).parts:
            raise self.unsupported("effects that depend on a condition over all", form)
        early, late = _at(START, tests), _at(END, tests)
        for time, part in self._timed(effect, is_effect=True):
            if time == START and late.parts:
                raise self.error(f"an effect at start cannot depend on a condition at end: {shown(form)}", form)
            yield time, When(early if time == START else late & AtStart(early) if early.parts else late, part)
