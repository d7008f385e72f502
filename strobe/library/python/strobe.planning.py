"""Planning, within the turn's limits. A domain or a problem is text, and a step or a fact is a tuple of its words."""

import strobe as _strobe

__all__ = ["execute_plan", "find_plan", "repair_plan"]


def _plan(procedure, domain, problem, *arguments):
    texts = _strobe._checked_text("a domain", domain), _strobe._checked_text("a problem", problem)
    return _from_scheme(_granted("%planning")(procedure, *texts, *arguments))


def _forms(atoms):
    forms = [*atoms]
    for form in forms:
        if not isinstance(form, (tuple, list)):
            raise TypeError(f"a step or a fact is a tuple of its words, not {form!r}")
    return [[*form] for form in forms]


def _atom(form):
    return tuple([str(word) for word in form])


def _steps(forms):
    return None if forms is False else [_atom(form) for form in forms]


def find_plan(domain, problem, option=None):
    """The plan's JSON as a dict, or None if there is no plan. The option is "plan-space", "choice" or "critic"."""
    text = _plan("find_plan", domain, problem, *(() if option is None else (option,)))
    return None if text is False else _strobe.read(text)


def repair_plan(domain, problem, steps, facts, avoid=()):
    """The steps to do now that the facts hold, given steps that solve the problem; or None."""
    return _steps(_plan("repair-plan", domain, problem, _forms(steps), _forms(facts), *_forms(avoid)))


def execute_plan(domain, problem, perform, perceive=None):
    """The steps done, or None. `perform(step)` returns False to fail, and `perceive()` gives all the facts."""
    if not callable(perform) or not (perceive is None or callable(perceive)):
        raise TypeError("perform and perceive must be callable")

    def act(step):
        return _strobe._finished(perform(_atom(step))) is not False

    def look():
        return _forms(_strobe._finished(perceive()))

    return _steps(_plan("execute-plan", domain, problem, act, None if perceive is None else look))
