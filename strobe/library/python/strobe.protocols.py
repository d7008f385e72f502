"""FIPA's interaction protocols and the directory, as an agent's code starts and uses them.

Each `start_` function gives the protocol's id at once, and the protocol starts when the turn commits. Its callbacks are
later turns of the same conversation. `on_done` gets a list of (name, outcome, the value of its last message).
"""

import strobe as _strobe

__all__ = [
    "cancel",
    "deregister_service",
    "find_entries",
    "find_service",
    "publish",
    "register_service",
    "start_contract_net",
    "start_directory_search",
    "start_iterated_contract_net",
    "start_query",
    "start_query_if",
    "start_request",
    "start_subscription",
]

_DEADLINE = 30.0


def _host(operation, *arguments):
    return _strobe._scheme("%ask-protocol-host", _strobe.Symbol(operation), *arguments)


def _start(operation, names, content, deadlines, callbacks):
    if isinstance(names, str):
        raise TypeError(f"bidders must be a list of names; for one name, use [{names!r}]")
    names = [_strobe._checked_text("a participant's name", name) for name in names]
    seconds = _checked_start(deadlines, callbacks)
    text, language = _strobe._written(content, names)
    return _keeping(_host(operation, names, text, seconds), language, callbacks)


def _checked_start(deadlines, callbacks):
    """Gives the deadlines as the host takes them."""
    for callback in callbacks:
        if not callable(callback):
            raise TypeError(f"a callback must be callable, not {type(callback).__name__}")
    deadlines = deadlines[:1] if deadlines[-1] is None else deadlines
    for seconds in deadlines:
        if not isinstance(seconds, (int, float)):
            raise TypeError(f"a deadline must be a number of seconds, not {type(seconds).__name__}")
    return [float(each) for each in deadlines]


def _keeping(id, language, callbacks):
    _granted("%keep-callbacks!")(_to_scheme(id), (language, *callbacks))
    return id


def start_request(participant, action, on_done, *, deadline=_DEADLINE, result_deadline=None):
    return _start("start-request", [participant], action, (deadline, result_deadline), (on_done,))


def start_query(participant, question, on_done, *, deadline=_DEADLINE, result_deadline=None):
    return _start("start-query", [participant], question, (deadline, result_deadline), (on_done,))


def start_query_if(participant, question, on_done, *, deadline=_DEADLINE, result_deadline=None):
    return _start("start-query-if", [participant], question, (deadline, result_deadline), (on_done,))


def start_contract_net(bidders, task, choose, on_done, *, deadline=_DEADLINE, result_deadline=None):
    """`choose(bids)` returns one of the messages, a list of them or None."""
    return _start("start-contract-net", bidders, task, (deadline, result_deadline), (on_done, choose))


def start_iterated_contract_net(bidders, task, revise, choose, on_done, *, deadline=_DEADLINE, result_deadline=None):
    """`revise(bids, round)` returns `(task, bids)` to call those bidders again, or None to go on to `choose`."""
    return _start("start-iterated-contract-net", bidders, task, (deadline, result_deadline), (on_done, choose, revise))


def start_subscription(publisher, topic, on_update, on_done, *, deadline=_DEADLINE):
    return _start("start-subscription", [publisher], topic, (deadline,), (on_done, on_update))


def cancel(id):
    """Cancels a protocol that this conversation started."""
    _host("cancel-protocol", _strobe._checked_text("a protocol's id", id))


def publish(topic, value):
    """Informs each active subscription whose content is the topic."""
    _host("publish", _strobe._written(topic, [])[0], repr(value))


def register_service(service, properties=None):
    """`properties` is a dict whose values are text, numbers, booleans or lists of those."""
    _strobe._scheme("%register-service", _strobe._checked_text("a service", service), _pairs(properties))


def deregister_service(service):
    _strobe._scheme("deregister-service", _strobe.Symbol(service))


def find_service(service, properties=None):
    """The names that offer the service, with those properties, and are within reach."""
    return _host("find-service", _strobe._checked_text("a service", service), _pairs(properties))


def find_entries(service=None, properties=None):
    """The (name, service, properties) of each entry that matches and is within reach."""
    return _entries(_host("find-entries", *_search(service, properties)))


def start_directory_search(directory, service, properties, on_done, *, deadline=_DEADLINE):
    """Searches another process's directory. `on_done` gets what `find_entries` gives, or None if the search fails."""
    seconds, search = _checked_start((deadline,), (on_done,)), _search(service, properties)
    id = _host("start-directory-search", _strobe._checked_text("a directory's name", directory), *search, seconds)
    return _keeping(id, "", (lambda outcomes: on_done(_found(search, *outcomes[0][1:])),))


def _search(service, properties):
    return service is not None and _strobe._checked_text("a service", service), _pairs(properties)


def _pairs(properties):
    if properties is None:
        return False
    if not isinstance(properties, dict):
        raise TypeError(f"properties must be a dict, not {type(properties).__name__}")
    return [[name, [*value] if isinstance(value, tuple) else value] for name, value in properties.items()]


def _entries(found):
    return [(name, service, dict(pairs)) for name, service, pairs in found]


def _found(search, outcome, content):
    found = outcome == "done" and isinstance(content, str) and _host("read-directory-result", content, *search)
    return None if found is False else _entries(found)


def _callbacks(id):
    """Gives the protocol's language, `on_done`, and its other callbacks."""
    return _granted("%callbacks-of")(_to_scheme(id))


def _bidders(role, chosen, bids):
    picked = [] if chosen is None else [*chosen] if _is_iterable(chosen) else [chosen]
    if isinstance(chosen, str) or not all(any(each is bid for bid in bids) for each in picked):
        raise TypeError(f"{role} must pick among the bids that it is given: one, a list or None")
    return [bid.sender for bid in picked]


def _decide(id, round, texts):
    """Gives the revised task or False, and the bidders who are chosen."""
    bids = [_strobe._incoming(*parts) for parts in texts]
    language, _, choose, *revise = _callbacks(id)
    match _strobe._finished(revise[0]([*bids], round)) if revise else None:
        case None:
            return False, _bidders("choose", _strobe._finished(choose([*bids])), bids)
        case (task, again):
            return _strobe._written_in(task, language), _bidders("revise", again, bids)
    raise TypeError("revise must return None, or a pair of a task and bids")


def _update(id, parts):
    return _strobe._outgoing(_callbacks(id)[2](_strobe._incoming(*parts)))


def _last_value(parts):
    """Content that cannot be read is its text."""
    if not parts:
        return None
    message = _strobe._incoming(*parts)
    try:
        return message.value
    except (SyntaxError, ValueError):
        return message.content


def _done(id, outcomes):
    on_done = _callbacks(id)[1]
    _strobe._scheme("%protocol-forget", id)
    return _strobe._outgoing(on_done([(name, outcome, _last_value(parts)) for name, outcome, *parts in outcomes]))
