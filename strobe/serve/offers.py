"""What an agent with guest code offers a caller, which decides what the caller is shown."""

from strobe.agents.definition import UNLIMITED, Definition
from strobe.environment import Environment, Procedure, call_library, rebound_globals


def start_for(agent: Definition, caller: str) -> Environment:
    """Returns what that caller's conversations start as. This calls the application, if its grants vary."""
    return agent.fork_for(caller, agent.base).fork(limits=UNLIMITED)


def has_grants(agent: Definition, caller: str) -> bool:
    """Tells whether the caller's programs can call a host function, or one that a value holds."""
    if agent.grants.of(caller):
        return True
    # An agent's source can be an Environment that has been given some.
    base = agent.base.fork(limits=UNLIMITED)
    names = [name for name, kind in _own_globals(base).items() if kind == "operator" and name[0] != "%"]
    return any(callable(value := base[name]) and not isinstance(value, Procedure) for name in names if name[:2] != "__")


def converts_grants(agent: Definition) -> bool:
    """Tells whether some caller's programs may call functions whose values are converted as they were announced."""
    return agent.grants.varies or has_grants(agent, "")


def has_own_evaluator(agent: Definition) -> bool:
    """Tells whether the agent's source decides what messages mean, in which case partners may not get to run code."""
    if agent.language == "python":
        return bool(call_library(agent.base, "%is-evaluator-replaced", keep=False, limits=UNLIMITED))
    return "evaluate-kqmlmsg" in _own_globals(agent.base)


def _own_globals(environment: Environment) -> dict[str, str | None]:
    return dict(rebound_globals(environment, Environment(language=environment.language)))
