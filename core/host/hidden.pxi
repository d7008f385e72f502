# Finds, for a rebase, the new base's counterpart of each hidden global of the old, whose name it then takes.

cdef dict hidden_users(Environment version, dict definitions):
    """Returns, for each hidden global in the order of their numbers, its own name and the other definitions that use it."""
    cdef list keys = sorted(definitions, key=definition_order), found = []
    cdef dict users = {}
    cdef int64_t number, rest
    for name, arity in keys:
        rest = end_of_hidden_number(name, &number)
        if rest and arity == GLOBAL:
            found.append((number, name, name_to_python(name)[rest:]))
    cdef Described values = linked(version, [definitions[key] for key in keys] if found else [])
    for _, name, text in sorted(found):
        users[name] = text, [keys[each] for each in sorted(values.holders([name])) if keys[each][0] != name]
    return users

cdef dict hidden_counterparts(Environment old, dict before, Environment new, dict after):
    """
    Returns the new base's symbol, or 0, for each hidden global of the old. They must have the same name but for the number,
    and a user in common. One that no definition uses goes by its number.
    """
    cdef dict theirs = hidden_users(old, before), candidates = {}, found = dict.fromkeys(theirs, 0)
    cdef set taken = set()
    for name, (text, users) in hidden_users(new, after).items():
        for user in users or [name]:
            candidates.setdefault((text, user), []).append(name)
    count = -1
    while len(taken) > count:
        count = len(taken)
        for name, (text, users) in theirs.items():
            for user in [(found.get(symbol, symbol), arity) for symbol, arity in users] or [name]:
                for other in candidates.get((text, user), ()):
                    if not found[name] and other not in taken:
                        found[name] = other
                        taken.add(other)
    return found
