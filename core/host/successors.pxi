# Finds, for a rebase, the classes of the new base that take over the instances of revised ones, and so give them their
# new methods. A successor has the name, the built-in base and the `__slots__` of the old class, and may have further slots.

cdef bint may_succeed(Machine* vm, Value old, Value new) noexcept:
    if not has_kind(old, CLASS) or not has_kind(new, CLASS) or is_frozen(old) or is_frozen(new):
        return False
    cdef Value* before = slots(old)
    cdef Value* after = slots(new)
    return (before[CLASS_HASH] == after[CLASS_HASH] and before[CLASS_FLAGS] == after[CLASS_FLAGS]
            and before[CLASS_PAYLOAD] == after[CLASS_PAYLOAD] and before[CLASS_FIXED] <= after[CLASS_FIXED]
            and has_same_names(vm, before[CLASS_LAYOUT], after[CLASS_LAYOUT], integer_of(before[CLASS_FIXED])))

cdef dict members_in(Machine* vm, Value owner):
    cdef Value table = slots(owner)[CLASS_DICT]
    return {host_text(entry_part(vm, table, entry, DICT_KEY)): entry_part(vm, table, entry, DICT_VALUE)
            for entry in range(dict_used(vm, table)) if is_text(entry_part(vm, table, entry, DICT_KEY))}

cdef inline bint is_own_instance(Machine* vm, Value value, Value owner) noexcept:
    return has_kind(value, INSTANCE) and instance_class(vm, value) == owner

cdef list find_successors(Environment old, Value first, Environment new, Value second):
    """
    Returns pairs of an old object and its successor: the two classes, if the second may succeed the first, and likewise
    their nested classes. A member that is an instance of its own class, as an enum's are, is paired by its name.
    """
    cdef Turn ours = new_turn(old, None), theirs = new_turn(new, None)
    cdef list pairs
    cdef Value before, after
    try:
        ours.start(old, no_limits, None)
        theirs.start(new, no_limits, None)
        pairs, seen = [(first, second)] if may_succeed(ours.vm, first, second) else [], {first}
        for first, second in pairs:
            members = members_in(theirs.vm, second) if has_kind(first, CLASS) else {}
            for name, before in members_in(ours.vm, first).items() if members else ():
                after = members.get(name, FALSE)
                if before not in seen and (may_succeed(ours.vm, before, after) or is_own_instance(ours.vm, before, first)
                                           and is_own_instance(theirs.vm, after, second)):
                    seen.add(before)
                    pairs.append((before, after))
    finally:
        theirs.close()
        ours.close()
    return pairs
