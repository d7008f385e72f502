"""Numbers can make the states endless, so a search on them needs a limit even where the user has set none."""

from collections.abc import Iterator
from contextlib import contextmanager

from strobe.errors import OutOfTime
from strobe.planning.budget import Budget
from strobe.planning.errors import Undecided
from strobe.planning.model.formulas import Update, changed_by
from strobe.planning.model.problems import Problem

DEFAULT_SECONDS = 60


@contextmanager
def sure_to_end(problem: Problem, budget: Budget) -> Iterator[None]:
    """Raises `Undecided` after `DEFAULT_SECONDS`, if numbers change and the budget limits neither time nor fuel."""
    changes = (part for formula in problem.formulas() for part in changed_by(formula))
    if budget.seconds is not None or budget.fuel is not None or not any(isinstance(each, Update) for each in changes):
        yield
        return
    budget.seconds = budget.elapsed + DEFAULT_SECONDS
    try:
        yield
    except OutOfTime:
        raise Undecided(
            f"no plan was found in {DEFAULT_SECONDS} s, but one may exist: numbers can make the states endless, so set "
            "a limit in seconds to search for longer"
        ) from None
    finally:
        budget.seconds = None
