"""The one place where tests reach past a society's public methods."""


def kernel_of(society):
    return society._kernel


def state_of(society):
    return kernel_of(society).state


def store_of(society):
    return kernel_of(society).journal._buffer.store


def leftovers_of(society):
    """Whatever a society that has fallen quiet still remembers of messages, questions, protocols and their charges."""
    state = state_of(society)
    tables = {
        **{name: table for name, table in vars(state.ledger).items() if isinstance(table, dict)},
        **{f"questions of {name}": agent.questions.by_name for name, agent in state.agents.items()},
        "messages": state.mailbox.envelopes,
        "places in the queue": state.mailbox._waiting,
        "askers": state.askers,
        "deadlines": state.deadlines.pending,
        "timers": state.timers.by_key,
        "timers of guests": state.timers.of_guests,
        "ticks": state.timers.once.pending or state.timers.repeating.pending,
        "charges": state.holdings.items,
        "bytes": state.holdings._total,
    }
    return {name: table for name, table in tables.items() if table}
